package usage

import (
	"slices"

	"gpuportal/internal/catalog"
	"gpuportal/internal/charge"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// PriceByRevision charges a run by the revision in force at its start, and returns the number of the one that it used.
// If that has no price for it, or only an assumed one, it gives way to the first later revision that has better.
// None after current is used, since it may yet be withdrawn.
func PriceByRevision(history catalog.History, current *site.Site, r *job.Run) (number int, c Charge, working Working) {
	for _, revision := range history.Since(r.Start) {
		later, laterWorking := priceBy(history, revision, r)
		if number == 0 && revision.Site == current {
			return revision.Number, later, laterWorking
		}
		confirmed := later.Priced() && !laterWorking.assumedIn(revision.Site)
		if confirmed || number == 0 || !c.Priced() {
			number, c, working = revision.Number, later, laterWorking
		}
		if confirmed || revision.Site == current {
			break
		}
	}
	return number, c, working
}

// PriceAs charges a run by one of a site's revisions, which must be among them.
func PriceAs(history catalog.History, number int, r *job.Run) (Charge, Working) {
	revision, _ := history.Numbered(number)
	return priceBy(history, revision, r)
}

// priceBy follows what a later revision has renamed since the run started.
func priceBy(history catalog.History, revision catalog.Revision, r *job.Run) (Charge, Working) {
	if revision.Number > history.Since(r.Start)[0].Number {
		r = new(history.RenamesUpTo(revision.Number).Run(revision.Site, *r))
	}
	return Price(revision.Site, r)
}

// assumedIn reports whether a rate of the working stands in for one that the site has not given.
func (w Working) assumedIn(s *site.Site) bool {
	return w.Price != nil && slices.ContainsFunc(w.Price.Parts, func(part charge.Part) bool {
		return s.Statuses.Within("rates", part.Rate.Key()) == site.Assumed
	})
}

// Confirmed returns the revision and the charge that a run would have if its assumed rate gave way. Any other run keeps its own.
func Confirmed(history catalog.History, current *site.Site, run *Run) (int, Charge) {
	if !run.RateAssumed(history) {
		return run.Revision, run.Charge
	}
	number, c, working := PriceByRevision(history, current, &run.Facts)
	revision, _ := history.Numbered(number)
	if !c.Priced() || working.assumedIn(revision.Site) {
		return run.Revision, run.Charge
	}
	return number, c
}

// RateAssumed reports whether a rate that priced the run stands in for one that the site has not given.
func (r *Run) RateAssumed(history catalog.History) bool {
	revision, found := history.Numbered(r.Revision)
	if !found {
		return false
	}
	_, working := priceBy(history, revision, &r.Facts)
	return working.assumedIn(revision.Site)
}
