package alert

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/site"
)

// condition is one thing that can be so of a period. Its unit is empty for an expiry.
type condition struct {
	period int64
	kind   Kind
	unit   string
}

// check is one look at a site's projects. Servers take turns at it, and what is told is remembered in the same transaction.
type check struct {
	store    *Store
	tx       pgx.Tx
	projects *allocation.Store
	site     *site.Site
	raised   map[condition]job.Optional[raised]
}

// checkSite tells the people of each project what has come true of today's period since they were last told.
func (s *Store) checkSite(ctx context.Context, at *site.Site) error {
	err := s.database.InTx(ctx, func(tx pgx.Tx) error {
		c := check{store: s, tx: tx, projects: s.projects.In(tx), site: at}
		q := db.New(tx)
		if err := q.LockAlertsOfSite(ctx, at.ID); err != nil {
			return err
		}
		projects, err := c.projects.Projects(ctx, access.Operator(), at.ID)
		if err != nil {
			return err
		}
		settings, err := settingsOf(ctx, q, projects...)
		if err != nil {
			return err
		}
		standings, err := c.projects.Standings(ctx, access.Operator(), projects)
		if err != nil {
			return err
		}
		standings = slices.DeleteFunc(standings, func(one allocation.Standing) bool { return one.Period == nil })
		if c.raised, err = raisedIn(ctx, q, standings); err != nil {
			return err
		}
		for _, one := range standings {
			if err := c.project(ctx, one, settings[one.Project.ID]); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("check the projects of %s: %w", at.Name, err)
	}
	return nil
}

func raisedIn(ctx context.Context, q *db.Queries, standings []allocation.Standing) (map[condition]job.Optional[raised], error) {
	periods := job.Each(standings, func(one allocation.Standing) int64 { return one.Period.ID })
	rows, err := q.ListRaisedConditions(ctx, periods)
	all := make(map[condition]job.Optional[raised], len(rows))
	for _, row := range rows {
		all[condition{row.PeriodID, Kind(row.Kind), row.Unit}] = job.Some(raised{row.Percent, row.Awarded})
	}
	return all, err
}

func (c check) project(ctx context.Context, one allocation.Standing, settings Settings) error {
	// A period is added before its grant, and has no share spent until then.
	one.Balances = slices.DeleteFunc(one.Balances, func(b allocation.Balance) bool { return b.Awarded.Sign() <= 0 })
	words := wording{one, c.site.Name}
	for _, b := range one.Balances {
		of := condition{one.Period.ID, Threshold, b.Unit}
		v := judgeThresholds(c.raised[of], settings.Thresholds, b)
		if err := c.settle(ctx, one.Project, of, v, words.threshold(b, v.raised.Value.percent)); err != nil {
			return err
		}
		if !settings.Shortfall {
			continue
		}
		pace, err := c.projects.Pace(ctx, access.Operator(), one.Project, b.Unit, one.Day)
		if err != nil {
			return err
		}
		of.kind = Shortfall
		forecast := b.Forecast(one.Period.Span, one.Day, pace)
		if err := c.settle(ctx, one.Project, of, judgeShortfall(c.raised[of], b, pace, forecast), words.shortfall(b, pace, forecast)); err != nil {
			return err
		}
	}
	if settings.ExpiryDays == 0 || len(one.Balances) == 0 {
		return nil
	}
	of := condition{period: one.Period.ID, kind: Expiry}
	return c.settle(ctx, one.Project, of, judgeExpiry(c.raised[of], settings.ExpiryDays, int(one.Period.Last-one.Day)), words.expiry())
}

// settle acts on a verdict. News that nobody can hear yet is not remembered, so it waits for a PI to get an account.
func (c check) settle(ctx context.Context, p allocation.Project, of condition, v verdict, news Alert) error {
	if v.news {
		members, err := c.projects.Members(ctx, access.Operator(), p)
		if err != nil {
			return err
		}
		people := job.Each(Recipients(members), func(m allocation.Member) int64 { return m.PersonID })
		news.Kind, news.Project = of.kind, p.ID
		if heard, err := c.store.tell(ctx, c.tx, people, news); !heard || err != nil {
			return err
		}
	}
	switch q := db.New(c.tx); {
	case v.raised == c.raised[of]:
		return nil
	case v.raised.Set:
		return q.RaiseCondition(ctx, db.RaiseConditionParams{
			PeriodID: of.period, Kind: string(of.kind), Unit: of.unit, Percent: v.raised.Value.percent, Awarded: v.raised.Value.awarded,
		})
	default:
		return q.ClearCondition(ctx, db.ClearConditionParams{PeriodID: of.period, Kind: string(of.kind), Unit: of.unit})
	}
}

// Recipients returns the members whom a project's alerts are for. One who has no account yet hears nothing.
func Recipients(all allocation.Members) allocation.Members {
	return slices.DeleteFunc(all.Current(), func(m allocation.Member) bool { return m.Role == access.Member })
}
