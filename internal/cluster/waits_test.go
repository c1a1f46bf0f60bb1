package cluster_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
)

// waited returns a run of an hour's limit on so many nodes, with one A100 of each.
func waited(id, queue string, nodes int, submitted time.Time, wait time.Duration) job.Run {
	chunks := make([]string, nodes)
	for i := range chunks {
		chunks[i] = fmt.Sprintf("(cab%02d[0]:ncpus=1:ngpus=1)", i)
	}
	return job.Run{
		ID: id, User: "member", Queue: queue, Submitted: submitted, Start: submitted.Add(wait), End: submitted.Add(wait + time.Minute),
		Walltime: job.Some(time.Hour), Assigned: job.Allotment{Nodes: nodes, Resources: job.Resources{CPUs: nodes, GPUs: nodes}}, ExecVnode: strings.Join(chunks, "+"),
	}
}

func (f *fixture) waitsOf(queue string, nodes, hours int) cluster.Waits {
	must(0, f.RefreshWaits(f.t.Context()))
	options := fmt.Sprintf("-q %s@pbspl4 -l select=%d:ngpus=1:model=mil_a100 -l place=scatter -l walltime=%d:00:00", queue, nodes, hours)
	waits, _ := f.WaitsOf(estimated(f.cabeus, options, f.now))
	return waits
}

func TestWaitsAreThoseOfEnoughRecentJobsOfLikeSize(t *testing.T) {
	f := open(t)
	f.now = monday
	yesterday := f.now.Add(-job.Day)
	var runs []job.Run
	for n := 1; n <= 9; n++ {
		runs = append(runs, waited(fmt.Sprint(n), "gpu_normal", 2, yesterday, time.Duration(n)*time.Minute))
	}
	cancelled := waited("20", "gpu_normal", 2, yesterday, time.Hour)
	cancelled.NeverStarted, cancelled.End = true, cancelled.Start
	f.addRuns(f.cabeus, "pbspl4", append(runs, cancelled,
		waited("9", "gpu_normal", 2, yesterday, 5*time.Hour), // its second run
		waited("21", "gpu_normal", 2, f.now.Add(-15*job.Day), time.Hour),
		waited("22", "gpu_normal", 5, yesterday, time.Hour),
		waited("23", "gpu_devel", 2, yesterday, time.Hour))...)
	same(t, cluster.Waits{}, f.waitsOf("gpu_normal", 2, 1))

	// An array is the tenth job, and waited until its first task started.
	f.addRuns(f.cabeus, "pbspl4", waited("30[1]", "gpu_normal", 4, yesterday, 3*time.Hour), waited("30[2]", "gpu_normal", 4, yesterday, 0))
	ofTen := cluster.Waits{Jobs: 10, Median: 4 * time.Minute, Ninetieth: 8 * time.Minute}
	same(t, ofTen, f.waitsOf("gpu_normal", 3, 1))
	same(t, ofTen, f.waitsOf("gpu_normal", 3, 20))
	same(t, cluster.Waits{}, f.waitsOf("gpu_normal", 1, 1))

	// Once there are enough long jobs, the long and the short are told apart.
	runs = nil
	for n := 40; n < 50; n++ {
		long := waited(fmt.Sprint(n), "gpu_normal", 2, yesterday, 6*time.Hour)
		long.Walltime = job.Some(job.Day)
		runs = append(runs, long)
	}
	f.addRuns(f.cabeus, "pbspl4", runs...)
	same(t, cluster.Waits{Jobs: 10, Median: 6 * time.Hour, Ninetieth: 6 * time.Hour}, f.waitsOf("gpu_normal", 3, 20))
	same(t, ofTen, f.waitsOf("gpu_normal", 3, 1))
}

func TestTimeWhenTheWindowWasShutIsNoWait(t *testing.T) {
	f := open(t)
	f.now = monday
	on := func(day, hour int) time.Time {
		return time.Date(2027, time.February, day, hour, 0, 0, 0, f.cabeus.Zone.Location())
	}
	// The queue runs from Thursday 07:00 to Saturday 07:00, and the 18th and 25th are Thursdays.
	var runs []job.Run
	for n := range 10 {
		submitted, started := on(22, 12), on(25, 9)
		if n >= 8 {
			submitted, started = on(20, 4), on(25, 11)
		}
		runs = append(runs, waited(fmt.Sprint(n), "np_gpu_wide", 24, submitted, started.Sub(submitted)))
	}
	f.addRuns(f.cabeus, "pbspl4", runs...)
	same(t, cluster.Waits{Jobs: 10, Median: 2 * time.Hour, Ninetieth: (3 + 4) * time.Hour}, f.waitsOf("np_gpu_wide", 24, 1))
}

func TestAWaitOfManyWeeksCountsEveryOpening(t *testing.T) {
	s := open(t).cabeus
	// Ten openings of 48 hours lie between these two Mondays.
	submitted := time.Date(2027, time.April, 5, 12, 0, 0, 0, time.UTC)
	row := db.ListWaitsRow{Server: "pbspl4", Queue: "np_gpu_wide", SubmittedAt: submitted, StartedAt: submitted.Add(70 * job.Day)}
	same(t, 480*time.Hour, cluster.WaitOf(s, row))
}

func TestTimeOnHoldIsNoWait(t *testing.T) {
	for name, c := range map[string]struct {
		use  string
		want time.Duration
	}{
		"released ten minutes before it started": {"cput=00:00:10 eligible=%d mem=1kb", 10 * time.Minute},
		"the record has no other figure":         {"eligible=%d", 10 * time.Minute},
		"the record does not say":                {"ineligible=%d", 5 * time.Hour},
		"the time is after its start":            {"eligible=%d0", 5 * time.Hour},
		"the time is no number":                  {"eligible=%dx", 5 * time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			f := open(t)
			f.now = monday
			var runs []job.Run
			for n := range 10 {
				run := waited(fmt.Sprint(n), "gpu_normal", 2, f.now.Add(-job.Day), 5*time.Hour)
				run.Use = job.Use(fmt.Sprintf(c.use, run.Start.Add(-10*time.Minute).Unix()))
				runs = append(runs, run)
			}
			f.addRuns(f.cabeus, "pbspl4", runs...)
			same(t, cluster.Waits{Jobs: 10, Median: c.want, Ninetieth: c.want}, f.waitsOf("gpu_normal", 2, 1))
		})
	}
}
