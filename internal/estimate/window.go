package estimate

import (
	"slices"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// checkWindow says when a queue with weekly windows would run the job.
func (e *Estimate) checkWindow() {
	queue := e.Destination.Queue
	if len(queue.Windows) == 0 {
		return
	}
	openings := e.Site.Openings(queue, e.At)
	walltime, first := e.Walltime.Value, openings[0]
	fitting := slices.IndexFunc(openings, func(o site.Opening) bool {
		start := o.Opens
		if start.Before(e.At) {
			start = e.At
		}
		return !start.Add(walltime).After(o.Closes)
	})
	switch {
	case fitting < 0:
		open := openings[len(openings)-1].Closes.Sub(openings[len(openings)-1].Opens)
		e.report(job.Warnf(CodeWindowCloses, job.FieldWalltime, "%s runs jobs for %s at a time, so a job of %s cannot finish before it closes.",
			queue.Name, job.FormatDuration(open), job.FormatDuration(walltime)))
	case fitting > 0:
		e.report(job.Warnf(CodeWindowCloses, job.FieldWalltime, "%s closes on %s, before a job of %s could finish. It next opens for long enough on %s.",
			queue.Name, e.moment(first.Closes), job.FormatDuration(walltime), e.moment(openings[fitting].Opens)))
	case first.Opens.After(e.At):
		e.report(job.Notef(CodeWindow, job.FieldQueue, "%s takes jobs at any time, but next runs them from %s to %s.",
			queue.Name, e.moment(first.Opens), e.moment(first.Closes)))
	default:
		e.report(job.Notef(CodeWindow, job.FieldQueue, "%s is open until %s. To finish by then, the job must start by %s.",
			queue.Name, e.moment(first.Closes), e.moment(first.Closes.Add(-walltime))))
	}
}

func (e *Estimate) moment(t time.Time) string { return e.Site.Local(t).Format("Mon 2 Jan 15:04 MST") }
