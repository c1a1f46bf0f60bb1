package accounting_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/accounting"
	"gpuportal/internal/scheduler/record"
)

// found is all that a file held. Problems are the lines that were rejected.
type found struct {
	runs     []job.Run
	lines    []int
	rejected []int
	messages string
	summary  accounting.Summary
}

func readIn(zone *time.Location, content string) (found, error) {
	var f found
	file, err := accounting.Open(strings.NewReader(content))
	if err != nil {
		return f, err
	}
	tally := accounting.NewTally(zone)
	err = file.Read(zone, func(e *record.Entry) error {
		tally.Add(e)
		if f.messages += e.Message; e.Kind == record.Finished {
			f.runs, f.lines = append(f.runs, e.Run), append(f.lines, e.Line)
		} else if e.Kind == record.Rejected {
			f.rejected = append(f.rejected, e.Line)
		}
		return nil
	})
	f.summary = tally.Summary()
	return f, err
}

func read(t *testing.T, content string) found {
	t.Helper()
	f, err := readIn(time.UTC, content)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func load(t testing.TB, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func same[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// totals are runs, elapsed seconds and GPU-seconds.
type totals [3]int64

func checkTotals(t *testing.T, dir string, files map[string]totals) {
	for name, want := range files {
		t.Run(name, func(t *testing.T) {
			f := read(t, load(t, dir, name))
			same(t, want, totals{int64(f.summary.Runs), f.summary.ElapsedSeconds, f.summary.GPUSeconds})
			if f.rejected != nil {
				t.Errorf("lines %v are rejected: %s", f.rejected, f.messages)
			}
		})
	}
}

func TestCapturesHaveTheirKnownTotals(t *testing.T) {
	checkTotals(t, "testdata", map[string]totals{
		"pbs.log":               {14, 106, 162},
		"22.05-sacct-X-D.txt":   {3, 42, 54},
		"22.05-sacct-steps.txt": {1, 12, 12},
		"24.11-sacct-X-D.txt":   {7, 125, 43},
		"24.11-sacct-steps.txt": {6, 114, 21},
	})
}

func TestOtherCentresFilesHaveTheirKnownTotals(t *testing.T) {
	corpus := os.Getenv("PORTAL_CORPUS")
	if corpus == "" {
		t.Skip("PORTAL_CORPUS is not set")
	}
	checkTotals(t, corpus, map[string]totals{
		"pbs-accounting/ncar-casper-gpu.log":                       {3, 234, 704},
		"pbs-accounting/ncar-casper-record-types.log":              {3, 3327, 3326},
		"pbs-accounting/ncar-casper-rerun.log":                     {5, 2242, 0},
		"slurm-accounting/aalto-slurm2sql.psv":                     {2, 12822, 0},
		"slurm-accounting/fox-2024-gpu.psv":                        {29, 29037, 3007},
		"slurm-accounting/fox-2025-gpu.psv":                        {59, 110617, 110363},
		"slurm-accounting/meta-invalid-utf8.psv":                   {2, 7311, 8004},
		"slurm-accounting/meta-midnight-no-tres.psv":               {306, 3578857, 0},
		"slurm-accounting/mila-sacct-22.05.json":                   {1, 124403, 1990448},
		"slurm-accounting/mila-sacct-23.02.json":                   {0, 0, 0},
		"slurm-accounting/mila-sacct-23.11.json":                   {0, 0, 0},
		"slurm-accounting/slurmweb-24.05-gpu-job-no-gpu-tres.json": {1, 30, 0},
		"slurm-accounting/slurmweb-24.11-gpu-job-no-gpu-tres.json": {1, 30, 0},
		"slurm-accounting/slurmweb-25.11-gpu-job-no-gpu-tres.json": {1, 31, 0},
		"slurm-accounting/vcell-sacct-23.11-empty.json":            {0, 0, 0},
		"slurm-accounting/vcell-sacct-23.11-steps.json":            {0, 0, 0},
	})
}

func gzipped(content string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, content)
	w.Close()
	return packed.String()
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	for _, name := range []string{"pbs.log", "24.11-sacct-steps.txt"} {
		clean := load(t, "testdata", name)
		wide := []byte{0xff, 0xfe}
		for _, unit := range utf16.Encode([]rune(clean)) {
			wide = append(wide, byte(unit), byte(unit>>8))
		}
		for how, saved := range map[string]string{
			"gzip":             gzipped(clean),
			"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
			"byte-order mark":  "\uFEFF" + clean,
			"UTF-16":           string(wide),
			"blank lines":      "\n" + strings.ReplaceAll(clean, "\n", "\n \n"),
			"no last line end": strings.TrimSuffix(clean, "\n"),
		} {
			t.Run(name+" with "+how, func(t *testing.T) {
				got := read(t, saved)
				same(t, read(t, clean).runs, got.runs)
				same(t, nil, got.rejected)
			})
		}
	}
}

func TestAFileThatCannotBeUsedIsRefusedWithTheWayOut(t *testing.T) {
	packed := gzipped(load(t, "testdata", "pbs.log"))
	for name, c := range map[string]struct{ content, want string }{
		"sacct without its header":    {"1|alice|COMPLETED|2026-01-05T10:00:00\n", "without their header"},
		"sacct's table for people":    {"JobID      JobName  State\n---------- -------- -----\n1          a        COMPLETED\n", "fixed-width table, printed without -p"},
		"xz":                          {"\xfd7zXZ\x00\x00", "unpack it first"},
		"zstd":                        {"\x28\xb5\x2f\xfd", "unpack it first"},
		"a PBS server's log":          {"01/05/2026 10:00:00;0008;Server@a;Job;1.a;Job Queued\n", "log of a PBS daemon"},
		"qstat's text":                {"Job Id: 1.a\n    Job_Name = x\n", "from qstat"},
		"sacct's complaint":           {"sacct: error: Problem talking to the database\n", "error message of sacct"},
		"sacct's default columns":     {"JobID|JobName|Partition|Account|AllocCPUS|State|ExitCode\n", "no column for Start or End; make the file with: SLURM_TIME"},
		"raw ids, which rename tasks": {"JobIDRaw|State|Start|End\n", "no column for JobID"},
		"lengths with no dates":       {"JobID|State|Elapsed\n1|COMPLETED|00:10:00\n", "no column for Start"},
		"Torque": {
			"01/05/2026 10:00:00;E;7.head;user=a group=g jobname=j queue=batch start=1767600000 owner=a@head exec_host=n1/0-3 end=1767607200\n", "Torque",
		},
		"line ends of old Macs": {strings.ReplaceAll(load(t, "testdata", "pbs.log"), "\n", "\r"), "carriage return alone"},
		"squeue's JSON":         {`{"jobs": [{"job_id": 1, "job_state": "RUNNING"}]}`, "from squeue"},
		"qstat's JSON":          {`{"Jobs": {"1.server": {}}}`, "not a list of jobs from sacct"},
		"half of a gzip":        {packed[:len(packed)/2], "damaged or cut short"},
		"a megabyte of junk":    {strings.Repeat("\x01", 1<<20), "neither a PBS accounting log"},
		"a job of 17 MB":        {`{"jobs": [{"script": "` + strings.Repeat("x", 17<<20), "over the portal's limit of 16 MB"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := readIn(time.UTC, c.content)
			if _, ok := errors.AsType[record.FileError](err); !ok || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want a FileError with %q", err, c.want)
			}
		})
	}
}

