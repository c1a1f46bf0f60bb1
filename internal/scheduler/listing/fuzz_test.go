package listing_test

import (
	"errors"
	"testing"

	"gpuportal/internal/scheduler/listing"
	"gpuportal/internal/scheduler/record"
)

func FuzzPBSListing(f *testing.F) {
	const head = "{\n \"pbs_version\":\"23.06.06\",\n"
	fuzzListing(f, head+` "Jobs":{
  "1.pbs":{
   "Job_Name":inf,
   "job_state":"R",
   "stime":"Fri Dec 25 19:31:08 2026",
   "exec_vnode":"(a[0]:mem=1gb:ngpus=1+a[1]:ncpus=2)+(b:ncpus=1)",
   "Resource_List":{
    "select":"2:ngpus=1",
    "mem":"2gb",
    "walltime":"08:00:00"
   }
  },
  "2[].pbs":{
   "job_state":"H",
   "Hold_Types":"u",
   "array_state_count":"Queued:3 Running:1"
  }
 }
}`, head+` "nodes":{
  "a[0]":{
   "state":"down,offline",
   "comment":"see "/var/log"",
   "resources_available":{
    "host":"a",
    "mem":"128gb",
    "ngpus":1
   },
   "resources_assigned":{
    "ncpus":4
   }
  }
 }
}`, `{"pbs_server":"pbs"}`, rstat(), standing("FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,FR;BYHOUR=8;COUNT=9", 9, "(a:ncpus=1)"),
		qstat(`"1": {"job_state": "R", "stime": 1798864000, "exec_vnode": "(a:ncpus=1)"}`, `"2": {"job_state": "Q", "topjob": "True",
			"comment": "Not Running: Insufficient", "estimated": {"exec_vnode": "(a:ncpus=1)", "start_time": "Sat Jan  2 06:00:00 2027"}}`))
}

func FuzzSlurmListing(f *testing.F) {
	fuzzListing(f,
		`{"jobs":[{"job_id":10,"array_job_id":{"set":true,"number":10},"array_task_string":"1,4-8:2%2","job_state":["PENDING"],"time_limit":20,`+
			`"tasks":2,"node_count":1,"flags":["JOB_CPUS_SET","JOB_MEM_SET"],"memory_per_node":100,"memory_per_tres":"gres:gpu:9",`+
			`"tres_req_str":"cpu=2,mem=2.50G,node=1","tres_per_node":"gres/gpu:l4:1"}]}`,
		`{"jobs":[{"job_id":4,"het_job_id":4,"job_state":"RUNNING","shared":"none","start_time":1798226307,"gres_detail":["gpu:a100:4(IDX:0-3)"]}]}`,
		`{"nodes":[{"name":"a","state":"idle","state_flags":["DRAIN"],"cpus":64,"real_memory":512000,"gres":"gpu:a100:4(S:0-1,3),tmp:300G","gres_used":"gpu:1"}]}`,
		`{"sinfo":[{"node":{"state":["MIXED"]},"nodes":{"nodes":["a","b"]},"cpus":{"allocated":3,"minimum":8},"gres":{"total":"gpu:2"},"partition":{"name":"p"}}]}`,
		`{"meta":{"plugin":{"data_parser":"data_parser/v0.0.45"}},"jobs":[{"job_id":1,"job_state":"PENDING","start_time":1798866000,"scheduled_nodes":"g1"}]}`,
		`{"nodes":[{"name":"a","gres":"gpu:h100:2,gpu:h200:4","gres_used":"gpu:h100:1(IDX:0)"}]}`,
		`{"reservations":[{"start_time":1799384400,"end_time":1799388000,"node_list":"g[1-2]","flags":["MAINT","DAILY"]}]}`,
		slurmReservation("2027-01-08T05:00:00", "MAINT,WEEKDAY"),
		"JOBID|START_TIME|SCHEDNODES\n3_[1-9%2]|1798866000|g4\n",
		"Configuration data as of 1798866000\nSchedulerType = sched/builtin\n")
}

// fuzzListing holds that a listing is refused as a whole, or else has nothing that would make the portal refuse its snapshot.
func fuzzListing(f *testing.F, seeds ...string) {
	for _, seed := range seeds {
		if l, err := listing.Read([]byte(seed)); err != nil || l.Problems != nil {
			f.Fatalf("%v %q in the seed %s", err, l.Problems, seed)
		}
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		l, err := listing.Read(text)
		if _, whole := errors.AsType[record.FileError](err); whole {
			return
		}
		for _, n := range l.Nodes {
			err = errors.Join(err, n.Check())
		}
		for _, j := range listing.Snapshot(l).Jobs {
			err = errors.Join(err, j.Check())
		}
		for _, r := range l.Reservations {
			err = errors.Join(err, r.Check())
		}
		if s := listing.Summarise(l); err != nil || min(s.GPUs, s.GPUsAssigned, s.Running, s.Waiting) < 0 || s != listing.Summarise(l, l) {
			t.Errorf("%v, with the counts %+v", err, s)
		}
	})
}
