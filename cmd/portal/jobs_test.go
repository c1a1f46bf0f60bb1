package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rivo/uniseg"

	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
	"gpuportal/web/spend/spendtest"
)

// terminal runs portal jobs against a portal.
type terminal struct {
	*spendtest.Portal
	t testing.TB
}

func openTerminal(t testing.TB, p *spendtest.Portal, login string) terminal {
	t.Setenv("PORTAL_URL", p.URL)
	t.Setenv("PORTAL_TOKEN", p.Token(p.Find(login), account.ReadJobs, account.ReadUsage))
	return terminal{p, t}
}

// jobs returns what the command printed, or its error.
func (term terminal) jobs(args ...string) string {
	var out bytes.Buffer
	root := newRootCommand()
	root.SetOut(&out)
	root.SetArgs(append([]string{"jobs"}, args...))
	if err := root.ExecuteContext(term.t.Context()); err != nil {
		return "error: " + err.Error()
	}
	return out.String()
}

// want compares without regard to spaces.
func (term terminal) want(args string, phrases ...string) {
	term.t.Helper()
	output := term.jobs(strings.Fields(args)...)
	for _, phrase := range phrases {
		if !strings.Contains(strings.Join(strings.Fields(output), " "), phrase) {
			term.t.Errorf("portal jobs %s lacks %q:\n%s", args, phrase, output)
		}
	}
}

// live is a job of ann's on one A100, at 9.465 SBU an hour, with a limit of four hours. It waits unless it has run for some.
func (term terminal) live(id, name string, hours int) job.Live {
	const selected = "1:ncpus=4:ngpus=1:mem=24gb:model=mil_a100"
	one := job.Allotment{Nodes: 1, Resources: job.Resources{CPUs: 4, GPUs: 1, Mem: 24 * job.GiB}}
	l := job.Live{
		ID: id, Name: name, State: job.Queued, User: "ann", Group: "s1001", Queue: "gpu_normal", Submitted: term.Now().Add(-5 * time.Hour),
		Walltime: job.Some(4 * time.Hour), Asked: one, Select: selected, Place: "free", Options: []string{"-l", "select=" + selected, "-l", "place=free"},
	}
	if array, _, isTask := strings.Cut(id, "["); isTask {
		l.Array = array
	}
	if hours > 0 {
		l.State, l.Start, l.Assigned, l.ExecVnode = job.Running, term.Now().Add(-time.Duration(hours)*time.Hour), one, "(cab01[0]:ncpus=4:ngpus=1:mem=25165824kb)"
	}
	return l
}

var oneNode = []job.Node{{Name: "cab01", Vnodes: []job.VnodeState{{Name: "cab01[0]", Has: job.Resources{CPUs: 16, GPUs: 1, Mem: 60 * job.GiB}}}}}

func (term terminal) list(jobs ...job.Live) {
	must(term.Cluster.Ingest(term.t.Context(), spendtest.Site, job.Snapshot{Server: "pbspl4", Taken: term.Now(), Interval: time.Minute, Nodes: oneNode, Jobs: jobs}))
	must(term.Cluster.Ingest(term.t.Context(), spendtest.Site, job.Snapshot{Server: "pbs05a", Taken: term.Now(), Interval: time.Minute, Nodes: oneNode}))
}

// end puts a started job's run into the ledger.
func (term terminal) end(l job.Live, hours int, how job.EndState) {
	run := l.RunFor("pbspl4", time.Duration(hours)*time.Hour)
	run.EndState = how
	must(term.Cluster.AddRuns(term.t.Context(), usage.Import{Site: spendtest.Site}, "pbspl4", []job.Run{run}, ""))
}

func (term terminal) post(route, body string) {
	admin := term.As(nil)
	admin.Header.Set("Authorization", "Bearer "+term.Token(nil, account.WriteUsage, account.WriteProjects))
	admin.Do(http.MethodPost, "/api/v1/sites/"+route, "application/json", strings.NewReader(body)).Want(http.StatusCreated)
}

