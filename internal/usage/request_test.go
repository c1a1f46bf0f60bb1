package usage_test

import (
	"strings"
	"testing"
	"time"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

func TestARunsRequestIsEstimatedAtWhatTheRunCost(t *testing.T) {
	// The jobs that were still running in the capture have the more varied shapes, so they are given an end.
	lab := strings.ReplaceAll(capture("24.11-sacct-X-D.txt"), "|RUNNING|", "|CANCELLED|")
	for siteID, content := range map[string]string{
		"cabeus":    capture("pbs.log"),
		"imperial":  pbsJob{queue: "gpu72", place: "excl", vnodes: "(sky1:ncpus=4:ngpus=2)", selected: "1:ncpus=4:ngpus=2:mem=8gb:gpu_type=RTX6000"}.String(),
		"slurm-lab": lab,
		"cirrus": sacctHeader + sacctHour(1, "gpu-cascade|gpu|cascade1|cpu=20,gres/gpu=2,mem=192560M,node=1|cpu=1,gres/gpu=2,node=1") +
			sacctHour(2, "gpu-cascade|gpu|cascade[1-2]|cpu=80,gres/gpu=8,node=2|cpu=2,gres/gpu=8,node=2"),
		"sciencecluster": sacctHeader + sacctHour(1, "standard|normal|h100-1|cpu=6,gres/gpu:h100=1,mem=8G,node=1|cpu=5,gres/gpu=1,node=1"),
		"aws-pcs":        sacctHeader + sacctHour(1, "ultra||ultra-[1-2]|cpu=288,gres/gpu=8,node=2|cpu=2,gres/gpu=8,node=2"),
	} {
		s := siteFile(siteID, nil)
		for _, facts := range factsOf(content) {
			facts.Walltime = job.Some(facts.Walltime.Or(time.Hour))
			run := usage.Run{Facts: facts, Project: "physics"}
			run.Charge, _ = usage.Price(s, &facts)
			request, ok := run.Request(s)
			e := estimate.Request(s, request, monday)
			if !ok || !run.Priced() || e.Cost == nil {
				t.Errorf("job %s at %s has no request or no price: %s %+v", facts.ID, siteID, run.Reason, e.Findings)
				continue
			}
			// The lab's jobs 7 and 8 had --exclusive and --hint, which the totals do not show.
			if siteID == "slurm-lab" && (facts.ID == "7" || facts.ID == "8") {
				continue
			}
			// On a busy cluster a job may be spread wider than on an empty one, which is why an estimate has a range.
			if got := e.Cost.For(facts.Duration()); !got.Equal(run.Amount) && !e.Cost.Varies() {
				t.Errorf("job %s at %s cost %s, and its request is estimated at %s", facts.ID, siteID, run.Amount, got)
			}
			for _, finding := range e.Findings {
				if finding.Severity == job.Error {
					t.Errorf("the request of job %s at %s is refused: %s", facts.ID, siteID, finding.Message)
				}
			}
		}
	}
}

func TestARequestOwesNothingToWhatTheRunWasGiven(t *testing.T) {
	s := siteFile("slurm-lab", nil)
	run := usage.Run{Facts: factsOf(sacctHeader + sacctHour(1, "smt|normal|smt1|cpu=52,mem=52000M,node=1|cpu=1,mem=1000M,node=1"))[0]}
	request, known := run.Request(s)
	same(t, true, known)
	same(t, job.SlurmRequest{MinNodes: 1, MaxNodes: 1}, request.Slurm)

	run.Facts.Asked = job.Allotment{}
	_, known = run.Request(s)
	same(t, false, known)
}
