package review

import (
	"cmp"
	"math"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

const (
	// shortestEvidence is the least that a run must last to show that less is enough. A shorter one is mostly start-up.
	shortestEvidence = 10 * time.Minute
	// wellSeen is the percentage of a run for which a GPU must have been measured to be given up.
	wellSeen = 90
)

// most is the most that some runs used of something.
type most[T cmp.Ordered] struct {
	value T
	// runs counts those that show that it is enough. The others can only raise it.
	runs int
}

func (m *most[T]) add(value T, enough bool) {
	m.value = max(m.value, value)
	if enough {
		m.runs++
	}
}

// evidence is what a run and others like it used.
type evidence struct {
	time most[time.Duration]
	// cores is the whole job's mean over a run. memory and gpus are the most that one node can have used.
	cores  most[float64]
	memory most[job.Size]
	gpus   most[int]
	// jobMemory is the whole job's peak. jobGPUs counts all its GPUs that may have worked, and busyNodes the nodes that had one.
	jobMemory          job.Size
	jobGPUs, busyNodes int
	// ranOut names such a run that ran out of something, and says of what. shortOfTime and shortOfMemory do so too for one that
	// only came close, or that asked for something else. They stop just the cuts that could hurt.
	ranOut, shortOfTime, shortOfMemory string
}

// evidenceOf weighs a run with others of its user and name. Nothing counts as enough unless the run itself shows it.
func evidenceOf(run *usage.Run, others []usage.Run) evidence {
	var own evidence
	own.add(run)
	all := own
	all.noteLimits(run, "this job", true)
	for i := range others {
		other := &others[i]
		same := sameRequest(run, other)
		if same {
			all.add(other)
		}
		// A request may have been raised for the very reason that another was too small.
		all.noteLimits(other, "job "+other.Facts.ID, same)
	}
	if own.time.runs == 0 || all.shortOfTime != "" {
		all.time.runs = 0
	}
	if own.cores.runs == 0 || all.shortOfTime != "" {
		all.cores.runs = 0
	}
	if own.memory.runs == 0 || all.shortOfMemory != "" {
		all.memory.runs = 0
	}
	if own.gpus.runs == 0 {
		all.gpus.runs = 0
	}
	return all
}

// sameRequest leaves out the time limit, and Slurm's options, which only some records have.
func sameRequest(a, b *usage.Run) bool {
	x, y := a.Facts.AtFirst(), b.Facts.AtFirst()
	return x.Server == y.Server && x.Queue == y.Queue && x.Select == y.Select && usage.KeyOf(x.AskedOrAssigned()) == usage.KeyOf(y.AskedOrAssigned())
}

func (e *evidence) add(run *usage.Run) {
	f := &run.Facts
	if f.Duration() == 0 {
		return
	}
	sound := f.EndState == job.Completed && f.Duration() >= shortestEvidence && len(f.Phases) <= 1
	used := f.Used()
	e.time.add(f.Duration(), sound)
	// No CPU time at all means that the scheduler did not count it.
	e.cores.add(used.CPUTime.Value.Seconds()/f.Duration().Seconds(), sound && used.CPUTime.Value > 0)
	e.memory.add(used.NodeMemory.Or(used.Memory.Value), sound && used.Memory.Value > 0 && !used.MemoryIsPartial)
	e.jobMemory = max(e.jobMemory, used.Memory.Value)
	worked := workedGPUs(run, used.GPUs)
	if run.GPUTime.Measured > 0 {
		e.gpus.add(worked.onOneNode, sound)
		e.jobGPUs = max(e.jobGPUs, worked.inAll)
		e.busyNodes = max(e.busyNodes, worked.nodes)
	} else if f.Duration() >= shortestEvidence {
		// With no figures, each of its GPUs keeps its node or chunk.
		e.busyNodes = max(e.busyNodes, worked.inAll)
	}
	// A peak, or a mean of the whole job, can show that GPUs were used, and never that they were not.
	busy := max(float64(used.PeakGPUPercent.Value), used.JobGPUMean.Value*float64(f.Assigned.GPUs))
	e.gpus.add(int(math.Ceil(busy/100)), false)
	e.jobGPUs = max(e.jobGPUs, e.gpus.value)
}

// worked is the most GPUs that a run may have used, and the most nodes that they may have been on.
type worked struct{ inAll, onOneNode, nodes int }

// workedGPUs takes a GPU with no figure to have worked, on any node.
func workedGPUs(run *usage.Run, gpus []job.GPUUse) worked {
	onNode, busiest, busy := map[string]int{}, 0, 0
	for _, g := range gpus {
		if !g.Idle() || g.Seen < wellSeen {
			busy++
			onNode[g.Node]++
			busiest = max(busiest, onNode[g.Node])
		}
	}
	had := run.Facts.Assigned.GPUs
	if len(gpus) > had {
		had = run.HeldGPUs.Value
	}
	unknown := max(0, had-len(gpus))
	return worked{busy + unknown, busiest + unknown, len(onNode) + unknown}
}

// NeverUsedGPUs reports whether each GPU that a run was given was measured for nearly all of it, and sat idle.
func NeverUsedGPUs(run *usage.Run) bool {
	var e evidence
	e.add(run)
	return run.GPUTime.Idle > 0 && e.gpus.value == 0
}
