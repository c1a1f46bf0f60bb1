package usage

import (
	"context"
	"fmt"
	"slices"

	"gpuportal/internal/access"
	"gpuportal/internal/catalog"
	"gpuportal/internal/charge"
	"gpuportal/internal/errcode"
	"gpuportal/internal/postgres"
	"gpuportal/internal/site"
)

// Detail is one run with the working of its charge.
type Detail struct {
	Run
	// Policy is the site as it stood in Run.Revision.
	Policy *site.Site
	Working
	// Corrections are in the order in which they were posted.
	Corrections []Correction
}

// Run returns one run, with its charge worked out again under the revision that priced it.
// A viewer who may not see it gets errcode.ErrNotFound, as for an id that no run has.
func (l *Ledger) Run(ctx context.Context, v access.Viewer, id int64) (Detail, error) {
	row, err := l.queries().GetRun(ctx, id)
	if err != nil {
		return Detail{}, postgres.OrNotFound(err)
	}
	run := runOf(row)
	if !v.Under(run.Site, run.Project).SeeRunsOf(run.Facts.User, run.Day.Time()) {
		return Detail{}, errcode.ErrNotFound
	}
	history := l.sites.History(run.Site)
	at := slices.IndexFunc(history, func(r catalog.Revision) bool { return r.Number == run.Revision })
	if at < 0 {
		return Detail{}, fmt.Errorf("revision %d of %s, which priced the run, is not loaded yet", run.Revision, run.Site)
	}
	_, working := Price(history[at].Site, &run.Facts)
	corrections, err := l.corrections(ctx, id)
	return Detail{Run: run, Policy: history[at].Site, Working: working, Corrections: corrections}, err
}

// RateAssumed reports whether a rate that priced the run stands in for one that the site has not given. It needs a Price.
func (d *Detail) RateAssumed() bool {
	return slices.ContainsFunc(d.Price.Parts, func(part charge.Part) bool {
		return d.Policy.Statuses.Within("rates", part.Rate.Key()) == site.Assumed
	})
}
