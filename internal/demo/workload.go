package demo

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// workload is every sample job of a site, past and future. A job follows from its routine and its slot alone, so any
// stretch of time can be asked for, in any order, and the answers fit together.
type workload struct {
	site     *site.Site
	founded  time.Time
	hosts    []*host
	routines []*routine
}

// routine is a habit, or one task of its array, as the engine places it.
type routine struct {
	habit
	code string
	// number tells the habit from the site's others.
	number, task int
	estimate     *estimate.Estimate
	// shares are kept for it. A habit whose jobs never start has none.
	shares []share
}

// newWorkload leaves out any habit that the site, as someone may have edited it, would not run or has no room for.
func newWorkload(s *site.Site, story story, founded time.Time) workload {
	w := workload{site: s, founded: founded, hosts: hostsOf(s)}
	estimates, number := map[string]estimate.Estimate{}, 0
	for _, p := range slices.Concat(story.strays, story.allProjects()) {
		for _, h := range p.habits {
			number++
			e, known := estimates[h.options]
			if !known {
				e = estimate.Source(s, job.Source{Args: strings.Fields(h.options)}, founded).Estimate
				estimates[h.options] = e
			}
			if e.Destination.Queue == nil || h.rhythm != hopeless && (!e.OK() || e.Cost == nil) {
				continue
			}
			e.Request.Name, e.Request.Project = h.name, p.code
			for task := range max(1, h.tasks) {
				r := &routine{habit: h, code: p.code, number: number, task: task, estimate: &e}
				if h.starts() {
					r.shares = seat(w.hosts, e.Placement)
				}
				if r.shares != nil || !h.starts() {
					w.routines = append(w.routines, r)
				}
			}
		}
	}
	return w
}

func (h habit) starts() bool { return h.rhythm != held && h.rhythm != hopeless }

func (h habit) inCrowd() bool { return h.copies > 0 }

// endedBetween returns the jobs that end after from and by to, in order of their end. The crowd's go back only so far.
func (w workload) endedBetween(from, to time.Time) []sampleJob {
	var jobs []sampleJob
	for _, r := range w.routines {
		since := from
		if r.inCrowd() && to.Sub(from) > crowdHistory {
			since = to.Add(-crowdHistory)
		}
		jobs = append(jobs, w.endedOf(r, since, to)...)
	}
	slices.SortStableFunc(jobs, func(a, b sampleJob) int { return cmp.Or(a.end.Compare(b.end), cmp.Compare(a.id, b.id)) })
	return jobs
}

func (w workload) endedOf(r *routine, from, to time.Time) []sampleJob {
	var jobs []sampleJob
	for slot := r.slotAt(from); r.starts() && slot <= r.slotAt(to); slot++ {
		if j, submitted := w.jobIn(r, slot); submitted && j.end.After(from) && !j.end.After(to) {
			jobs = append(jobs, j)
		}
	}
	return jobs
}

// liveAt returns the jobs that have been submitted and have not ended.
func (w workload) liveAt(at time.Time) []sampleJob {
	var jobs []sampleJob
	for _, r := range w.routines {
		for slot := r.slotAt(at); slot <= r.slotAt(at)+slotsAhead; slot++ {
			if j, submitted := w.jobIn(r, slot); submitted && !j.submitted.After(at) && j.end.After(at) {
				jobs = append(jobs, j)
			}
		}
	}
	return jobs
}
