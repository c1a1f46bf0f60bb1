package submit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"
)

// outline is a form in the words of its page. It travels with the form, so that a kept one can be shown without that page.
type outline struct {
	Title    string    `json:"title"`
	Controls []control `json:"controls"`
	Buttons  []button  `json:"buttons,omitempty"`
	// Hidden names the fields that its user cannot see.
	Hidden []string `json:"hidden,omitempty"`
}

// control is a field that its user can see and fill in.
type control struct {
	Name  string `json:"name"`
	Label string `json:"label,omitempty"`
	// Type is that of an input, and otherwise the element's name.
	Type string `json:"type"`
	// Group labels the table, or the set of ticks or radio buttons, that it is in. The controls of a group share one name.
	Group string `json:"group,omitempty"`
	// Choices holds the words for each value that can be chosen, where they differ from the value.
	Choices map[string]string `json:"choices,omitempty"`
}

// button is one that sends the form.
type button struct {
	Name  string `json:"name,omitempty"`
	Value string `json:"value,omitempty"`
	Label string `json:"label"`
}

func outlineOf(title string, form []byte) outline {
	var o outline
	document, err := goquery.NewDocumentFromReader(bytes.NewReader(form))
	if err != nil {
		return o
	}
	document.Find(".hint:not(label), [aria-hidden]").Remove()
	labels := map[string]string{}
	for _, label := range document.Find("label[for]").EachIter() {
		labels[label.AttrOr("for", "")] = words(label)
	}
	for _, field := range document.Find("input, textarea, select").EachIter() {
		if field.Is("[type=hidden], [hidden]") {
			o.Hidden = append(o.Hidden, field.AttrOr("name", ""))
		} else {
			o.add(controlOf(field, labels))
		}
	}
	if len(o.Controls) == 0 {
		return outline{}
	}
	for _, b := range document.Find("button:not([type=button])").EachIter() {
		o.Buttons = append(o.Buttons, button{b.AttrOr("name", ""), b.AttrOr("value", ""), b.AttrOr("aria-label", words(b))})
	}
	o.Title = title
	return o
}

// controlOf is given the form's labels by the ids that they are for.
func controlOf(field *goquery.Selection, labels map[string]string) control {
	c := control{
		Name: field.AttrOr("name", ""), Type: field.AttrOr("type", goquery.NodeName(field)), Choices: map[string]string{},
		Label: cmp.Or(labels[field.AttrOr("id", "")], field.AttrOr("aria-label", ""), words(field.Closest("label"))),
		Group: words(field.Closest("fieldset, [role=group][aria-labelledby]").ChildrenFiltered("legend, .label")),
	}
	for _, option := range field.Find("option").EachIter() {
		c.offer(option.AttrOr("value", words(option)), words(option))
	}
	if c.Group != "" && (c.Type == "checkbox" || c.Type == "radio") {
		c.offer(field.AttrOr("value", "on"), c.Label)
		c.Label = ""
	}
	return c
}

func (c control) offer(value, label string) {
	if label != value {
		c.Choices[value] = label
	}
}

// add lists a set of ticks as one control, and likewise a column of a table.
func (o *outline) add(c control) {
	at := slices.IndexFunc(o.Controls, func(other control) bool { return other.Name == c.Name && other.Label == c.Label })
	if at < 0 {
		o.Controls = append(o.Controls, c)
	} else {
		maps.Copy(o.Controls[at].Choices, c.Choices)
	}
}

func words(s *goquery.Selection) string { return strings.Join(strings.Fields(s.Text()), " ") }

func (o outline) hasPassword() bool {
	return slices.ContainsFunc(o.Controls, func(c control) bool { return c.Type == "password" })
}

// named returns one control, or the columns of a table.
func (o outline) named(name string) []control {
	return slices.DeleteFunc(slices.Clone(o.Controls), func(c control) bool { return c.Name != name })
}

func (o outline) labelOf(name string) string {
	for _, c := range o.Controls {
		if c.Name == name {
			return cmp.Or(c.Group, c.Label, name)
		}
	}
	return name
}

func (o outline) String() string {
	text, _ := json.Marshal(o) // It holds only text.
	return string(text)
}

// readOutline gives one with no controls for anything that String did not write.
func readOutline(text string) outline {
	var o outline
	if json.Unmarshal([]byte(text), &o) != nil {
		return outline{}
	}
	return o
}
