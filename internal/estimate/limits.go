package estimate

import (
	"cmp"
	"fmt"
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// checkLimits reports each limit of the queue and the QoS that the job breaks, with the lanes that would take it.
func (e *Estimate) checkLimits() {
	queue := e.Lane.Queue
	e.reportBreaches(queue.Name, [2]string{"queues", queue.Key()}, append(e.accessBreaches(queue), e.breaches(queue.Limits)...))
	if qos := e.Lane.QoS; qos != nil {
		e.reportBreaches("QoS "+qos.Name, [2]string{"qos", qos.Name}, e.breaches(qos.Limits))
	}
	if len(queue.Projects) > 0 && e.Request.Project == "" {
		e.report(job.Warnf(CodeQueueReserved, job.FieldProject, "%s is open to some projects only, and this job names none.", queue.Name))
	}
	if queue.Limits.MaxNodes == 0 && e.Site.Statuses.Of("queues", queue.Key(), "limits", "max_nodes") == site.Assumed {
		e.report(job.Notef(CodeUnknownLimit, job.FieldQueue, "How many nodes %s allows is not known, so that was not checked.", queue.Key()))
	}
}

// reportBreaches words the breaches of the queue or QoS that stands at path in the site file.
func (e *Estimate) reportBreaches(owner string, path [2]string, breaches []breach) {
	if len(breaches) == 0 {
		return
	}
	lanes := e.lanesWithinLimits()
	for _, b := range breaches {
		f := job.Errorf(b.code, b.field, "%s %s and this job %s.%s", owner, b.rule, b.fact, e.wayOut(b, lanes))
		f.Brief = b.brief
		if key := limitKeys[b.code]; key != "" {
			if status := e.Site.Statuses.Of(path[0], path[1], "limits", key); status != site.Documented {
				f.Message += fmt.Sprintf(" The limit of %s is %s, not documented by the centre.", owner, status)
			}
		}
		if e.depth == inFull {
			f = e.withWaysOut(f, b, lanes)
		}
		e.report(f)
	}
}

// withWaysOut adds the fixes for a breach: another lane, the same job in another shape, and last a job of another size.
func (e *Estimate) withWaysOut(f job.Finding, b breach, lanes []site.Lane) job.Finding {
	for _, lane := range lanes {
		move := e.moveTo(lane)
		f = f.WithChange(move.label, e.Request, move.apply)
	}
	if len(lanes) == 0 {
		for _, lane := range e.lanesOnOtherNodes() {
			move := e.moveTo(lane)
			f = f.WithChoice(move.label+", on other nodes", e.Request, move.apply)
		}
	}
	if b.reshape.apply != nil {
		f = f.WithChoice(b.reshape.label, e.Request, b.reshape.apply)
	}
	if b.code == CodeWalltimeLimit && len(lanes) == 0 {
		if least := e.longestLane(); least.apply != nil {
			f = f.WithChoice(least.label, e.Request, least.apply)
		}
	}
	switch {
	case b.resize.apply == nil:
		return f
	case b.code == CodeTooFewNodes: // A job is never made dearer unasked.
		return f.WithChoice(b.resize.label, e.Request, b.resize.apply)
	}
	return f.WithChange(b.resize.label, e.Request, b.resize.apply)
}

// longestLane moves a job that is too long for every lane to the one that cuts it least, if that is not its own.
func (e *Estimate) longestLane() change {
	best := e.Lane
	for _, lane := range e.Site.Lanes() {
		cut := *e
		cut.Request.Walltime = job.Some(lane.MaxWalltime())
		if lane.MaxWalltime() > best.MaxWalltime() && lane.MaxWalltime() < e.Walltime.Value && cut.withinLimitsOf(lane) {
			best = lane
		}
	}
	if best == e.Lane {
		return change{}
	}
	move := e.moveTo(best)
	return change{move.label + " and ask for " + job.FormatDuration(best.MaxWalltime()), func(r *job.Request) {
		move.apply(r)
		r.Walltime = job.Some(best.MaxWalltime())
	}}
}

// lanesOnOtherNodes returns a few lanes whose limits the job keeps, and whose nodes have GPUs if its own do.
func (e *Estimate) lanesOnOtherNodes() []site.Lane {
	if e.Placement == nil {
		return nil
	}
	alike := func(m *site.Model) bool { return (len(m.GPUs) > 0) == (len(e.model().GPUs) > 0) }
	lanes := slices.DeleteFunc(e.Site.Lanes(), func(lane site.Lane) bool {
		return !e.keepsLimitsOf(lane) || !slices.ContainsFunc(e.Site.ModelsOf(lane.Queue), alike)
	})
	return lanes[:min(len(lanes), mostOffered)]
}

// wayOut is the sentence that follows a breach, given the lanes that would take the job.
func (e *Estimate) wayOut(b breach, lanes []site.Lane) string {
	switch {
	case len(lanes) > 0 && b.code == CodeWalltimeLimit && lanes[0].MaxWalltime() > 0:
		return fmt.Sprintf(" %s allows %s.", e.laneName(lanes[0]), job.FormatDuration(lanes[0].MaxWalltime()))
	case len(lanes) > 0:
		return fmt.Sprintf(" It is within the limits of %s.", e.laneName(lanes[0]))
	case b.code == CodeJobLimit:
		return " Submit it in parts."
	case b.code == CodeWalltimeLimit:
		return " Split the work into shorter jobs."
	}
	return ""
}

// lanesWithinLimits returns the other lanes whose limits the job keeps as it is placed, the least surprising first.
func (e *Estimate) lanesWithinLimits() []site.Lane {
	lanes := slices.DeleteFunc(e.Site.Lanes(), func(lane site.Lane) bool { return lane == e.Lane || !e.withinLimitsOf(lane) })
	surprise := func(lane site.Lane) int {
		switch {
		case lane.Queue == e.Lane.Queue:
			return 0
		case lane.Queue.Preemptible || len(lane.Queue.Windows) > 0:
			return 2
		}
		return 1
	}
	slices.SortStableFunc(lanes, func(a, b site.Lane) int { return cmp.Compare(surprise(a), surprise(b)) })
	return lanes
}

// withinLimitsOf reports whether a lane of the job's server has its nodes, and limits that it keeps as it is placed.
func (e *Estimate) withinLimitsOf(lane site.Lane) bool {
	lacks := func(model string) bool { return !e.Site.Serves(lane.Queue, e.Site.Model(model)) }
	return !slices.ContainsFunc(e.Models(), lacks) && e.keepsLimitsOf(lane)
}

func (e *Estimate) keepsLimitsOf(lane site.Lane) bool {
	return e.Site.SameServer(lane.Queue.Server, e.Lane.Queue.Server) &&
		len(e.accessBreaches(lane.Queue)) == 0 && len(e.breaches(lane.Queue.Limits)) == 0 &&
		(lane.QoS == nil || len(e.breaches(lane.QoS.Limits)) == 0)
}
