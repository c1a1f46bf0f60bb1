package pbs

import (
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
)

var (
	// Limits on processes, and labels for the whole job.
	harmlessResources = []string{"cput", "file", "nice", "pcput", "pmem", "preempt_targets", "pvmem", "site", "software"}
	// Resources of a chunk that every PBS has and that can steer it to other nodes.
	unmodelledChunkResources = []string{
		"accelerator", "accelerator_memory", "accelerator_model", "aoe", "arch", "eoe", "hbmem", "host", "naccelerators", "vmem", "vnode", "vntype",
	}
	countedResources = []string{"ncpus", "ngpus", "mem", "mpiprocs", "ompthreads"}
	selectFields     = []job.Field{job.FieldHardware, job.FieldNodes, job.FieldTasks, job.FieldCPUs, job.FieldGPUs, job.FieldMemory}
)

// IsSteering reports whether every PBS has a chunk resource of that name, which steers a job in ways that are not modelled.
func IsSteering(resource string) bool { return containsFold(unmodelledChunkResources, resource) }

// readResource reads one name=value of a -l.
func (r *reader) readResource(s setting) {
	name := strings.ToLower(s.name)
	switch {
	case name == keySelect:
		r.readSelect(s)
		r.given(keySelect, s, selectFields...)
	case name == keyPlace:
		r.readPlace(s)
		r.given(keyPlace, s, job.FieldArrangement, job.FieldSharing)
	case name == keyWalltime:
		r.readWalltime(s)
		r.given(keyWalltime, s, job.FieldWalltime)
	case name == "min_walltime" || name == "max_walltime" || name == "soft_walltime":
		r.uncertain(s, "lets PBS choose the time limit")
	case r.pricedResource(name) != "":
		r.readChoice(s)
	case containsFold(r.site.Rules.JobWideResources, name):
		r.jobWide = append(r.jobWide, s)
	case slices.Contains(harmlessResources, name) || containsFold(r.site.Rules.OtherResources, name):
		r.checkUnmodelled(s)
	case name == "nodes" || r.isChunkResource(name):
		r.oldStyle = append(r.oldStyle, s)
		r.Irregular = true
	default:
		r.reportUnknownResource(s)
	}
}

func (r *reader) reportUnknownResource(s setting) {
	f := job.Errorf(job.CodeUnknownOption, "", "%s has no resource %s.", r.site.Name, job.Quote(s.name)).OnLine(s.span.Line)
	if unfilled, is := directive.Unfilled(s.name, s.span, ""); is {
		r.giveUp(unfilled)
		return
	}
	if meant := meantResource(s.name); meant != "" {
		r.giveUp(f.WithEdits("Use "+meant, s.rewritten(s.word.Text[:s.start]+meant+s.word.Text[s.start+len(s.name):])))
		return
	}
	r.report(f.WithFix(r.choiceToRemove(s)))
}

// meantResource returns PBS's name for what people call a resource, or "".
func meantResource(name string) string {
	switch strings.ToLower(name) {
	case "gpu", "gpus", "ngpu":
		return "ngpus"
	case "cpu", "cpus", "ncpu", "cores", "ppn":
		return "ncpus"
	case "memory":
		return "mem"
	case "time", "wall_time", "wtime":
		return keyWalltime
	}
	return ""
}

// chunkResource returns the site's spelling of a resource that a chunk can ask for.
func (s Scheduler) chunkResource(name string) (spelt string, known bool) {
	if slices.Contains(countedResources, name) {
		return name, true
	}
	for _, names := range [][]string{countedResources, s.labelNames(), s.site.Rules.OtherResources, unmodelledChunkResources} {
		if i := slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) }); i >= 0 {
			return names[i], true
		}
	}
	return name, false
}

func (s Scheduler) isChunkResource(name string) bool {
	_, known := s.chunkResource(name)
	return known
}

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}

// readPlace reads a place statement: at most one arrangement, one sharing and one group, in any order.
func (r *reader) readPlace(s setting) {
	request, at := &r.Request, 0
	miscased := false
	for word := range strings.SplitSeq(s.value, ":") {
		lower := strings.ToLower(word)
		group, isGroup := strings.CutPrefix(word, "group=")
		var taken bool
		arrangement, sharing := job.Arrangement(lower), job.Sharing(lower)
		switch {
		case slices.Contains([]job.Arrangement{job.Free, job.Pack, job.Scatter, job.VScatter}, arrangement):
			taken, request.PBS.Arrangement = request.PBS.Arrangement != "", arrangement
		case sharing == job.Shared || sharing.Exclusive():
			taken, request.Sharing = request.Sharing != "", sharing
		case isGroup && group != "":
			taken, request.PBS.Group, lower = request.PBS.Group != "", group, word
		default:
			f := job.Errorf(job.CodeInvalidValue, job.FieldArrangement,
				"place takes free, pack, scatter or vscatter, and shared, excl or exclhost, not %s.", job.Quote(word))
			if lower == "exclusive" {
				f = f.WithEdits("Use excl", s.withPart(at, at+len(word), string(job.ExclusiveVnodes)))
			}
			r.unreadable(s, word, job.FieldArrangement, f)
			return
		}
		if taken {
			r.giveUp(job.Errorf(job.CodeConflictingOptions, job.FieldArrangement, "place takes one arrangement and one sharing, and %s is a second.", job.Quote(word)).
				OnLine(s.span.Line).WithFix(job.Fix{Label: "Keep the first", Edits: []job.Edit{s.withPart(at-1, at+len(word), "")}, Optional: true}))
			return
		}
		miscased = miscased || lower != word
		at += len(word) + 1
	}
	if miscased {
		r.report(job.Errorf(job.CodeInvalidValue, job.FieldArrangement, "PBS accepts %s and then never runs the job, since its scheduler knows these words only in lower case.", job.Quote(s.value)).
			OnLine(s.span.Line).WithEdits("Use lower case", s.withValue(strings.ToLower(s.value))))
	}
}
