package estimate

import (
	"slices"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/site"
)

// breach is one limit that a job breaks.
type breach struct {
	code  job.Code
	field job.Field
	// limit is the key in the site file, and is empty where the job may not use the queue at all.
	limit string
	// rule is what the queue does ("allows 2 h"), and fact what the job does ("asks for 8 h").
	rule, fact, brief string
	// resize brings the job within the limit where it is, and reshape does so with all that it asks for. Either may be empty.
	resize, reshape change
	// minimum says that the job is too small for the limit.
	minimum bool
	// onlyAtStart says that Slurm does not check the limit when the job is submitted.
	onlyAtStart bool
}

// breachesIn returns all that would keep the job, as it is placed, from a destination.
func (e *Estimate) breachesIn(d site.Destination) []breach {
	first, second := e.Site.QoSOrder(d)
	return slices.Concat(e.queueBreaches(d), e.qosBreaches(d, first), e.qosBreaches(d, second))
}

func (e *Estimate) queueBreaches(d site.Destination) []breach {
	limits := d.QueueLimits()
	if e.Request.Slurm.MinNodes == 0 { // A QoS lifts this one only for a job that names its nodes.
		limits.MaxNodes = d.Queue.Limits.MaxNodes
	}
	return append(e.accessBreaches(d.Queue), e.steppedBreaches(d, limits)...)
}

func (e *Estimate) accessBreaches(q *site.Queue) []breach {
	switch project := e.Request.Project; {
	case q.Closed:
		return []breach{{code: CodeQueueClosed, field: job.FieldQueue, rule: "is closed", fact: "would be refused", brief: "closed"}}
	case q.AdminsOnly:
		return []breach{{code: CodeQueueReserved, field: job.FieldQueue, rule: "is for administrators only", fact: "would be refused", brief: "admins only"}}
	case q.NeedsReservation && e.Request.Slurm.Reservation == "":
		return []breach{needsReservation(job.FieldQueue)}
	case project != "" && !q.AllowsProject(project):
		return []breach{{
			code: CodeQueueReserved, field: job.FieldQueue,
			rule: "is open to some projects only", fact: "is charged to " + job.Quote(project), brief: "other projects only",
		}}
	case q.Stopped:
		return []breach{{code: CodeQueueClosed, field: job.FieldQueue, rule: "starts no jobs", fact: "would wait until it does", brief: "starts no jobs"}}
	}
	return nil
}

func needsReservation(field job.Field) breach {
	return breach{code: CodeQueueReserved, field: field, rule: "takes only jobs that name a reservation", fact: "names none", brief: "reservations only"}
}

// walltimeIn returns the time limit that the job would have in a destination, or 0 for none.
func (e *Estimate) walltimeIn(d site.Destination) time.Duration {
	switch {
	case e.Request.Walltime.Set || e.Request.Slurm.Unlimited:
		return e.Request.Walltime.Value
	case d == e.Destination && strings.Contains(e.Request.Queue, ","): // Another partition of the list may have set it.
		return e.Walltime.Value
	}
	return e.Site.Walltime(d, e.Request.Walltime).Value
}

// breaches words each limit that the job breaks. The limits are some of the destination's.
func (e *Estimate) breaches(d site.Destination, limits site.Limits) []breach {
	var found []breach
	asked := e.walltimeIn(d)
	demand := scheduler.For(e.Site).Demand(&e.Request, d.Queue, e.Placement)
	demand.Walltime.Value, demand.Walltime.Set = asked, asked > 0
	broken := limits.BrokenBy(demand)
	if shortest := limits.MinWalltime; broken.Has(site.TooShort) {
		needed := job.FormatDuration(shortest)
		b := under("min_walltime", CodeTooShort, job.FieldWalltime, needed, "asks for "+job.FormatDuration(asked))
		b.resize = change{"Ask for " + needed, func(r *job.Request) { r.Walltime = job.Some(shortest) }}
		found = append(found, b)
	}
	if longest := limits.MaxWalltime; broken.Has(site.TooLong) {
		allowed := job.FormatDuration(longest)
		b := over("max_walltime", CodeWalltimeLimit, job.FieldWalltime, allowed, "asks for "+job.FormatDuration(max(asked, e.Walltime.Value)))
		if !e.Request.Walltime.Set {
			b.fact = "names no time, so it gets " + job.FormatDuration(asked)
		}
		b.resize = change{"Ask for " + allowed, func(r *job.Request) { r.Walltime = job.Some(longest) }}
		found = append(found, b)
	}
	if most := limits.MaxJobsPerUser; broken.Has(site.TooManyJobs) {
		b := over("max_jobs_per_user", CodeJobLimit, job.FieldArray, job.Count(most, "job")+" per user", "is an array of "+job.Number(e.Request.Jobs()))
		found = append(found, b)
	}
	if e.Placement != nil {
		totals := e.Placement.Totals()
		given := totals.Assigned
		totals.Assigned = job.Resources{CPUs: demand.CPUs.Value, GPUs: demand.GPUs.Value, Mem: demand.Mem.Value}
		found = append(found, e.chunkBreaches(limits, broken, demand.Chunks.Value)...)
		found = append(found, e.shortfalls(limits, broken, totals)...)
		found = append(found, e.sizeBreaches(limits, broken, totals)...)
		explainCounts(found, given, totals.Assigned)
	}
	return found
}

