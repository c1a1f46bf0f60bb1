package cluster

import (
	"context"
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// Commitment is the full-wall-time price of a project's live jobs that can run and are not yet in the ledger.
type Commitment struct {
	// Known is false unless every server of the site has a fresh snapshot. At a site that refuses, the rest then holds
	// the claims, and the jobs of those servers that have one. Elsewhere it is empty.
	Known bool
	// Claimed is the part of Amounts that no snapshot has listed yet. ByUser splits Amounts by scheduler user name.
	Amounts, Claimed usage.Charged
	ByUser           map[string]usage.Charged
	// Jobs counts each listed task. Among them, Unpriced add nothing to Amounts, and Uncertain have a price with a caveat.
	Jobs, Unpriced, Uncertain int
}

func (c *Commitment) add(user, unit string, amount job.Amount) {
	if c.ByUser == nil {
		c.ByUser = map[string]usage.Charged{}
	}
	more, own := usage.Charged{{Unit: unit, Amount: amount}}, c.ByUser[user]
	own.AddAll(more)
	c.ByUser[user] = own
	c.Amounts.AddAll(more)
}

// MayCommit reports whether Committed has anything to read.
func (st *Store) MayCommit(s *site.Site) bool { return s.Awards.Refuses() || st.View(s).Fresh() }

// Committed returns what the projects with those codes have committed, by code.
// It reads through conn, so that the caller can see what they have spent as of the same moment.
func (st *Store) Committed(ctx context.Context, conn db.DBTX, s *site.Site, codes ...string) (map[string]Commitment, error) {
	// A snapshot turns claims into jobs, so claims are read first, and a job may count twice but cannot be missed.
	byCode, err := st.claimed(ctx, conn, s, codes)
	view := st.View(s)
	var fresh []string
	for _, feed := range view.Feeds {
		if feed.Fresh {
			fresh = append(fresh, feed.Server)
		}
	}
	if err != nil || len(fresh) == 0 || !st.MayCommit(s) {
		return byCode, err
	}
	for _, code := range codes {
		c := byCode[code]
		c.Known = view.Fresh()
		byCode[code] = c
	}
	rows, err := postgres.PlannedAfresh(conn).SumCommitted(ctx, db.SumCommittedParams{SiteID: s.ID, ProjectCodes: codes, Servers: fresh})
	for _, row := range rows {
		c := byCode[row.ProjectCode]
		c.Jobs += int(row.Jobs)
		if row.Unit == "" {
			c.Unpriced += int(row.Jobs)
		} else {
			c.add(row.UserName, row.Unit, row.Amount)
			c.Uncertain += int(row.Uncertain)
		}
		byCode[row.ProjectCode] = c
	}
	return byCode, err
}

func (st *Store) claimed(ctx context.Context, conn db.DBTX, s *site.Site, codes []string) (map[string]Commitment, error) {
	byCode := map[string]Commitment{}
	if !s.Awards.Refuses() {
		return byCode, nil
	}
	rows, err := db.New(conn).SumClaims(ctx, db.SumClaimsParams{SiteID: s.ID, ProjectCodes: codes, Since: st.oldestClaim(s)})
	for _, row := range rows {
		c := byCode[row.ProjectCode]
		c.add(row.UserName, row.Unit, row.Amount)
		c.Claimed = slices.Clone(c.Amounts)
		byCode[row.ProjectCode] = c
	}
	return byCode, err
}
