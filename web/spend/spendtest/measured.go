package spendtest

import (
	"fmt"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

// OnWholeNodes returns a run of cat's in s1001 that completed yesterday, after 2 h of its 24. On each node it had 16 cores,
// 100 GB and four A100s, which cost 75.72 SBU. The means are those of its GPUs in turn.
func (p *Portal) OnWholeNodes(id, nodes int, means ...float64) job.Run {
	end := p.Now().Add(-job.Day + time.Duration(id)*time.Second)
	all := job.Allotment{Nodes: nodes, Resources: job.Resources{CPUs: 16, GPUs: 4, Mem: 100 * job.GiB}.Times(nodes)}
	var vnodes []string
	for node := range nodes {
		vnodes = append(vnodes, fmt.Sprintf("(cab%02d[0]:ncpus=16:ngpus=4:mem=104857600kb)", node+1))
	}
	var gpus []job.GPUUse
	for i, mean := range means {
		gpus = append(gpus, job.GPUUse{
			Node: fmt.Sprintf("cab%02d", i/4+1), Device: i % 4, Mean: job.Some(mean), Seen: 100, PeakMemory: job.Some(job.GiB), Memory: job.Some(80 * job.GiB),
		})
	}
	return job.Run{
		Server: "pbspl4", ID: fmt.Sprint(id), Name: "tune", User: "cat", Group: "s1001", Queue: "gpu_normal",
		Start: end.Add(-2 * time.Hour), End: end, Walltime: job.Some(job.Day), EndState: job.Completed, Asked: all, Assigned: all,
		Select: fmt.Sprintf("%d:ncpus=16:ngpus=4:mem=100gb:model=mil_a100", nodes), ExecVnode: strings.Join(vnodes, "+"), Use: job.GPUFigure(gpus),
	}
}

// Add puts runs of Site into the ledger.
func (p *Portal) Add(runs ...job.Run) {
	Must(p.Ledger.ImportRuns(p.t.Context(), usage.Import{Site: Site}, runs, nil))
}
