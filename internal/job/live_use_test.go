package job_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/job"
)

func TestALiveJobsFiguresAreChecked(t *testing.T) {
	for name, c := range map[string]struct {
		state job.State
		use   []job.LiveGPU
		want  string
	}{
		"both ends of the range": {job.Running, []job.LiveGPU{{Mean: 100}, {IdleFor: job.MaxWalltime}}, ""},
		"a mean over 100":        {job.Running, []job.LiveGPU{{Mean: 100.1}}, "out of range"},
		"a mean below zero":      {job.Running, []job.LiveGPU{{Mean: -1}}, "out of range"},
		"no number":              {job.Running, []job.LiveGPU{{Mean: math.NaN()}}, "out of range"},
		"a time below zero":      {job.Running, []job.LiveGPU{{IdleFor: -time.Second}}, "out of range"},
		"too many":               {job.Running, make([]job.LiveGPU, job.MostMeasuredGPUs+1), "over 16,384 GPUs"},
		"a job that waits":       {job.Queued, []job.LiveGPU{{}}, "not running"},
	} {
		l := job.Live{ID: "1", State: c.state, GPUUse: c.use}
		if err := l.Check(); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gives %v, want %q", name, err, c.want)
		}
	}
}
