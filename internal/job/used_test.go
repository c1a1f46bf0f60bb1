package job_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/job"
)

// hourOn is a run of an hour, with 4 cores and 2 GPUs on each node.
func hourOn(nodes int, use job.Use) *job.Run {
	given := job.Resources{CPUs: 4, GPUs: 2}.Times(nodes)
	return &job.Run{Elapsed: job.Some(time.Hour), Assigned: job.Allotment{Nodes: nodes, Resources: given}, Use: use}
}

func TestFiguresSayOnlyWhatWasMeasured(t *testing.T) {
	size, cpu := job.Some[job.Size], job.Some[time.Duration]
	brief := hourOn(1, "tot.mem=500")
	brief.Elapsed = job.Some(time.Minute)
	for name, c := range map[string]struct {
		run  *job.Run
		want job.Used
	}{
		"nothing":                       {hourOn(1, "eligible=5"), job.Used{}},
		"figures that are no numbers":   {hourOn(1, "total_cpu=NaN cput=a:b tot.mem=-1 mem=lots gpupercent=Inf"), job.Used{}},
		"a fraction of a second":        {hourOn(1, "total_cpu=2.617"), job.Used{CPUTime: cpu(2617 * time.Millisecond)}},
		"steps on one node":             {hourOn(1, "tot.mem=415 max.mem=208"), job.Used{Memory: size(415), NodeMemory: size(415), TaskMemory: size(208)}},
		"steps on two nodes":            {hourOn(2, "tot.mem=415"), job.Used{Memory: size(415)}},
		"only the largest task":         {hourOn(1, "max.mem=208"), job.Used{Memory: size(208), MemoryIsPartial: true, TaskMemory: size(208)}},
		"a floor above an early record": {hourOn(1, "tot.mem=80 floor.mem=900"), job.Used{Memory: size(900), MemoryIsPartial: true}},
		"a run too brief for the polls": {brief, job.Used{Memory: size(500), MemoryIsPartial: true}},
		"steps that were never polled":  {hourOn(1, "tot.mem=0 max.mem=0"), job.Used{}},
		"jobstats before the steps": {
			hourOn(2, "total_cpu=5 floor.mem=1010 js.cpu=7.5 js.mem=1000 js.node_mem=600"),
			job.Used{CPUTime: cpu(7500 * time.Millisecond), Memory: size(1000), NodeMemory: size(600)},
		},
		"a peak that jobstats missed":  {hourOn(2, "tot.mem=2000 js.mem=1000 js.node_mem=600"), job.Used{Memory: size(2000)}},
		"jobstats of only some nodes":  {hourOn(2, "js.node_mem=600"), job.Used{Memory: size(600), MemoryIsPartial: true}},
		"PBS, and not its cpupercent":  {hourOn(1, "cpupercent=25 cput=100:00:55 mem=2kb"), job.Used{CPUTime: cpu(100*time.Hour + 55*time.Second), Memory: size(2048), NodeMemory: size(2048)}},
		"a PBS job that slept":         {hourOn(1, "cput=00:00:00 mem=2kb"), job.Used{CPUTime: cpu(0), Memory: size(2048), NodeMemory: size(2048)}},
		"a PBS job never polled":       {hourOn(1, "cput=00:00:00 mem=0kb"), job.Used{}},
		"PBS saw more than one node":   {hourOn(2, "cput=05:00:00 mem=2kb"), job.Used{CPUTime: cpu(5 * time.Hour), Memory: size(2048)}},
		"PBS may have seen one of two": {hourOn(2, "cput=03:00:00 mem=2kb"), job.Used{CPUTime: cpu(3 * time.Hour), Memory: size(2048), MemoryIsPartial: true}},
		"Slurm's peaks":                {hourOn(1, "tot.gres/gpuutil=150 max.gres/gpuutil=90 tot.gres/gpumem=0"), job.Used{PeakGPUPercent: job.Some(90), PeakGPUMemory: size(0)}},
		"CESNET's sum over two GPUs":   {hourOn(1, "gpupercent=150"), job.Used{JobGPUMean: job.Some(75.0)}},
		"CESNET's 0":                   {hourOn(1, "gpupercent=0"), job.Used{}},
		"Gadi's figures":               {hourOn(1, "gpu_util=0 gpu_mem=5gb"), job.Used{}},
	} {
		if diff := cmp.Diff(c.want, c.run.Used()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		if measured := c.run.GPUTime(); measured != (job.GPUTime{}) {
			t.Errorf("%s counts as the GPU time %+v", name, measured)
		}
	}
}

func TestCPUUseIsOfTheCoresThatWereHeld(t *testing.T) {
	released := hourOn(2, "cput=03:00:00")
	released.Phases = []job.Phase{{Elapsed: 30 * time.Minute, Assigned: released.Assigned}, {Elapsed: 30 * time.Minute, Assigned: hourOn(1, "").Assigned}}
	for name, c := range map[string]struct {
		run  *job.Run
		want job.Optional[float64]
	}{
		"one core of four":        {hourOn(1, "total_cpu=3600"), job.Some(25.0)},
		"jobstats' own count":     {hourOn(0, "js.cpu=3600 js.cpus=2"), job.Some(50.0)},
		"3 of 4 + 2 core-hours":   {released, job.Some(50.0)},
		"no figure":               {hourOn(1, ""), job.Optional[float64]{}},
		"no count of those cores": {hourOn(0, "total_cpu=3600"), job.Optional[float64]{}},
	} {
		if got := c.run.CPUPercent(); got != c.want {
			t.Errorf("%s gives %v, want %v", name, got, c.want)
		}
	}
}

func TestALaterRecordCompletesTheFigures(t *testing.T) {
	const early, late job.Use = "eligible=1 total_cpu=0.002 tot.mem=80", "eligible=2 total_cpu=61.5 tot.mem=4096 js.cpu=60"
	if got := early.With(late); got != "eligible=1 total_cpu=61.5 tot.mem=4096 js.cpu=60" {
		t.Errorf("the early record becomes %q", got)
	}
	if got := late.With(early); got != late {
		t.Errorf("the late record becomes %q", got)
	}
}
