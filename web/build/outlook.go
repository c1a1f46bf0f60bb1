package build

import (
	"slices"
	"strings"

	"gpuportal/internal/builder"
	"gpuportal/internal/cluster"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/web/pricing"
	"gpuportal/web/ui"
)

// queues is the cluster as it is, for one person. Its zero value knows of no cluster.
type queues struct {
	live cluster.View
	// user is the person's name in the scheduler, if they have one.
	user string
}

// submit returns a job, or another estimate of it, as the person would submit it.
func (q queues) submit(j *builder.Job, e *estimate.Estimate) cluster.Submission {
	return cluster.Submission{Estimate: e, User: q.user, Options: j.Launch.Options}
}

func (q queues) offersFor(j *builder.Job) []cluster.Offer {
	return q.live.Offers(q.submit(j, j.Estimate))
}

func (v *view) userLimits(e *estimate.Estimate) []job.Finding {
	if e.Destination.Queue == nil {
		return nil
	}
	return v.live.Feed(e.Destination.Queue.Server).UserLimits(v.user, e)
}

// untoldLimits leaves out the one that is already given as the reason for a wait.
func (v *view) untoldLimits() []job.Finding {
	return slices.DeleteFunc(v.userLimits(v.Estimate), func(f job.Finding) bool { return strings.Contains(v.outlook.Reason, f.Message) })
}

// verdict is not that the job is within the limits while the person's other jobs put it past one.
func (v *view) verdict() (ui.Tone, string) {
	tone, text := pricing.Verdict(v.Estimate, v.fundsVerdict)
	if tone == ui.Good && len(v.userLimits(v.Estimate)) > 0 {
		return ui.Warn, "⚠ Your other jobs come first"
	}
	return tone, text
}

// startIn is the corner of a queue's card, for a job that fits there.
func (v *view) startIn(there *estimate.Estimate) (ui.Tone, string) {
	sub := v.submit(v.Job, there)
	switch {
	case !v.live.Foresees(sub), v.fundsVerdict.Refused():
		return fits(there)
	case there == v.Estimate && v.outlook.When == cluster.StartsNow, there != v.Estimate && v.live.StartsNow(sub):
		return ui.Good, "✓ starts now"
	}
	return ui.Neutral, "would wait"
}

func fits(*estimate.Estimate) (ui.Tone, string) { return ui.Good, "✓ fits" }
