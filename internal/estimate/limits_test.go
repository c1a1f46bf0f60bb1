package estimate_test

import (
	"fmt"
	"testing"
	"time"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

func TestAJobFitsAtEachLimitAndNotOnePastIt(t *testing.T) {
	const (
		cirrus   = "-A p1 -p gpu-cascade "
		imperial = "-l walltime=1:00:00 -l select="
	)
	for _, c := range []struct {
		site, args string
		fits, not  int
		code       job.Code
		says       string
	}{
		{"cabeus", a100("gpu_normal", "24:00:%02d", "1", "free"), 0, 1, estimate.CodeWalltimeLimit, "allows 24 h and this job asks for 24 h 1 s"},
		{"cabeus", a100("gpu_devel", "%d:00:00", "1", "free"), 2, 3, estimate.CodeWalltimeLimit, "asks for 3 h. gpu_normal allows 24 h."},
		{"cabeus", a100("np_gpu_wide", "%d:00:00", "24", "scatter"), 12, 13, estimate.CodeWalltimeLimit, "allows 12 h"},
		{"cabeus", "-q gpu_long -l walltime=%d:00:00 -l select=model=gh200", 120, 121, estimate.CodeWalltimeLimit, "is reported"},
		{"cabeus", a100("gpu_normal", "1:00:00", "%d", "scatter"), 32, 33, estimate.CodeNodeLimit, "within the limits of np_gpu_wide"},
		{"cabeus", a100("gpu_devel", "1:00:00", "%d", "free"), 8, 9, estimate.CodeNodeLimit, "allows 2 nodes and this job takes 3 nodes"},
		{"cabeus", a100("np_gpu_wide", "1:00:00", "%d", "scatter"), 64, 65, estimate.CodeNodeLimit, "allows 64 nodes"},
		{"cabeus", a100("np_gpu_wide", "1:00:00", "%d", "scatter"), 24, 23, estimate.CodeTooFewNodes, "at least 24 nodes"},
		{"cabeus", a100("np_gpu_wide", "1:00:00", "24", "scatter") + " -J 1-%d", 2, 3, estimate.CodeJobLimit, "2 jobs per user"},
		{"imperial", "-l walltime=%d:00:00 -l select=1:ngpus=1:gpu_type=RTX6000", 72, 73, estimate.CodeWalltimeLimit, "shorter jobs"},
		{"imperial", imperial + "%d:ngpus=5:gpu_type=RTX6000", 4, 5, estimate.CodeNodeLimit, "allows 4 nodes"},
		{"imperial", imperial + "%d:ngpus=1:gpu_type=RTX6000", 32, 33, estimate.CodeGPULimit, "32 GPUs per user"},
		{"imperial", imperial + "1:mem=%dgb:ngpus=1:gpu_type=RTX6000", 920, 921, estimate.CodeMemoryLimit, "920 GB a node"},
		{"cirrus", cirrus + "--qos=short --gres=gpu:1 -t %d", 20, 21, estimate.CodeWalltimeLimit, "QoS short allows 20 min"},
		{"cirrus", cirrus + "--qos=gpu --gres=gpu:1 -t %d-0", 4, 5, estimate.CodeWalltimeLimit, "QoS long allows 14 days"},
		{"cirrus", cirrus + "--qos=long --gres=gpu:4 --exclusive -t 60 -N %d", 2, 3, estimate.CodeGPULimit, "allows 8 GPUs and this job takes 12"},
		{"cirrus", cirrus + "--qos=gpu --gres=gpu:4 --exclusive -t 60 -N %d", 16, 17, estimate.CodeGPULimit, "allows 64 GPUs"},
		{"cirrus", cirrus + "--qos=gpu --gres=gpu:1 -t 60 --array=1-%d", 128, 129, estimate.CodeJobLimit, "in parts"},
		{"sciencecluster", "-t %d:00:00", 24, 25, estimate.CodeWalltimeLimit, "QoS medium allows 48 h"},
		{"sciencecluster", "--qos=debug -t %d", 4, 5, estimate.CodeWalltimeLimit, "allows 4 min"},
	} {
		t.Run(c.site+" "+c.args, func(t *testing.T) {
			if e := check(t, c.site, fmt.Sprintf(c.args, c.fits)); !e.OK() {
				t.Errorf("%d does not fit:\n%s", c.fits, describe(e.Estimate))
			}
			e := check(t, c.site, fmt.Sprintf(c.args, c.not)).Estimate
			wantText(t, finding(t, e, c.code).Message, c.says)
			if e.OK() || e.Cost == nil {
				t.Errorf("with %d, ok is %v and the cost %v; want an error and a price", c.not, e.OK(), e.Cost)
			}
		})
	}
}

func TestAQueueMayBeClosedReservedOrLimited(t *testing.T) {
	args := a100("gpu_devel", "1:00:00", "2:ncpus=64", "free") + " -W group_list=a1 -J 1-2"
	for code, restrict := range map[job.Code]func(*site.Queue){
		estimate.CodeQueueClosed:     func(q *site.Queue) { q.Closed = true },
		estimate.CodeQueueReserved:   func(q *site.Queue) { q.Projects = []string{"b2"} },
		estimate.CodeCPULimit:        func(q *site.Queue) { q.Limits.MaxCPUs = 127 },
		estimate.CodeMemoryLimit:     func(q *site.Queue) { q.Limits.MaxMem = job.GiB },
		estimate.CodeGPULimit:        func(q *site.Queue) { q.Limits.NoGPUs = true },
		estimate.CodeTooFewCPUs:      func(q *site.Queue) { q.Limits.MinCPUs = 129 },
		estimate.CodeTooFewGPUs:      func(q *site.Queue) { q.Limits.MinGPUs = 9 },
		estimate.CodeTooLittleMemory: func(q *site.Queue) { q.Limits.MinMem = 2 * job.TiB },
		estimate.CodeTooShort:        func(q *site.Queue) { q.Limits.MinWalltime = 61 * time.Minute },
	} {
		s := load(t, "cabeus")
		restrict(s.Queue("gpu_devel", "pbspl4"))
		f := finding(t, estimate.Source(s, source(args), monday).Estimate, code)
		if f.Severity != job.Error || f.Fix == nil || f.Fix.Request.Queue != "gpu_normal" {
			t.Errorf("%s: severity %s and fix %+v; want an error and gpu_normal", code, f.Severity, f.Fix)
		}
	}
}

func TestAnotherDestinationSaysWhyTheJobDoesNotFit(t *testing.T) {
	e := check(t, "cabeus", a100("gpu_normal", "8:00:00", "2", "scatter")).Estimate
	for queue, want := range map[string]string{"gpu_devel": "2 h at most", "np_gpu_wide": "24 nodes at least"} {
		there := e.In(site.Destination{Queue: e.Site.Queue(queue, "pbspl4")})
		if got := there.Obstacle(&e); got == nil || got.Brief != want {
			t.Errorf("%s: the obstacle is %+v, want %q", queue, got, want)
		}
	}
}

// The window is Thursday 07:00 to Saturday 07:00 in California, whose clocks change on 14 March and 7 November 2027.
func TestTheWeeklyWindowKeepsToTheSitesClocks(t *testing.T) {
	for name, c := range map[string]struct {
		utc  string
		code job.Code
		says string
	}{
		"before it opens":        {"2027-03-04 14:59:00", estimate.CodeWindow, "from Thu 4 Mar 07:00 PST to Sat 6 Mar 07:00 PST"},
		"as it opens":            {"2027-03-04 15:00:00", estimate.CodeWindow, "must start by Fri 5 Mar 19:00 PST"},
		"just in time":           {"2027-03-06 03:00:00", estimate.CodeWindow, "open until Sat 6 Mar 07:00 PST"},
		"a second too late":      {"2027-03-06 03:00:01", estimate.CodeWindowCloses, "long enough on Thu 11 Mar 07:00 PST"},
		"as it closes":           {"2027-03-06 15:00:00", estimate.CodeWindow, "from Thu 11 Mar 07:00 PST"},
		"across the spring jump": {"2027-03-13 20:00:00", estimate.CodeWindow, "from Thu 18 Mar 07:00 PDT"},
		"in summer time":         {"2027-03-18 14:00:00", estimate.CodeWindow, "open until Sat 20 Mar 07:00 PDT"},
		"across the autumn one":  {"2027-11-06 13:00:00", estimate.CodeWindowCloses, "long enough on Thu 11 Nov 07:00 PST"},
	} {
		t.Run(name, func(t *testing.T) {
			at, err := time.Parse(time.DateTime, c.utc)
			if err != nil {
				t.Fatal(err)
			}
			e := estimate.Source(load(t, "cabeus"), source(a100("np_gpu_wide", "12:00:00", "24", "scatter")), at)
			wantText(t, finding(t, e.Estimate, c.code).Message, c.says)
			if !e.OK() {
				t.Error("the queue takes jobs at any time, and this one has an error")
			}
		})
	}
}

func TestAJobLongerThanEveryWindowIsWarned(t *testing.T) {
	s := load(t, "cabeus")
	window := &s.Queue("np_gpu_wide", "pbspl4").Windows[0]
	window.Closes = window.Opens + 6*60
	e := estimate.Source(s, source(a100("np_gpu_wide", "7:00:00", "24", "scatter")), monday)
	wantText(t, finding(t, e.Estimate, estimate.CodeWindowCloses).Message, "for 6 h at a time")
}

func TestALimitForAllOfAUsersGPUsHasItsOwnStatus(t *testing.T) {
	s := load(t, "cabeus")
	q := s.Queue("gpu_devel", "pbspl4")
	q.Limits.MaxGPUsPerUser = 1
	s.SetStatus(site.Path("queues").Child(q.Key()).Child("limits").Child("max_gpus_per_user"), site.Assumed)
	e := estimate.Source(s, source(a100("gpu_devel", "1:00:00", "2", "free")), monday).Estimate
	wantText(t, finding(t, e, estimate.CodeGPULimit).Message, "1 GPU per user", "is assumed")
}
