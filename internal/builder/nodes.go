package builder

import (
	"cmp"

	"gpuportal/internal/job"
)

// nodeFields have one row, for Slurm's options on nodes, tasks and GPUs.
type nodeFields struct{}

func (nodeFields) has(j *Job, key Key) bool {
	rules := &j.Site.Rules
	switch key {
	case KeyCPUs:
		return !rules.Forbids("cpus-per-task")
	case KeyMem:
		return !rules.Forbids("mem")
	case KeyWholeCores:
		return j.Model().Threads() > 1 && !rules.Forbids("hint")
	case KeySegment:
		return j.Model().DomainNodes > 0 && !rules.Forbids("segment")
	default:
		return key != KeyLayout && key != KeyThreads
	}
}

// TasksGoToSrun reports whether the site's sbatch refuses task counts, so that they go on the srun line.
// Only a Slurm site has that option to forbid.
func (j *Job) TasksGoToSrun() bool { return j.Site.Rules.Forbids("ntasks-per-node") }

// read starts from what the other options ask for, and puts each field that has a value over it.
func (nodeFields) read(j *Job, others job.Request) {
	if !j.Request.Sharing.Exclusive() {
		j.Request.Sharing = "" // Slurm has no word for shared: it is the lack of --exclusive.
	}
	j.Request.Slurm = others.Slurm
	r, row := &j.Request.Slurm, j.Form.Rows[0]
	nodes, gpus, tasks := j.rows[0].nodes, j.rows[0].gpus, j.tasksOf(0)
	if nodes > 0 {
		r.MinNodes, r.MaxNodes = nodes, nodes
	}
	if j.rows[0].shares.Count > 0 {
		r.Shares = j.rows[0].shares
	} else {
		r.Gres.Count = cmp.Or(gpus, r.Gres.Count)
	}
	if j.TasksGoToSrun() {
		j.Launch.RanksPerNode = cmp.Or(tasks, j.processesOn(j.rows[0]))
	} else {
		r.TasksPerNode = cmp.Or(tasks, r.TasksPerNode)
	}
	share := j.Share(gpus)
	noun := j.Site.CPUNoun(j.Model())
	work := job.Count(tasks, "task")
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
		// Memory that was left blank must not bring more CPUs than were asked for.
		if r.CPUsPerTask > 0 {
			share.CPUs = r.CPUsPerTask * max(1, r.TasksPerNode)
			share.Mem = j.Destination.Queue.Usable(j.Model(), share).Mem
		}
		r.Mem = cmp.Or(j.memory(Slot{Key: KeyMem}, row.Mem, share.Mem), r.Mem)
	}
	if j.Asks(KeySegment) && !blank(j.Form.Segment) {
		r.Segment = j.count(Slot{Key: KeySegment}, j.Form.Segment, 1, nodes)
	}
	if !j.respell(r, others.Slurm) {
		j.echoRow(0, nodes, "node", gpus, work, r.Mem)
	}
	j.checkOptions(others)
	j.Hardware.AskSlurm(r)
}

func (nodeFields) write(j *Job, f *Form, request job.Request) job.Request {
	r := request.Slurm
	var row Row
	take := func(n *int) string {
		text := countText(*n)
		*n = 0
		return text
	}
	if r.MinNodes == r.MaxNodes {
		row.Nodes, r.MaxNodes = take(&r.MinNodes), 0
	}
	for _, gpus := range r.GPUOptions() {
		if gpus.Type == j.Hardware.GPUType {
			gpus.Type = ""
		}
	}
	if r.Constraint == j.Hardware.Constraint {
		r.Constraint = ""
	}
	switch {
	case j.Hardware.Shares != "" && r.Gres.Count == 0 && r.Shares.Kind == j.Hardware.Shares && (r.Shares.Type == "" || j.Hardware.GPUType != ""):
		row.GPUs = take(&r.Shares.Count)
	case j.Hardware.Shares == "" && j.Asks(KeyGPUs) && r.Gres.Type == "":
		row.GPUs = take(&r.Gres.Count)
	}
	if !j.TasksGoToSrun() {
		row.Tasks = take(&r.TasksPerNode)
	}
	if j.Asks(KeyCPUs) {
		row.CPUs = take(&r.CPUsPerTask)
	}
	if j.Asks(KeyMem) && r.Mem.Value > 0 {
		row.Mem, r.Mem = sizeText(r.Mem.Value), job.Optional[job.Size]{}
	}
	if j.Asks(KeyWholeCores) && r.Hint == job.HintNoMultithread {
		f.WholeCores, r.Hint = "on", ""
	}
	if j.Asks(KeySegment) {
		f.Segment = take(&r.Segment)
	}
	f.Rows = []Row{row}
	f.takeSpelt(j, &r)
	return job.Request{Slurm: r}
}
