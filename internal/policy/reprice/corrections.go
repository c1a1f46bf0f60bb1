package reprice

import (
	"fmt"
	"hash"

	"gpuportal/internal/allocation"
	"gpuportal/internal/catalog"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// previewBuilder adds up a preview, run by run.
type previewBuilder struct {
	Preview
	selection Selection
	history   catalog.History
	site      *site.Site
	calendar  allocation.Calendar
	lines     map[lineKey]*Line
	digest    hash.Hash
}

type lineKey struct {
	period int64
	unit   string
}

// correct returns the changes to some runs. One whose price stays may still move to the revision, since that confirms it.
func (s *previewBuilder) correct(runs []usage.Run) []usage.Change {
	var changes []usage.Change
	s.Runs += len(runs)
	for i := range runs {
		run := &runs[i]
		if !run.Priced() {
			continue
		}
		revision, charge := s.price(run)
		switch {
		case !charge.Priced():
			s.Unpriceable++
			continue
		case sameCharge(charge, run.Charge) && (!s.selection.OnlyAssumed || revision == run.Revision):
			continue
		}
		change := usage.Repriced(run, revision, charge)
		changes = append(changes, change)
		award := s.calendar.Funding(run)
		fmt.Fprintln(s.digest, run.ID, run.Project, award != nil, run.Unit, run.Drawn(), charge.Unit, change.After.Drawn())
		if !change.ChangesCharge() {
			s.Restated++
			continue
		}
		s.Changed++
		if award == nil {
			s.Unfunded++
			award = &allocation.Award{}
		}
		s.count(award, change)
	}
	return changes
}

func (s *previewBuilder) price(run *usage.Run) (int, usage.Charge) {
	if s.selection.OnlyAssumed {
		return usage.Confirmed(s.history, s.site, run)
	}
	charge, _ := usage.PriceAs(s.history, s.selection.Revision, &run.Facts)
	return s.selection.Revision, charge
}

func sameCharge(a, b usage.Charge) bool {
	return a.Amount.Equal(b.Amount) && (a.Unit == b.Unit || a.Amount.IsZero())
}

func (s *previewBuilder) count(award *allocation.Award, c usage.Change) {
	from := s.line(award, c.Before.Unit)
	to := s.line(award, c.After.Unit)
	from.Charged = from.Charged.Add(c.Before.Drawn())
	to.Repriced = to.Repriced.Add(c.After.Drawn())
	from.Runs++
	if to != from {
		to.Runs++
	}
}

func (s *previewBuilder) line(award *allocation.Award, unit string) *Line {
	key := lineKey{award.Period.ID, unit}
	if s.lines[key] == nil {
		s.lines[key] = &Line{Award: *award, Unit: unit}
	}
	return s.lines[key]
}
