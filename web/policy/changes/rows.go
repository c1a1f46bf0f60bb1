// Package changes words and draws the differences between two revisions of a site.
package changes

import (
	"cmp"
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
	"gpuportal/web/policy/edit/parts"
)

// Row is a change in the words of the admins' forms.
type Row struct {
	revise.Change
	Label string
	// Was and Is are the two values, and are empty for a whole part that is added or retired, which has Facts.
	Was, Is string
	Facts   []parts.Fact
}

// Rows words each change of a comparison.
func Rows(c revise.Comparison) []Row {
	return job.Each(c.Changes, func(change revise.Change) Row { return rowOf(c.Old, c.Next, change) })
}

func rowOf(old, next *site.Site, c revise.Change) Row {
	r := Row{Change: c, Label: parts.Label(next, c.Path), Was: cmp.Or(c.Old, "none"), Is: cmp.Or(c.New, "none")}
	old = cmp.Or(old, &site.Site{})
	figure := parts.Figure(next, c.Path)
	was, is := parts.Words(old, figure), parts.Words(next, figure)
	whole := figure == c.Path
	switch {
	case c.Kind == revise.Renamed:
		r.Label += " · renamed"
	case c.Kind == revise.Restated:
		r.Label += " · status"
	case c.Kind == revise.Added && whole:
		return Row{Change: c, Label: r.Label, Facts: parts.Facts(next, c.Path)}
	case c.Kind == revise.Removed && whole:
		return Row{Change: c, Label: parts.Label(old, c.Path), Facts: parts.Facts(old, c.Path)}
	case c.Kind == revise.Reordered && whole:
		r.Label += " · order"
	case was != is && was != "" && is != "":
		r.Label = parts.Label(next, figure)
		r.Was = was
		r.Is = is
	}
	return r
}

// Sentence gives the row on one line.
func (r Row) Sentence() string {
	switch {
	case r.Was != "":
		return r.Label + ": from " + r.Was + " to " + r.Is
	case r.Kind == revise.Removed:
		return r.Label + " is retired"
	case len(r.Facts) == 0:
		return r.Label + " is added"
	}
	return r.Label + " is added, with " + parts.Sentence(r.Facts)
}

// Distinct gives as one row the changes to several entries of a field, which are worded alike.
func Distinct(rows []Row) []Row {
	return slices.CompactFunc(rows, func(a, b Row) bool { return a.Was != "" && a.Sentence() == b.Sentence() })
}

// Summary names the first few things that differ.
func Summary(old, next *site.Site) string {
	const most = 3
	c := revise.Compare(old, next)
	more := len(c.Changes) - most
	c.Changes = c.Changes[:min(len(c.Changes), most)]
	names := job.Each(Distinct(Rows(c)), func(r Row) string { return r.Label })
	if more > 0 {
		names = append(names, job.Number(more)+" more")
	}
	return job.List(names, "and")
}
