package estimate

import (
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// WithoutFixes estimates a request as Request does, in less time, for a job that can no longer be changed.
func WithoutFixes(s *site.Site, r job.Request, at time.Time) *Estimate {
	return evaluate(s, r, at, withoutFixes)
}
