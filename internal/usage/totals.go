package usage

import (
	"cmp"
	"context"
	"fmt"

	"gpuportal/internal/access"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
)

// Sums adds up runs that are priced in one unit.
type Sums struct {
	Runs int64
	// GPUSeconds is the GPU time that was held, asked for or not, in whole cards.
	GPUSeconds job.Amount
	// GPUTime is what was measured of it.
	GPUTime job.GPUTime
	Amount  job.Amount
	// Failed and TimedOut are the whole charge of such runs. Other runs paid IdleGPUs for GPUs that they held but did not
	// ask for, and UnusedGPUs for those that they asked for and left idle. All four are parts of Amount, and never overlap.
	IdleGPUs, UnusedGPUs, Failed, TimedOut job.Amount
}

// Add returns s + other.
func (s Sums) Add(other Sums) Sums {
	return Sums{
		Runs: s.Runs + other.Runs, GPUSeconds: s.GPUSeconds.Add(other.GPUSeconds), GPUTime: s.GPUTime.Add(other.GPUTime),
		Amount: s.Amount.Add(other.Amount), IdleGPUs: s.IdleGPUs.Add(other.IdleGPUs), UnusedGPUs: s.UnusedGPUs.Add(other.UnusedGPUs),
		Failed: s.Failed.Add(other.Failed), TimedOut: s.TimedOut.Add(other.TimedOut),
	}
}

func (s Sums) negated() Sums {
	gpuTime := job.GPUTime{Measured: -s.GPUTime.Measured, Idle: -s.GPUTime.Idle, Busy: -s.GPUTime.Busy}
	return Sums{-s.Runs, s.GPUSeconds.Neg(), gpuTime, s.Amount.Neg(), s.IdleGPUs.Neg(), s.UnusedGPUs.Neg(), s.Failed.Neg(), s.TimedOut.Neg()}
}

// Avoidable returns the avoidable parts together.
func (s Sums) Avoidable() job.Amount {
	return s.IdleGPUs.Add(s.UnusedGPUs).Add(s.Failed).Add(s.TimedOut)
}

// GPUHours returns the GPU time that was held.
func (s Sums) GPUHours() job.Amount { return job.GPUHours(s.GPUSeconds) }

// MeasuredShare words how much of the GPU time was measured: "none", "62%" or "all".
func (s Sums) MeasuredShare() string {
	switch measured := job.Whole(s.GPUTime.Measured); {
	case measured.IsZero():
		return "none"
	case measured.Equal(s.GPUSeconds):
		return "all"
	default:
		return job.Percent(measured, s.GPUSeconds)
	}
}

// Grouping says what Totals makes a row for.
type Grouping string

// The groupings. Overall makes one row for each unit.
const (
	Overall   Grouping = ""
	ByDay     Grouping = "day"
	ByMonth   Grouping = "month"
	ByUser    Grouping = "user"
	ByQueue   Grouping = "queue"
	ByModel   Grouping = "model"
	ByProject Grouping = "project"
)

// Total is the runs of one group in one unit.
type Total struct {
	// Key is the user, queue, model or project code, or reads 2026-10-01 for a day and 2026-10 for a month.
	// A person has one key for all their user names: the present one, or a label if they have none.
	Key string
	// SecondKey is the same for a second grouping, and is empty without one.
	SecondKey string
	Unit      string
	// First and Last are the days on which its earliest and latest runs ended.
	First, Last Day
	Sums
}

// Plus returns the total of both, under the keys of t.
func (t Total) Plus(other Total) Total {
	t.Sums = t.Add(other.Sums)
	t.First, t.Last = min(cmp.Or(t.First, other.First), other.First), max(t.Last, other.Last)
	t.Unit = other.Unit
	return t
}

// Keys returns Key and SecondKey.
func (t Total) Keys() [2]string { return [2]string{t.Key, t.SecondKey} }

// Narrowed chooses those runs of a filter that the total adds up.
func (t Total) Narrowed(f Filter, by, thenBy Grouping) Filter {
	// Only the days that have such runs need be searched.
	f.From, f.To = t.First, t.Last
	for i, grouping := range [...]Grouping{by, thenBy} {
		switch key := job.Some(t.Keys()[i]); grouping {
		case ByUser:
			f.User = key
		case ByQueue:
			f.Queue = key
		case ByModel:
			f.Model = key
		case ByProject:
			f.Project = key
		case Overall, ByDay, ByMonth:
		}
	}
	return f
}

// Totals adds up the priced runs that match, in order of key and unit. It reads only the daily totals.
func (l *Ledger) Totals(ctx context.Context, v access.Viewer, f Filter, by Grouping) ([]Total, error) {
	return l.totals(ctx, v, f, by, Overall)
}

func (l *Ledger) totals(ctx context.Context, v access.Viewer, f Filter, by, thenBy Grouping) ([]Total, error) {
	totals, err := readVisible(ctx, l, v, f, func(part Filter) ([]Total, error) { return l.sum(ctx, part, by, thenBy) })
	return combined(totals, byKeys, func(sum *Total, other Total) { *sum = sum.Plus(other) }), err
}

func byKeys(a, b Total) int {
	return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.SecondKey, b.SecondKey), cmp.Compare(a.Unit, b.Unit))
}

func (l *Ledger) sum(ctx context.Context, f Filter, by, thenBy Grouping) ([]Total, error) {
	rows, err := l.queries().SumUsage(ctx, db.SumUsageParams{
		Grouping: string(by), SecondGrouping: string(thenBy), SiteID: f.Site, ProjectCode: match(f.Project), UserName: match(f.User),
		Queue: match(f.Queue), Model: match(f.Model), FirstDay: f.From.SQLDate(), LastDay: f.To.SQLDate(),
	})
	if err != nil {
		return nil, fmt.Errorf("add up the ledger: %w", err)
	}
	return job.Each(rows, func(row db.SumUsageRow) Total {
		return Total{Key: row.Key, SecondKey: row.SecondKey, Unit: row.Unit, First: DayOfSQL(row.FirstDay), Last: DayOfSQL(row.LastDay), Sums: Sums{
			Runs: row.Runs, GPUSeconds: row.GPUSeconds, Amount: row.Amount,
			GPUTime:  job.GPUTime{Measured: row.MeasuredGPUSeconds, Idle: row.IdleGPUSeconds, Busy: row.BusyGPUSeconds},
			IdleGPUs: row.IdleAmount, UnusedGPUs: row.UnusedAmount, Failed: row.FailedAmount, TimedOut: row.TimedOutAmount,
		}}
	}), nil
}
