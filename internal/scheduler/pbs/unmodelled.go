package pbs

import (
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// checkUnmodelled reports a job-wide resource that an unmodelled setting goes by. A request does not hold it, so an estimate cannot.
func (r *reader) checkUnmodelled(s setting) {
	u := job.Find(r.site.Unmodelled, func(u *site.Unmodelled) bool { return u.InDoubt() && containsFold(u.Resources, s.name) })
	if u != nil {
		r.report(job.Warnf(job.CodeUncertain, "", "The portal does not model %s. %s", u.Name(), u.Effect).OnLine(s.span.Line))
	}
}
