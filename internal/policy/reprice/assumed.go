package reprice

import (
	"cmp"
	"context"

	"gpuportal/internal/access"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// Assumed is the runs that stand at an assumed rate.
type Assumed struct {
	// Runs counts them all, and Confirmed those whose rate a later revision has confirmed.
	Runs, Confirmed int
	// Offer is the re-pricing that would bring those to the confirmed rates.
	Offer Selection
}

// Assumed counts a site's runs that were charged at an assumed rate and ended up to a day. Zero is no bound.
// It makes no query at a site that has never had such a rate.
func (st *Store) Assumed(ctx context.Context, v access.Viewer, siteID string, through usage.Day) (Assumed, error) {
	if err := v.At(siteID).MustSeeSite(); err != nil {
		return Assumed{}, err
	}
	history := st.sites.History(siteID)
	current := history.Current(st.now())
	found := Assumed{Offer: Selection{Site: siteID, Revision: current.Number, OnlyAssumed: true}}
	asked := db.SampleRunsOfRevisionsParams{SiteID: siteID, LastDay: through.SQLDate()}
	for _, revision := range history {
		if revision.Site.Statuses.Within("rates") == site.Assumed {
			asked.Revisions = append(asked.Revisions, revision.Number)
		}
	}
	if asked.Revisions == nil {
		return found, nil
	}
	groups, err := postgres.PlannedAfresh(st.database.Pool).SampleRunsOfRevisions(ctx, asked)
	if err != nil {
		return found, err
	}
	samples, err := st.ledger.RunsByID(ctx, v, job.Each(groups, func(g db.SampleRunsOfRevisionsRow) int64 { return g.ID }))
	for i := range samples {
		run := &samples[i]
		group := job.Find(groups, func(g *db.SampleRunsOfRevisionsRow) bool { return g.ID == run.ID })
		if run.RateAssumed(history) {
			found.Runs += int(group.Runs)
		}
		if revision, _ := usage.Confirmed(history, current.Site, run); revision != run.Revision {
			first := usage.DayOfSQL(group.FirstDay)
			found.Confirmed += int(group.Runs)
			found.Offer.First = min(cmp.Or(found.Offer.First, first), first)
			found.Offer.Last = max(found.Offer.Last, usage.DayOfSQL(group.LastDay))
		}
	}
	return found, err
}
