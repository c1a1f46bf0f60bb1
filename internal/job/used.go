package job

import (
	"strconv"
	"time"
)

// Used is what a run's figures say of its use. What is not set was not measured.
type Used struct {
	CPUTime Optional[time.Duration]
	// Memory is the peak of the whole job. If MemoryIsPartial, it is only that of a part, such as its largest task.
	Memory          Optional[Size]
	MemoryIsPartial bool
	GPUs            []GPUUse
	// PeakGPUPercent and PeakGPUMemory are the highest that Slurm saw in one poll. They are no mean, and may be of one GPU or of several.
	PeakGPUPercent Optional[int]
	PeakGPUMemory  Optional[Size]
}

// Used reads the run's figures.
func (r *Run) Used() Used {
	used := Used{GPUs: r.Use.GPUs(), Memory: bytesOf(r.Use.Figure("tot.mem"))}
	if seconds, err := strconv.Atoi(r.Use.Figure("total_cpu")); err == nil {
		used.CPUTime = Some(time.Duration(seconds) * time.Second)
	}
	return used
}

// CPUPercent returns the share of its cores' time that a run used.
func (r *Run) CPUPercent() Optional[float64] {
	cpu, held := r.Used().CPUTime, r.Duration().Seconds()*float64(r.Assigned.CPUs)
	if !cpu.Set || held == 0 {
		return Optional[float64]{}
	}
	return Some(100 * cpu.Value.Seconds() / held)
}
