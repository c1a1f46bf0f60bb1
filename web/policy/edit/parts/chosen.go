package parts

import (
	"reflect"
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/web/ui"
)

func tick(at *bool) Field {
	f := typed(at, func(bool) string { return "yes" }, func(string) (bool, error) { return true, nil })
	f.Control, f.Blank = Tick, "no"
	return f
}

func (f Field) among(choices []ui.Option) Field {
	f.Control, f.Choices = OneOf, choices
	return f
}

// withChoices offers the description's choices, if it has any. A first one that is the same as none is shown as the blank.
func withChoices(f Field, d site.Description) Field {
	if d.Choices == nil {
		return f
	}
	options := job.Each(d.Choices, func(c site.Choice) ui.Option { return option(c.Value, c.Label) })
	if !d.Optional || d.Blank != "" {
		return f.among(options)
	}
	usual, get := options[0], f.get
	f.Blank = usual.Label
	f.get = func() Value { return slices.DeleteFunc(get(), func(value string) bool { return value == usual.Value }) }
	return f.among(options[1:])
}

// oneName chooses among the site's names of a kind.
func (p Part) oneName(kind site.Reference, value reflect.Value) Field {
	known := p.site.Names(kind)
	f := text(value).among(optionsOf(known))
	if kind == site.ToUnit {
		f.Control = Line // A new unit may be typed.
	}
	if kind == site.ToServer {
		f.Blank = "the first"
		f.Listed = len(known) > 1
		if len(known) > 0 {
			f.Blank += ", " + known[0]
		}
	}
	return f
}

// nameList is a line to type names on, or boxes to tick, or a row for each name where their order matters, there are too many, or others may be typed.
func (p Part) nameList(d site.Description, at *[]string) Field {
	kind := d.Refers
	const mostOptionsToTick = 12
	known := p.site.Names(kind)
	switch {
	case kind == "":
		return names(at)
	case d.Ordered, kind == site.ToUnit, kind == site.ToFinding, kind == site.ToOption && len(known) > mostOptionsToTick:
		cells := func(item reflect.Value) []Field {
			cell := p.oneName(kind, item)
			cell.Label = string(kind)
			return []Field{cell}
		}
		return rows(reflect.ValueOf(at).Elem(), cells, reflect.Value.String)
	}
	return anyOf(at, optionsOf(known))
}

// anyOf keeps the order of the names that stay ticked.
func anyOf(at *[]string, choices []ui.Option) Field {
	return Field{
		Control: AnyOf, Choices: choices,
		get: func() Value { return *at },
		set: func(ticked Value) error {
			kept := slices.DeleteFunc(slices.Clone(*at), func(name string) bool { return !slices.Contains(ticked, name) })
			added := slices.DeleteFunc([]string(ticked), func(name string) bool { return slices.Contains(kept, name) })
			*at = slices.Concat(kept, added)
			return nil
		},
	}
}

func option[T ~string](value T, label string) ui.Option {
	return ui.Option{Value: string(value), Label: label}
}

// optionsOf offers each name once.
func optionsOf(names []string) []ui.Option {
	var options []ui.Option
	for i, name := range names {
		if !slices.Contains(names[:i], name) {
			options = append(options, option(name, name))
		}
	}
	return options
}
