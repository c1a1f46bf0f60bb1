package demo

import (
	"cmp"
	"slices"
	"time"

	"gpuportal/internal/job"
)

// round is the stretch of time that is scheduled once and then repeats. Its end cancels the jobs that are left.
const round = 14 * job.Day

// firstRound began on a Sunday, when few would be looking.
var firstRound = time.Date(2001, time.January, 7, 8, 0, 0, 0, time.UTC)

// roundOf returns the beginning of the round that holds a moment.
func roundOf(at time.Time) time.Time { return firstRound.Add(at.Sub(firstRound).Truncate(round)) }

// turn is a job of the round, with its times from the round's beginning. It is held until it is queued.
type turn struct {
	*routine
	// arrival counts the jobs that were submitted before it.
	task, arrival                 int
	submitted, queued, start, end time.Duration
	// takes is how long it runs if nothing cancels it.
	takes    time.Duration
	endState job.EndState
	// plans are those that it had while it was queued, and seat is nil if it never starts.
	plans []*booking
	seat  *booking
	ended func()
}

func (t *turn) elapsed() time.Duration { return t.end - t.start }

// before reports whether the scheduler serves the job before another.
func (t *turn) before(other *turn) bool {
	own, others := t.estimate.Destination.Queue, other.estimate.Destination.Queue
	return cmp.Or(others.PriorityTier-own.PriorityTier, others.Priority-own.Priority, t.arrival-other.arrival) < 0
}

// planAt returns the latest of its plans at a moment, or nil.
func (t *turn) planAt(now time.Duration) *booking {
	for _, plan := range slices.Backward(t.plans) {
		if plan.made <= now {
			return plan
		}
	}
	return nil
}

// sampleJob is a turn in the round that began at a certain time.
type sampleJob struct {
	*turn
	began time.Time
}

func (j sampleJob) endedAt() time.Time { return j.began.Add(j.end) }

// A job is numbered by the hour of its submission and by its habit. The numbers wrap round, as a scheduler's do.
const numbersPerHour, firstNumber, numbers = 500, 1_000_000, 9_000_000

func (j sampleJob) id() int64 {
	return firstNumber + (j.began.Add(j.submitted).Unix()/3600*numbersPerHour+int64(j.number))%numbers
}

// happens is false for a job of a habit that has stopped by then.
func (w workload) happens(j sampleJob) bool {
	return !j.stopped() || !j.endedAt().After(w.founded.Add(-time.Duration(j.stoppedDaysAgo)*job.Day))
}

// runsBetween returns the jobs that end after from and by to, of the turns that pass a test.
func (w workload) runsBetween(from, to time.Time, wanted func(*turn) bool) []sampleJob {
	var jobs []sampleJob
	for _, t := range w.turns {
		if t.seat == nil || !wanted(t) {
			continue
		}
		for j := (sampleJob{t, roundOf(from)}); !j.endedAt().After(to); j.began = j.began.Add(round) {
			if j.endedAt().After(from) && w.happens(j) {
				jobs = append(jobs, j)
			}
		}
	}
	return jobs
}

// endedBetween returns the jobs that end after from and by to, in order of their end. Frequent ones go back only so far.
func (w workload) endedBetween(from, to time.Time) []sampleJob {
	jobs := w.runsBetween(from, to, func(t *turn) bool { return !t.frequent() })
	if to.Sub(from) > crowdHistory {
		from = to.Add(-crowdHistory)
	}
	jobs = append(jobs, w.runsBetween(from, to, (*turn).frequent)...)
	slices.SortFunc(jobs, func(a, b sampleJob) int {
		return cmp.Or(a.endedAt().Compare(b.endedAt()), cmp.Compare(a.id(), b.id()), cmp.Compare(a.task, b.task))
	})
	return jobs
}

// liveAt returns the jobs that have been submitted and have not ended.
func (w workload) liveAt(at time.Time) []sampleJob {
	var jobs []sampleJob
	began := roundOf(at)
	now := at.Sub(began)
	for _, t := range w.turns {
		if j := (sampleJob{t, began}); t.submitted <= now && now < t.end && w.happens(j) {
			jobs = append(jobs, j)
		}
	}
	return jobs
}
