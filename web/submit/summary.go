package submit

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/web/form"
)

// entry is one field of a kept form, in the words of its page. Text is empty for one that was left empty.
type entry struct{ label, text string }

// pressed returns the words of the button that sent the form. Only one with a name leaves a trace.
func (k keptForm) pressed() string {
	var plain string
	for _, b := range k.Outline.Buttons {
		if b.Name == "" {
			plain = cmp.Or(plain, b.Label)
		} else if slices.Contains(k.Values[b.Name], b.Value) {
			return b.Label
		}
	}
	return plain
}

// entries lists all that the form's user typed, chose or left.
func (k keptForm) entries() []entry {
	var entries []entry
	listed := map[string]bool{form.KeyField: true, outlineField: true}
	for _, c := range k.Outline.Controls {
		if !listed[c.Name] && c.Type != "file" {
			entries = append(entries, entry{k.Outline.labelOf(c.Name), k.text(c)})
		}
		listed[c.Name] = true
	}
	for _, name := range k.Outline.Hidden {
		listed[name] = true
	}
	for _, b := range k.Outline.Buttons {
		listed[b.Name] = true
	}
	// A control may stand outside its form's tags, where the outline does not reach.
	for _, name := range slices.Sorted(maps.Keys(k.Values)) {
		if !listed[name] {
			entries = append(entries, entry{name, strings.Join(k.Values[name], ", ")})
		}
	}
	return entries
}

func (k keptForm) text(c control) string {
	values := k.Values[c.Name]
	switch {
	case c.Group != "" && c.Label != "":
		return rowsText(k.Outline.named(c.Name), values)
	case c.Type == "checkbox" && c.Group == "" && len(values) == 0:
		return "not ticked"
	case c.Type == "checkbox" && c.Group == "":
		return "ticked"
	}
	return strings.Join(job.Each(values, c.words), "\n")
}

func (c control) words(value string) string { return cmp.Or(c.Choices[value], value) }

// rowsText gives a line to each row that is filled in, with each cell under its column's label.
func rowsText(columns []control, values []string) string {
	var lines []string
	for row := range slices.Chunk(values, len(columns)) {
		var cells []string
		for i, value := range row {
			if value != "" {
				cells = append(cells, columns[i].Label+": "+columns[i].words(value))
			}
		}
		if len(cells) > 0 {
			lines = append(lines, strings.Join(cells, " · "))
		}
	}
	return strings.Join(lines, "\n")
}
