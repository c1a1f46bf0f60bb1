// Package spendtest runs a portal with a few projects and runs whose charges are easy to work out on paper.
package spendtest

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/slurm/sacct"
	"gpuportal/internal/usage"
	"gpuportal/web"
	"gpuportal/web/webtest"
)

// Site is where the projects are. An hour of one A100 costs 9.465 SBU there, and of one GH200 18.34.
const Site = "cabeus"

// Portal is a running portal on 1 March 2027, with its stores.
type Portal struct {
	*webtest.Portal
	// Project, Past and Current are set by Fill.
	Project       allocation.Project
	Past, Current allocation.Period

	t testing.TB
}

// Start serves a portal with no projects and no runs.
func Start(t testing.TB, adjust ...func(*web.Config)) *Portal {
	t.Helper()
	p := webtest.Start(t, adjust...)
	return &Portal{Portal: p, t: t}
}

// Runs are those that Fill imports. Those of s1001's current period cost 396.94 SBU, of which 226.57 in the last 30 days.
var Runs = []Run{
	{ID: 1, User: "ann", End: "2025-09-10 12:00", Hours: 2},                                // 18.93, before any period
	{ID: 2, User: "ann", End: "2026-09-30 23:00", Hours: 4},                                // 37.86, when it is October in UTC
	{ID: 3, User: "ann", End: "2026-10-05 12:00", Hours: 10, Name: "=1+1"},                 // 94.65
	{ID: 4, User: "bob", End: "2026-11-10 12:00", Hours: 8, Status: -29},                   // 75.72, timed out
	{ID: 5, User: "ann", End: "2027-02-10 12:00", Hours: 5, Place: "free:exclhost"},        // 189.3, of which 141.975 idle
	{ID: 6, User: "cat", End: "2027-02-20 12:00", Hours: 2, Queue: "gpu_devel", Status: 1}, // 18.93, failed
	{ID: 7, User: "eve", End: "2027-02-28 12:00", Hours: 1, GH200: true},                   // 18.34
	{ID: 8, User: "dan", End: "2027-02-28 13:00", Hours: 3, Group: "s2002"},                // 28.395
	{ID: 9, User: "cat", End: "2027-02-28 14:00", Hours: 6, Group: "s2002"},                // 56.79
}

// Fill adds two projects and imports Runs. In s1001, ann is the PI, max a manager and cat a member; bob has left, and eve
// was never in it. It had 100 SBU last year, and has 1,000 and today's correction of 10 in this. s2002 is dan's, with no award.
func (p *Portal) Fill() *Portal {
	p.t.Helper()
	for _, login := range []string{"ann", "max", "cat", "bob", "eve", "dan"} {
		p.Person(login, Site)
	}
	p.Project = p.AddProject(Site, "s1001",
		allocation.Newcomer{User: "ann", Role: access.PI}, allocation.Newcomer{User: "max", Role: access.Manager},
		allocation.Newcomer{User: "cat", Role: access.Member},
		allocation.Newcomer{User: "bob", Role: access.Member, Left: Day("2026-12-31")})
	p.AddProject(Site, "s2002", allocation.Newcomer{User: "dan", Role: access.PI})
	p.Past, p.Current = p.AddPeriod(p.Project, "2025-10-01", "2026-09-30"), p.AddPeriod(p.Project, "2026-10-01", "2027-09-30")
	p.Post(p.Project, p.Past, allocation.Grant, "100", "SBU")
	p.Post(p.Project, p.Current, allocation.Grant, "1000", "SBU")
	p.Post(p.Project, p.Current, allocation.Correction, "10", "SBU")
	p.Import(Site, Log(Runs...))
	return p
}

// Must returns a value, and panics on an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Day reads the form 2026-10-01.
func Day(text string) usage.Day { return Must(usage.ParseDay(text)) }

// AddProject adds a project with its members.
func (p *Portal) AddProject(siteID, code string, members ...allocation.Newcomer) allocation.Project {
	added := Must(p.Projects.Create(p.t.Context(), account.Operator(), allocation.Project{Site: siteID, Code: code, Title: "Sample"}, "test"))
	for _, m := range members {
		Must(0, p.Projects.AddMember(p.t.Context(), account.Operator(), added, m, "test"))
	}
	return added
}

// AddPeriod adds an award period.
func (p *Portal) AddPeriod(to allocation.Project, first, last string) allocation.Period {
	return Must(p.Projects.AddPeriod(p.t.Context(), account.Operator(), to, allocation.Span{First: Day(first), Last: Day(last)}, "test"))
}

