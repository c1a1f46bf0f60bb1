package job

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"
)

// Used is what a run's figures say of its use. What is not set was not measured.
type Used struct {
	// CPUTime is that of all the job's processes. Slurm may miss the children of a step that was killed, and PBS those
	// that were started on other nodes without it.
	CPUTime Optional[time.Duration]
	// Memory is the peak of the whole job, over all its nodes. It comes from polls, so a request needs headroom above it.
	// If MemoryIsPartial, the job used at least that much and maybe far more: the figure is of some of its tasks or nodes,
	// or the work was too brief for the polls. Nothing smaller may then be advised.
	Memory          Optional[Size]
	MemoryIsPartial bool
	// NodeMemory is the peak of the fullest node. It is never partial. Without it, nothing says how Memory lay on the nodes.
	NodeMemory Optional[Size]
	// TaskMemory is Slurm's MaxRSS: the peak of the largest task of any step.
	TaskMemory Optional[Size]
	GPUs       []GPUUse
	// JobGPUMean is a mean over time and over all the job's GPUs, from a source that writes 0 when it fails. It is set only
	// above 0, and does not say which GPUs worked, so it is no part of GPUTime.
	JobGPUMean Optional[float64]
	// PeakGPUPercent and PeakGPUMemory are the highest that Slurm saw in one poll. They are no mean, and may be of one GPU or
	// of several. A peak of 0 does not show that the GPUs sat idle, and no peak shows that fewer would do.
	PeakGPUPercent Optional[int]
	PeakGPUMemory  Optional[Size]
}

// The figures that readers work out, in seconds and bytes.
const (
	// StepsCPU is the CPU time of all of a Slurm job's steps.
	StepsCPU = "total_cpu"
	// StepsMemory is the most that its steps held at once. StepsMemoryFloor stands in its place if they may have held far more.
	StepsMemory      = "tot.mem"
	StepsMemoryFloor = "floor.mem"
	// LargestTask is MaxRSS.
	LargestTask = "max.mem"

	// These are jobstats' sums over all the job's nodes, and the memory of the fullest.
	JobstatsCPU        = "js.cpu"
	JobstatsCores      = "js.cpus"
	JobstatsMemory     = "js.mem"
	JobstatsNodeMemory = "js.node_mem"
)

// shortestPolled is the least run whose memory is trusted. Slurm polls every 30 seconds, and PBS at least every 120.
const shortestPolled = 2 * time.Minute

// Used reads the run's figures.
func (r *Run) Used() Used {
	u := r.Use
	used := Used{
		CPUTime: u.cpuTime(), TaskMemory: u.memory(LargestTask), GPUs: u.GPUs(), JobGPUMean: r.jobGPUMean(),
		PeakGPUMemory: cmp.Or(bytesOf(u.Figure("max.gres/gpumem")), bytesOf(u.Figure("tot.gres/gpumem"))),
	}
	if peak := cmp.Or(u.number("max.gres/gpuutil"), u.number("tot.gres/gpuutil")); peak.Set {
		used.PeakGPUPercent = Some(int(peak.Value))
	}
	r.readMemory(&used)
	return used
}

func (r *Run) readMemory(used *Used) {
	u := r.Use
	whole := u.memory(StepsMemory).Value
	floor := max(u.memory(StepsMemoryFloor).Value, used.TaskMemory.Value)
	// PBS writes 0kb for a job that it never polled.
	if pbs, err := ParseSizeIn(cmp.Or(u.Figure("mem"), "0"), 1); err == nil && r.mayLackNodes(used.CPUTime) {
		floor = max(floor, pbs)
	} else if err == nil {
		whole = max(whole, pbs)
	}
	// jobstats sees the job whole, and stands unless the steps saw a good deal more.
	node := u.memory(JobstatsNodeMemory)
	if stats := u.memory(JobstatsMemory); stats.Set && stats.Value+stats.Value/10 >= max(whole, floor) {
		whole, floor = stats.Value, 0
	} else {
		floor, node = max(floor, node.Value), Optional[Size]{}
	}
	if max(whole, floor) == 0 {
		return
	}
	used.Memory = Some(max(whole, floor))
	used.MemoryIsPartial = floor > whole || r.Duration() < shortestPolled
	switch {
	case used.MemoryIsPartial:
	case r.Assigned.Nodes == 1:
		used.NodeMemory = used.Memory
	default:
		used.NodeMemory = node
	}
}

// mayLackNodes reports whether one node could have used all of a CPU time, as when a job reaches its others by ssh and PBS sees only the first.
func (r *Run) mayLackNodes(cpu Optional[time.Duration]) bool {
	nodes := float64(r.Assigned.Nodes)
	return nodes > 1 && cpu.Value.Seconds()*nodes <= r.Duration().Seconds()*float64(r.Assigned.CPUs)
}

// jobGPUMean reads the figure of CESNET's hook, which is the sum of the GPUs' means.
func (r *Run) jobGPUMean() Optional[float64] {
	sum, gpus := r.Use.number("gpupercent").Value, float64(max(r.Assigned.GPUs, r.Asked.GPUs))
	if sum == 0 || sum > 100*gpus {
		return Optional[float64]{}
	}
	return Some(sum / gpus)
}

// CPUPercent returns the share of its cores' time that a run used. It passes 100 where jobs are not confined to their cores.
func (r *Run) CPUPercent() Optional[float64] {
	cpu := r.Use.cpuTime()
	held := r.Duration().Seconds() * r.Use.number(JobstatsCores).Or(float64(r.Assigned.CPUs))
	if len(r.Phases) > 1 {
		held = 0
		for _, p := range r.Phases {
			held += p.Elapsed.Seconds() * float64(p.Assigned.CPUs)
		}
	}
	if !cpu.Set || held == 0 {
		return Optional[float64]{}
	}
	return Some(100 * cpu.Value.Seconds() / held)
}

// longestCPUTime is in seconds, and about as much as a time.Duration holds.
const longestCPUTime = 9e9

func (u Use) cpuTime() Optional[time.Duration] {
	seconds := cmp.Or(u.number(JobstatsCPU), u.number(StepsCPU), u.pbsCPUSeconds())
	if !seconds.Set || seconds.Value > longestCPUTime {
		return Optional[time.Duration]{}
	}
	return Some(time.Duration(math.Round(seconds.Value*1000)) * time.Millisecond)
}

// pbsCPUSeconds reads cput, which is HH:MM:SS. Nothing of a job was polled if both that and its memory are 0.
func (u Use) pbsCPUSeconds() Optional[float64] {
	var seconds float64
	for part := range strings.SplitSeq(u.Figure("cput"), ":") {
		n := numberOf(part)
		if !n.Set {
			return n
		}
		seconds = seconds*60 + n.Value
	}
	if memory, _ := ParseSizeIn(u.Figure("mem"), 1); seconds == 0 && memory == 0 {
		return Optional[float64]{}
	}
	return Some(seconds)
}

// memory leaves unset a peak of 0, which no process has.
func (u Use) memory(name string) Optional[Size] {
	size := bytesOf(u.Figure(name))
	if size.Value == 0 || size.Value > maxRunMemory {
		return Optional[Size]{}
	}
	return size
}

func (u Use) number(name string) Optional[float64] { return numberOf(u.Figure(name)) }

// largestNumber is far more than any figure, and fits an int.
const largestNumber = 1e18

func numberOf(text string) Optional[float64] {
	if text == "" {
		return Optional[float64]{}
	}
	n, err := strconv.ParseFloat(text, 64)
	if err == nil && n >= 0 && n <= largestNumber {
		return Some(n)
	}
	return Optional[float64]{}
}
