package review

import (
	"math"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/builder"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/site"
)

// The headroom, in percent of the most that was used. That of cores is large, since their figure is a mean and hides bursts.
const (
	timeHeadroom   = 50
	memoryHeadroom = 25
	coreHeadroom   = 100
)

// worthCutting reports whether a need leaves at least a quarter of what was asked for unused.
func worthCutting[T int | job.Size | time.Duration](need, asked T) bool {
	return need <= asked-(asked+3)/4
}

func (e *evidence) timeNeeded() time.Duration {
	need, step := e.time.value+e.time.value/100*timeHeadroom, 15*time.Minute
	if need > 4*time.Hour {
		step = time.Hour
	}
	return (need + step - 1).Truncate(step)
}

// eachPartNeeds is for one node or chunk. The figures do not say which of them did the work, so each keeps enough for the busiest.
func (e *evidence) eachPartNeeds() job.Resources {
	return job.Resources{
		CPUs: int(math.Ceil(e.cores.value * (100 + coreHeadroom) / 100)),
		Mem:  withHeadroom(e.memory.value),
		GPUs: e.gpus.value,
	}
}

func (e *evidence) jobNeeds() job.Resources {
	return job.Resources{CPUs: e.eachPartNeeds().CPUs, Mem: withHeadroom(e.jobMemory), GPUs: e.jobGPUs}
}

func withHeadroom(peak job.Size) job.Size {
	return (peak + (peak*memoryHeadroom+99)/100).RoundUp(job.GiB)
}

// leastOf returns what must stay of what a job had. Cores and memory that were not measured all stay.
func (e *evidence) leastOf(had, need job.Resources) job.Resources {
	if e.cores.runs == 0 {
		need.CPUs = had.CPUs
	}
	if e.memory.runs == 0 {
		need.Mem = had.Mem
	}
	return need.Min(had)
}

// fitter cuts a request one step at a time, and keeps each step that the engine accepts.
type fitter struct {
	rerun
	batch   scheduler.Scheduler
	request job.Request
	// before is the job as it is run again, and after as it stands with the cuts so far.
	before, after *builder.Job
	// merged says that the nodes or chunks that stay took over the cores, memory and ranks of the others.
	merged bool
}

// fit returns nil if nothing can be cut.
func (r rerun) fit() *Fitted {
	f := fitter{rerun: r, batch: scheduler.For(r.same.Site)}
	// A repeatable request has its defaults written out, so that one cut does not bring another with it.
	f.request = f.batch.Repeatable(r.same.Request, r.same.Placement)
	f.before = r.build(f.request)
	if f.before.Estimate == nil || f.before.Estimate.Cost == nil {
		return nil
	}
	f.after = f.before
	// With no GPU the job may get other hardware, which decides whether its time can be cut.
	f.leaveGPUNodes()
	f.cutTime()
	shorter := f.after
	f.cutParts()
	// One cut can make way for another, as sharing a node does for fewer cores.
	for range 2 {
		f.cutGPUs()
		f.cutMemory()
		f.cutCores()
	}
	if f.after != f.before {
		f.try(share, f.isCheaper)
	}
	// A job that still keeps others off its nodes, and pays the same, would only risk running out.
	if e := f.after.Estimate; (e.Sharing().Exclusive() || e.InExclusiveQueue()) && f.price(e).Equal(f.price(shorter.Estimate)) {
		f.after = shorter
	}
	if f.after == f.before {
		return nil
	}
	return f.fitted()
}

func held(e *estimate.Estimate) job.Resources { return e.Placement.Totals().Held }

func share(r *job.Request) {
	if r.Sharing.Exclusive() {
		r.Sharing = job.Shared
	}
}

func (f *fitter) isCheaper(e *estimate.Estimate) bool {
	return f.price(e).Cmp(f.price(f.after.Estimate)) < 0
}

// try keeps a change that is sound and that gains something.
func (f *fitter) try(change func(*job.Request), gains func(*estimate.Estimate) bool) bool {
	request := f.request.With(change)
	if request.Same(&f.request) {
		return false
	}
	built := f.check(request)
	if built == nil || !f.isSameJobForNoMore(built.Estimate) || !f.leavesHeadroom(built.Estimate) || !gains(built.Estimate) {
		return false
	}
	f.request, f.after = request, built
	return true
}

func (f *fitter) isSameJobForNoMore(e *estimate.Estimate) bool {
	was := f.after.Estimate
	mayMove := f.after == f.before && given(was).GPUs > 0 && given(e).GPUs == 0
	return e.Destination == was.Destination && (mayMove || slices.Equal(e.Models(), was.Models())) && given(e).Within(given(was)) &&
		f.price(e).Cmp(f.price(was)) <= 0 && e.Cost.Max.Cmp(was.Cost.Max) <= 0
}

// leavesHeadroom catches what a cut takes with it, as where cores and memory come with each GPU.
func (f *fitter) leavesHeadroom(e *estimate.Estimate) bool {
	before, used := f.before.Estimate, &f.used
	return used.leastOf(given(before), used.jobNeeds()).Within(given(e)) &&
		(e.Request.HasSeveralParts() || used.leastOf(f.eachPart(before), used.eachPartNeeds()).Within(f.eachPart(e)))
}

// parts counts a job's nodes or, on PBS, its chunks.
func (f *fitter) parts(e *estimate.Estimate) int { return f.batch.Extent(e.Request).Nodes }

func (f *fitter) eachPart(e *estimate.Estimate) job.Resources {
	all, parts := given(e), f.parts(e)
	return job.Resources{CPUs: all.CPUs / parts, GPUs: all.GPUs / parts, Mem: all.Mem / job.Size(parts)}
}

