package edit

import (
	"cmp"
	"net/http"
	"slices"

	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
	"gpuportal/web/policy/edit/parts"
	"gpuportal/web/policy/frame"
	"gpuportal/web/ui"
)

// highlights are what the overview points out in a draft.
type highlights struct {
	// base is the revision in force, with its parts called as the draft calls them.
	base     *site.Site
	changes  []revise.Change
	problems site.FieldErrors
	unmet    func(*parts.Kind, *site.Site) string
}

func (p Pages) showOverview(w http.ResponseWriter, r *http.Request) {
	d := frame.DraftOf(r)
	h := highlights{problems: d.Problems(), unmet: p.unmet}
	if d.Base.Site != nil {
		c := revise.Compare(d.Base.Site, d.Site)
		h.base, h.changes = c.Old, c.Changes
	}
	ui.RenderOrSend(w, r, overviewPage(d, h), settingsFile(d.Site))
}

// is reports whether a whole part has undergone a kind of change.
func (h highlights) is(kind revise.Kind, part parts.Part) bool {
	return slices.ContainsFunc(h.changes, func(c revise.Change) bool { return c.Kind == kind && c.Path == part.Path() })
}

func (h highlights) changed(path site.Path) bool {
	return slices.ContainsFunc(h.changes, func(c revise.Change) bool { return path.Covers(c.Path) })
}

// fieldChanged leaves out a change of status alone.
func (h highlights) fieldChanged(part parts.Part, f parts.Field) bool {
	return slices.ContainsFunc(h.changes, func(c revise.Change) bool { return c.Kind != revise.Restated && part.PathOf(f).Covers(c.Path) })
}

func (h highlights) faulty(path site.Path) bool {
	return slices.ContainsFunc(h.problems, func(p site.FieldError) bool { return path.Covers(p.Path) })
}

// retired names the parts of a kind that the revision in force has and the draft lacks.
func (h highlights) retired(kind *parts.Kind) []string {
	if len(h.changes) == 0 {
		return nil
	}
	var names []string
	for _, part := range kind.Parts(h.base) {
		if h.is(revise.Removed, part) {
			names = append(names, part.Name())
		}
	}
	return names
}

// notable returns the fields that are set, changed or in doubt.
func (h highlights) notable(part parts.Part) []parts.Field {
	return slices.DeleteFunc(part.Fields(), func(f parts.Field) bool {
		return f.Words() == "" && part.StatusOf(f) == site.Documented && !h.changed(part.PathOf(f))
	})
}

// columns are the listed fields that say something of at least one part.
func columns(all []parts.Part) []parts.Field {
	return slices.DeleteFunc(all[0].Fields(), func(column parts.Field) bool {
		return !column.Listed || !slices.ContainsFunc(all, func(part parts.Part) bool {
			f, _ := part.Field(column.Name)
			return f.Words() != "" || part.StatusOf(f) == site.Assumed
		})
	})
}

func headings(kind *parts.Kind, columns []parts.Field) []ui.Column {
	all := []ui.Column{ui.Words(parts.Capital(kind.Noun))}
	for _, column := range columns {
		all = append(all, ui.Words(parts.Capital(column.Label)))
	}
	if kind.HasPrices() {
		all = append(all, ui.Words("An hour of a whole node"))
	}
	return append(all, ui.Unseen("Actions"))
}

// ticked returns the labels of a part's ticked boxes, such as "closed".
func ticked(part parts.Part) []string {
	var labels []string
	for _, f := range part.Fields() {
		if f.Control == parts.Tick && f.Words() != "" {
			labels = append(labels, f.Label)
		}
	}
	return labels
}

// doubtedUnseen returns the fields with no column whose status the part's own does not tell.
func doubtedUnseen(part parts.Part, columns []parts.Field) []parts.Field {
	return slices.DeleteFunc(part.Fields(), func(f parts.Field) bool {
		return !part.HasStatus(f) || ownStatus(part, f) == site.Documented || slices.ContainsFunc(columns, func(c parts.Field) bool { return c.Name == f.Name })
	})
}

// ownStatus is a field's status, or Documented, which is not drawn, where the heading of its row already shows it.
func ownStatus(part parts.Part, f parts.Field) site.Status {
	if status := part.StatusOf(f); status != part.Status() {
		return status
	}
	return site.Documented
}

func shown(part parts.Part, f parts.Field) string {
	return cmp.Or(f.Words(), part.BlankWords(f), "none")
}
