package usage

import (
	"fmt"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/site"
)

// Request returns what the run asked a site for, as one job, and false if the record does not say enough.
// It owes nothing to what the run was given. Unless ShowsWholeRequest, it is the plainest that agrees with the record.
func (r *Run) Request(s *site.Site) (job.Request, bool) {
	f := r.Facts.AtFirst()
	request, ok := scheduler.For(s).RequestOf(f)
	request.Name, request.Project, request.Walltime = f.Name, r.Project, job.Some(r.Walltime())
	if queue := r.Queue(s); queue == nil || !queue.Routed {
		request.Queue = f.Queue
	}
	if s.QoSNamed(f.QoS) != nil {
		request.QoS = f.QoS
	}
	return request, ok
}

// ShowsWholeRequest reports whether the record has the request as it was written, and not only totals or a part.
func (r *Run) ShowsWholeRequest() bool { return r.Facts.Select != "" || r.Facts.Options.Whole }

// Queue returns the site's queue that the run was in, or nil.
func (r *Run) Queue(s *site.Site) *site.Queue { return queueOf(s, &r.Facts) }

// Walltime returns the run's time limit or, if that was not recorded, the time that it ran in whole minutes.
func (r *Run) Walltime() time.Duration {
	if limit := r.Facts.Walltime.Value; limit != 0 {
		return limit
	}
	return max(time.Minute, (r.Facts.Duration() + time.Minute - 1).Truncate(time.Minute))
}

// RequestKey is equal for runs whose Request differs only in its name, project and time limit.
type RequestKey struct {
	server, queue, qos          string
	selected, place, constraint string
	jobWide                     job.ResourceList
	options                     job.Options
	asked                       AllotmentKey
}

// RequestKey returns the key under which the run's request can be kept.
func (r *Run) RequestKey() RequestKey {
	f := r.Facts.AtFirst()
	return RequestKey{
		server: f.Server, queue: f.Queue, qos: f.QoS, selected: f.Select, place: f.Place, constraint: f.Constraint,
		jobWide: f.JobWide, options: f.Options, asked: KeyOf(f.Asked),
	}
}

// AllotmentKey is a job.Allotment that can be compared.
type AllotmentKey struct {
	nodes int
	job.Resources
	gpuTypes, shares string
}

// KeyOf returns an allotment's key.
func KeyOf(a job.Allotment) AllotmentKey {
	key := AllotmentKey{nodes: a.Nodes, Resources: a.Resources}
	if a.GPUTypes != nil {
		key.gpuTypes = fmt.Sprint(a.GPUTypes)
	}
	if a.Shares != nil {
		key.shares = fmt.Sprint(a.Shares)
	}
	return key
}

// RunAt returns a record as a run of a site, under the site's name for its server. It has no charge yet.
func RunAt(s *site.Site, facts job.Run) (Run, error) {
	server, err := serverOf(s, &facts)
	facts.Server = server
	return Run{Site: s.ID, Project: s.ProjectCode(facts.Account, facts.Group, facts.Project), Facts: facts}, err
}
