package accounting_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/slurm/sacct"
)

func totalsOf(f found) totals {
	return totals{int64(f.summary.Runs), f.summary.ElapsedSeconds, f.summary.GPUSeconds}
}

func TestAwkwardRecordsAddUpToWhatWasHeld(t *testing.T) {
	checkTotals(t, "testdata", map[string]totals{
		"pbs-same-second.log":         {2, 36000, 4 * 36000},
		"sacct-same-second.txt":       {2, 36000, 4 * 36000},
		"recorded-same-second.log":    {2, 15, 2 * 15},
		"released.log":                {1, 36000, 8*3600 + 4*9*3600},
		"recorded-released-once.log":  {1, 31, 12*12 + 8*19},
		"recorded-released-twice.log": {1, 45, 12*10 + 8*14 + 4*21},
		"suspended.psv":               {1, 7200, 7200},
		"sacct-overlap.txt":           {1, 36000, 4 * 36000},
		"pbs-start-zero.log":          {1, 0, 0},
		"delimiter.psv":               {1, 7200, 2 * 7200},
	})
}

// window is a row of job 7 from one minute of a morning to another.
func window(from, to int, changes ...string) string {
	const morning = 1767600000
	return sacctRow("7", append([]string{
		fmt.Sprint("Start=", morning+60*from), fmt.Sprint("End=", morning+60*to), "Elapsed=" + job.FormatClock(time.Duration(to-from)*time.Minute),
	}, changes...)...)
}

func TestRecordsOfOneRunAreCountedOnceInEitherOrder(t *testing.T) {
	const later = "Submit=2026-01-05T08:05:00"
	failed := func(changes ...string) string {
		return pbsRecord("R", "7.s", append([]string{"end=1767600000", "resources_used.walltime=00:00:00"}, changes...)...)
	}
	for name, c := range map[string]struct {
		records       []string
		runs, seconds int64
	}{
		"windows that overlap":              {[]string{window(0, 6), window(4, 10)}, 1, 600},
		"windows that touch":                {[]string{window(0, 5), window(5, 10)}, 1, 600},
		"windows a second apart":            {[]string{window(0, 5, "End=1767600299", "Elapsed=00:04:59"), window(5, 10)}, 1, 600},
		"two windows and the whole":         {[]string{window(0, 2), window(8, 10), window(0, 10)}, 1, 600},
		"windows with suspensions":          {[]string{window(0, 5, "Elapsed=00:04:00"), window(5, 10, "Elapsed=00:03:00")}, 1, 420},
		"a window while it still ran":       {[]string{window(0, 5, "State=RUNNING"), window(5, 10)}, 1, 600},
		"a window before it started":        {[]string{window(0, -5, "Elapsed=00:00:00"), window(0, 10)}, 1, 600},
		"a requeue":                         {[]string{window(0, 5, "State=REQUEUED"), window(5, 10)}, 2, 600},
		"two requeues":                      {[]string{window(0, 5, "State=REQUEUED"), window(5, 10, "State=REQUEUED", later)}, 2, 600},
		"a resize":                          {[]string{window(0, 5, "State=RESIZING", "NodeList=n[1-2]"), window(5, 10, later)}, 2, 600},
		"an id that is used again":          {[]string{window(0, 5), window(60, 65, later)}, 2, 600},
		"another user's job with that id":   {[]string{window(0, 5), window(4, 9, "User=user002")}, 2, 600},
		"a job that another cluster took":   {[]string{window(0, 5, "State=REVOKED")}, 1, 0},
		"three launches in a second":        {[]string{failed(), failed("run_count=2"), pbsRecord("E", "7.s", "run_count=3")}, 3, 3598},
		"launches on two hosts, uncounted":  {[]string{failed("run_count"), failed("run_count", "exec_vnode=(n2:ncpus=4:ngpus=1)")}, 2, 0},
		"a failed launch written twice":     {[]string{failed("run_count"), failed("run_count", "end=1767600002")}, 1, 0},
		"a failed launch and a short rerun": {[]string{failed("run_count"), failed("run_count", "end=1767600030", "resources_used.walltime=00:00:30")}, 2, 30},
		"a failed launch and then a rerun":  {[]string{failed("run_count"), pbsRecord("R", "7.s", "run_count")}, 2, 3598},
	} {
		t.Run(name, func(t *testing.T) {
			header := sacctHeader
			if strings.Contains(c.records[0], ";R;") {
				header = ""
			}
			for range 2 {
				got := read(t, header+strings.Join(c.records, ""))
				same(t, totals{c.runs, c.seconds, c.seconds}, totalsOf(got))
				same(t, nil, got.rejected)
				slices.Reverse(c.records)
			}
		})
	}
}

func TestAJobThatIsLaunchedAgainInTheSameSecondIsUnfinished(t *testing.T) {
	lines := strings.SplitAfter(load(t, "testdata", "recorded-same-second.log"), "\n")
	same(t, 1, read(t, strings.Join(lines[:4], "")).summary.Unfinished)
	same(t, 0, read(t, strings.Join(lines, "")).summary.Unfinished)
}

