package allocation

import (
	"context"
	"fmt"
	"slices"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/usage"
)

// Period is the days that an award is for. A project's periods never overlap.
type Period struct {
	ID int64
	Span
}

func periodFrom(row db.AwardPeriod) Period {
	return Period{row.ID, Span{usage.DayOfSQL(row.FirstDay), usage.DayOfSQL(row.LastDay)}}
}

// Periods returns a project's periods, the earliest first.
func (s *Store) Periods(ctx context.Context, v access.Viewer, p Project) ([]Period, error) {
	if err := p.Rights(v).MustSeeProject(); err != nil {
		return nil, err
	}
	rows, err := s.q.ListAwardPeriods(ctx, p.ID)
	return job.Each(rows, periodFrom), err
}

// Period returns one of Periods.
func (s *Store) Period(ctx context.Context, v access.Viewer, p Project, id int64) (Period, error) {
	all, err := s.Periods(ctx, v, p)
	return first(all, err, func(period Period) bool { return period.ID == id }, errcode.ErrNotFound)
}

// period is Period for an id that a form gave.
func (s *Store) period(ctx context.Context, p Project, id int64) (Period, error) {
	all, err := s.Periods(ctx, access.Operator(), p)
	return first(all, err, func(period Period) bool { return period.ID == id }, errcode.Refuse(FieldPeriod, "choose one of the periods of %s", p.Code))
}

// AddPeriod returns the project's period with those dates, which it adds if there is none.
func (s *Store) AddPeriod(ctx context.Context, by *account.Person, p Project, span Span, reason string) (added Period, err error) {
	err = s.administer(ctx, by, p.Site, func(s *Store) error {
		periods, err := s.Periods(ctx, access.Operator(), p)
		if err != nil {
			return err
		}
		if at := slices.IndexFunc(periods, func(period Period) bool { return period.Span == span }); at >= 0 {
			added = periods[at]
			return nil
		}
		added.Span = span
		if err := added.checkAmong(periods); err != nil {
			return err
		}
		row := db.InsertAwardPeriodParams{ProjectID: p.ID, FirstDay: span.First.SQLDate(), LastDay: span.Last.SQLDate()}
		if added.ID, err = s.q.InsertAwardPeriod(ctx, row); err != nil {
			return err
		}
		return s.record(ctx, by, p, audit.Event{Kind: "project.period_added", Summary: "Added the period " + span.String(), Reason: reason})
	})
	return added, err
}

// MovePeriod gives a period other dates. Its entries stay with it, and its runs are those of the new dates.
func (s *Store) MovePeriod(ctx context.Context, by *account.Person, p Project, moved Period, reason string) error {
	return s.administer(ctx, by, p.Site, func(s *Store) error {
		was, err := s.period(ctx, p, moved.ID)
		if err != nil || was == moved {
			return err
		}
		periods, err := s.Periods(ctx, access.Operator(), p)
		if err != nil {
			return err
		}
		if err := moved.checkAmong(periods); err != nil {
			return err
		}
		if err := s.q.UpdateAwardPeriod(ctx, db.UpdateAwardPeriodParams{ID: moved.ID, FirstDay: moved.First.SQLDate(), LastDay: moved.Last.SQLDate()}); err != nil {
			return err
		}
		return s.record(ctx, by, p, audit.Event{Kind: "project.period_moved", Summary: fmt.Sprintf("Changed the period %s; it is now %s", was, moved), Reason: reason})
	})
}

// RemovePeriod deletes a period that has no entries.
func (s *Store) RemovePeriod(ctx context.Context, by *account.Person, p Project, id int64, reason string) error {
	return s.administer(ctx, by, p.Site, func(s *Store) error {
		period, err := s.period(ctx, p, id)
		if err != nil {
			return err
		}
		entries, err := s.Entries(ctx, access.Operator(), p)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(entries, func(e Entry) bool { return e.Period.ID == id }) {
			return errcode.Refuse(FieldPeriod, "that period has entries, which are kept for good; change its dates, or correct its award")
		}
		if err := s.q.DeleteAwardPeriod(ctx, id); err != nil {
			return err
		}
		return s.record(ctx, by, p, audit.Event{Kind: "project.period_removed", Summary: "Removed the period " + period.String(), Reason: reason})
	})
}

func (p Period) checkAmong(periods []Period) error {
	if err := p.check(); err != nil {
		return err
	}
	for _, other := range periods {
		if other.ID != p.ID && p.First <= other.Last && other.First <= p.Last {
			field := FieldLast
			if other.Contains(p.First) {
				field = FieldFirst
			}
			return errcode.Refuse(field, "these dates overlap the period %s", other)
		}
	}
	return nil
}
