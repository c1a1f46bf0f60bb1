package allocation

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/job"
)

// fillWithCommitted reads what is spent and what is committed as of one moment, so a job that ends meanwhile is in just one.
func (s *Store) fillWithCommitted(ctx context.Context, standings []Standing) error {
	codes := map[string][]string{}
	for _, one := range standings {
		if p := one.Project; s.tx == nil && one.Day == s.Today(p) && s.live.View(s.site(p.Site)).Fresh() {
			codes[p.Site] = append(codes[p.Site], p.Code)
		}
	}
	if len(codes) == 0 {
		return s.fill(ctx, standings)
	}
	return s.database.InSnapshot(ctx, func(tx pgx.Tx) error {
		if err := s.In(tx).fill(ctx, standings); err != nil {
			return err
		}
		for siteID, ofSite := range codes {
			byCode, err := s.live.Committed(ctx, tx, s.site(siteID), ofSite...)
			if err != nil {
				return fmt.Errorf("read what is committed: %w", err)
			}
			for i := range standings {
				if one := &standings[i]; one.Project.Site == siteID && byCode[one.Project.Code].Known {
					one.Live = byCode[one.Project.Code]
					one.Commit(one.Live.Amounts)
				}
			}
		}
		return nil
	})
}

// CommittedCaveat says in a sentence why what is committed may be off, or nothing if there is no reason to think so.
func (s Standing) CommittedCaveat() string {
	switch {
	case s.Live.Unpriced > 0:
		return "What is committed leaves out " + job.Count(s.Live.Unpriced, "job") + " with no price or no time limit."
	case s.Live.Uncertain > 0:
		return "What is committed includes " + job.Count(s.Live.Uncertain, "job") + " whose price is not certain."
	}
	return ""
}
