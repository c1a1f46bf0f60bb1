package estimate

import (
	"cmp"
	"fmt"
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// checkLimits reports each limit of the queue and the QoS that the job breaks, with the destinations that would take it.
func (e *Estimate) checkLimits() {
	queue := e.Destination.Queue
	e.reportBreaches(queue.Name, [2]string{"queues", queue.Key()}, e.queueBreaches(e.Destination))
	first, second := e.Site.QoSOrder(e.Destination)
	for _, qos := range [...]*site.QoS{first, second} {
		switch breaches := e.qosBreaches(e.Destination, qos); {
		case breaches == nil:
		case qos == e.Destination.QoS:
			e.reportBreaches("QoS "+qos.Name, [2]string{"qos", qos.Name}, breaches)
		default: // To a user, a partition's QoS is the partition.
			e.reportBreaches(queue.Name, [2]string{"qos", qos.Name}, breaches)
		}
	}
	if e.timeIsInDoubt(e.Destination) && e.OK() {
		e.report(job.Warnf(job.CodeUncertain, job.FieldWalltime,
			"The job names no time and its QoS limits minutes, so Slurm may give it another time, or never start it. --time leaves no doubt."))
	}
	if len(queue.Groups) > 0 {
		f := job.Warnf(CodeQueueReserved, job.FieldQueue, "%s is open only to members of %s.", queue.Name, job.List(queue.Groups, "or"))
		f.Brief = "some groups only"
		e.report(f)
	}
	if len(queue.Projects)+len(queue.DeniedProjects) > 0 && e.Request.Project == "" {
		e.report(job.Warnf(CodeQueueReserved, job.FieldProject, "%s is open to some projects only, and this job names none.", queue.Name))
	}
	if e.mayBeSubAccount() {
		e.report(job.Warnf(job.CodeUncertain, job.FieldProject,
			"Slurm also admits the accounts beneath those of %s, and the portal does not know whether %s is one.", queue.Name, job.Quote(e.Request.Project)))
	}
	if queue.Limits.MaxNodes == 0 && e.Site.Statuses.Of("queues", queue.Key(), "limits", "max_nodes") == site.Assumed {
		e.report(job.Notef(CodeUnknownLimit, job.FieldQueue, "How many nodes %s allows is not known, so that was not checked.", queue.Key()))
	}
}

// mayBeSubAccount reports a project that is missing from a list which no admin has completed.
func (e *Estimate) mayBeSubAccount() bool {
	queue, project := e.Destination.Queue, e.Request.Project
	return project != "" && len(queue.Projects) > 0 && !slices.Contains(queue.Projects, project) &&
		e.Site.Scheduler == site.Slurm && e.Site.Statuses.Of("queues", queue.Key(), "projects") == site.Assumed
}

// reportBreaches words the breaches of the queue or QoS that stands at path in the site file.
func (e *Estimate) reportBreaches(owner string, path [2]string, breaches []breach) {
	if len(breaches) == 0 {
		return
	}
	destinations := e.destinationsWithinLimits()
	for _, b := range breaches {
		f := job.Errorf(b.code, b.field, "%s %s and this job %s.%s", owner, b.rule, b.fact, e.wayOut(b, destinations))
		f.Brief = b.brief
		status := e.Site.Statuses.Of(path[0], path[1], "limits", b.limit)
		if b.limit != "" && status != site.Documented {
			f.Message += fmt.Sprintf(" The limit of %s is %s, not documented by the centre.", owner, status)
		}
		if e.depth == inFull {
			f = e.withWaysOut(f, b, destinations)
		}
		e.Findings = append(e.Findings, Finding{Finding: f, Limit: b.pathIn(path)})
	}
}

// withWaysOut adds the fixes for a breach: another destination, the same job in another shape, and last a job of another size.
func (e *Estimate) withWaysOut(f job.Finding, b breach, destinations []site.Destination) job.Finding {
	for _, destination := range destinations {
		move := e.moveTo(destination)
		f = f.WithChange(move.label, e.Request, move.apply)
	}
	// A place where the job could be pre-empted is no reason to keep the other ways out from its user.
	cornered := !slices.ContainsFunc(destinations, func(d site.Destination) bool { return !d.Preemptible() || e.Destination.Preemptible() })
	if cornered {
		for _, destination := range e.destinationsOnOtherNodes() {
			move := e.moveTo(destination)
			f = f.WithChoice(move.label+", on other nodes", e.Request, move.apply)
		}
	}
	if b.reshape.apply != nil {
		f = f.WithChoice(b.reshape.label, e.Request, b.reshape.apply)
	}
	if b.code == CodeWalltimeLimit && cornered {
		if least := e.longestDestination(); least.apply != nil {
			f = f.WithChoice(least.label, e.Request, least.apply)
		}
	}
	switch {
	case b.resize.apply == nil:
		return f
	case b.minimum: // A job is never made dearer unasked.
		return f.WithChoice(b.resize.label, e.Request, b.resize.apply)
	}
	return f.WithChange(b.resize.label, e.Request, b.resize.apply)
}

// longestDestination moves a job that is too long for every destination to the one that cuts it least, if that is not its own.
func (e *Estimate) longestDestination() change {
	best := e.Destination
	for _, destination := range e.Site.Destinations() {
		cut := *e
		cut.Request.Walltime = job.Some(e.Site.MaxWalltime(destination))
		if e.Site.MaxWalltime(destination) > e.Site.MaxWalltime(best) && e.Site.MaxWalltime(destination) < e.Walltime.Value && cut.withinLimitsOf(destination) {
			best = destination
		}
	}
	if best == e.Destination {
		return change{}
	}
	cut := *e
	cut.Request.Walltime = job.Some(e.Site.MaxWalltime(best))
	move := cut.moveTo(best)
	return change{move.label + " and ask for " + job.FormatDuration(e.Site.MaxWalltime(best)), func(r *job.Request) {
		move.apply(r)
		r.Walltime = job.Some(e.Site.MaxWalltime(best))
	}}
}

// destinationsOnOtherNodes returns a few destinations whose limits the job keeps, and whose nodes have GPUs if it holds any.
// It keeps the job's QoS in each queue where that will do.
func (e *Estimate) destinationsOnOtherNodes() []site.Destination {
	if e.Placement == nil {
		return nil
	}
	holdsGPUs := e.Placement.Totals().Held.GPUs > 0 || e.Placement.Shares().Count > 0
	alike := func(m *site.Model) bool { return (len(m.GPUs) > 0) == holdsGPUs }
	destinations := slices.DeleteFunc(e.Site.Destinations(), func(destination site.Destination) bool {
		return !e.keepsLimitsOf(destination) || e.withinLimitsOf(destination) || !slices.ContainsFunc(e.Site.ModelsOf(destination.Queue), alike)
	})
	destinations = slices.DeleteFunc(slices.Clone(destinations), func(d site.Destination) bool {
		return d.QoS != e.Destination.QoS && slices.Contains(destinations, site.Destination{Queue: d.Queue, QoS: e.Destination.QoS})
	})
	return destinations[:min(len(destinations), mostOffered)]
}

// wayOut is the sentence that follows a breach, given the destinations that would take the job.
func (e *Estimate) wayOut(b breach, destinations []site.Destination) string {
	switch {
	case len(destinations) > 0 && b.code == CodeWalltimeLimit && e.Site.MaxWalltime(destinations[0]) > 0:
		return fmt.Sprintf(" %s allows %s.", e.destinationName(destinations[0]), job.FormatDuration(e.Site.MaxWalltime(destinations[0])))
	case len(destinations) > 0:
		return fmt.Sprintf(" It is within the limits of %s.", e.destinationName(destinations[0]))
	case b.code == CodeJobLimit && b.field == job.FieldArray:
		return " Submit it in parts."
	case b.code == CodeWalltimeLimit && e.Request.Walltime.Set:
		return " Split the work into shorter jobs."
	}
	return ""
}

// destinationsWithinLimits returns the other destinations whose limits the job keeps as it is placed, the least surprising first.
func (e *Estimate) destinationsWithinLimits() []site.Destination {
	destinations := slices.DeleteFunc(e.Site.Destinations(), func(destination site.Destination) bool {
		return destination == e.Destination || !e.withinLimitsOf(destination)
	})
	surprise := func(destination site.Destination) int {
		switch {
		case destination.Queue == e.Destination.Queue && destination.Preemptible() == e.Destination.Preemptible():
			return 0
		case destination.Preemptible() || len(destination.Queue.Windows) > 0:
			return 2
		}
		return 1
	}
	slices.SortStableFunc(destinations, func(a, b site.Destination) int { return cmp.Compare(surprise(a), surprise(b)) })
	return destinations
}

// withinLimitsOf reports whether a destination of the job's server has its nodes, and limits that it keeps as it is placed.
func (e *Estimate) withinLimitsOf(destination site.Destination) bool {
	lacks := func(model string) bool { return !e.Site.Serves(destination.Queue, e.Site.Model(model)) }
	return !slices.ContainsFunc(e.Models(), lacks) && e.keepsLimitsOf(destination)
}

// keepsLimitsOf is false for a queue or QoS that is not the job's own and that the portal does not suggest.
func (e *Estimate) keepsLimitsOf(destination site.Destination) bool {
	queue, qos := destination.Queue, destination.QoS
	return e.Site.SameServer(queue.Server, e.Destination.Queue.Server) &&
		(queue == e.Destination.Queue || queue.OpenTo(e.Request.Project)) && (qos == e.Destination.QoS || qos == nil || qos.Offered()) &&
		len(e.breachesIn(destination)) == 0 && e.canEnter(queue)
}
