package submit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"
)

// outline is a form in the words of its page. It travels with the form, so that a kept one can be shown without that page.
type outline struct {
	Title    string    `json:"title"`
	Controls []control `json:"controls"`
}

// control is a field that its user can see and fill in.
type control struct {
	Name  string `json:"name"`
	Label string `json:"label,omitempty"`
	// Type is that of an input, and otherwise the element's name.
	Type string `json:"type"`
}

var pageTitle = regexp.MustCompile(`<title>([^<]*?)(?: · GPU Portal)?</title>`)

func outlineOf(page, form []byte) outline {
	var o outline
	document, err := goquery.NewDocumentFromReader(bytes.NewReader(form))
	if err != nil {
		return o
	}
	labels := map[string]string{}
	for _, label := range document.Find("label[for]").EachIter() {
		labels[label.AttrOr("for", "")] = words(label)
	}
	for _, field := range document.Find("input:not([type=hidden], [hidden]), textarea, select").EachIter() {
		c := control{Name: field.AttrOr("name", ""), Type: field.AttrOr("type", goquery.NodeName(field))}
		if !c.isChoice() {
			// The cells of a table share one name, and go by the table's label.
			table := field.Closest("[role=group][aria-labelledby]").ChildrenFiltered(".label")
			c.Label = cmp.Or(words(table), labels[field.AttrOr("id", "")])
		}
		listed := slices.ContainsFunc(o.Controls, func(other control) bool { return other.Name == c.Name && other.Label == c.Label })
		if !listed {
			o.Controls = append(o.Controls, c)
		}
	}
	if len(o.Controls) > 0 {
		o.Title = titleOf(page)
	}
	return o
}

func words(s *goquery.Selection) string { return strings.Join(strings.Fields(s.Text()), " ") }

func titleOf(page []byte) string {
	title := pageTitle.FindSubmatch(page)
	if title == nil {
		return ""
	}
	return html.UnescapeString(string(title[1]))
}

// isChoice tells a control whose value is often an id, and would mean nothing to a reader.
func (c control) isChoice() bool {
	return c.Type == "checkbox" || c.Type == "radio" || c.Type == "select"
}

func (o outline) hasPassword() bool {
	return slices.ContainsFunc(o.Controls, func(c control) bool { return c.Type == "password" })
}

func (o outline) labelOf(name string) string {
	for _, c := range o.Controls {
		if c.Name == name && c.Label != "" {
			return c.Label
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
