package accounting_test

import (
	"strings"
	"testing"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/slurm/sacct"
)

const sacctHeader = "JobID|JobName|User|Account|Partition|State|Submit|Start|End|Elapsed|Timelimit|NodeList|AllocTRES|Constraints\n"

func sacctRow(id string, changes ...string) string {
	fields := changed([]string{
		"JobID=" + id, "JobName=train", "User=ann", "Account=physics", "Partition=gpu", "State=COMPLETED", "Submit=2026-01-05T07:00:00",
		"Start=2026-01-05T08:00:00", "End=2026-01-05T09:00:00", "Elapsed=01:00:00", "Timelimit=1-12:00:00", "NodeList=n1",
		"AllocTRES=billing=9,cpu=4,gres/gpu=1,mem=1G,node=1", "Constraints=",
	}, changes)
	for i := range fields {
		_, fields[i], _ = strings.Cut(fields[i], "=")
	}
	return strings.Join(fields, "|") + "\n"
}

func sacctRun(change func(*job.Run)) job.Run {
	start := time.Date(2026, 1, 5, 8, 0, 0, 0, time.UTC)
	r := job.Run{
		ID: "7", Name: "train", User: "ann", Account: "physics", Queue: "gpu", EndState: job.Completed, NodeList: "n1",
		Submitted: start.Add(-time.Hour), Start: start, End: start.Add(time.Hour), Elapsed: job.Some(time.Hour), Walltime: job.Some(36 * time.Hour),
		Assigned: job.Allotment{Nodes: 1, Resources: job.Resources{CPUs: 4, GPUs: 1, Mem: job.GiB}}, Billing: job.Some(9),
	}
	change(&r)
	return r
}

func TestSacctValuesAreReadAsSlurmMeantThem(t *testing.T) {
	given := func(a job.Allotment) func(*job.Run) {
		return func(r *job.Run) { r.Assigned, r.Billing = a, job.Optional[int]{} }
	}
	gpus := func(n int, types ...job.GPUCount) func(*job.Run) {
		return given(job.Allotment{Resources: job.Resources{GPUs: n}, GPUTypes: types})
	}
	for name, c := range map[string]struct {
		change string
		want   func(*job.Run)
	}{
		"a bar in the name":           {"JobName=etl|stage|2", func(r *job.Run) { r.Name = "etl|stage|2" }},
		"a bar in the constraint":     {"Constraints=a|b", func(r *job.Run) { r.Constraint = "a|b" }},
		"line ends in the name":       {"JobName=one\ntwo|2\nthree", func(r *job.Run) { r.Name = "one\ntwo|2\nthree" }},
		"a name that is not UTF-8":    {"JobName=\xffa", func(r *job.Run) { r.Name = "\xffa" }},
		"who cancelled it":            {"State=CANCELLED by 1001", func(r *job.Run) { r.EndState = job.Cancelled }},
		"no time limit":               {"Timelimit=UNLIMITED", func(r *job.Run) { r.Walltime = job.Optional[time.Duration]{} }},
		"the partition's time limit":  {"Timelimit=Partition_Limit", func(r *job.Run) { r.Walltime = job.Optional[time.Duration]{} }},
		"a time with its offset":      {"Start=2026-01-05T09:00:00+0100", func(*job.Run) {}},
		"a time in seconds":           {"Start=1767600000", func(*job.Run) {}},
		"an end that was not written": {"End=Unknown", func(*job.Run) {}},
		"GPUs in total and by type":   {"AllocTRES=gres/gpu:a100=4,gres/gpu=4", gpus(4, job.GPUCount{Type: "a100", Count: 4})},
		"GPUs by type alone":          {"AllocTRES=gres/gpu:l4=1,gres/gpu:1g.10gb=2", gpus(3, job.GPUCount{Type: "1g.10gb", Count: 2}, job.GPUCount{Type: "l4", Count: 1})},
		"GPU memory and use":          {"AllocTRES=gres/gpu=2,gres/gpumem=80G,gres/gpuutil=93", gpus(2)},
		"memory with a fraction":      {"AllocTRES=mem=62.50G", given(job.Allotment{Resources: job.Resources{Mem: 64000 * job.MiB}})},
		"memory for each CPU":         {"AllocTRES=cpu=2,mem=3000Mc", given(job.Allotment{Resources: job.Resources{CPUs: 2, Mem: 6000 * job.MiB}})},
		"memory for each node":        {"AllocTRES=mem=48000Mn,node=2", given(job.Allotment{Nodes: 2, Resources: job.Resources{Mem: 96000 * job.MiB}})},
		"no memory":                   {"AllocTRES=mem=0,node=1", given(job.Allotment{Nodes: 1})},
	} {
		t.Run(name, func(t *testing.T) {
			got := read(t, sacctHeader+sacctRow("7", c.change))
			same(t, []job.Run{sacctRun(c.want)}, got.runs)
			same(t, nil, got.rejected)
		})
	}
}

