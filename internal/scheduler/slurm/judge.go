package slurm

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
	"gpuportal/internal/site"
)

// judge reports an option in force that sbatch accepts, and that is rarely meant or is beyond the portal.
func (r *reader) judge(u use) {
	doubt := u.doubt
	switch {
	case u.name == "time":
		r.judgeTime(u)
	case u.field == job.FieldMemory:
		r.judgeMemory(u)
	case u.name == "gres":
		doubt = r.judgeGres(u)
	case u.name == "gpu-freq" && r.Request.Slurm.AnyShares().Count > 0:
		r.report(job.Errorf(job.CodeConflictingOptions, job.FieldGPUs, "sbatch refuses --gpu-freq for a job that shares its GPU.").
			OnLine(u.span.Line).WithEdits("Remove --gpu-freq", directive.Remove(r.source.Script, u.span)))
	case u.name == "exclusive" && strings.EqualFold(u.value, "topo"):
		doubt = "keeps a whole block of nodes from other jobs"
	case u.name == "distribution" && (strings.Contains(u.value, "arbitrary") || strings.Contains(u.value, "plane") || r.Request.Slurm.Tasks > 1):
		doubt = "changes how tasks spread over nodes"
	case u.name == "oversubscribe" && r.uses("exclusive"):
		doubt = "contradicts --exclusive"
	}
	if u.field == "" && r.site.Rules.Forbids(u.name) {
		r.report(forbidden(r.site, u.name, "").OnLine(u.span.Line).WithEdits("Remove --"+u.name, directive.Remove(r.source.Script, u.span)))
	} else if doubt != "" {
		r.report(job.Warnf(job.CodeUncertain, u.field, "--%s %s, which the portal does not predict. The price leaves that out.", u.name, doubt).OnLine(u.span.Line))
	}
}

// plainMinutes are the times that, written as MM:00, are as likely to mean minutes as hours.
var plainMinutes = []time.Duration{10 * time.Minute, 15 * time.Minute, 20 * time.Minute, 30 * time.Minute, 45 * time.Minute, time.Hour, 90 * time.Minute}

// judgeTime warns of 8:00, which is eight minutes.
func (r *reader) judgeTime(u use) {
	limit, _ := Time(u.value)
	if strings.Count(u.value, ":") != 1 || strings.Contains(u.value, "-") || limit == 0 || slices.Contains(plainMinutes, limit) {
		return
	}
	r.report(job.Warnf(job.CodeShortWalltime, job.FieldWalltime, "sbatch reads %s as minutes and seconds, so the job gets %s. For hours, write %s:00.",
		u.value, job.FormatDuration(wholeMinutes(limit)), u.value).OnLine(u.span.Line).WithEdits("Write "+u.value+":00", u.with(u.value+":00")))
}

// judgeMemory warns of a bare number that is too small to have been meant as MiB.
func (r *reader) judgeMemory(u use) {
	most := 256
	if u.name == "mem-per-cpu" {
		most = 64
	}
	if n, err := strconv.Atoi(u.value); err == nil && n > 0 && n <= most {
		r.report(job.Warnf(job.CodeTinyMemory, job.FieldMemory, "With no unit, --%s=%d is %d MB. For gigabytes, write %dG.", u.name, n, n, n).
			OnLine(u.span.Line).WithEdits("Write "+u.value+"G", u.with(u.value+"G")))
	}
}

// judgeGres returns the doubt about a list that holds more than one kind of GPU, or something else.
func (r *reader) judgeGres(u use) string {
	list, _ := parseGres(u.value)
	all, others := list.gpus, list.others
	var types []string
	for _, g := range all {
		if g.Type != "" && !slices.Contains(types, g.Type) {
			types = append(types, g.Type)
		}
	}
	hasAll := func(m site.Model) bool {
		return !slices.ContainsFunc(types, func(name string) bool { return gpusOf(&m, name) == 0 })
	}
	switch {
	case len(types) > 1 && !slices.ContainsFunc(r.site.Models, hasAll):
		r.refuse(job.Errorf(job.CodeDoesNotFit, job.FieldGPUs, "--gres asks for %s on every node, and no node has them together.",
			job.Quote(job.List(types, "and"))).OnLine(u.span.Line))
	case len(all) > 1:
		return "lists GPUs more than once"
	case len(others) > 0:
		return "asks for " + job.Quote(others[0])
	}
	return r.judgeShares(u, list.shares)
}

// judgeSiteOptions reports missing options that a Request cannot hold. Place reports the others.
func (r *reader) judgeSiteOptions() {
	given := func(name string) bool { return r.Incomplete || modelledOption(name) != nil || r.uses(name) }
	for _, f := range missingOptions(r.site, given) {
		r.report(f.Finding)
	}
}
