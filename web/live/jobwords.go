package live

import (
	"fmt"
	"strings"
	"time"

	"gpuportal/internal/builder"
	"gpuportal/internal/cluster"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

// listedJob is a row of the list. Its times are as of its snapshot, as its cost is.
type listedJob struct {
	*cluster.Job
	taken time.Time
	ways  ways
}

func (l *jobList) rows() []listedJob {
	rows := make([]listedJob, len(l.page.Jobs))
	for i := range rows {
		rows[i] = listedJob{Job: &l.page.Jobs[i], taken: l.Feed(l.page.Jobs[i].Server).Taken}
	}
	l.addWays(rows)
	return rows
}

func (j listedJob) badge() (ui.Tone, string) {
	switch {
	case j.CannotRun != nil && j.Running == 0:
		return ui.Bad, "✕ Can never run"
	case j.State == job.Running:
		return ui.Good, "Running"
	case j.State == job.Suspended:
		return ui.Warn, "Suspended"
	case j.State == job.Held:
		return ui.Warn, "Held"
	case j.State == job.Deferred:
		return ui.Neutral, "Deferred"
	}
	return ui.Neutral, "Waiting"
}

// tasks is empty for a single job or task.
func (j listedJob) tasks() string {
	if !j.IsArray && j.Running+j.Waiting == 1 {
		return ""
	}
	var parts []string
	if j.Running > 0 {
		parts = append(parts, job.Count(j.Running, "task")+" running")
	}
	if j.Waiting > 0 {
		parts = append(parts, job.Count(j.Waiting, "task")+" waiting")
	}
	return strings.Join(parts, ", ")
}

func (j listedJob) idleGPUs() string {
	which := job.Number(j.Idle.GPUs) + " of " + job.Count(j.GPUs, "GPU")
	if j.GPUs == 1 {
		which = "GPU"
	}
	return which + " idle for " + roughly(j.Idle.For)
}

// recentUse says how many of the GPUs its mean is over, unless that is all of them.
func (j listedJob) recentUse() string {
	var sum float64
	for _, g := range j.GPUUse {
		sum += g.Mean
	}
	mean := sum / float64(len(j.GPUUse))
	text := fmt.Sprintf("Recent GPU use: %.0f%%", mean)
	if mean > 0 && mean < 1 {
		text = "Recent GPU use: under 1%"
	}
	if len(j.GPUUse) < j.GPUs {
		text += fmt.Sprintf(" (%s of %s measured)", job.Number(len(j.GPUUse)), job.Number(j.GPUs))
	}
	return text
}

func (l *jobList) why(j listedJob) string {
	switch q := l.site.Queue(j.Queue, j.Server); {
	case j.State == job.Queued && q != nil && !q.Closed && !q.Stopped && !cluster.Open(l.site, q, l.now):
		return "Its queue " + ui.Opening(l.site, q, l.now) + "."
	case j.Why != "" || j.Waiting == 0 || j.Running > 0 || j.Reason != "":
		return j.Why
	case j.Hidden:
		return ""
	}
	return "The scheduler has given no reason yet."
}

func (j listedJob) waited() string {
	until := j.Start
	if j.State.Waiting() {
		until = j.taken
	}
	if j.Submitted.IsZero() || until.IsZero() {
		return "–"
	}
	return roughly(until.Sub(j.Submitted))
}

// left is the whole time limit for a job that has not started.
func (j listedJob) left() string {
	switch {
	case !j.Walltime.Set:
		return "no limit"
	case j.State.Waiting():
		return roughly(j.Walltime.Value)
	case j.Start.IsZero() || j.State == job.Suspended:
		return "–"
	}
	left := j.Start.Add(j.Walltime.Value).Sub(j.taken)
	if left < 0 {
		return roughly(-left) + " over"
	}
	return roughly(left)
}

// fix returns the builder on a job that can never run, with the fix made if there is one, and the words for that link.
func (l *jobList) fix(j listedJob) (address, words string) {
	request, known := j.Request(l.site)
	if !known {
		return "", ""
	}
	e, words := estimate.Request(l.site, request, l.now), "Open it in the builder"
	for _, f := range e.Findings {
		if f.Code == j.CannotRun.Code && f.Fix != nil {
			e, words = estimate.Request(l.site, f.Fix.Request, l.now), "Fix it in the builder: "+f.Fix.Label
			break
		}
	}
	form := builder.From(&e)
	form.Project = j.Project
	return link.Job(l.site.ID, form), words
}
