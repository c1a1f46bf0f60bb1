package allocation

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/job"
)

// fillWithCommitted reads what is spent and what is committed as of one moment, so a job that ends meanwhile is in just one.
func (s *Store) fillWithCommitted(ctx context.Context, standings []Standing) error {
	if s.tx != nil || len(s.liveCodes(standings)) == 0 {
		return s.fill(ctx, standings)
	}
	return s.database.InSnapshot(ctx, func(tx pgx.Tx) error { return s.In(tx).fillLive(ctx, standings) })
}

// liveCodes lists, by site, the projects that may have something committed.
func (s *Store) liveCodes(standings []Standing) map[string][]string {
	codes := map[string][]string{}
	for _, one := range standings {
		if p := one.Project; one.Day == s.Today(p) && s.live.MayCommit(s.site(p.Site)) {
			codes[p.Site] = append(codes[p.Site], p.Code)
		}
	}
	return codes
}

// fillLive needs a transaction. It reads what is spent last, so that even outside a snapshot it misses no job that ends meanwhile.
func (s *Store) fillLive(ctx context.Context, standings []Standing) error {
	for siteID, codes := range s.liveCodes(standings) {
		byCode, err := s.live.Committed(ctx, s.tx, s.site(siteID), codes...)
		if err != nil {
			return fmt.Errorf("read what is committed: %w", err)
		}
		for i := range standings {
			if one := &standings[i]; one.Project.Site == siteID {
				one.Live = byCode[one.Project.Code]
			}
		}
	}
	if err := s.fill(ctx, standings); err != nil {
		return err
	}
	for i := range standings {
		standings[i].commit()
	}
	return nil
}

func (s *Standing) commit() {
	for i := range s.Balances {
		if b := &s.Balances[i]; s.Live.Known {
			b.Committed = job.Some(s.Live.Amounts.In(b.Unit))
		} else {
			b.AtLeast = s.Live.Amounts.In(b.Unit)
		}
	}
}

// CommittedCaveat says in a sentence why what is committed may be off, or nothing if there is no reason to think so.
func (s Standing) CommittedCaveat() string {
	switch {
	case !s.Live.Known && len(s.Live.Amounts) > 0:
		return "What is available allows for " + s.Live.Amounts.Exact() + " of running and waiting jobs, and the portal may not know of them all."
	case s.Live.Unpriced > 0:
		return "What is committed leaves out " + job.Count(s.Live.Unpriced, "job") + " with no price or no time limit."
	case s.Live.Uncertain > 0:
		return "What is committed includes " + job.Count(s.Live.Uncertain, "job") + " whose price is not certain."
	}
	return ""
}
