package estimate

import (
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// breach is one limit that a job breaks.
type breach struct {
	code  job.Code
	field job.Field
	// rule is what the queue does ("allows 2 h"), and fact what the job does ("asks for 8 h").
	rule, fact, brief string
	// resize brings the job within the limit where it is, and reshape does so with all that it asks for. Either may be empty.
	resize, reshape change
}

func (e *Estimate) accessBreaches(q *site.Queue) []breach {
	switch project := e.Request.Project; {
	case q.Closed:
		return []breach{{code: CodeQueueClosed, field: job.FieldQueue, rule: "is closed", fact: "would be refused", brief: "closed"}}
	case project != "" && !q.AllowsProject(project):
		return []breach{{
			code: CodeQueueReserved, field: job.FieldQueue,
			rule: "is open to some projects only", fact: "is charged to " + job.Quote(project), brief: "other projects only",
		}}
	}
	return nil
}

func (e *Estimate) breaches(limits site.Limits) []breach {
	var found []breach
	if longest := limits.MaxWalltime; longest > 0 && e.Request.Walltime.Or(e.Destination.Queue.Defaults.Walltime) > longest {
		allowed := job.FormatDuration(longest)
		found = append(found, over(CodeWalltimeLimit, job.FieldWalltime, allowed, "asks for "+job.FormatDuration(e.Walltime.Value),
			change{"Ask for " + allowed, func(r *job.Request) { r.Walltime = job.Some(longest) }}))
	}
	if most := limits.MaxJobsPerUser; most > 0 && e.Request.Jobs() > most {
		found = append(found, over(CodeJobLimit, job.FieldArray, job.Count(most, "job")+" per user",
			"is an array of "+job.Number(e.Request.Jobs()), change{}))
	}
	if e.Placement != nil {
		found = append(found, e.sizeBreaches(limits)...)
	}
	return found
}

func (e *Estimate) sizeBreaches(limits site.Limits) []breach {
	var found []breach
	totals := e.Placement.Totals()
	takes := func(n int, noun string) string { return "takes " + job.Count(n, noun) }
	if least := limits.MinNodes; totals.Nodes < least {
		needed := job.Count(least, "node")
		found = append(found, breach{
			code: CodeTooFewNodes, field: job.FieldNodes,
			rule: "needs at least " + needed, fact: takes(totals.Nodes, "node"), brief: needed + " at least", resize: e.onNodes(least),
		})
	}
	if most := limits.MaxNodes; most > 0 && totals.Nodes > most {
		tooMany := over(CodeNodeLimit, job.FieldNodes, job.Count(most, "node"), takes(totals.Nodes, "node"), e.onNodes(most))
		tooMany.reshape = e.packedOnto(most)
		found = append(found, tooMany)
	}
	// A job above the limit for all of a user's jobs together can never start.
	gpus := totals.Assigned.GPUs
	if most, per := tighter(limits.MaxGPUs, limits.MaxGPUsPerUser); most > 0 && gpus > most {
		found = append(found, over(CodeGPULimit, job.FieldGPUs, job.Count(most, "GPU")+per, takes(gpus, "GPU"), e.withinGPUs(most)))
	}
	if most, cpus := limits.MaxCPUs, totals.Assigned.CPUs; most > 0 && cpus > most {
		found = append(found, over(CodeCPULimit, job.FieldCPUs, job.Count(most, "CPU"), takes(cpus, "CPU"), e.onNodes(totals.Nodes*most/cpus)))
	}
	var mem job.Size
	for _, g := range e.Placement.Groups {
		mem = max(mem, g.Node().Assigned.Mem)
	}
	if most := limits.MaxMemPerNode; most > 0 && mem > most {
		found = append(found, over(CodeMemoryLimit, job.FieldMemory, most.String()+" a node", "takes "+mem.String()+" on one", e.withinMemory(most)))
	}
	return found
}

func over(code job.Code, field job.Field, allowed, fact string, resize change) breach {
	return breach{code: code, field: field, rule: "allows " + allowed, fact: fact, brief: allowed + " at most", resize: resize}
}

func tighter(perJob, perUser int) (most int, per string) {
	if perUser > 0 && (perJob == 0 || perUser < perJob) {
		return perUser, " per user"
	}
	return perJob, ""
}

// limitKeys are the site file's keys for the limits that findings are about.
var limitKeys = map[job.Code]string{
	CodeWalltimeLimit: "max_walltime", CodeTooFewNodes: "min_nodes", CodeNodeLimit: "max_nodes", CodeGPULimit: "max_gpus",
	CodeCPULimit: "max_cpus", CodeMemoryLimit: "max_memory_per_node", CodeJobLimit: "max_jobs_per_user",
}
