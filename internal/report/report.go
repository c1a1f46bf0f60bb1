// Package report works out the centre's report: GPU-hours available, allocated and really used, waits, and who was active.
package report

import (
	"math"
	"time"

	"gpuportal/internal/allocation"
	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// Report is a site's use of its GPUs in a span of days.
type Report struct {
	Site *site.Site
	// Asked is the span that was asked for. Covered is the part of it that the ledger can speak for, and is zero if none.
	Asked, Covered allocation.Span
	// LedgerBegins is the day on which the ledger's first run ended, and LedgerEnds the moment at which its latest did.
	LedgerBegins usage.Day
	LedgerEnds   time.Time
	// Described is when the site's first revision came into force.
	Described time.Time

	Total                    Row
	Hardware, Queues, Months []Row
}

// MonthLayout is that of a month's name.
const MonthLayout = "2006-01"

// Row is the figures of one model, queue or month, or of all.
type Row struct {
	// Name reads 2026-10 for a month. It is empty for the total, and for runs whose model or queue is not known.
	Name string
	// Runs counts those that held GPUs and ended here, and LeftOut those that have no price or whose GPUs are not known.
	Runs, LeftOut   int
	Users, Projects int
	// Waits are those of the jobs that were submitted here. They are only counted unless there are EnoughWaits.
	Waits       cluster.Waits
	EnoughWaits bool
	// Assumed says that some of the available hours rest on an assumption.
	Assumed bool

	held gpuSeconds
	// compared is the allocated time on just the hardware and days that available counts.
	available, compared float64
}

// gpuSeconds are in whole cards. They are floats, since a run is divided among its days. Nothing is charged by them.
type gpuSeconds struct{ allocated, measured, idle, busy float64 }

func (s *gpuSeconds) add(other gpuSeconds, share float64) {
	s.allocated += other.allocated * share
	s.measured += other.measured * share
	s.idle += other.idle * share
	s.busy += other.busy * share
}

// Figure is a number of GPU-hours or a percentage. One that is not set is unknown, and not zero.
type Figure = job.Optional[job.Amount]

// Available is the GPU-hours that were installed. A queue has none of its own.
func (r *Row) Available() Figure { return hoursIf(r.available, r.available > 0) }

// Allocated is the GPU-hours that runs held.
func (r *Row) Allocated() Figure { return hoursIf(r.held.allocated, true) }

// Uncompared is the part of Allocated that lies on hardware or days that Available leaves out.
func (r *Row) Uncompared() Figure { return hoursIf(r.held.allocated-r.compared, r.available > 0) }

// AllocatedPercent is Allocated, less Uncompared, as a share of Available.
func (r *Row) AllocatedPercent() Figure { return percent(r.compared, r.available) }

// Measured is the part of Allocated for which a mean utilisation was recorded.
func (r *Row) Measured() Figure { return hoursIf(r.held.measured, true) }

// MeasuredPercent is Measured as a share of Allocated.
func (r *Row) MeasuredPercent() Figure { return percent(r.held.measured, r.held.allocated) }

// Used is the measured hours, each weighted by its GPU's mean utilisation.
func (r *Row) Used() Figure { return hoursIf(r.held.busy, r.held.measured > 0) }

// UsedPercent is Used as a share of Measured.
func (r *Row) UsedPercent() Figure { return percent(r.held.busy, r.held.measured) }

// Idle is the measured hours of GPUs whose mean was 0.
func (r *Row) Idle() Figure { return hoursIf(r.held.idle, r.held.measured > 0) }

// NotIdle is the rest of Measured.
func (r *Row) NotIdle() Figure { return hoursIf(r.held.measured-r.held.idle, r.held.measured > 0) }

func hoursIf(seconds float64, known bool) Figure {
	if !known {
		return Figure{}
	}
	return job.Some(rounded(seconds / time.Hour.Seconds()))
}

func percent(part, whole float64) Figure {
	if whole == 0 {
		return Figure{}
	}
	return job.Some(rounded(100 * part / whole))
}

// rounded keeps four places, at which one second of one GPU still shows.
func rounded(n float64) job.Amount {
	const scale = 10_000
	return job.Whole(int64(math.Round(n * scale))).Div(job.Whole(scale))
}

// UsualSpan is the last twelve months, the present one included.
func UsualSpan(s *site.Site, now time.Time) allocation.Span {
	today := s.Local(now)
	return allocation.Span{First: usage.DayOf(today.AddDate(0, -11, 1-today.Day())), Last: usage.DayOf(today)}
}
