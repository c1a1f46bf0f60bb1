package build

import (
	"strings"
	"time"

	"gpuportal/internal/cluster"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/web/pricing"
	"gpuportal/web/ui"
)

// outlook is what a job can expect of a queue now.
type outlook struct {
	// room is whether it could start, and waits how long others took.
	room  string
	tone  ui.Tone
	waits string
}

// feedFor is empty where the builder has no view of the cluster.
func (v *view) feedFor(e *estimate.Estimate) cluster.Feed {
	if e.Destination.Queue == nil {
		return cluster.Feed{}
	}
	return v.live.Feed(e.Destination.Queue.Server)
}

func (v *view) userLimits(e *estimate.Estimate) []job.Finding {
	return v.feedFor(e).UserLimits(v.user, e)
}

// verdict is not that the job is within the limits while the person's other jobs put it past one.
func (v *view) verdict() (ui.Tone, string) {
	tone, text := pricing.Verdict(v.Estimate)
	if tone == ui.Good && len(v.userLimits(v.Estimate)) > 0 {
		return ui.Warn, "⚠ Your other jobs come first"
	}
	return tone, text
}

func (v *view) queueOutlook(e *estimate.Estimate) outlook {
	if v.cluster == nil {
		return outlook{}
	}
	var o outlook
	if waits, enough := v.cluster.WaitsOf(e); enough {
		o.waits = "Waits: median " + roughly(waits.Median) + ", 90% within " + roughly(waits.Ninetieth) + " (" + job.Count(waits.Jobs, "job") + ")"
	}
	if len(v.userLimits(e)) > 0 {
		return o
	}
	if v.live.StartsNow(cluster.Submission{Estimate: e, User: v.user}) {
		o.room, o.tone = "Starts now", ui.Good
	}
	return o
}

// roughly rounds a wait up: to a minute below an hour, to ten below four hours, and then to an hour.
func roughly(wait time.Duration) string {
	step := time.Hour
	if wait < time.Hour {
		step = time.Minute
	} else if wait < 4*time.Hour {
		step = 10 * time.Minute
	}
	return job.FormatDuration(max(step, (wait + step - 1).Truncate(step)))
}

// queueHint says how old the outlooks are, and which queues the list leaves out.
func (v *view) queueHint(cards []card) string {
	var room, waits bool
	for _, c := range cards {
		room, waits = room || c.outlook.room != "", waits || c.outlook.waits != ""
	}
	hint := ""
	switch feed := v.live.Feed(v.Destination.Queue.Server); {
	case room:
		hint = "Room is as of " + v.Site.Local(feed.Taken).Format("15:04 MST") + ". "
	case !feed.Reported.IsZero() && !feed.Fresh:
		hint = "What is free now is not known, as the view of the queues is out of date. "
	}
	if waits {
		hint += "Waits are of similar jobs in the last " + job.FormatDuration(cluster.WaitSpan) + ". "
	}
	return strings.TrimSpace(hint + v.otherQueues())
}