func TestJobsListsOnlyTheCallersOwn(t *testing.T) {
	term := openTerminal(t, spendtest.Start(t).Fill(), "ann")
	cats, array, tooLong := term.live("23", "train", 1), term.live("22[]", "align-2", 0), term.live("24", "long", 0)
	cats.User, array.Tasks, tooLong.Walltime = "cat", 3, job.Some(900*time.Hour)
	term.list(term.live("20", "align-1", 2), term.live("22[1]", "align-2", 1), array, cats, tooLong)
	term.post("cabeus/refunds", `{"jobs": ["5"], "amount": "9.3", "reason": "Slow"}`)

	// The total is 180 + 3 × 9.465 so far, and 180 + 5 × 37.86 at most.
	want := `Jobs of ann at cabeus, from 2027-01-31 to 2027-03-01

JOB     NAME     PROJECT  STATE       ENDED          COST  AT MOST  UNIT
20      align-1  s1001    running                   18.93    37.86  SBU
22[] *  align-2  s1001    running                   9.465   151.44  SBU
24 *    long     s1001    cannot run
5 *     train    s1001    completed   Feb 10 12:00    180           SBU
* 22[]: An array, with 1 running and 3 waiting.
* 24: gpu_normal allows 24 h and this job asks for 900 h. Split the work into shorter jobs.
* 5: Its price was 189.3 SBU, of which 9.3 was refunded.

Total for 1 finished, 2 running and 4 waiting: 208.395 SBU so far, and at most 369.3. That leaves
  out 9.3 that was refunded.
The latest job in the site's ledger ended at 2027-02-28 14:00 PST.
The queue of pbspl4 was listed at 04:00:00 PST, so newer jobs are not shown yet.
The queue of pbs05a was listed at 04:00:00 PST, so newer jobs are not shown yet.
`
	if diff := cmp.Diff(want, term.jobs()); diff != "" {
		t.Errorf("for a PI (-want +got):\n%s", diff)
	}
	term.want("--project s1001 --days 200", "Total for 3 finished, 2 running and 4 waiting: 340.905 SBU")
	term.want("--project s2002", "No jobs of ann at cabeus in “s2002”")
	term.want("--from 2026-09-30 --to 2026-10-05", "Total for 2 finished: 132.51 SBU.")
	term.want("--to 2026-10-05 --days 5", "Total for 1 finished: 94.65 SBU.")
	term.want("--from 2025-01-01 --limit 1", "UNIT 20 align-1 s1001 running 18.93 37.86 SBU 5 * train s1001 completed 2027-02-10 180 SBU *",
		"cut short by --limit 1", "Total for 4 finished, 2 running and 4 waiting: 359.835 SBU")
	term.want("--name align-*", "Total for 2 running and 3 waiting: 28.395 SBU so far, and at most 189.3.")
	term.want("--json", `"so_far": "28.395", "at_most": "189.3"`, `"runs": 1, "drawn": "180", "refunded": "9.3", "prepaid": "0"`, `"job": "5"`)

	admin := term.SiteAdmin("admin", spendtest.Site)
	must(0, term.Accounts.SetSchedulerUser(t.Context(), account.Operator(), admin.ID, spendtest.Site, "root", "test"))
	openTerminal(t, term.Portal, "admin").want("", "No jobs of root at cabeus", "The queue of pbspl4 was listed at 04:00:00 PST")
}

func TestJobsCountsOnceWhatEndedSinceTheSnapshot(t *testing.T) {
	term := openTerminal(t, spendtest.Start(t).Fill(), "ann")
	ends, requeued, resized := term.live("20", "x-ends", 1), term.live("21", "x-requeued", 1), term.live("23", "x-resized", 3)
	task, rest := term.live("22[1]", "x-array", 1), term.live("22[]", "x-array", 0)
	rest.Tasks = 3
	term.list(ends, requeued, resized, task, rest)
	term.Advance(time.Hour)
	term.end(ends, 2, job.Completed)
	term.end(requeued, 2, job.Requeued)
	term.end(resized, 1, job.Resized)
	term.end(task, 2, job.Completed)
	term.end(term.live("22[2]", "x-array", 1), 1, job.Failed)

	term.want("--by-name --name x-*", "NAME FINISHED RUNNING WAITING COST AT MOST UNIT "+
		"x-array 2 2 28.395 104.115 SBU x-ends 1 18.93 SBU x-requeued 1 1 18.93 56.79 SBU x-resized 1 1 28.395 37.86 SBU",
		"Total for 5 finished, 1 running and 3 waiting: 94.65 SBU so far, and at most 217.695.",
		"The listing of pbspl4 is out of date")
	term.want("--name x-ends", "UNIT 20 x-ends s1001 completed Mar 01 05:00 18.93 SBU Total for 1 finished: 18.93 SBU.")

	// The next snapshot has the requeued job running again, and its first run still counts once.
	term.Advance(time.Hour)
	term.list(term.live("21", "x-requeued", 1))
	term.want("--name x-requeued", "Total for 1 finished and 1 running: 28.395 SBU so far, and at most 56.79.")
}

