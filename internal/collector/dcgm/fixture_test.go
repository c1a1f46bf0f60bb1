package dcgm_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/collector/dcgm"
	"gpuportal/internal/collector/dcgm/promtest"
	"gpuportal/internal/job"
)

var (
	noon   = time.Date(2026, time.December, 25, 12, 0, 0, 0, time.UTC)
	labels = promtest.Labels
)

func minute(n int) time.Time { return noon.Add(time.Duration(n) * time.Minute) }

// scraped has its first sample 10 seconds after one minute past noon, and its last before another.
func scraped(labels string, from, to int, values ...float64) promtest.Series {
	return promtest.Series{Labels: labels, From: minute(from).Add(10 * time.Second), To: minute(to), Values: values}
}

func every(interval time.Duration, s promtest.Series) promtest.Series {
	s.Every = interval
	return s
}

func memory(s promtest.Series) promtest.Series {
	s.Metric = "DCGM_FI_DEV_FB_USED"
	return s
}

// ran is a Slurm run between two minutes past noon.
func ran(id, nodes string, gpus, from, to int) job.Run {
	return job.Run{ID: id, NodeList: nodes, Start: minute(from), End: minute(to), Assigned: job.Allotment{Resources: job.Resources{GPUs: gpus}}}
}

func clientOf(server *promtest.Server) *dcgm.Prometheus {
	return &dcgm.Prometheus{Address: server.Address, Timeout: time.Minute}
}

func same[T any](t testing.TB, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
