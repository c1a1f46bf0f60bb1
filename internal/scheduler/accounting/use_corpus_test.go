package accounting_test

import (
	"cmp"
	"encoding/json"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/accounting"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/usage/review"
)

// expectedUse is a job in the corpus's expected.json. Null is a figure that was not measured.
type expectedUse struct {
	Elapsed    *float64 `json:"elapsed_s"`
	Walltime   *float64 `json:"walltime_s"`
	GPUs, CPUs *float64
	CPUTime    *float64 `json:"cpu_s"`
	CPUPercent *float64 `json:"cpu_percent"`
	MaxRSS     *float64 `json:"max_rss_bytes"`
	Memory     *float64 `json:"mem_bytes"`
	MemPercent *float64 `json:"mem_percent"`
	PeakGPU    *float64 `json:"peak_gpuutil"`
	PeakGPUMem *float64 `json:"peak_gpumem_bytes"`
	Measured   *float64 `json:"measured_gpus"`
	Mean       *float64 `json:"mean_gpu_percent"`
	AtZero     *float64 `json:"measured_gpus_at_zero"`
	Decoded    struct {
		Nodes map[string]struct {
			Memory    float64            `json:"total_memory"`
			CPUTime   float64            `json:"total_time"`
			GPUMean   map[string]float64 `json:"gpu_utilization"`
			GPUPeak   map[string]float64 `json:"gpu_used_memory"`
			GPUMemory map[string]float64 `json:"gpu_total_memory"`
		}
	}
}

func TestRealRecordsOfUseHaveTheirKnownFigures(t *testing.T) {
	corpus := os.Getenv("PORTAL_CORPUS")
	if corpus == "" {
		t.Skip("PORTAL_CORPUS is not set")
	}
	var files map[string]map[string]expectedUse
	same(t, nil, json.Unmarshal([]byte(load(t, corpus, "job-use", "expected.json")), &files))
	// These are elapsed seconds times the GPUs that have a mean, and times those whose mean is 0.
	seconds := map[string][2]int64{"reportseff-js1.psv": {83124, 0}, "jobstats-js1.psv": {50944, 0}, "altair-dcgm-hook.log": {64, 64}}
	same(t, 4, len(files))
	for name, jobs := range files {
		runs, sum := inspect(t, load(t, corpus, "job-use", name))
		same(t, []int{len(jobs), 0}, []int{sum.Runs, sum.RejectedRows})
		same(t, seconds[name], [2]int64{sum.GPUSecondsMeasured, sum.GPUSecondsIdle})
		for id, want := range jobs {
			t.Run(name+" "+id, func(t *testing.T) { checkUse(t, want, runs[strings.TrimSuffix(id, ".server")]) })
		}
	}
}

func inspect(t *testing.T, content string) (map[string]job.Run, accounting.Summary) {
	file, err := accounting.Open(strings.NewReader(content))
	same(t, nil, err)
	runs, tally := map[string]job.Run{}, accounting.NewTally(time.UTC)
	same(t, nil, file.Inspect(time.UTC, func(e *record.Entry) error {
		tally.Add(e)
		runs[e.Run.ID] = e.Run
		return nil
	}))
	return runs, tally.Summary()
}

func figure[T ~int | ~int64 | ~float64](o job.Optional[T]) job.Optional[float64] {
	return job.Optional[float64]{Value: float64(o.Value), Set: o.Set}
}

func checkUse(t *testing.T, want expectedUse, r job.Run) {
	check := func(name string, want *float64, got job.Optional[float64]) {
		t.Helper()
		if want != nil && (!got.Set || math.Abs(got.Value-*want) > 0.005) {
			t.Errorf("its %s is %v, want %v", name, got, *want)
		}
	}
	used := r.Used()
	measured := job.Where(used.GPUs, func(g *job.GPUUse) bool { return g.Mean.Set })
	check("elapsed time", cmp.Or(want.Elapsed, want.Walltime), job.Some(r.Duration().Seconds()))
	check("number of GPUs", want.GPUs, job.Some(float64(cmp.Or(r.Assigned.GPUs, len(used.GPUs)))))
	check("number of CPUs", want.CPUs, job.Some(float64(r.Assigned.CPUs)))
	check("CPU time", want.CPUTime, job.Some(used.CPUTime.Value.Seconds()))
	check("CPU use", want.CPUPercent, r.CPUPercent())
	check("largest task", want.MaxRSS, figure(used.TaskMemory))
	check("memory", want.Memory, figure(used.Memory))
	check("GPU peak", want.PeakGPU, figure(used.PeakGPUPercent))
	check("number of measured GPUs", want.Measured, job.Some(float64(len(measured))))
	check("number of idle GPUs", want.AtZero, job.Some(float64(len(job.Where(used.GPUs, (*job.GPUUse).Idle)))))
	check("mean", want.Mean, review.GPUMean(r.Used()))
	same(t, want.Mean != nil, review.GPUMean(r.Used()).Set)
	peak := used.PeakGPUMemory
	for _, g := range used.GPUs {
		peak = cmp.Or(peak, g.PeakMemory)
	}
	check("peak of GPU memory", want.PeakGPUMem, figure(peak))
	for name, node := range want.Decoded.Nodes {
		check("share of memory", want.MemPercent, job.Some(100*float64(used.Memory.Value)/node.Memory))
		check("CPU time", &node.CPUTime, job.Some(used.CPUTime.Value.Seconds()))
		same(t, len(node.GPUMemory), len(used.GPUs))
		for _, g := range used.GPUs {
			device := strconv.Itoa(g.Device)
			mean, hasMean := node.GPUMean[device]
			same(t, name, g.Node)
			same(t, job.Optional[float64]{Value: mean, Set: hasMean}, g.Mean)
			same(t, job.Some(node.GPUPeak[device]), figure(g.PeakMemory))
			same(t, job.Some(node.GPUMemory[device]), figure(g.Memory))
		}
	}
}
