package usage_test

import (
	"fmt"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"gpuportal/internal/access"
	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/pgtest"
	"gpuportal/internal/site"
	"gpuportal/internal/site/builtin"
	"gpuportal/internal/site/sitefile"
	"gpuportal/internal/usage"
)

// fixture is a ledger in a database of its own, with the built-in sites and slurm-lab.
type fixture struct {
	*usage.Ledger
	t        testing.TB
	database *postgres.DB
	sites    *catalog.Catalog
	problems []usage.Diagnostic
}

func open(t testing.TB) *fixture {
	t.Helper()
	f := &fixture{t: t, database: pgtest.Open(t)}
	f.sites = must(catalog.Open(t.Context(), f.database, slog.New(slog.DiscardHandler)))
	f.Ledger = usage.New(f.database, f.sites, time.Now)
	f.publish(siteFile("slurm-lab", nil))
	return f
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func siteFile(id string, change func(*site.Site)) *site.Site {
	s, err := builtin.Load(id)
	if err != nil {
		s = must(sitefile.Load("../../examples/sites/" + id + ".yaml"))
	}
	if change != nil {
		change(s)
	}
	return s
}

func (f *fixture) publish(s *site.Site) {
	must(f.sites.Publish(f.t.Context(), catalog.Publication{Site: s, By: "test", Reason: "test"}))
}

func (f *fixture) importText(siteID, content string) usage.Report {
	in := usage.Import{
		Site: siteID, IsProject: func(code string) bool { return code == "s1001" || code == "physics" },
		Diagnostic: func(p usage.Diagnostic) { f.problems = append(f.problems, p) },
	}
	return must(f.ImportFile(f.t.Context(), in, "test", strings.NewReader(content)))
}

func (f *fixture) all(siteID string) []usage.Run {
	var runs []usage.Run
	for run, err := range f.Walk(f.t.Context(), access.Operator(), usage.Filter{Site: siteID}) {
		runs = append(runs, must(run, err))
	}
	return runs
}

func (f *fixture) verify() {
	f.t.Helper()
	if v := must(f.Verify(f.t.Context())); v.Wrong != nil {
		f.t.Errorf("totals are not the sums of their runs: %+v", v.Wrong)
	}
}

func capture(name string) string {
	return string(must(os.ReadFile("../scheduler/accounting/testdata/" + name)))
}

func amount(text string) job.Amount { return must(job.ParseAmount(text)) }

func same[T any](t testing.TB, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(usage.Report{}, "First", "Last"), cmpopts.IgnoreFields(usage.Run{}, "Import")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// monday is before any revision was published, and 08:00 in Los Angeles.
var monday = time.Date(2025, 3, 3, 16, 0, 0, 0, time.UTC)

// pbsJob writes an E record. Left at zero it is an hour on one A100 of Cabeus, which costs 9.465.
type pbsJob struct {
	id                      int
	user, group, queue      string
	selected, place, vnodes string
	start                   time.Time
	length                  time.Duration
	status                  int
}

func (j pbsJob) String() string {
	or := func(text, fallback string) string {
		if text == "" {
			return fallback
		}
		return text
	}
	if j.start.IsZero() {
		j.start = monday
	}
	if j.length == 0 {
		j.length = time.Hour
	}
	start, end := j.start.Unix(), j.start.Add(j.length).Unix()
	return fmt.Sprintf("03/03/2025 09:00:00;E;%d.pbspl4;user=%s group=%s project=_pbs_project_default jobname=train queue=%s "+
		"ctime=%d qtime=%[5]d etime=%[5]d start=%[5]d exec_vnode=%s Resource_List.mem=24gb Resource_List.ncpus=4 "+
		"Resource_List.nodect=1 Resource_List.place=%s Resource_List.select=%s Resource_List.walltime=08:00:00 session=560 end=%d "+
		"Exit_status=%d resources_used.cpupercent=98 resources_used.cput=00:10:00 resources_used.mem=7068kb resources_used.ncpus=4 "+
		"resources_used.vmem=10380kb resources_used.walltime=%s run_count=1\n",
		j.id, or(j.user, "ann"), or(j.group, "s1001"), or(j.queue, "gpu_normal"), start,
		or(j.vnodes, "(cab01[0]:ncpus=4:ngpus=1:mem=25165824kb)"), or(j.place, "free"),
		or(j.selected, "1:ncpus=4:ngpus=1:mem=24gb:model=mil_a100"), end, j.status, job.FormatClock(j.length))
}

func logOf(jobs ...pbsJob) string {
	var log strings.Builder
	for _, j := range jobs {
		log.WriteString(j.String())
	}
	return log.String()
}

const sacctHeader = "JobID|User|Account|State|Start|End|ElapsedRaw|Partition|QOS|NodeList|AllocTRES|ReqTRES\n"

// sacctHour writes a row for an hour's run. The rest is the row from Partition on.
func sacctHour(id int, rest string) string {
	return fmt.Sprintf("%d|ann|physics|COMPLETED|2025-03-03T08:00:00|2025-03-03T09:00:00|3600|%s\n", id, rest)
}