// shortfalls words each broken minimum of what a placed job takes.
func (e *Estimate) shortfalls(limits site.Limits, broken site.Broken, totals job.Totals) []breach {
	var found []breach
	if least := limits.MinNodes; totals.Nodes < least {
		b := under("min_nodes", CodeTooFewNodes, job.FieldNodes, job.Count(least, "node"), takes(totals.Nodes, "node"))
		b.resize = e.onNodes(least)
		found = append(found, b)
	}
	if least := limits.MinGPUs; broken.Has(site.TooFewGPUs) {
		b := under("min_gpus", CodeTooFewGPUs, job.FieldGPUs, job.Count(least, "GPU"), takes(totals.Assigned.GPUs, "GPU"))
		b.resize = e.withGPUs(least)
		found = append(found, b)
	}
	if least := limits.MinCPUs; broken.Has(site.TooFewCPUs) {
		found = append(found, under("min_cpus", CodeTooFewCPUs, job.FieldCPUs, job.Count(least, "CPU"), takes(totals.Assigned.CPUs, "CPU")))
	}
	if least := limits.MinMem; broken.Has(site.TooLittleMemory) {
		found = append(found, under("min_memory", CodeTooLittleMemory, job.FieldMemory, least.String(), "takes "+totals.Memory().String()))
	}
	return found
}

// sizeBreaches words each broken maximum of what a placed job takes.
func (e *Estimate) sizeBreaches(limits site.Limits, broken site.Broken, totals job.Totals) []breach {
	var found []breach
	if broken.Has(site.AnyGPUs) {
		found = append(found, breach{
			limit: "no_gpus", code: CodeGPULimit, field: job.FieldGPUs, rule: "allows no GPUs", fact: takes(totals.Assigned.GPUs, "GPU"), brief: "no GPUs",
		})
	}
	if most := limits.MaxNodes; most > 0 && totals.Nodes > most {
		b := over("max_nodes", CodeNodeLimit, job.FieldNodes, job.Count(most, "node"), takes(totals.Nodes, "node"))
		b.resize = e.onNodes(most)
		b.reshape = e.packedOnto(most)
		found = append(found, b)
	}
	// A job above the limit for all of a user's jobs together can never start.
	mostGPUs, per := tighter(limits.MaxGPUs, limits.MaxGPUsPerUser)
	if broken.Has(site.TooManyGPUs) || per != "" && totals.Assigned.GPUs > mostGPUs {
		b := over("max_gpus", CodeGPULimit, job.FieldGPUs, job.Count(mostGPUs, "GPU")+per, takes(totals.Assigned.GPUs, "GPU"))
		if per != "" {
			b.limit = "max_gpus_per_user"
		}
		b.resize = e.withinGPUs(mostGPUs)
		found = append(found, b)
	}
	if most := limits.MaxCPUs; broken.Has(site.TooManyCPUs) {
		b := over("max_cpus", CodeCPULimit, job.FieldCPUs, job.Count(most, "CPU"), takes(totals.Assigned.CPUs, "CPU"))
		b.resize = e.onNodes(totals.Nodes * most / totals.Assigned.CPUs)
		found = append(found, b)
	}
	if most := limits.MaxMem; broken.Has(site.TooMuchMemory) {
		b := over("max_memory", CodeMemoryLimit, job.FieldMemory, most.String()+" in all", "takes "+totals.Memory().String())
		b.resize = e.withinMemory((most / job.Size(totals.Nodes)) / job.MiB * job.MiB)
		found = append(found, b)
	}
	var mem job.Size
	for _, g := range e.Placement.Groups {
		mem = max(mem, g.Node().Assigned.Mem, g.Node().Asked.Mem)
	}
	if most := limits.MaxMemPerNode; most > 0 && mem > most {
		b := over("max_memory_per_node", CodeMemoryLimit, job.FieldMemory, most.String()+" a node", "takes "+mem.String()+" on one")
		b.resize = e.withinMemory(most)
		found = append(found, b)
	}
	return found
}

func over(limit string, code job.Code, field job.Field, allowed, fact string) breach {
	return breach{limit: limit, code: code, field: field, rule: "allows " + allowed, fact: fact, brief: allowed + " at most"}
}

func under(limit string, code job.Code, field job.Field, needed, fact string) breach {
	return breach{limit: limit, code: code, field: field, rule: "needs at least " + needed, fact: fact, brief: needed + " at least", minimum: true}
}

func takes(n int, noun string) string { return "takes " + job.Count(n, noun) }

func tighter(perJob, perUser int) (most int, per string) {
	if perUser > 0 && (perJob == 0 || perUser < perJob) {
		return perUser, " per user"
	}
	return perJob, ""
}

// BrokenLimit returns the site file's key for the limit behind the job's finding with that code, or "" if no limit is.
func (e *Estimate) BrokenLimit(code job.Code) string {
	if e.Destination.Queue == nil {
		return ""
	}
	all := e.breachesIn(e.Destination)
	for _, q := range e.routingQueues() {
		all = append(all, e.queueBreaches(site.Destination{Queue: q})...)
	}
	for _, b := range all {
		if b.code == code {
			return b.limit
		}
	}
	return ""
}

// pathIn returns where the limit stands in the site file, given the queue or QoS that has it.
func (b breach) pathIn(owner [2]string) site.Path {
	path := site.Path(owner[0]).Child(owner[1])
	switch b.limit {
	case "":
		return ""
	case "tres_limits":
		return path.Child(b.limit)
	}
	return path.Child("limits").Child(b.limit)
}
