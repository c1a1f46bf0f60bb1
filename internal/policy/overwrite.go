package policy

import (
	"fmt"
	"slices"

	"gpuportal/internal/catalog"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
)

// OverwriteError stops an action that would undo work which its admin has not been shown.
type OverwriteError struct {
	// Comparison leads from that work to what the action would make of it, and has only the changes that clash.
	revise.Comparison
	// Revisions published the work, the latest first. There are none if it is in the draft.
	Revisions []catalog.Revision
	// Draft is as it stands. Its ETag, or the number of its Base, lets the action go ahead.
	Draft Draft
}

func (e *OverwriteError) Error() string {
	if len(e.Revisions) == 0 {
		return "this clashes with the draft, last edited by " + e.Draft.EditedBy
	}
	var made []string
	for _, r := range e.Revisions {
		made = append(made, fmt.Sprintf("revision %d by %s (%s)", r.Number, r.By, job.Quote(r.Reason)))
	}
	return "this would undo changes made in " + job.List(made, "and")
}

func (s *step) isAnothers(r catalog.Revision) bool { return !r.BuiltIn && r.By != s.who.Login }

// past returns the revisions up to the one in force.
func (s *step) past() catalog.History {
	return s.History[:1+slices.IndexFunc(s.History, func(r catalog.Revision) bool { return r.Number == s.draft.Base.Number })]
}

// checkOverwrites takes a comparison of the revision in force with the next. It refuses changes to a fact that was last set by
// a revision after base or, where base is zero, by one that unseen picks.
func (s *step) checkOverwrites(c revise.Comparison, base int, unseen func(catalog.Revision) bool) error {
	if base < 0 || base > s.draft.Base.Number {
		return errcode.Refuse("base", "revision %d has not been in force", base)
	}
	if base != 0 {
		unseen = func(r catalog.Revision) bool { return r.Number > base }
	}
	clash := &OverwriteError{Draft: s.draft, Comparison: revise.Comparison{Old: c.Old, Next: c.Next}}
	changes, past := c.Changes, s.past()
	for i := len(past) - 1; i > 0 && past[i].Number > base && len(changes) > 0; i-- {
		made := changesIn(c.Next, past[i-1].Site, past[i].Site)
		undone := slices.DeleteFunc(slices.Clone(changes), func(c revise.Change) bool { return !c.Touches(made) })
		changes = slices.DeleteFunc(changes, func(c revise.Change) bool { return c.Touches(made) })
		if len(undone) > 0 && unseen(past[i]) {
			clash.Changes = append(clash.Changes, undone...)
			clash.Revisions = append(clash.Revisions, past[i])
		}
	}
	if len(clash.Changes) > 0 {
		return clash
	}
	return nil
}

// changesIn lists the changes from before to after, with each part called as names calls it.
func changesIn(names, before, after *site.Site) []revise.Change {
	earlier := revise.Compare(before, names)
	later := revise.Compare(after, names)
	renames := slices.DeleteFunc(later.Changes, func(c revise.Change) bool { return c.Kind != revise.Renamed || slices.Contains(earlier.Changes, c) })
	return append(renames, revise.Diff(earlier.Old, later.Old)...)
}

// reverting returns those of the changes to next that put a fact back as some earlier revision had it.
func (s *step) reverting(next *site.Site, changes []revise.Change) []revise.Change {
	fresh := slices.Clone(changes)
	for _, r := range s.past() {
		differences := revise.Compare(r.Site, next).Changes
		fresh = slices.DeleteFunc(fresh, func(c revise.Change) bool { return !c.Touches(differences) })
	}
	return slices.DeleteFunc(changes, func(c revise.Change) bool { return slices.Contains(fresh, c) })
}