func TestALineOverTheLimitIsRejectedAndTheRestAreRead(t *testing.T) {
	got := read(t, pbsRecord("E", "1.s")+pbsRecord("E", "2.s", "jobname="+strings.Repeat("x", 4<<20))+pbsRecord("E", "3.s"))
	same(t, []int{1, 3}, got.lines)
	same(t, []int{2}, got.rejected)
	same(t, "the line is over the portal's limit of 4 MB", got.messages)
}

func fuzz(f *testing.F, seeds ...string) {
	london, _ := time.LoadLocation("Europe/London")
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		got, err := readIn(london, content)
		if _, ok := errors.AsType[record.FileError](err); err != nil && !ok {
			t.Fatalf("%v is not a FileError", err)
		}
		for i, run := range got.runs {
			if err := run.Check(); err != nil {
				t.Fatalf("an impossible run was read: %v", err)
			}
			if got.lines[i] < 1 || !strings.HasPrefix(content, "\x1f") && got.lines[i] > strings.Count(content, "\n")+1 {
				t.Fatalf("a run is on line %d", got.lines[i])
			}
		}
		if got.summary.Runs > len(got.runs) || got.summary.ElapsedSeconds < 0 || got.summary.GPUSeconds < 0 ||
			got.summary.GPUSecondsIdle < 0 || got.summary.GPUSecondsIdle > got.summary.GPUSecondsMeasured {
			t.Fatalf("%d runs have the summary %+v", len(got.runs), got.summary)
		}
	})
}

func FuzzPBSLog(f *testing.F) {
	fuzz(f, pbsRecord("S", "1.s")+pbsRecord("R", "1[2].s", `jobname="a b"`, "exec_vnode=(a[0]:ngpus=1+a[1]:mem=2gw)+(a)"),
		pbsRecord("E", "2.s", "resources_used.cput=00:00:55", "resources_used.GPU_smUtilization_average_per_node_gpu=a:(gpu0:0%+gpu1:*%)+b:(gpu0:7%)"))
}

func FuzzSacctText(f *testing.F) {
	fuzz(f, sacctHeader+sacctRow("1_2")+sacctRow("3", "JobName=a|b\nc", "NodeList=r[1-2]n[08-11],x", "Start=2026-10-25T01:30:00"),
		"JobName;JobID;Comment;State;Start;Elapsed;SubmitLine\n\"a;b\";1+0;c;d;FAILED;1767600000;1-00:00:05;e\n",
		stepsAsText([]ranStep{{0, 3600, 2, 9, 415, 208}}), commented("AdminComment|JobID|State|Start|End|TotalCPU|Comment", "AdminComment", "a|b\n"+idleBlob))
}

func FuzzSacctJSON(f *testing.F) {
	fuzz(f, `{"errors": [], "jobs": [`+jsonJob(`"job_id": 1`)+`]}`, stepsAsJSON([]ranStep{{0, 3600, 2, 9, 415, 208}}))
}
