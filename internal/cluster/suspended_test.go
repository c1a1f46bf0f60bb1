package cluster_test

import (
	"fmt"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/listing"
)

func TestALiveJobCostsOnlyTheTimeThatItRan(t *testing.T) {
	f := open(t)
	ago := func(hours int) int64 { return f.now.Unix() - 3600*int64(hours) }
	// Each started ten hours ago, has run for two, and may run for four.
	slurm := func(state string, ranHours, switched int) string {
		return fmt.Sprintf(`{"jobs": [{"job_id": 2, "job_state": ["PENDING", "REVOKED"]}, {"job_id": 1, "job_state": %q, "account": "physics",
			"partition": "smt", "qos": "normal", "nodes": "smt1", "tres_alloc_str": "cpu=6,node=1", "time_limit": 240,
			"start_time": %d, "pre_sus_time": %d, "suspend_time": %d}]}`, state, ago(10), 3600*ranHours, ago(switched))
	}
	pbs := func(state string) string {
		return fmt.Sprintf(`{"timestamp": 1, "pbs_version": "23.06", "pbs_server": "pbspl4", "Jobs": {"1.pbspl4": {"job_state": %q, "egroup": "s1001", "queue": "gpu_normal", "stime": %d,
			"exec_host": "cab01/0*16+cab01/1*16", "exec_vnode": "(gpu-a:ncpus=16:ngpus=1)+(gpu-b:ncpus=16:ngpus=1)",
			"resources_used": {"walltime": "02:00:00"}, "Resource_List": {"walltime": "04:00:00", "select": "2:ncpus=16:ngpus=1"}}}}`, state, ago(10))
	}
	for name, c := range map[string]struct {
		listed                        string
		code, hosts, soFar, committed string
	}{
		"suspended by Slurm": {slurm("SUSPENDED", 2, 8), "physics", "smt1", "12", "24"},
		"resumed by Slurm":   {slurm("RUNNING", 1, 1), "physics", "smt1", "12", "24"},
		"suspended by PBS":   {pbs("S"), "s1001", "cab01", "37.86", "75.72"},
		"resumed by PBS":     {pbs("R"), "s1001", "cab01", "37.86", "75.72"},
	} {
		f.now = f.now.Add(time.Millisecond)
		s, snap := f.lab, slurmCapture(f.now)
		if c.code == "s1001" {
			f.fillCabeus()
			f.now = f.now.Add(time.Millisecond)
			s, snap = f.cabeus, pbsCapture(f.now)
		}
		snap.Jobs = must(listing.Read([]byte(c.listed))).Jobs
		f.ingest(s, snap)
		jobs := must(f.Jobs(t.Context(), access.Operator(), s, cluster.Filter{})).Jobs
		if len(jobs) != 1 || jobs[0].SoFar.String() != c.soFar || jobs[0].Hosts != c.hosts || jobs[0].Caveat != "" {
			t.Errorf("%s: got %+v, want %s so far on %s", name, jobs, c.soFar, c.hosts)
		}
		f.wantCommitted(s, c.code, 1, c.committed)
	}
}

func TestALaunchThatFailedInTheSameSecondLeavesTheJobCommitted(t *testing.T) {
	f := open(t)
	snap := slurmCapture(f.now)
	running := *entryWithID(snap, "10_2")
	failed := running.RunFor("", 0)
	failed.EndState = job.Requeued
	f.addRuns(f.lab, "lab", failed)
	snap.Jobs = []job.Live{running}
	f.ingest(f.lab, snap)
	// It bills 12 an hour for 20 minutes.
	f.wantCommitted(f.lab, "physics", 1, "4")
}