func TestPhasesGoByTheServersOwnClock(t *testing.T) {
	released := load(t, "testdata", "released.log")
	stamped := strings.NewReplacer
	lines := strings.SplitAfter(released, "\n")
	_, kept, _ := strings.Cut(lines[2], ";404")
	kept = ";404" + kept
	newYork, _ := time.LoadLocation("America/New_York")
	for name, c := range map[string]struct {
		log      string
		gpuHours int64
	}{
		"in another zone": {stamped(" 09:00:00;", " 14:30:00;", " 18:00:00;", " 23:30:00;").Replace(released), 8 + 4*9},
		// On 1 November 2026, 00:30 in New York is 04:30 UTC, and 08:30 is 13:30 UTC.
		"over a change of the clocks": {stamped("10/01/2026 09:00:00", "11/01/2026 00:30:00", "10/01/2026 18:00:00", "11/01/2026 08:30:00",
			"1790841600", "1793503800", "1790877600", "1793539800").Replace(released), 8 + 4*9},
		"for a rerun, whose record has only what was left": {lines[0] + lines[1] + "10/01/2026 18:00:00;R" + kept, 8 + 4*9},
		"with two hours suspended":                         {released + "10/01/2026 12:00:00;z;404.pbspl4;resources_used.walltime=04:00:00\n10/01/2026 14:00:00;r;404.pbspl4;\n", 8 + 4*7},
		"read twice":                                       {released + released, 8 + 4*9},
	} {
		got, err := readIn(newYork, c.log)
		if err != nil || got.rejected != nil || got.summary.GPUSeconds != c.gpuHours*3600 {
			t.Errorf("%s: %v %s %+v, want %d GPU-hours", name, err, got.messages, got.summary, c.gpuHours)
		}
	}
}

func TestHostsComeFromExecHost(t *testing.T) {
	for placed, hosts := range map[string]int{
		"exec_host=a/0*4+a/1*4 exec_vnode=(a-gpu0:ncpus=4)+(a-gpu1:ncpus=4)":                 1,
		"exec_host=a/0*4+b/0*4 exec_vnode=(gpu[0]:ncpus=2+gpu[1]:ncpus=2)+(gpu[2]:ncpus=4)":  2,
		"exec_host=a1/0*4+a10/0 exec_vnode=(a1_s0:ncpus=2)+(a1_s1:ncpus=2)+(a10_s0:ncpus=1)": 2,
	} {
		same(t, hosts, read(t, pbsRecord("E", "7.s", "exec_vnode", placed)).runs[0].Assigned.Nodes)
	}
}

func TestSuspendedTimeIsTakenOffOnce(t *testing.T) {
	for _, elapsed := range []string{"", `"elapsed": 3000,`} {
		got := read(t, `{"jobs": [{"job_id": 1, "state": {"current": "COMPLETED"}, "time": {`+elapsed+`"start": 1767600000, "end": 1767603600, "suspended": 600}}]}`)
		same(t, 3000, got.summary.ElapsedSeconds)
	}
	unmeasured := pbsRecord("E", "7.s", "resources_used.walltime") + "01/05/2026 08:10:00;z;7.s;\n01/05/2026 08:20:00;r;7.s;\n"
	same(t, 3000, read(t, unmeasured).summary.ElapsedSeconds)
}

func TestOneForeignLineDoesNotEndAFile(t *testing.T) {
	document := `{"jobs": [` + jsonJob(`"job_id": 1`) + "]}\n"
	torque := strings.SplitAfter(load(t, "testdata", "torque-line.log"), "\n")
	for name, c := range map[string]struct {
		content string
		line    int
		why     string
	}{
		"Torque's among PBS's":    {strings.Join(torque, ""), 2, "Torque"},
		"Torque's first":          {torque[1] + torque[0] + torque[2], 1, "Torque"},
		"a header of few columns": {sacctHeader + sacctRow("1") + "JobID|State\n" + sacctRow("2"), 3, "no column for Start"},
		"a warning between JSON":  {document + "sacct: warning: {slow}\n" + document, 3, "not part of sacct's JSON"},
	} {
		got := read(t, c.content)
		if len(got.runs) != 2 || !slices.Equal(got.rejected, []int{c.line}) || !strings.Contains(got.messages, c.why) {
			t.Errorf("%s: %d runs, and lines %v are rejected: %s", name, len(got.runs), got.rejected, got.messages)
		}
	}
}

func TestAFileThatAJobsNameCouldForgeSaysSo(t *testing.T) {
	forgeable := load(t, "testdata", "sacct-name-with-line-end.txt")
	same(t, sacct.Forgeable, read(t, forgeable).messages)

	// The same job, as the command in that notice prints it.
	own, name, _ := strings.Cut(forgeable, "|x|")
	got := read(t, strings.ReplaceAll(own+"|", "|", secret)+"x|"+strings.TrimSuffix(name, "|\n")+secret+"\n")
	same(t, totals{1, 60, 240}, totalsOf(got))
	same(t, "", got.messages)
}
