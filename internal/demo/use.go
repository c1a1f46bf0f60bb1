package demo

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/accounting"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/scheduler/sample"
)

// waste is what a habit's jobs leave unused. Without any, they keep all that they are given busy.
type waste struct {
	// idleGPUs is how many of a job's GPUs do nothing.
	idleGPUs int
	// cores and memory are about how much of each a job uses, in percent.
	cores, memory int
}

const (
	usualCores, usualMemory = 75, 72
	// The site's source misses the GPUs of one job in unmeasuredEvery, as when a node's exporter is down.
	unmeasuredEvery = 9
	// seenAroundGap is the percentage of a job that is measured if its exporter comes back.
	seenAroundGap = 60
)

func (j sampleJob) missed() bool { return j.id()%unmeasuredEvery == 0 }

func (w workload) measures(j sampleJob) bool {
	return w.measuredFor == 0 || j.endedAt().After(w.founded.Add(-w.measuredFor))
}

func (w workload) hasMeans() bool {
	return w.gpuSource == sample.AltairHook || w.gpuSource == sample.Jobstats
}

func (w workload) gpuSourceFor(j sampleJob) sample.GPUSource {
	if j.missed() || !w.measures(j) {
		return sample.NoGPUSource
	}
	return w.gpuSource
}

// partlyMeasured returns what a collector finds in Prometheus of a job that the site's source missed. That is in turn a series
// with a gap, no mean for the first GPU, and nothing. Jobs with idle GPUs get nothing, since any doubt would end their offers.
func (w workload) partlyMeasured(j sampleJob) job.Use {
	const gap, noMean, nothing = 0, 1, 2
	fault := j.id() / unmeasuredEvery % 3
	if !j.missed() || fault == nothing || j.waste.idleGPUs > 0 || !w.hasMeans() || !w.measures(j) {
		return ""
	}
	var gpus []job.GPUUse
	for _, node := range j.used() {
		for device, g := range node.GPUs {
			use := job.GPUUse{Node: node.Name, Device: device, Mean: job.Some(float64(g.Mean)), Seen: 100, PeakMemory: job.Some(g.Memory)}
			switch {
			case fault == gap:
				use.Seen = seenAroundGap
			case fault == noMean && gpus == nil:
				use.Mean, use.Seen = job.Optional[float64]{}, 0
			}
			gpus = append(gpus, use)
		}
	}
	return job.GPUFigure(gpus)
}

// used returns what a job uses of each node in all its run.
func (j sampleJob) used() []sample.NodeUse {
	d := rand.New(rand.NewPCG(uint64(j.id()), uint64(j.task))) //nolint:gosec // Samples must repeat, and both numbers are small counts.
	about := func(percent int) int { return percent * (90 + d.IntN(20)) / 100 }
	cores, memory, mean := about(cmp.Or(j.waste.cores, usualCores)), about(cmp.Or(j.waste.memory, usualMemory)), 60+d.IntN(34)
	if j.endState == job.OutOfMemory {
		memory = 100
	}
	busy := j.seat.placement.Totals().Assigned.GPUs - j.waste.idleGPUs
	return job.Each(j.seat.shares, func(s *share) sample.NodeUse {
		var given job.Resources
		for _, vnode := range s.assigned {
			given = given.Add(vnode)
		}
		node := sample.NodeUse{
			Name: s.host.name, CPUs: given.CPUs, GPUs: make([]sample.GPUUse, given.GPUs),
			CPUTime: j.elapsed() / 100 * time.Duration(given.CPUs*cores), Memory: (given.Mem / 100 * job.Size(memory)).RoundUp(job.MiB),
		}
		for i := 0; i < given.GPUs && busy > 0; i, busy = i+1, busy-1 {
			node.GPUs[i] = sample.GPUUse{Mean: mean + d.IntN(5), Memory: job.Size(mean) * 160 * job.MiB}
		}
		return node
	})
}

// figuresOf writes what jobs used as their scheduler records it, and returns for each what an import reads in that.
func (w workload) figuresOf(jobs []sampleJob) ([]job.Use, error) {
	if w.withoutUse || len(jobs) == 0 {
		return make([]job.Use, len(jobs)), nil
	}
	var written sample.Accounting
	for _, j := range jobs {
		run := job.Run{Server: j.server(), ID: j.listedID(), Start: j.began.Add(j.start), End: j.endedAt()}
		sample.For(w.site).Record(&written, &run, j.used(), w.gpuSourceFor(j))
	}
	file, err := accounting.OpenFor(w.site, &written)
	if err != nil {
		return nil, err
	}
	var figures []job.Use
	err = file.Read(time.UTC, func(e *record.Entry) error {
		if e.Kind == record.Rejected {
			return fmt.Errorf("a sample record was rejected: %s", e.Message)
		}
		if e.Kind == record.Finished {
			figures = append(figures, e.Run.Use)
		}
		return nil
	})
	return figures, err
}

// liveGPUs returns what a collector that asks Prometheus finds of a job that has run so long.
func (w workload) liveGPUs(j sampleJob, ran time.Duration) []job.LiveGPU {
	if !w.hasMeans() || j.missed() || ran < time.Minute {
		return nil
	}
	var gpus []job.LiveGPU
	for _, node := range j.used() {
		for _, g := range node.GPUs {
			live := job.LiveGPU{Mean: float64(g.Mean)}
			if g.Mean == 0 {
				live.IdleFor = ran
			}
			gpus = append(gpus, live)
		}
	}
	return gpus
}
