package review

import (
	"fmt"
	"slices"
	"strings"

	"gpuportal/internal/builder"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/scheduler/directive"
)

// Fitted is a run's request, cut down to what such runs used.
type Fitted struct {
	Form builder.Form
	// Args are the options of qsub or sbatch that ask for it.
	Args    []string
	Changes []Change
	// Amount is its price for the time that the run took, and Limit for all of its time limit. Those of the unchanged request follow.
	Amount, Limit         job.Amount
	SameAmount, SameLimit job.Amount
}

// Change is one way in which a fitted request differs, over the whole job.
type Change struct {
	Kind ChangeKind
	// Words reads "1 GPU instead of 4", and Evidence is whole sentences that give the reason.
	Words, Evidence string
}

// ChangeKind is what a change is to.
type ChangeKind string

// The kinds of change.
const (
	GPUs    ChangeKind = "gpus"
	Nodes   ChangeKind = "nodes"
	Cores   ChangeKind = "cpus"
	Memory  ChangeKind = "memory"
	Time    ChangeKind = "walltime"
	Sharing ChangeKind = "sharing"
)

// Saves returns the saving on a job that takes as long as the run did. A shorter limit adds nothing to it.
func (f *Fitted) Saves() job.Amount { return f.SameAmount.Sub(f.Amount) }

// Label lists the changes.
func (f *Fitted) Label() string {
	return "Ask for " + job.List(job.Each(f.Changes, func(c Change) string { return c.Words }), "and")
}

func (f *fitter) fitted() *Fitted {
	before, after := f.before.Estimate, f.after.Estimate
	return &Fitted{
		Form: f.after.Form, Args: slices.Concat(directive.Words(f.batch.Options(after.Request), f.after.Launch.Options)...), Changes: f.changes(),
		Amount: f.price(after), Limit: after.Cost.Total, SameAmount: f.price(before), SameLimit: before.Cost.Total,
	}
}

func (f *fitter) changes() []Change {
	before, after, used := f.before.Estimate, f.after.Estimate, &f.used
	had, has := given(before), given(after)
	var changes []Change
	add := func(kind ChangeKind, now, was, evidence string) {
		changes = append(changes, Change{kind, now + " instead of " + was, evidence})
	}
	if asked, kept := before.Placement.Totals().Asked.GPUs, after.Placement.Totals().Asked.GPUs; kept < asked {
		add(GPUs, job.Count(kept, "GPU"), job.Number(asked), f.gpuEvidence(kept))
	}
	if kept, asked := f.parts(after), f.parts(before); kept < asked {
		add(Nodes, job.Count(kept, f.partNoun()), job.Number(asked), f.partEvidence())
	}
	if noun := before.Site.CPUNoun(f.before.Model()); has.CPUs < had.CPUs {
		add(Cores, job.Count(has.CPUs, noun), job.Number(had.CPUs), f.coreEvidence(noun))
	}
	if has.Mem < had.Mem {
		evidence := fmt.Sprintf("No node used more than %s %s. %s", SizeWords(used.memory.value), in(used.memory.runs), f.headroom(memoryHeadroom))
		add(Memory, has.Mem.Display()+" of memory", had.Mem.Display(), evidence)
	}
	if after.Walltime != before.Walltime {
		evidence := fmt.Sprintf("It took at most %s %s. This leaves at least %d%% more than that.", job.FormatDuration(used.time.value), in(used.time.runs), timeHeadroom)
		add(Time, job.FormatDuration(after.Walltime.Value), job.FormatDuration(before.Walltime.Value), evidence)
	}
	if before.Request.Sharing.Exclusive() && !after.Request.Sharing.Exclusive() {
		add(Sharing, "shared nodes", "exclusive ones", "The job then pays only for what it asks for. Other jobs may run beside it.")
	}
	return changes
}

func in(runs int) string {
	if runs == 1 {
		return "in this run"
	}
	return "in " + job.Count(runs, "such run")
}

func (f *fitter) headroom(percent int) string {
	margin := fmt.Sprintf("at least %d%% more than that", percent)
	if percent == 100 {
		margin = "at least twice that"
	}
	if kept := f.parts(f.after.Estimate); kept == 1 || kept < f.parts(f.before.Estimate) {
		return "This leaves " + margin + "."
	}
	part := scheduler.TraitsOf(f.same.Site.Scheduler).EachPart
	if f.request.HasSeveralParts() {
		part += " that it makes smaller"
	}
	return fmt.Sprintf("This leaves %s %s.", margin, part)
}

func (f *fitter) gpuEvidence(kept int) string {
	before, after, gpus := f.before.Estimate, f.after.Estimate, f.used.gpus
	busy, unused := job.Count(gpus.value, "GPU")+" on a node", "No GPU was used "+in(gpus.runs)+"."
	if f.parts(after) < f.parts(before) {
		busy = job.Count(f.used.jobGPUs, "GPU")
	}
	switch {
	case gpus.value > 0:
		return fmt.Sprintf("No more than %s showed any use %s. Check that the script does not count on the others.", busy, in(gpus.runs))
	case kept > 0:
		return unused + " This is the fewest that will do in this queue and on this hardware."
	}
	return unused + " Choose this only if the job needs none. It then gets " + job.List(after.Models(), "and") + " nodes, where it may take longer."
}

func (f *fitter) partNoun() string {
	if scheduler.TraitsOf(f.same.Site.Scheduler).HasChunks {
		return "chunk"
	}
	return "node"
}

func (f *fitter) partEvidence() string {
	if f.merged {
		return "The " + f.partNoun() + "s are merged, so every MPI rank stays."
	}
	return "What stays is enough for the whole job. MPI ranks go with their " + f.partNoun() + ", so check that the script does not count on them."
}

func (f *fitter) coreEvidence(noun string) string {
	cores := f.used.cores
	sentences := []string{fmt.Sprintf("On average the job kept at most %.1f %ss busy %s.", max(0.1, cores.value), noun, in(cores.runs)), f.headroom(coreHeadroom)}
	if !f.run.ShowsWholeRequest() {
		sentences = append(sentences, "The record does not show the job's tasks, so check that each MPI rank still has one.")
	}
	return strings.Join(sentences, " ")
}
