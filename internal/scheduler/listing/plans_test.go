package listing_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/listing"
	"gpuportal/internal/scheduler/record"
)

// changed replaces the first of a phrase, and fails the test if there is none.
func changed(t *testing.T, text, old, with string) string {
	t.Helper()
	if !strings.Contains(text, old) {
		t.Fatalf("the text lacks %q", old)
	}
	return strings.Replace(text, old, with, 1)
}

// plans gives the id and the time of each job that has nodes kept for it.
func plans(listings ...record.Listing) (found []string) {
	for _, j := range listing.Snapshot(listings...).Jobs {
		if j.PlannedNodes != "" {
			found = append(found, j.ID+" "+j.EstimatedStart.Format("15:04"))
		}
	}
	return found
}

// In the capture, one job has all twelve hosts for an hour from 04:26, and four jobs wait for eight hosts for two hours.
func TestPBSEstimatesAreKeptUnlessTheyAreStale(t *testing.T) {
	all := []string{"132 05:26", "133 07:26", "134 09:26"}
	const wantsMemory = "Insufficient amount of resource: mem"
	for name, c := range map[string]struct {
		old, with string
		want      []string
	}{
		"as captured":                          {"", "", all},
		"the job is no longer a top job":       {"\"topjob\":\t\"True\"", "\"topjob\":\t\"False\"", all[1:]},
		"the time has passed":                  {"05:26:35", "04:20:00", all[1:]},
		"the scheduler found no time":          {"Sat Jan  2 05:26:35 2027", "UNKNOWN", all[1:]},
		"the job is held":                      {"\"job_state\":\t\"Q\"", "\"job_state\":\t\"H\"", all[1:]},
		"its queue was stopped":                {wantsMemory, "Queue not started.", all[1:]},
		"a running job has the nodes then":     {`"01:00:00"`, `"04:00:00"`, all[2:]},
		"an earlier plan has the nodes then":   {"07:26:35", "06:26:35", []string{all[0], all[2]}},
		"the running job began a minute later": {"\"stime\":\t\"Sat Jan  2 04:26", "\"stime\":\t\"Sat Jan  2 04:27", all},
		"PBS plans by a soft walltime":         {`"01:00:00"`, "\"04:00:00\",\n\t\t\t\t\"soft_walltime\":\t\"01:00:00\"", all},
	} {
		t.Run(name, func(t *testing.T) {
			jobs := read(t, changed(t, capture("qstat-f-t-planned"), c.old, c.with))
			same(t, c.want, plans(read(t, capture("pbsnodes-av")), jobs))
		})
	}
}

// qstat writes jobs, each of an id and attributes, as listed at 04:26 on 2 January 2027.
func qstat(jobs ...string) string {
	return `{"timestamp": 1798864008, "pbs_server": "pbspl4", "Jobs": {` + strings.Join(jobs, ",") + "}}"
}

func TestSharedPlansStandWhileTheirVnodeHasRoomForAll(t *testing.T) {
	planned := func(id, cores int) string {
		return fmt.Sprintf(`"%d": {"job_state": "Q", "Resource_List": {"walltime": "02:00:00"},
			"estimated": {"exec_vnode": "(cab01[0]:ncpus=%d)", "start_time": "Sat Jan  2 06:0%[1]d:00 2027"}}`, id, cores)
	}
	// The vnode has 16 cores.
	jobs := read(t, qstat(planned(1, 8), planned(2, 9), planned(3, 8)))
	same(t, []string{"1 06:01", "3 06:03"}, plans(read(t, capture("pbsnodes-av")), jobs))
}

func TestAPBSArraysPlanIsForItsNextSubjob(t *testing.T) {
	const parent = `"7[]": {"job_state": "B", "array_state_count": "Queued:2 Running:1",
		"estimated": {"exec_vnode": "(cab01[0]:ncpus=8)", "start_time": "Sat Jan  2 06:00:00 2027"}}`
	same(t, []string{"7[] 06:00"}, plans(read(t, qstat(parent))))
	same(t, []string{"7[2] 06:00"}, plans(read(t, qstat(parent, `"7[1]": {"job_state": "R"}`, `"7[2]": {"job_state": "Q"}`, `"7[3]": {"job_state": "Q"}`))))
}

func TestPBSTimesAreReadInTheZoneOfTheListing(t *testing.T) {
	l := must(listing.ReadIn([]byte(capture("qstat-f-t-planned")), time.FixedZone("", -8*3600)))
	same(t, []string{"132 13:26", "133 15:26", "134 17:26"}, plans(l))
	same(t, time.Date(2027, time.January, 2, 12, 26, 35, 0, time.UTC), l.Jobs[0].Start)
}

func TestListingsTellOfASchedulerThatDoesNotBackfill(t *testing.T) {
	const config = "Configuration data as of 2027-01-02T04:26:48\nSchedulerType           = sched/"
	for text, want := range map[string]bool{
		capture("qstat-f-t-planned"): false,
		qstat(`"1": {"job_state": "Q", "comment": "Not Running: Job would break strict sorted order"}`): true,
		// A held job keeps the comment of the last cycle that saw it.
		qstat(`"1": {"job_state": "H", "comment": "Not Running: Job would break strict sorted order"}`): false,
		config + "builtin\n":  true,
		config + "backfill\n": false,
	} {
		if got := listing.Summarise(read(t, text)).NoBackfill; got != want {
			t.Errorf("%.150s gives %t", text, got)
		}
	}
}

func TestSlurmsPlansComeFromItsJSONOrFromASecondListing(t *testing.T) {
	const jobs = `{"jobs": [
		{"job_id": 1, "job_state": "PENDING", "state_reason": "Resources", "start_time": 1798866000, "scheduled_nodes": "g[1-2]"},
		{"job_id": 2, "job_state": "PENDING", "state_reason": "AssocGrpJobsLimit", "start_time": 1798866000, "scheduled_nodes": "g3"},
		{"job_id": 3, "job_state": "PENDING", "state_reason": "Priority", "array_job_id": 3, "array_task_string": "1-9%2"},
		{"job_id": 4, "job_state": "PENDING", "state_reason": "Priority"}]}`
	same(t, []string{"1 05:00"}, plans(read(t, jobs)))
	second := read(t, "JOBID|START_TIME|SCHEDNODES\n2|1798866000|g3\n3_[1-9%2]|2027-01-02T06:00:00|g4\n4|N/A|(null)\n")
	same(t, []string{"1 05:00", "3_[1-9] 06:00"}, plans(read(t, jobs), second))
}

func TestJSONThatHidesExclusiveJobsGivesNoRequests(t *testing.T) {
	for version, whole := range map[string]bool{"v0.0.44": true, "v0.0.44+complex": true, "v0.0.45": false, "v0.0.46": false} {
		l := read(t, changed(t, capture("24.11-squeue"), "v0.0.42", version))
		known := job.Where(l.Jobs, func(j *job.Live) bool { return j.Options != nil })
		if (len(known) > 0) != whole || strings.Contains(l.Caveat, "squeue --json=v0.0.44") == whole {
			t.Errorf("%s gives %d requests and the caveat %q", version, len(known), l.Caveat)
		}
	}
}
