package job_test

import (
	"slices"
	"testing"

	"gpuportal/internal/job"
)

func TestFindGivesTheFirstMatchItselfAndFirstGivesACopy(t *testing.T) {
	gpus := []job.GPUCount{{Type: "a100", Count: 1}, {Type: "h100", Count: 2}, {Type: "h100", Count: 4}}
	if got := job.Find(gpus, func(g *job.GPUCount) bool { return g.Type == "h100" }); got != &gpus[1] {
		t.Errorf("Find = %v, want the address of the second item", got)
	}
	if got := job.Find(gpus, func(g *job.GPUCount) bool { return g.Type == "v100" }); got != nil {
		t.Errorf("Find = %v, want nil", got)
	}
	if got, found := job.First(gpus, func(g job.GPUCount) bool { return g.Type == "h100" }); !found || got != gpus[1] {
		t.Errorf("First = %v, %t, want the second item", got, found)
	}
	if got, found := job.First(gpus, func(g job.GPUCount) bool { return g.Type == "v100" }); found || got != (job.GPUCount{}) {
		t.Errorf("First = %v, %t, want a zero item", got, found)
	}
}

func TestCountGPUsAddsUpTypesWithoutAllocating(t *testing.T) {
	var total int
	allocations := testing.AllocsPerRun(10, func() {
		total = job.CountGPUs([]job.GPUCount{{Type: "a100", Count: 1}, {Type: "h100", Count: 2}})
	})
	if total != 3 || allocations != 0 {
		t.Errorf("counted %d GPUs with %v allocations, want 3 with none", total, allocations)
	}
}

func TestAppendNewKeepsEachItemOnce(t *testing.T) {
	got := job.AppendNew(job.AppendNew([]string{"a", "b"}, "a"), "c")
	if want := []string{"a", "b", "c"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
