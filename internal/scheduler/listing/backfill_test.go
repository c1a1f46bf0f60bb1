package listing_test

import (
	"testing"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/listing"
	"gpuportal/internal/scheduler/record"
)

func TestBackfillIsFullOnceItMayNotComeToAnotherJob(t *testing.T) {
	for _, c := range []struct {
		parameters               string
		planned, unplanned, held int
		want                     bool
	}{
		{"(null)", 400, 99, 1000, false},
		{"(null)", 400, 100, 0, true},
		{"bf_continue,bf_max_job_test=5000", 400, 4000, 0, false},
		{"BF_MAX_JOB_TEST=100", 0, 100, 0, true},
		{"bf_max_job_user=10", 30, 4000, 0, false},
		{"bf_max_job_user=10", 480, 4000, 0, true},
		{"bf_max_job_user=0", 30, 4000, 0, true},
	} {
		settings, err := listing.Read([]byte("Configuration data as of 1798227100\nSchedulerParameters     = " + c.parameters + "\nSchedulerType           = sched/backfill\n"))
		if err != nil {
			t.Fatal(err)
		}
		jobs := record.Listing{Of: record.Jobs}
		add := func(count int, l job.Live) {
			for range count {
				jobs.Jobs = append(jobs.Jobs, l)
			}
		}
		add(c.planned, job.Live{State: job.Queued, Reason: "Priority", EstimatedStart: time.Unix(1798230000, 0)})
		add(c.unplanned, job.Live{State: job.Queued, Reason: "Priority"})
		add(c.held, job.Live{State: job.Held})
		if got := listing.Snapshot(settings, jobs).BackfillFull; got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}
