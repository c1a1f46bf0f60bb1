// Package parts turns the description of each field of a site into a control, and turns typing into its value.
// Forms, overviews, labels and links are all drawn from that.
package parts

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"gpuportal/internal/site"
	"gpuportal/web/ui"
)

// Control is how a field is filled in.
type Control int

// The controls. Rows is a table with a control in each cell.
const (
	Line Control = iota
	Paragraph
	Fixed
	Tick
	OneOf
	AnyOf
	Rows
)

// Value is what a form sends for a field: one text, each ticked choice, or the cells row by row.
type Value []string

// First returns the text of a field that has only one.
func (v Value) First() string {
	if len(v) == 0 {
		return ""
	}
	return v[0]
}

// Field is one fact of one part, which it reads and writes in place.
type Field struct {
	// Name is the field's path inside its part, and its name in a form.
	Name        string
	Label, Help string
	// Blank is what an empty field means.
	Blank   string
	Control Control
	// Choices of a Line are only suggestions.
	Choices  []ui.Option
	Columns  []Field
	Required bool
	// Listed fields are the columns of the overview.
	Listed bool

	scheduler site.Scheduler
	get       func() Value
	set       func(Value) error
	words     func() string
}

// Section is some fields under a heading.
type Section struct {
	Title  string
	Fields []Field
}

// Value returns what the field's form opens with.
func (f Field) Value() Value { return f.Tidy(f.get()) }

// Words returns the value for a sentence or a table, and is empty if the field is.
func (f Field) Words() string {
	if f.words != nil {
		return f.words()
	}
	words := f.Value()
	for i, value := range words {
		if at := f.choice(value); at >= 0 {
			words[i] = f.Choices[at].Label
		}
	}
	return strings.Join(words, ", ")
}

// Reading is Words, or else what being empty means.
func (f Field) Reading() string { return cmp.Or(f.Words(), f.Blank, "none") }

func (f Field) choice(value string) int {
	return slices.IndexFunc(f.Choices, func(o ui.Option) bool { return o.Value == value })
}

// Offered returns the choices, and after them any part of a value that is none of them, so that a form loses nothing.
func (f Field) Offered(value Value) []ui.Option {
	offered := slices.Clone(f.Choices)
	for _, name := range value {
		if name != "" && f.choice(name) < 0 {
			offered = append(offered, ui.Option{Value: name, Label: name + " (unknown)"})
		}
	}
	return offered
}

// Cells cuts a value into rows.
func (f Field) Cells(value Value) []Value {
	width := max(1, len(f.Columns))
	padding := make(Value, (width-len(value)%width)%width)
	return slices.Collect(slices.Chunk(slices.Concat(value, padding), width))
}

// Tidy drops what says nothing, so that values can be compared.
func (f Field) Tidy(value Value) Value {
	var kept Value
	for _, row := range f.Cells(value) {
		if strings.TrimSpace(strings.Join(row, "")) != "" {
			kept = append(kept, row...)
		}
	}
	if f.Control == AnyOf {
		slices.Sort(kept)
	}
	return kept
}

func (f Field) read(typed Value) error {
	typed = f.Tidy(typed)
	if len(typed) == 0 && f.Required {
		return errors.New("needs a value")
	}
	return f.set(typed)
}
