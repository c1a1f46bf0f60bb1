package sitefile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Fault is one thing wrong with a site file. Line counts from 1.
type Fault struct {
	Line    int
	Message string
}

// Faults is the error of a bad site file: all that is wrong with it, in the order of its lines.
type Faults []Fault //nolint:errname // Callers use it as a list.

// Error gives each fault a line of its own.
func (f Faults) Error() string { return f.each("line ") }

// In lists the faults as compilers do: FILE:LINE: message.
func (f Faults) In(file string) string { return f.each(file + ":") }

func (f Faults) each(prefix string) string {
	lines := job.Each(f, func(fault Fault) string { return fmt.Sprintf("%s%d: %s", prefix, fault.Line, fault.Message) })
	return strings.Join(lines, "\n")
}

// faults joins what the decoder refused with what validation found in the rest.
func (d *decoder) faults(problems site.FieldErrors) Faults {
	paths := make(map[any]site.Path)
	lines := d.statusLines
	for f := range d.site.Fields() {
		field := f.Value.Addr().Interface()
		// A field that was left out is reported on the line of its group.
		paths[field] = f.Path
		lines[f.Path] = cmp.Or(d.lines[field], lines[f.Path.Parent()], 1)
	}
	var faults Faults
	unread := make(map[site.Path]bool)
	for _, r := range d.refusals {
		path := paths[r.field]
		unread[path] = unread[path] || r.unread
		faults = append(faults, Fault{r.line, site.FieldError{Path: path, Message: r.message}.String()})
	}
	for _, p := range problems {
		within := p.Path
		for within != "" && !unread[within] {
			within = within.Parent()
		}
		if within == "" {
			faults = append(faults, Fault{lines[p.Path], p.String()})
		}
	}
	slices.SortStableFunc(faults, func(a, b Fault) int { return cmp.Compare(a.Line, b.Line) })
	if len(faults) > site.MaxProblems || len(problems) >= site.MaxProblems {
		faults = faults[:min(len(faults), site.MaxProblems)]
		faults = append(faults, Fault{faults[len(faults)-1].Line, "there may be more faults: fix these and check again"})
	}
	return faults
}
