package site

import (
	"time"

	"gpuportal/internal/job"
)

// IdleAlerts says when users are told of GPUs that sit idle. Zero is never.
type IdleAlerts struct {
	After          time.Duration `yaml:"after,omitempty"`
	WeeklyGPUHours int           `yaml:"weekly_gpu_hours,omitempty"`
}

// ShortestIdle is how long a running job's GPU must go unused to count as idle. Jobs pause for less as they start and save their work.
const ShortestIdle = 10 * time.Minute

var idleAlertFields = []Description{
	{
		Key: "after", Label: "alert a running job's user after", Blank: "no alert",
		Help: "How long a GPU that the job asked for must show no use. An hour leaves most jobs time to load their data. " +
			"It needs a collector that asks Prometheus.",
	},
	{
		Key: "weekly_gpu_hours", Label: "weekly digest above, in idle GPU-hours", Blank: "no digest",
		Help: "A user whose finished jobs left more GPU-hours idle in a week gets a digest on the Tuesday after. 24 is one GPU for a day.",
	},
}

func (v *validator) idleAlerts() {
	after := &v.site.IdleAlerts.After
	if *after != 0 && *after < ShortestIdle {
		v.report(after, "must be at least %s, since jobs that work well also pause, not %s", job.FormatDuration(ShortestIdle), job.FormatDuration(*after))
	}
}