func TestJobsCountsOnceWhatEndsWhileItAsks(t *testing.T) {
	term := openTerminal(t, spendtest.Start(t).Fill(), "ann")
	ends := term.live("20", "ends", 1)
	term.list(ends)
	var once sync.Once
	between := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/usage/names") {
			once.Do(func() { term.end(ends, 1, job.Completed) })
		}
		http.Redirect(w, r, term.URL+r.RequestURI, http.StatusTemporaryRedirect)
	}))
	defer between.Close()
	term.want("--name ends --server "+between.URL, "Total for 1 finished: 9.465 SBU.")
}

func TestJobsKeepsUnitsAndPrepaidAndUnpricedRunsApart(t *testing.T) {
	p := spendtest.Start(t)
	p.Person("pi", "aws-pcs", "cirrus", spendtest.Site)
	funded := p.AddProject("aws-pcs", "train")
	p.Post(funded, p.AddPeriod(funded, "2027-01-01", "2027-12-31"), allocation.Grant, "100000", "USD")
	// Ten hours and one on 36 GPUs, at 380.952 an hour.
	p.Import("aws-pcs", "JobID|Account|State|Start|End|User|Partition|NodeList|AllocTRES\n"+
		"1|train|COMPLETED|2027-02-10T11:30:00|2027-02-10T21:30:00|pi|ultra|ultra-[1-9]|cpu=1296,gres/gpu=36,node=9\n"+
		"2|train|COMPLETED|2027-02-20T11:30:00|2027-02-20T12:30:00|pi|ultra|ultra-[1-9]|cpu=1296,gres/gpu=36,node=9\n"+
		"3|train|COMPLETED|2027-02-21T11:30:00|2027-02-21T12:30:00|pi|ultra||\n")
	p.Import(spendtest.Site, spendtest.Log(spendtest.Run{ID: 1, User: "pi", End: "2027-02-10 12:00", Hours: 1}))
	term := openTerminal(t, p, "pi")
	term.post("aws-pcs/projects/train/blocks", `{"offer": "u-p6e-gb200x72", "start": "2027-02-10T11:30:00Z", "end": "2027-02-11T11:30:00Z", "amount": "18000", "reason": "Order"}`)

	term.want("", "Feb 10 21:30 0.00 USD", "* 1: A prepaid block covered its price of 3,809.52 USD.", "Feb 21 12:30 no price", "* 3: ",
		"With no price, and in no total: 1 finished.", "Total for 2 finished: 380.95 USD. Prepaid blocks covered another 3,809.52.",
		"Total for 1 finished: 9.465 SBU.", "no listing of pbspl4 or pbs05a")
	term.want("--site AWS-PCS --by-name", "(no name) 1 no price (no name) 2 380.95 USD")
	if output := term.jobs(); strings.Contains(output, "cirrus") {
		t.Errorf("a site with no jobs is shown:\n%s", output)
	}
}

func TestJobsDoubtsLiveJobsInABlockOrWithNoLimit(t *testing.T) {
	p := spendtest.Start(t)
	p.Person("pi", "aws-pcs")
	funded := p.AddProject("aws-pcs", "train")
	p.Post(funded, p.AddPeriod(funded, "2027-01-01", "2027-12-31"), allocation.Grant, "100000", "USD")
	term := openTerminal(t, p, "pi")
	term.post("aws-pcs/projects/train/blocks", `{"offer": "u-p6e-gb200x72", "start": "2027-02-28T11:30:00Z", "end": "2027-03-02T11:30:00Z", "amount": "36000", "reason": "Order"}`)
	covered := job.Live{
		ID: "1", Name: "covered", State: job.Running, User: "pi", Account: "train", Queue: "ultra", NodeList: "ultra-[1-9]", Start: p.Now().Add(-time.Hour),
		Walltime: job.Some(10 * time.Hour), Assigned: job.Allotment{Nodes: 9, Resources: job.Resources{CPUs: 1296, GPUs: 36}},
	}
	endless := covered
	endless.ID, endless.Name, endless.Account, endless.Walltime = "2", "endless", "other", job.Optional[time.Duration]{}
	must(p.Cluster.Ingest(t.Context(), "aws-pcs", job.Snapshot{Taken: p.Now(), Interval: time.Minute, Nodes: oneNode, Jobs: []job.Live{covered, endless}}))
	term.want("--name covered", "running 380.95 3,809.52 USD * 1: A prepaid block covers the job", "The price of 1 live job is not certain.")
	term.want("", "running 380.95 no limit USD", "Total for 2 running: 761.90 USD so far, with no limit on the rest.")
}

