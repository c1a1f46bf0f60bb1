package builder

import (
	"cmp"
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Asks reports whether the form has a field, given what the site allows and the hardware has.
func (j *Job) Asks(key Key) bool {
	slurm, rules := j.Site.Scheduler == site.Slurm, j.Site.Rules
	switch key {
	case KeyGPUs:
		return j.HasGPUs()
	case KeyCPUs:
		return !slurm || !rules.Forbids("cpus-per-task")
	case KeyMem:
		return !slurm || !rules.Forbids("mem")
	case KeyLayout, KeyThreads:
		return !slurm
	case KeyWholeCores:
		return slurm && j.Model().Threads() > 1 && !rules.Forbids("hint")
	case KeySegment:
		return slurm && j.Model().DomainNodes > 0 && !rules.Forbids("segment")
	default:
		return true
	}
}

// TasksGoToSrun reports whether the site's sbatch refuses task counts, so that they go on the srun line.
func (j *Job) TasksGoToSrun() bool {
	return j.Site.Scheduler == site.Slurm && j.Site.Rules.Forbids("ntasks-per-node")
}

// What a GPU gets where the size of its node is a guess, since a full share of that may be more than the real node has.
const (
	modestCPUs   = 4
	modestMemory = 16 * job.GiB
)

// SizeIsAssumed reports whether the cores or the memory of the chosen hardware have no source.
func (j *Job) SizeIsAssumed() bool {
	return slices.ContainsFunc(j.Hardware.Models, func(m *site.Model) bool {
		return site.Weakest(j.Site.Statuses.Of("models", m.Name, "cores"), j.Site.Statuses.Of("models", m.Name, "memory")) == site.Assumed
	})
}

// Share returns the cores and memory that go with some GPUs on every model of the hardware, or with one core where it has none.
// It stays under each memory figure that the site warns of.
func (j *Job) Share(gpus int) job.Resources {
	model := j.Model()
	share := job.Resources{CPUs: model.Threads(), Mem: model.Memory / job.Size(model.Cores)}
	if gpus > 0 {
		share = model.Share(gpus)
		for _, other := range j.models() {
			share = share.Min(other.Share(gpus))
		}
	}
	if gpus > 0 && j.SizeIsAssumed() {
		share = share.Min(job.Resources{CPUs: modestCPUs * gpus, GPUs: gpus, Mem: modestMemory * job.Size(gpus)})
	}
	share.Mem = j.Site.UnwarnedMemory(model, share.Mem)
	if limit := j.Destination.Queue.Limits.MaxMemPerNode; limit > 0 {
		share.Mem = min(share.Mem, limit)
	}
	unit := job.GiB
	if share.Mem < unit {
		unit = job.MiB
	}
	share.Mem -= share.Mem % unit
	return share
}

// counts are what a row has on both schedulers. Each is zero for a blank that is omitted.
type counts struct{ nodes, gpus, tasks int }

// readCounts reads tasks only where they were typed, since a blank follows the launcher, which follows the rest.
func (j *Job) readCounts() {
	if j.Site.Scheduler == site.Slurm {
		j.Form.Rows = j.Form.Rows[:1]
	}
	j.rows = make([]counts, len(j.Form.Rows))
	for i, row := range j.Form.Rows {
		j.rows[i].nodes = j.count(Slot{KeyNodes, i}, row.Nodes, 1, 1)
		if j.HasGPUs() {
			j.rows[i].gpus = j.onEachNode(KeyGPUs, j.count(Slot{KeyGPUs, i}, row.GPUs, 0, 1), j.rows[i].nodes)
		}
		j.rows[i].tasks = j.onEachNode(KeyTasks, j.count(Slot{KeyTasks, i}, row.Tasks, 1, 0), j.rows[i].nodes)
	}
}

// tasksOf reads a row's tasks. A blank asks for the processes that are started.
func (j *Job) tasksOf(index int) int {
	row := j.rows[index]
	return cmp.Or(row.tasks, j.count(Slot{KeyTasks, index}, j.Form.Rows[index].Tasks, 1, j.processesOn(row)))
}

func given(n int) job.Optional[int] { return job.Optional[int]{Value: n, Set: n > 0} }

func (j *Job) readChunks() {
	if !j.OmitsBlanks() || j.Form.Layout != "" {
		j.Request.PBS.Arrangement = choose(j, KeyLayout, j.Form.Layout, job.Scatter, job.Free, job.Pack, job.VScatter)
		j.Form.Layout = cmp.Or(j.Form.Layout, string(j.Request.PBS.Arrangement))
	}
	for i, row := range j.Form.Rows {
		count, gpus, ranks := max(1, j.rows[i].nodes), j.rows[i].gpus, j.tasksOf(i)
		share := j.Share(gpus)
		cpus := j.count(Slot{KeyCPUs, i}, row.CPUs, 1, share.CPUs)
		threads := j.count(Slot{KeyThreads, i}, row.Threads, 1, max(1, cpus/max(1, ranks)))
		chunk := job.Chunk{
			Count: count, CPUs: given(cpus), Mem: j.memory(Slot{KeyMem, i}, row.Mem, share.Mem),
			MPIProcs: given(ranks), OMPThreads: given(threads), Labels: j.Hardware.Labels,
		}
		if j.HasGPUs() && (!j.OmitsBlanks() || !blank(row.GPUs)) {
			chunk.GPUs = job.Some(gpus)
		}
		j.Request.PBS.Chunks = append(j.Request.PBS.Chunks, chunk)
		j.echoRow(i, count, "chunk", gpus, job.Count(cpus, j.Site.CPUNoun(j.Model())), chunk.Mem)
	}
}

// readNodes starts from what the other options ask for, and puts each field that has a value over it.
func (j *Job) readNodes(others job.SlurmRequest) {
	j.Request.Slurm = others
	r, row := &j.Request.Slurm, j.Form.Rows[0]
	nodes, gpus, tasks := j.rows[0].nodes, j.rows[0].gpus, j.tasksOf(0)
	if nodes > 0 {
		r.MinNodes, r.MaxNodes = nodes, nodes
	}
	r.Gres.Count = cmp.Or(gpus, r.Gres.Count)
	if j.TasksGoToSrun() {
		j.Launch.RanksPerNode = cmp.Or(tasks, j.processesOn(j.rows[0]))
	} else {
		r.TasksPerNode = cmp.Or(tasks, r.TasksPerNode)
	}
	share, noun, work := j.Share(gpus), j.Site.CPUNoun(j.Model()), job.Count(tasks, "task")
	if j.Asks(KeyWholeCores) && j.Form.WholeCores != "" {
		r.Hint, noun = job.HintNoMultithread, "whole core"
		share.CPUs /= j.Model().Threads()
	}
	if j.Asks(KeyCPUs) {
		each := share.CPUs
		if gpus > 0 {
			each = max(1, share.CPUs/max(1, tasks))
		}
		r.CPUsPerTask = cmp.Or(j.count(Slot{Key: KeyCPUs}, row.CPUs, 1, each), r.CPUsPerTask)
		work += " of " + job.Count(r.CPUsPerTask, noun)
	}
	if j.Asks(KeyMem) {
		// The scheduler's own default is the better one where it follows the CPUs, or is the whole node.
		if gpus == 0 || j.Site.Rules.RequireExclusive && j.Site.Rules.ExclusiveTakesMemory || r.Mem.Set || r.MemPerCPU.Set || r.MemPerGPU.Set {
			share.Mem = 0
		}
		r.Mem = cmp.Or(j.memory(Slot{Key: KeyMem}, row.Mem, share.Mem), r.Mem)
	}
	if j.Asks(KeySegment) && !blank(j.Form.Segment) {
		r.Segment = j.count(Slot{Key: KeySegment}, j.Form.Segment, 1, nodes)
	}
	if !j.respell(r, others) {
		j.echoRow(0, nodes, "node", gpus, work, r.Mem)
	}
}

func (j *Job) echoRow(index, count int, noun string, gpus int, work string, mem job.Optional[job.Size]) {
	if j.OmitsBlanks() {
		return // Only the placement can say what the job gets.
	}
	var parts []string
	if j.HasGPUs() {
		parts = append(parts, job.Count(gpus, "GPU"))
	}
	parts = append(parts, work)
	if mem.Set {
		parts = append(parts, mem.Value.String())
	}
	if j.Request.PBS.Arrangement == job.Scatter {
		noun = "node"
	}
	with := " with "
	if count > 1 {
		with = ", each with "
	}
	j.echo(Slot{KeyNodes, index}, job.Count(count, noun)+with+job.List(parts, "and"))
}
