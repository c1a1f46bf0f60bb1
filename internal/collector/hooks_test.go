package collector_test

import (
	"fmt"
	"strings"
	"testing"

	"gpuportal/internal/access"
	"gpuportal/internal/catalog"
	"gpuportal/internal/cluster"
	"gpuportal/internal/estimate"
	"gpuportal/internal/site/sitefile"
)

func TestAJobIsChargedAsItsEstimateWhileItWaitsRunsAndOnceItEnds(t *testing.T) {
	for name, c := range map[string]struct{ site, queue, chunk, vnodes, resource, value, want string }{
		"premium":                   {"derecho", "cpu", "1:ncpus=4", "(n1:ncpus=4)", "job_priority", "premium", "192 core-hours"},
		"economy with a GPU":        {"derecho", "gpu", "1:ncpus=4:ngpus=1", "(n1:ncpus=4:ngpus=1)", "job_priority", "economy", "2.8 GPU-hours"},
		"a value that the hook set": {"derecho", "pcpu", "1:ncpus=4", "(n1:ncpus=4)", "job_priority", "preempt", "25.6 core-hours"},
		"no GPU on a GPU node":      {"casper", "vis", "1:ncpus=4:mem=1gb", "(n1:ncpus=4:mem=1gb)", "gpu_type", "l40", "4 core-hours"},
		"a select that the hook wrote": {
			"gadi", "gpuvolta-exec", "2:ncpus=48:ngpus=4:mpiprocs=48:mem=1073741824:job_tags=gpuvolta:jobfs=104857600",
			"(n1:ncpus=48:ngpus=4:mem=1gb)+(n2:ncpus=48:ngpus=4:mem=1gb)", "wd", "1", "288 SU",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := must(sitefile.Load("../../examples/sites/" + c.site + ".yaml"))
			server := s.Servers[0].Name
			r := newRig(t, c.site)
			must(r.Catalog.Publish(t.Context(), catalog.Publication{Site: s}))
			r.config.Accounting = map[string]string{"": r.logs}
			listed := func(id int, state string) string {
				return fmt.Sprintf(`"%d.%s": {"job_state": %q, "queue": %q, "exec_vnode": %q, "Resource_List": {"select": %q, "walltime": "01:00:00", %q: %q}}`,
					id, server, state, c.queue, c.vnodes, c.chunk, c.resource, c.value)
			}
			r.replay("qstat", `{"pbs_server": "`+server+`", "Jobs": {`+listed(1, "Q")+", "+listed(2, "R")+"}}")
			r.replay("pbsnodes", `{"pbs_server": "`+server+`", "nodes": {"n1": {"state": "free", "resources_available": {"ncpus": 4}}}}`)
			r.replay("qmgr", capture("config", "qmgr-print-server.txt"))
			r.write("20261225", strings.Join([]string{
				"12/25/2026 19:00:00;E;3." + server + ";user=user01", "queue=" + c.queue, "start=1798221600", "exec_vnode=" + c.vnodes,
				"Resource_List." + c.resource + "=" + c.value, "Resource_List.select=" + c.chunk, "Resource_List.walltime=01:00:00",
				"end=1798225200 Exit_status=0 resources_used.walltime=01:00:00 run_count=1\n",
			}, " "))
			r.collect()

			live := must(r.Cluster.Jobs(t.Context(), access.Operator(), s, cluster.Filter{})).Jobs
			same(t, 2, len(live))
			for _, j := range live {
				same(t, c.want, j.AtMost.Value.String()+" "+j.Unit)
				same(t, nil, j.CannotRun)
			}
			run := r.ledger()[0]
			same(t, c.want, run.Amount.String()+" "+run.Unit)
			request, known := run.Request(s)
			again := estimate.Request(s, request, r.Now())
			if !known || !again.OK() || again.Cost.Total.String()+" "+again.Cost.Unit != c.want {
				t.Errorf("its request is estimated at %+v: %+v", again.Cost, again.Findings)
			}
		})
	}
}
