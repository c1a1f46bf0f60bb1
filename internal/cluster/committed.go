package cluster

import (
	"context"

	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// Commitment is the full-wall-time price of a project's live jobs that can run and are not yet in the ledger.
type Commitment struct {
	// Known is false, and the rest is empty, unless every server of the site has a fresh snapshot.
	Known   bool
	Amounts usage.Charged
	// Jobs counts each task. Among them, Unpriced add nothing to Amounts, and Uncertain have a price with a caveat.
	Jobs, Unpriced, Uncertain int
}

// Committed returns what the projects with those codes have committed, by code. It makes no query while that is unknown.
// It reads through conn, so that the caller can see what they have spent as of the same moment.
func (st *Store) Committed(ctx context.Context, conn db.DBTX, s *site.Site, codes ...string) (map[string]Commitment, error) {
	byCode := map[string]Commitment{}
	if !st.View(s).Fresh() {
		return byCode, nil
	}
	for _, code := range codes {
		byCode[code] = Commitment{Known: true}
	}
	rows, err := postgres.PlannedAfresh(conn).SumCommitted(ctx, db.SumCommittedParams{SiteID: s.ID, ProjectCodes: codes, Servers: s.ServerNames()})
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		c := byCode[row.ProjectCode]
		c.Jobs += int(row.Jobs)
		if row.Unit == "" {
			c.Unpriced = int(row.Jobs)
		} else {
			c.Amounts = append(c.Amounts, usage.UnitAmount{Unit: row.Unit, Amount: row.Amount})
			c.Uncertain += int(row.Uncertain)
		}
		byCode[row.ProjectCode] = c
	}
	return byCode, nil
}