func (f *fitter) cutTime() {
	need, e := f.used.timeNeeded(), f.after.Estimate
	// On other hardware the job may take longer.
	if f.used.time.runs > 0 && worthCutting(need, e.Walltime.Value) && ranOn(f.run.Model, e) {
		f.try(func(r *job.Request) { r.Walltime = job.Some(need) }, func(*estimate.Estimate) bool { return true })
	}
}

// ranOn reports whether a run's model is the hardware that an estimate places its job on.
func ranOn(model string, e *estimate.Estimate) bool {
	return model == strings.Join(slices.Sorted(slices.Values(e.Models())), "+")
}

func (f *fitter) cutMemory() {
	need := f.used.eachPartNeeds().Mem
	f.trim(func(part job.Resources) job.Resources {
		if f.used.memory.runs > 0 && worthCutting(need, part.Mem) {
			part.Mem = need
		}
		return part
	})
}

func (f *fitter) cutCores() {
	tasks := max(1, f.request.Slurm.TasksPerNode)
	f.trim(func(part job.Resources) job.Resources {
		// Each GPU keeps a core to feed it, and the tasks have equal shares.
		need := (max(f.used.eachPartNeeds().CPUs, part.GPUs) + tasks - 1) / tasks * tasks
		if f.used.cores.runs > 0 && worthCutting(need, part.CPUs) {
			part.CPUs = need
		}
		return part
	})
}

// trim keeps every task and rank, and a core for each.
func (f *fitter) trim(cut func(job.Resources) job.Resources) {
	was := f.after.Estimate
	f.try(func(r *job.Request) { f.batch.Trim(r, was.Placement, cut) }, func(e *estimate.Estimate) bool { return given(e) != given(was) })
}

// cutParts takes away nodes or chunks whose GPUs sat idle. If the job may need their cores or memory, the others take those over.
func (f *fitter) cutParts() {
	was := f.after.Estimate
	parts := f.parts(was)
	gpus := was.Placement.Totals().Asked.GPUs / parts
	if f.used.gpus.runs == 0 || gpus == 0 || f.request.HasSeveralParts() {
		return
	}
	// Scale and Pack count nodes, so each part stands for one.
	apart := &job.Placement{Groups: []job.NodeGroup{{Count: parts}}}
	least := f.used.leastOf(given(was), f.used.jobNeeds())
	for kept := max(1, f.used.busyNodes, (f.used.jobGPUs+gpus-1)/gpus); kept < parts && f.after.Estimate == was; kept++ {
		if least.Within(f.eachPart(was).Times(kept)) {
			f.tryFewerGPUs(func(r *job.Request) { f.batch.Scale(r, apart, kept) })
			break
		}
		f.merged = parts%kept == 0 && f.tryFewerGPUs(func(r *job.Request) { f.batch.Pack(r, apart, kept); limitGPUs(r, gpus) })
	}
	if f.after.Estimate != was {
		// All of the job's memory may now be on one node.
		f.used.memory.value = f.used.jobMemory
	}
}

// tryFewerGPUs keeps a cut with which the job holds fewer, if need be by sharing its nodes.
func (f *fitter) tryFewerGPUs(cut func(*job.Request)) bool {
	holdsFewer := func(e *estimate.Estimate) bool { return held(e).GPUs < held(f.after.Estimate).GPUs }
	return f.try(cut, holdsFewer) || f.try(func(r *job.Request) { cut(r); share(r) }, holdsFewer)
}

// leaveGPUNodes moves a job that used no GPU to nodes that have none, if its queue has some. They may be slower.
func (f *fitter) leaveGPUNodes() {
	if f.used.gpus.runs == 0 || f.used.jobGPUs > 0 || f.used.shortOfTime != "" {
		return
	}
	onAny := func(e *estimate.Estimate, holds func(*site.Model) bool) bool {
		return slices.ContainsFunc(job.Each(e.Models(), e.Site.Model), holds)
	}
	namesHardware := func(l job.Label) bool {
		return onAny(f.before.Estimate, func(m *site.Model) bool { return m.Has(l) })
	}
	cut := func(r *job.Request) {
		limitGPUs(r, 0)
		r.Slurm.Gres.Type = ""
		for i := range r.PBS.Chunks {
			chunk := &r.PBS.Chunks[i]
			chunk.Labels = slices.DeleteFunc(slices.Clone(chunk.Labels), namesHardware)
		}
	}
	f.try(cut, func(e *estimate.Estimate) bool {
		return given(f.before.Estimate).GPUs > 0 && !onAny(e, func(m *site.Model) bool { return m.Node().GPUs > 0 })
	})
}

// cutGPUs leaves each node or chunk the fewest that will do. That is at least one, since a job with none would only block a GPU node.
func (f *fitter) cutGPUs() {
	if f.used.gpus.runs == 0 {
		return
	}
	for gpus := max(1, f.used.gpus.value); ; gpus++ {
		cut := func(r *job.Request) { limitGPUs(r, gpus) }
		if f.request.With(cut).Same(&f.request) || f.tryFewerGPUs(cut) {
			return
		}
	}
}

// limitGPUs leaves each node or chunk of a repeatable request no more than so many.
func limitGPUs(r *job.Request, most int) {
	r.Slurm.Gres.Count = min(r.Slurm.Gres.Count, most)
	for i := range r.PBS.Chunks {
		gpus := &r.PBS.Chunks[i].GPUs
		gpus.Value = min(gpus.Value, most)
	}
}
