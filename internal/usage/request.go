package usage

import (
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/site"
)

// Request returns what the run asked a site for, as one job, to estimate or to open in the builder.
// It reports false if the record does not say enough. PBS records the request itself. Slurm records only totals, so
// there the request is one that asks for the same, and need not be worded as the user's was.
func (r *Run) Request(s *site.Site) (job.Request, bool) {
	f := &r.Facts
	request, ok := scheduler.For(s).RequestOf(f, s.Model(r.Model))
	request.Name, request.Project, request.Walltime = f.Name, r.Project, f.Walltime
	if queue := queueOf(s, f); queue == nil || !queue.Routed {
		request.Queue = f.Queue
	}
	if s.QoSNamed(f.QoS) != nil {
		request.QoS = f.QoS
	}
	return request, ok
}
