package backtest_test

import (
	"testing"

	"gpuportal/internal/site"
	"gpuportal/internal/usage/backtest"
)

const configs = "../../scheduler/config/testdata/"

func TestNoEstimateIsWrongInTheCaptures(t *testing.T) {
	check := func(s *site.Site, name string, want backtest.Counted) {
		t.Helper()
		got := run(t, s, capture(name))
		if got.Counted != want {
			t.Errorf("%s at %s gives %+v, want %+v", name, s.ID, got.Counted, want)
		}
		for _, c := range got.Causes {
			if c.Verdict != backtest.UnknownRequest {
				t.Errorf("%s at %s has the cause %+v", name, s.ID, c)
			}
		}
	}
	check(cabeus(), "pbs.log", backtest.Counted{Runs: 14, Exact: 14})
	check(fromScheduler(configs+"qmgr-print-server.txt", configs+"qmgr-print-nodes.txt"), "pbs.log", backtest.Counted{Runs: 14, Exact: 14})

	// Job 7 had --exclusive, and job 8, which ran twice, had --hint. Only 24.11's JSON has submit lines.
	for name, want := range map[string]backtest.Counted{
		"22.05-sacct-X-D.txt":   {Runs: 13, Exact: 10, UnknownRequest: 3},
		"22.05-sacct-steps.txt": {Runs: 11, Exact: 9, UnknownRequest: 2},
		"22.05-sacct.json.gz":   {Runs: 13, Exact: 10, UnknownRequest: 3},
		"24.11-sacct-X-D.txt":   {Runs: 15, Exact: 12, UnknownRequest: 3},
		"24.11-sacct-steps.txt": {Runs: 14, Exact: 12, UnknownRequest: 2},
		"24.11-sacct.json.gz":   {Runs: 14, Exact: 14},
	} {
		version := configs + name[:len("22.05")]
		check(lab(), name, want)
		check(fromScheduler(version+"-slurm.conf", version+"-qos.txt", configs+"gres.conf"), name, want)
	}
}

func TestARunInSeveralFilesCountsOnce(t *testing.T) {
	if got := run(t, lab(), capture("24.11-sacct.json.gz"), capture("24.11-sacct-steps.txt")); got.Runs != 14 {
		t.Errorf("got %+v", got.Counted)
	}
}
