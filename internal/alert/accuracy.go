package alert

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/accuracy"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/site"
)

// A fall is over once the share has risen again by a margin, or after a time. Only then can there be another.
const (
	fallPoints     = 5
	recoveryPoints = 3
	longestFall    = 7 * job.Day
)

// level is what a site's share of exact estimates is compared with: its best or, since a fall was told, its lowest.
type level struct {
	percent int
	told    time.Time
}

func judgeAccuracy(was level, percent int, now time.Time) (next level, news bool) {
	switch {
	case was.told.IsZero() && percent <= was.percent-fallPoints:
		return level{percent, now}, true
	case was.told.IsZero():
		return level{percent: max(percent, was.percent)}, false
	case percent >= was.percent+recoveryPoints || now.Sub(was.told) >= longestFall:
		return level{percent: percent}, false
	}
	return level{min(percent, was.percent), was.told}, false
}

// checkAccuracy tells a site's admins when the share of its estimates that are exact has fallen.
func (s *Store) checkAccuracy(ctx context.Context, at *site.Site) error {
	r, err := s.accuracy.Read(ctx, access.Operator(), at.ID)
	if err == nil && r.Telling() {
		err = s.database.InTx(ctx, func(tx pgx.Tx) error { return s.settleAccuracy(ctx, tx, r) })
	}
	if err != nil {
		return fmt.Errorf("check the accuracy of %s: %w", at.Name, err)
	}
	return nil
}

func (s *Store) settleAccuracy(ctx context.Context, tx pgx.Tx, r *accuracy.Reading) error {
	q, siteID := db.New(tx), r.Revision.Site.ID
	if err := q.LockAlertsOfSite(ctx, siteID); err != nil {
		return err
	}
	row, err := q.GetAccuracyLevel(ctx, siteID)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return err
	}
	was := level{row.Percent, row.ToldAt.Time}
	next, news := judgeAccuracy(was, r.Percent(), s.now())
	if next == was {
		return nil
	}
	if news {
		admins, err := s.people.In(tx).List(ctx, account.Operator(), account.Filter{AdminsOf: siteID})
		if err != nil {
			return err
		}
		people := job.Each(admins, func(admin *account.Person) int64 { return admin.ID })
		// News that nobody can hear yet waits.
		if heard, err := s.tell(ctx, tx, people, accuracyAlert(r, was.percent)); !heard || err != nil {
			return err
		}
	}
	told := pgtype.Timestamptz{Time: next.told, Valid: !next.told.IsZero()}
	return q.SetAccuracyLevel(ctx, db.SetAccuracyLevelParams{SiteID: siteID, Percent: next.percent, ToldAt: told})
}

func accuracyAlert(r *accuracy.Reading, before int) Alert {
	s := r.Revision.Site
	a := Alert{
		Kind: Accuracy, Site: s.ID,
		Subject: fmt.Sprintf("The share of exact estimates at %s has fallen from %d%% to %d%%", s.Name, before, r.Percent()),
		Body: fmt.Sprintf("Under revision %d, the estimate was exact for %s of the latest %s whose request is known, and wrong for %s.",
			r.Revision.Number, job.Number(r.Exact), job.Count(r.Judged(), "run"), job.Number(r.Wrong)),
	}
	if r.Wrong > 0 {
		a.Body += "\n" + r.Causes[0].Summary
	}
	return a
}
