package pbs_test

import (
	"strings"
	"testing"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/pbs"
	"gpuportal/internal/site"
)

func TestTheCommandsThatAlterAWaitingJob(t *testing.T) {
	const has = "-q normal -l select=2:ncpus=16:ngpus=4 -l place=scatter:excl -l walltime=8:00:00 "
	unchanged := func(*site.Site) {}
	for name, test := range map[string]struct {
		id, change string
		revise     func(*site.Site)
		want       string
	}{
		"a shorter time":   {"7", "-l walltime=3:40:00", unchanged, "qalter -l walltime=03:40:00 7"},
		"a shared node":    {"7", "-l place=scatter:shared", unchanged, "qalter -l place=scatter:shared 7"},
		"fewer nodes":      {"7[]", "-l select=1:ncpus=16:ngpus=4", unchanged, "qalter -l select=1:ncpus=16:ngpus=4 -l place=scatter:excl '7[]'"},
		"another queue":    {"7", "-q devel", unchanged, "qmove devel 7"},
		"cut before moved": {"7", "-q devel -l walltime=2:00:00", unchanged, "qalter -l walltime=02:00:00 7; qmove devel 7"},
		"a move keeps a time that may be a default": {
			"7", "-q devel", func(s *site.Site) { s.Queues[0].Defaults.Walltime = 8 * time.Hour }, "qalter -l walltime=08:00:00 7; qmove devel 7",
		},
		"a move keeps a place that may be a default": {
			"7", "-q devel", func(s *site.Site) { s.Queues[1].Defaults.Sharing = job.ExclusiveNodes }, "qalter -l place=scatter:excl 7; qmove devel 7",
		},
		"one of several servers": {
			"7", "-q devel", func(s *site.Site) { s.Servers = append(s.Servers, site.Server{Name: "second"}) }, "qmove devel@first 7.first",
		},
		"nothing that the present queue refuses": {
			"7", "-q devel -l select=1:ncpus=16:ngpus=4", func(s *site.Site) { s.Queues[0].Limits.MinGPUs = 8 }, "",
		},
		"no select that a hook wrote": {
			"7", "-l select=1:ncpus=16:ngpus=4", func(s *site.Site) { s.Rules.JobWideResources = []string{"gpu_type"} }, "",
		},
		"no other server":       {"7", "-q devel@second", unchanged, ""},
		"no subjob":             {"7[3]", "-l walltime=1:00:00", unchanged, ""},
		"no id that is not one": {"-h u 7", "-l walltime=1:00:00", unchanged, ""},
	} {
		t.Run(name, func(t *testing.T) {
			centre := &site.Site{Scheduler: site.PBS, Servers: []site.Server{{Name: "first"}}, Queues: []site.Queue{{Name: "normal"}, {Name: "devel"}}}
			test.revise(centre)
			s := pbs.New(centre)
			waiting := job.Waiting{ID: test.id, Server: "first", Queue: "normal", Request: s.Read(args(has)).Request}
			if got := strings.Join(s.Alter(waiting, s.Read(args(has+test.change)).Request), "; "); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