func TestSacctsTableReadsTheSameInEveryLayout(t *testing.T) {
	table := sacctHeader + sacctRow("7")
	each := func(change func(line string) string) string {
		return change(strings.TrimSuffix(sacctHeader, "\n")) + "\n" + change(strings.TrimSuffix(sacctRow("7"), "\n")) + "\n"
	}
	for name, content := range map[string]string{
		"-p":                           each(func(line string) string { return line + "|" }),
		"a banner":                     "Welcome!\n$ sacct -P -o User,JobID,State\n\n" + table,
		"a repeated column":            each(func(line string) string { return strings.Split(line, "|")[0] + "|" + line }),
		"names in lower case":          strings.ToLower(sacctHeader) + sacctRow("7"),
		"tabs":                         strings.ReplaceAll(table, "|", "\t"),
		"semicolons":                   strings.ReplaceAll(table, "|", ";"),
		"a spreadsheet's CSV":          each(func(line string) string { return `"` + strings.ReplaceAll(line, "|", `","`) + `"` }),
		"any delimiter":                strings.ReplaceAll(table, "|", "^|^"),
		"a delimiter of one character": strings.ReplaceAll(table, "|", "~"),
		"a delimiter of letters":       strings.ReplaceAll(table, "|", "xSEPx"),
		"an empty poll before":         "JobID|User|Account|Partition|State|Start|End|AllocTRES\n" + table,
	} {
		t.Run(name, func(t *testing.T) {
			got := read(t, content)
			same(t, []job.Run{sacctRun(func(*job.Run) {})}, got.runs)
			same(t, sacct.Forgeable, got.messages)
		})
	}
}

func TestSacctCountsEachRunOnceAndNoStep(t *testing.T) {
	running := []string{"State=RUNNING", "End=Unknown"}
	waiting := []string{"State=PENDING", "Start=Unknown", "End=Unknown", "Elapsed=00:00:00", "NodeList=None assigned"}
	got := read(t, sacctHeader+sacctRow("1", running...)+sacctRow("2_3", waiting...)+sacctRow("2_[4-9%2]", waiting...)+sacctRow("3", running...)+
		sacctHeader+sacctRow("1")+sacctRow("1.batch")+sacctRow("1.0")+sacctRow("1")+sacctRow("2_3")+sacctRow("4+0")+sacctRow("4+1")+
		sacctRow("5", "State=REQUEUED")+sacctRow("5", "Start=2026-01-05T10:00:00", "End=2026-01-05T11:00:00")+
		sacctRow("6", "State=CANCELLED by 0", "Start=None", "Elapsed=00:00:00", "NodeList=None assigned", "AllocTRES="))
	same(t, 7, got.summary.Runs)
	same(t, 6*3600, got.summary.GPUSeconds)
	same(t, 2, got.summary.Unfinished)
	same(t, true, got.runs[len(got.runs)-1].NeverStarted)
}

func TestABadSacctRowIsRejectedByLine(t *testing.T) {
	for name, c := range map[string]struct{ row, want string }{
		"cut short":               {"2|train|ann|physics|gpu|COMPL\n", "it has 6 fields and the header has 14"},
		"cut short in its name":   {"2|tra\n", "cut short"},
		"a date in either order":  {sacctRow("2", "Start=05/01/2026 08:00"), "“05/01/2026 08:00” is not a time"},
		"a state that is not one": {sacctRow("2", "State=DONE"), "“DONE” is not a job state"},
		"an id made a decimal":    {sacctRow("2.0"), "spreadsheet"},
		"an id with thousands":    {sacctRow("2,000"), "not a job id"},
		"a count that is not":     {sacctRow("2", "AllocTRES=gres/gpu=two"), "“gres/gpu=two” in AllocTRES"},
		"a billion nodes":         {sacctRow("2", "NodeList=n[1-1000]x[1-1000]y[1-1000]"), "up to 100,000 nodes"},
		"a run with no start":     {sacctRow("2", "Start=None"), "has no start"},
		"a field too many":        {sacctRow("2", "End=2026-01-05T09:00:00|x"), "15 fields and the header has 14"},
	} {
		t.Run(name, func(t *testing.T) {
			got := read(t, sacctHeader+sacctRow("1")+c.row+sacctRow("3"))
			same(t, []int{2, 4}, got.lines)
			same(t, []int{3}, got.rejected)
			if !strings.Contains(got.messages, c.want) {
				t.Errorf("the message %q lacks %q", got.messages, c.want)
			}
		})
	}
}

