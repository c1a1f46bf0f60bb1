package backtest_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/site"
)

// totalsOf adds up a request as Slurm 22.05 does for ReqTRES: with no rounding, and with no CPUs for each GPU.
func totalsOf(s *site.Site, args []string) string {
	request := scheduler.For(s).Read(job.Source{Args: args}).Request
	r, defaults := request.Slurm, s.Queue(strings.Split(request.Queue, ",")[0], "").Defaults
	nodes := max(1, r.MinNodes)
	tasks := max(r.Tasks, nodes*max(1, r.TasksPerNode))
	cpus := tasks * max(1, r.CPUsPerTask)
	gpus := max(nodes*r.Gres.Count, nodes*r.GPUsPerNode.Count, r.GPUs.Count, tasks*r.GPUsPerTask.Count)
	mem := max(r.Mem.Value*job.Size(nodes), r.MemPerCPU.Value*job.Size(cpus), r.MemPerGPU.Value*job.Size(gpus))
	if mem == 0 && !r.Mem.Set {
		mem = max(defaults.MemPerCPU*job.Size(cpus), defaults.MemPerNode*job.Size(nodes))
	}
	if mem == 0 {
		mem = s.Models[0].Memory * job.Size(nodes)
	}
	totals := fmt.Sprintf("cpu=%d,mem=%dM,node=%d,gres/gpu=%d", cpus, mem.In(job.MiB), nodes, gpus)
	if r.GPUType() != "" {
		totals += fmt.Sprintf(",gres/gpu:%s=%d", r.GPUType(), gpus)
	}
	if r.Shares.Count > 0 {
		totals += fmt.Sprintf(",gres/%s=%d", r.Shares.Name(), nodes*r.Shares.Count)
	}
	return totals
}

// asScripts writes the recordings as though their options had stood in scripts.
func asScripts(s *site.Site, recordings []recording) string {
	text := strings.Replace(sacctOf(recordings), "SubmitLine", "ReqTRES", 1)
	return regexp.MustCompile(`sbatch .* --wrap true`).ReplaceAllStringFunc(text, func(line string) string {
		words := strings.Fields(line)
		return totalsOf(s, append([]string{"-p", "cpu"}, words[1:len(words)-2]...))
	})
}

func TestTotalsAloneAreNeverWrongAtATrueSiteAndAreMostlyJudged(t *testing.T) {
	runs, judged := 0, 0
	for config, ran := range recordings(slurmConfigs) {
		s := slurmSite(config)
		got := run(t, s, asScripts(s, ran))
		if got.Wrong > 0 {
			t.Errorf("%s gives %+v", config, got.Causes[0])
		}
		runs, judged = runs+got.Runs, judged+got.Judged()
	}
	if t.Logf("%d of %d are judged", judged, runs); judged < runs*3/4 {
		t.Error("that is less than three quarters")
	}
}

func TestTotalsAloneShowSomeSettingsThatASiteLacks(t *testing.T) {
	all := recordings(slurmConfigs)
	for config, setting := range map[string]string{"cr-socket": "SelectTypeParameters=CR_Socket", "cr-cpu": "SelectTypeParameters"} {
		s := slurmSite(config)
		s.Rules.Allocates = ""
		wantCause(t, s, run(t, s, asScripts(s, all[config])), setting, "rules.allocates")
	}
}