func TestJobsMatchesNamesAndShowsThemAsText(t *testing.T) {
	term := openTerminal(t, spendtest.Start(t).Fill(), "ann")
	names := []string{"a_1", "ab1", "Ab1", "a%", "a*", `a\b`, "\x1b[2J\nTotal\t\u202e", strings.Repeat("漢", 80) + "-7"}
	var listed []job.Live
	for i, name := range names {
		term.end(term.live(fmt.Sprint(100+i), name, 1), 1, job.OutOfMemory)
		listed = append(listed, term.live(fmt.Sprint(1234567890+i), name, 0))
	}
	term.list(listed...)
	for pattern, matches := range map[string]int{"a_1": 1, "a?1": 2, "a*": 5, "a%": 1, `a\*`: 1, `a\b`: 1, `a\\b`: 1, "*1": 3, "*漢-?": 1} {
		term.want("--name "+pattern, fmt.Sprintf("Total for %d finished and %[1]d waiting", matches))
	}
	for _, pattern := range []string{"a", `a\`, "'--", "\xff"} {
		term.want("--name "+pattern, "No jobs")
	}
	for _, args := range []string{"--days=30", "--by-name"} {
		term.want(args, `\u001b[2J\n`, "漢…", "漢-7")
		for line := range strings.Lines(term.jobs(args)) {
			if uniseg.StringWidth(line) > 100 || strings.ContainsAny(line, "\x1b\t\u202e") {
				t.Errorf("%s prints %q", args, line)
			}
		}
	}
}

func TestJobsJoinsPagesOfNamesAndKeepsTheTotalWhole(t *testing.T) {
	p := spendtest.Start(t).Fill()
	runs := make([]spendtest.Run, 600)
	for i := range runs {
		runs[i] = spendtest.Run{ID: 100 + i, User: "ann", Name: fmt.Sprintf("step-%03d", i), End: "2027-02-15 12:00", Hours: 1}
	}
	p.Import(spendtest.Site, spendtest.Log(runs...))
	// Her runs under a former name are still hers.
	must(0, p.Accounts.SetSchedulerUser(t.Context(), account.Operator(), p.Find("ann").ID, spendtest.Site, "anne", "test"))
	p.Import(spendtest.Site, spendtest.Log(spendtest.Run{ID: 99, User: "anne", Name: "step-000", End: "2027-03-01 03:00", Hours: 1}))
	term := openTerminal(t, p, "ann")
	term.want("--by-name --name step-* --limit 2", "step-000 2 18.93 SBU step-001 1 9.465 SBU The list is cut short", "Total for 601 finished: 5,688.465 SBU.")
	for limit, cut := range map[int]bool{500: true, 599: true, 600: false} {
		var report jobsReport
		must(0, json.Unmarshal([]byte(term.jobs("--by-name", "--name=step-*", "--json", fmt.Sprint("--limit=", limit))), &report))
		at := report.Sites[0]
		if len(at.RunNames) != limit || at.RunsCut != cut || at.RunNames[limit-1].Name != fmt.Sprintf("step-%03d", limit-1) {
			t.Errorf("--limit %d gives %d names, and cut is %t", limit, len(at.RunNames), at.RunsCut)
		}
	}
}

func TestJobsSaysWhyItCannotAnswer(t *testing.T) {
	term := openTerminal(t, spendtest.Start(t).Fill(), "ann")
	for args, says := range map[string]string{
		"align-1 align-2":                    "put a pattern in quotes",
		"--name=":                            "--name needs",
		"--name " + strings.Repeat("*", 501): "500",
		"--days 0":                           "--days takes a number from 1 to 3,660",
		"--limit 10001":                      "--limit takes a number from 1 to 10,000",
		"--from yesterday":                   "--from: “yesterday” is not a date",
		"--from 2027-02-02 --to 2027-02-01":  "is before the first",
		"--site nowhere":                     "no site “nowhere”",
		"--site cirrus":                      "no scheduler user name at cirrus",
	} {
		term.want(args, "error: ", says)
	}
	for says, token := range map[string]string{
		"lacks the scope usage:read":         term.Token(term.Find("ann"), account.ReadJobs),
		"lacks the scope jobs:read":          term.Token(term.Find("ann"), account.ReadUsage),
		"no scheduler user name at any site": term.Token(term.PortalAdmin("admin"), account.ReadJobs, account.ReadUsage),
		"use a personal token":               term.Token(nil, account.ReadJobs, account.ReadUsage),
	} {
		t.Setenv("PORTAL_TOKEN", token)
		term.want("", "error: ", says)
	}
}
