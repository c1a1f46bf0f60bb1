package parts

import (
	"cmp"
	"reflect"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// fieldFor returns the field that edits a value of the part, as its description has it.
func (p Part) fieldFor(d site.Description, value reflect.Value) Field {
	fill := strings.NewReplacer("{unit}", p.site.Unit, "{zone}", p.site.Zone.String())
	f := p.control(d, value)
	f.Name = d.Key
	f.Label = d.Label
	f.Help = strings.TrimSpace(fill.Replace(d.Help) + " " + f.Help)
	f.Blank = cmp.Or(fill.Replace(d.Blank), f.Blank)
	f.Required = !d.Optional
	f.Listed = f.Listed || d.Listed
	f.scheduler = d.Only
	switch {
	case d.Paragraph:
		f.Control = Paragraph
	case d.Fixed:
		f.Control = Fixed
	}
	return f
}

// control chooses how a value is filled in, mostly by its type.
func (p Part) control(d site.Description, value reflect.Value) Field {
	switch at := value.Addr().Interface().(type) {
	case *bool:
		return tick(at)
	case *int:
		if d.Blank == "0" {
			return typed(at, strconv.Itoa, readWhole)
		}
		return withChoices(typed(at, strconv.Itoa, aboveZero(readWhole)), d)
	case *job.Size:
		return size(at)
	case *time.Duration:
		return duration(at)
	case *job.Amount:
		return price(at, p.unit())
	case **job.Amount:
		return factor(at)
	case *site.Zone:
		return zone(at)
	case *site.TimeOfDay:
		return timeOfDay(at)
	case *[]string:
		return p.nameList(d, at)
	case *[]site.Term:
		return p.terms(d, value)
	}
	if value.Kind() == reflect.Slice {
		cells := func(item reflect.Value) []Field { return p.cells(d, item) }
		return rows(value, cells, func(item reflect.Value) string { return rowWords(d, item) })
	}
	if d.Refers != "" {
		return p.oneName(d.Refers, value)
	}
	return withChoices(text(value), d)
}
