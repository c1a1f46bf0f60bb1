package allocation

import (
	"context"
	"fmt"
	"sort"

	"gpuportal/internal/access"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/usage"
)

const paceDays = 30

// Pace is what was spent over some days, which are at least one.
type Pace struct {
	Spent job.Amount
	Days  int
}

// Over returns what that pace spends in some days.
func (p Pace) Over(days int) job.Amount {
	return p.Spent.Mul(job.Whole(int64(days))).Div(job.Whole(int64(max(1, p.Days)))).Round(job.ChargePlaces)
}

// Pace returns a project's spend in the 30 days up to and including a day, whichever periods they lie in.
// A project whose first period and first run are both more recent is measured over the days that it has had.
func (s *Store) Pace(ctx context.Context, v access.Viewer, p Project, unit string, day usage.Day) (Pace, error) {
	if err := p.Rights(v).MustSeeProject(); err != nil {
		return Pace{}, err
	}
	window := Span{day - paceDays + 1, day}
	row, err := s.q.GetProjectPace(ctx, db.GetProjectPaceParams{
		SiteID: p.Site, Code: p.Code, ProjectID: p.ID, Unit: unit, FirstDay: window.First.SQLDate(), LastDay: day.SQLDate(),
	})
	if err != nil {
		return Pace{}, fmt.Errorf("read the pace of spending: %w", err)
	}
	if began := usage.DayOfSQL(row.Began); window.Contains(began) {
		window.First = began
	}
	return Pace{row.Spent, window.Days()}, nil
}

// Forecast is how a period will end if a pace holds. It leaves out what is committed, which the pace stands for.
type Forecast struct {
	// Exhausted says that nothing is left already.
	Exhausted bool
	// RunsOut is the day on which the last of the award would be spent. It is zero if the award lasts, or is exhausted.
	RunsOut usage.Day
	// Unused is what would expire with the period, and Shortfall how much more it would need. One at most is above zero.
	Unused, Shortfall job.Amount
}

// Forecast carries a pace on from the day after today to the end of the period.
func (b Balance) Forecast(period Span, today usage.Day, pace Pace) Forecast {
	from := max(today, period.First-1)
	days := max(0, int(period.Last-from))
	f := Forecast{Exhausted: b.Left().Sign() <= 0}
	atEnd := b.Left().Sub(pace.Over(days))
	if atEnd.Sign() > 0 {
		f.Unused = atEnd
		return f
	}
	f.Shortfall = atEnd.Neg()
	if !f.Exhausted {
		f.RunsOut = from + usage.Day(sort.Search(days, func(n int) bool { return pace.Over(n).Cmp(b.Left()) >= 0 }))
	}
	return f
}

// EvenPace returns what would have been spent by the end of a day if the award were spread evenly over its period.
func (b Balance) EvenPace(period Span, day usage.Day) job.Amount {
	return Pace{b.Awarded, period.Days()}.Over(min(max(0, Span{period.First, day}.Days()), period.Days()))
}