// Post makes an entry, whose reason is one that a spreadsheet would take for a formula.
func (p *Portal) Post(to allocation.Project, period allocation.Period, kind allocation.EntryKind, amount, unit string) {
	posting := allocation.Posting{Kind: kind, Period: period.ID, Unit: unit, Amount: Must(job.ParseAmount(amount)), Reason: "@agreed"}
	Must(0, p.Projects.Post(p.t.Context(), account.Operator(), to, posting))
}

// Import puts an accounting file into the ledger.
func (p *Portal) Import(siteID, content string) {
	p.t.Helper()
	problem := func(problem usage.Diagnostic) {
		if problem.Message != sacct.Forgeable {
			p.t.Errorf("line %d: %s", problem.Line, problem.Message)
		}
	}
	Must(p.Ledger.ImportFile(p.t.Context(), usage.Import{Site: siteID, Diagnostic: problem}, "test", strings.NewReader(content)))
}

// RunID returns the ledger's id for a job of Site.
func (p *Portal) RunID(jobID string) int64 {
	return Must(p.Ledger.Runs(p.t.Context(), access.Operator(), usage.RunFilter{Filter: usage.Filter{Site: Site}, JobID: jobID}, "", 1)).Runs[0].ID
}

// Login returns a client that is signed in as someone who exists.
func (p *Portal) Login(login string) *webtest.Client { return p.As(p.Find(login)) }

// Rows returns the body rows of the tables under a selector, with " | " between cells that have text.
func Rows(reply *webtest.Reply, selector string) []string {
	return reply.Page.Find(selector + " tbody tr").Map(func(_ int, row *goquery.Selection) string {
		var cells []string
		for _, cell := range row.Children().EachIter() {
			if words := strings.Fields(cell.Text()); len(words) > 0 {
				cells = append(cells, strings.Join(words, " "))
			}
		}
		return strings.Join(cells, " | ")
	})
}

// Run is a PBS job that asked for one GPU. Left at zero, it is one of s1001 that completed on an A100 in gpu_normal.
type Run struct {
	ID, Hours, Status int
	// End is on the site's clocks.
	End, User, Group, Name, Queue, Place string
	// Vnodes takes the place of the one vnode that it would get.
	Vnodes string
	GH200  bool
	// Means is what Altair's hook wrote of its GPUs, such as gpu0:0%+gpu1:40%.
	Means string
}

// Log writes an accounting record of each run. Its time limit is the time that it ran.
func Log(runs ...Run) string {
	var log strings.Builder
	zone := Must(time.LoadLocation("America/Los_Angeles"))
	for _, r := range runs {
		server, model, vnode := "pbspl4", "mil_a100", "cab01[0]"
		if r.GH200 {
			server, model, vnode = "pbs05a", "gh200", "cgh01"
		}
		end := Must(time.ParseInLocation("2006-01-02 15:04", r.End, zone))
		fmt.Fprintf(&log, "%s;E;%d.%s;user=%s group=%s jobname=%s queue=%s start=%d end=%d Exit_status=%d exec_vnode=%s "+
			"Resource_List.ncpus=4 Resource_List.ngpus=1 Resource_List.nodect=1 Resource_List.select=1:ncpus=4:ngpus=1:mem=24gb:model=%s "+
			"Resource_List.place=%s Resource_List.walltime=%02d:00:00 resources_used.walltime=%02[14]d:00:00",
			end.Format("01/02/2006 15:04:05"), r.ID, server, r.User, cmp.Or(r.Group, "s1001"), cmp.Or(r.Name, "train"), cmp.Or(r.Queue, "gpu_normal"),
			end.Unix()-int64(r.Hours)*3600, end.Unix(), r.Status, cmp.Or(r.Vnodes, "("+vnode+":ncpus=4:ngpus=1:mem=25165824kb)"),
			model, cmp.Or(r.Place, "free"), r.Hours)
		if r.Means != "" {
			log.WriteString(" resources_used.GPU_smUtilization_average_per_node_gpu=cab01:(" + r.Means + ")")
		}
		log.WriteString("\n")
	}
	return log.String()
}

// Sacct writes sacct's output for one-hour jobs of an account on 27 February 2027. Each row holds JobID|User|Partition|QOS|NodeList|AllocTRES.
func Sacct(account string, rows ...string) string {
	var text strings.Builder
	text.WriteString("Account|State|Start|End|ElapsedRaw|JobID|User|Partition|QOS|NodeList|AllocTRES\n")
	for _, row := range rows {
		text.WriteString(account + "|COMPLETED|2027-02-27T08:00:00|2027-02-27T09:00:00|3600|" + row + "\n")
	}
	return text.String()
}
