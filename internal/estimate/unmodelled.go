package estimate

import (
	"cmp"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/site"
)

// unmodelled returns the scheduler's settings that the portal does not predict, and that could touch this job.
func (e *Estimate) unmodelled() []*site.Unmodelled {
	return job.Where(e.Site.Unmodelled, func(u *site.Unmodelled) bool {
		return u.InDoubt() && e.isInQueues(u.Queues) && e.hasQoS(u.QoS) && e.isOnModels(u.Models) && e.isOfKind(u.Jobs) &&
			e.asksForAny(u.Resources) && e.isAbove(u.Above)
	})
}

// checkUnmodelled raises one warning for them all, since a user can act on none.
func (e *Estimate) checkUnmodelled() {
	touching := e.unmodelled()
	if len(touching) == 0 {
		return
	}
	names := job.Each(touching, func(u *site.Unmodelled) string { return cmp.Or(u.Setting, "a setting of the scheduler") })
	f := job.Warnf(job.CodeUncertain, "", "The portal does not model %s, so the job may get something else, or be refused.", job.List(names, "or"))
	if len(touching) == 1 {
		f.Message = "The portal does not model " + names[0] + ". " + touching[0].Effect
	}
	f.Brief = "unmodelled setting"
	e.report(f)
}

// isInQueues also holds for a queue that the job only names, such as one that routes it or one of a list of partitions.
func (e *Estimate) isInQueues(names []string) bool {
	if len(names) == 0 || e.Destination.Queue != nil && slices.Contains(names, e.Destination.Queue.Name) {
		return true
	}
	return slices.ContainsFunc(names, func(name string) bool {
		if len(e.Route) > 0 {
			return slices.Contains(e.Route, name)
		}
		if e.Request.Queue == "" {
			return job.Find(e.Site.Queues, func(q *site.Queue) bool { return q.Default && q.Name == name }) != nil
		}
		return slices.Contains(strings.Split(e.Request.Queue, ","), name)
	})
}

func (e *Estimate) asksForAny(resources []string) bool {
	return len(resources) == 0 || slices.ContainsFunc(e.Request.PBS.Chunks, func(c job.Chunk) bool { return slices.ContainsFunc(resources, c.Names) })
}

func (e *Estimate) isAbove(t site.Threshold) bool {
	return t == site.Threshold{} || t.PassedBy(scheduler.For(e.Site).Extent(e.Request))
}

func (e *Estimate) hasQoS(names []string) bool {
	return len(names) == 0 || e.Destination.QoS != nil && slices.Contains(names, e.Destination.QoS.Name)
}

// isOnModels takes a job that was not placed to be on every model of its queue, since the setting may be what would let it fit.
func (e *Estimate) isOnModels(names []string) bool {
	if len(names) == 0 {
		return true
	}
	models := e.Models()
	if e.Placement == nil && e.Destination.Queue != nil {
		models = e.Site.ModelNamesOf(e.Destination.Queue)
	}
	return slices.ContainsFunc(models, func(model string) bool { return slices.Contains(names, model) })
}

func (e *Estimate) isOfKind(jobs site.Jobs) bool {
	switch jobs {
	case site.GPUJobs:
		return e.extent().GPUs > 0 || e.Request.Slurm.AnyShares().Count > 0
	case site.SeveralNodeJobs:
		return e.extent().Nodes > 1
	case site.ExclusiveJobs:
		return e.Sharing().Exclusive()
	case site.ArrayJobs:
		return e.Request.Array.Tasks > 0
	default:
		return true
	}
}

// extent is what the job is assigned, or else what it asks for.
func (e *Estimate) extent() job.Extent {
	if e.Placement == nil {
		return scheduler.For(e.Site).Extent(e.Request)
	}
	totals := e.Placement.Totals()
	return job.Extent{Nodes: totals.Nodes, Resources: totals.Assigned}
}
