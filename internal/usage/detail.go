package usage

import (
	"context"
	"fmt"

	"gpuportal/internal/access"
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
	Corrections []RunCorrection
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
	revision, found := history.Numbered(run.Revision)
	if !found {
		return Detail{}, fmt.Errorf("revision %d of %s, which priced the run, is not loaded yet", run.Revision, run.Site)
	}
	_, working := PriceAs(history, run.Revision, &run.Facts)
	corrections, err := l.corrections(ctx, id)
	return Detail{Run: run, Policy: revision.Site, Working: working, Corrections: corrections}, err
}

// RateAssumed reports whether a rate that priced the run stands in for one that the site has not given. It needs a Price.
func (d *Detail) RateAssumed() bool { return d.assumedIn(d.Policy) }
