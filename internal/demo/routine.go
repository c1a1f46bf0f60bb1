package demo

import (
	"hash/crc32"
	"math/rand/v2"
	"time"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
)

// routine is a habit as the engine reads it.
type routine struct {
	habit
	code string
	// number tells the habit from the site's others.
	number   int
	estimate *estimate.Estimate
	asked    job.Allotment
	// hosts are those that its jobs may use, and needs has an entry for each of the site's.
	hosts []*host
	needs []job.Optional[job.Need]
}

// useHosts finds the hosts that the routine may use, and reports whether they could hold its job.
func (r *routine) useHosts(all []*host, empty calendar) bool {
	r.needs = make([]job.Optional[job.Need], len(all))
	for _, h := range all {
		// Habits that have stopped had the nodes that are down now, so no room is left unused where their jobs were.
		if need, usable := r.estimate.Placer.Need(h.model.Name); usable && (h.fault != "") == r.stopped() {
			r.hosts, r.needs[h.place] = append(r.hosts, h), job.Some(need)
		}
	}
	return empty.place((&turn{routine: r}).spanFrom(0)) != nil
}

func (h habit) starts() bool { return h.rhythm != held && h.rhythm != hopeless }

func (h habit) inCrowd() bool { return h.copies > 0 }

// frequent habits have too many jobs for all of their past to be made up.
func (h habit) frequent() bool { return h.inCrowd() || h.rhythm == backToBack }

func (h habit) stopped() bool { return h.stoppedDaysAgo > 0 }

func (r *routine) limit() time.Duration { return r.estimate.Walltime.Value }

type dice struct{ *rand.Rand }

func (r *routine) dice() dice {
	seed := uint64(crc32.ChecksumIEEE([]byte(r.code + r.user + r.name)))
	return dice{rand.New(rand.NewPCG(seed, uint64(r.number)))} //nolint:gosec // Samples must repeat, and the number is a small count.
}

// part returns between least and most percent of a time, in whole seconds.
func (d dice) part(whole time.Duration, least, most int) time.Duration {
	return (whole / 10_000 * time.Duration(least*100+d.IntN((most-least)*100))).Truncate(time.Second)
}

// leastGap is between two submissions of a routine, whose jobs are numbered by the hour.
const leastGap = time.Hour

func (r *routine) firstSubmission(d dice) time.Duration {
	if r.rhythm == nowAndThen {
		return d.part(r.every, 0, 100)
	}
	return d.part(10*time.Minute, 0, 100)
}

// nextSubmission follows a job that was submitted and has ended at those times.
func (r *routine) nextSubmission(submitted, ended time.Duration, d dice) time.Duration {
	next := ended
	switch {
	case r.rhythm == nowAndThen:
		next = max(ended, submitted+d.part(r.every, 60, 140))
	case !r.inCrowd() || !r.starts() || r.tasks > 0: // These are always to be seen.
	case inWorkingHours(r.estimate.Site.Local(firstRound.Add(ended))):
		next += d.part(time.Hour, 0, 50)
	default:
		next += d.part(time.Hour, 0, 300)
	}
	return max(next, submitted+leastGap)
}

const cancelledPercent = 2

// fate returns how a job ends, and after how long.
func (r *routine) fate(d dice) (job.EndState, time.Duration) {
	roll := d.IntN(100)
	switch {
	case r.rhythm != nowAndThen && roll < r.failing:
		return job.Failed, d.part(min(r.every, r.limit()), 1, 70)
	case r.rhythm != nowAndThen:
		return job.Completed, d.part(min(r.every, r.limit()), 80, 100)
	case roll < r.failing:
		return job.Failed, d.part(r.limit(), 1, 70)
	case roll < r.failing+r.overrunning:
		return job.TimedOut, r.limit()
	case roll < r.failing+r.overrunning+cancelledPercent:
		return job.Cancelled, d.part(r.limit(), 1, 40)
	case roll < r.failing+r.overrunning+cancelledPercent+r.outgrowing:
		return job.OutOfMemory, d.part(r.limit(), 20, 70)
	}
	return job.Completed, d.part(r.limit(), 55, 95)
}

func inWorkingHours(local time.Time) bool {
	return local.Weekday() != time.Saturday && local.Weekday() != time.Sunday && local.Hour() >= 7 && local.Hour() < 21
}