func TestARowThatReadsTwoWaysIsRejected(t *testing.T) {
	for name, content := range map[string]string{
		"a bar that could move the account": "JobID|State|Start|End|JobName|Account|Comment\n1|FAILED|1767600000|1767600005|a|b|physics|c\n",
		"commas in values and between them": "JobID,State,Start,End,AllocTRES,JobName\n1,FAILED,1767600000,1767600005,cpu=1,gres/gpu=1,a\n",
		"a last line cut between resources": "JobID|State|Start|End|NodeList|AllocTRES\n1|FAILED|1767600000|1767600005|n1|cpu=1",
	} {
		if got := read(t, content); got.runs != nil || len(got.rejected) != 1 {
			t.Errorf("%s gives the runs %+v and rejects lines %v", name, got.runs, got.rejected)
		}
	}
}

// On 25 October 2026 London's clocks show 01:00 to 02:00 twice: from 00:00 UTC, and from 01:00 UTC.
func TestEndAndElapsedDecideTheRepeatedHour(t *testing.T) {
	london, _ := time.LoadLocation("Europe/London")
	for _, c := range []struct {
		start, end, elapsed, wantStart, wantEnd string
		doubt                                   bool
	}{
		{"00:30", "01:30", "01:00:00", "23:30", "00:30", false},
		{"00:30", "01:30", "02:00:00", "23:30", "01:30", false},
		{"01:30", "02:30", "02:00:00", "00:30", "02:30", false},
		{"01:30", "02:30", "01:00:00", "01:30", "02:30", false},
		{"01:50", "01:10", "00:20:00", "00:50", "01:10", false},
		{"01:10", "01:20", "01:10:00", "00:10", "01:20", false},
		{"01:10", "01:20", "00:10:00", "00:10", "00:20", true},
	} {
		got, err := readIn(london, sacctHeader+sacctRow("1", "Start=2026-10-25T"+c.start+":00", "End=2026-10-25T"+c.end+":00", "Elapsed="+c.elapsed))
		if err != nil || len(got.runs) != 1 {
			t.Fatal(err, got.messages)
		}
		r := got.runs[0]
		if r.Start.Format("15:04") != c.wantStart || r.End.Format("15:04") != c.wantEnd || r.HourInDoubt != c.doubt {
			t.Errorf("%+v ran from %s to %s, in doubt: %t", c, r.Start, r.End, r.HourInDoubt)
		}
	}
}

func jsonJob(members string) string {
	return `{"state": {"current": ["COMPLETED"]}, "time": {"start": 1767600000, "end": 1767603600, "elapsed": 3600, "limit": 4294967294},
		"tres": {"allocated": [{"type": "energy", "name": null, "count": -2}, {"type": "gres", "name": "gpu", "count": 2}]}, ` + members + `}`
}

func TestSacctsJSONNamesJobsAsItsTextDoes(t *testing.T) {
	got := read(t, "Welcome!\n{\"jobs\": [\n"+strings.Join([]string{
		jsonJob(`"job_id": 12, "array": {"job_id": 10, "task_id": 0}`),
		jsonJob(`"job_id": 13, "array": {"job_id": 10, "task_id": {"set": true, "infinite": false, "number": 1}}`),
		jsonJob(`"job_id": 21, "het": {"job_id": 20, "job_offset": 1}`),
		jsonJob(`"job_id": 22, "user": 7`),
		jsonJob(`"job_id": 23, "array": {"job_id": 0, "task_id": 4294967294}, "state": {"current": ["PENDING", "REQUEUED"]}`),
	}, ",\n")+"]}\n{\"jobs\": []}")
	var ids []string
	for _, r := range got.runs {
		ids = append(ids, r.ID)
	}
	same(t, []string{"10_0", "10_1", "20+1", "23"}, ids)
	same(t, []int{3, 5, 7, 11}, got.lines)
	same(t, []int{9}, got.rejected)
	same(t, job.Requeued, got.runs[3].EndState)
	same(t, false, got.runs[3].Walltime.Set)
}

func TestJSONThatBreaksOffKeepsTheJobsBeforeIt(t *testing.T) {
	got, err := readIn(time.UTC, `{"jobs": [`+jsonJob(`"job_id": 1`)+",\n"+`{"job_id": 2, "ti`)
	if len(got.runs) != 1 || err == nil || !strings.Contains(err.Error(), "cut short after line 2") {
		t.Errorf("got %d runs and %v", len(got.runs), err)
	}
}

func TestAnErrorFromSacctIsNotAnEmptyList(t *testing.T) {
	got := read(t, `{"jobs": [], "errors": [{"error": "Connection refused", "error_number": 111}]}`)
	same(t, "sacct reported an error, so jobs may be missing: “Connection refused”", got.messages)
}
