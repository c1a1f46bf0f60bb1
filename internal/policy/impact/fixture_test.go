package impact_test

import (
	"cmp"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/alert"
	"gpuportal/internal/allocation"
	"gpuportal/internal/catalog"
	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/internal/policy"
	"gpuportal/internal/policy/impact"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/pgtest"
	"gpuportal/internal/site"
	"gpuportal/internal/stores"
	"gpuportal/internal/usage"
)

var today = time.Date(2025, time.June, 1, 19, 0, 0, 0, time.UTC)

// fixture replays only when it is told to.
type fixture struct {
	*impact.Store
	t        testing.TB
	siteID   string
	now      time.Time
	database *postgres.DB
	people   *account.Store
	drafts   *policy.Store
	ledger   *usage.Ledger
	projects *allocation.Store
	cluster  *cluster.Store
}

func open(t testing.TB, siteID string) *fixture {
	f := &fixture{t: t, siteID: siteID, now: today, database: pgtest.Open(t)}
	now := func() time.Time { return f.now }
	sites := must(catalog.OpenWithClock(t.Context(), f.database, slog.New(slog.DiscardHandler), now))
	all := stores.New(f.database, sites, now, alert.Mail{})
	f.people, f.drafts, f.ledger, f.projects = all.Accounts, all.Policy, all.Ledger, all.Projects
	f.cluster = cluster.New(f.database, sites, f.ledger, now) // Another server takes in the snapshots.
	f.Store = all.Replays
	return f
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func same[T any](t testing.TB, want, got T) {
	t.Helper()
	if diff := gocmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func amount(text string) job.Amount { return must(job.ParseAmount(text)) }

func day(text string) usage.Day { return must(usage.ParseDay(text)) }

func (f *fixture) edit(change func(*site.Site)) policy.Draft {
	return must(f.drafts.Edit(f.t.Context(), account.Operator(), f.siteID, func(s *site.Site) error { change(s); return nil }))
}

func allow(hours int) func(*site.Site) {
	return func(s *site.Site) { s.Queue("gpu_normal", "").Limits.MaxWalltime = time.Duration(hours) * time.Hour }
}

// charge sets the price of an hour on four A100s, which is 37.86.
func charge(price string) func(*site.Site) {
	return func(s *site.Site) { s.Rates[0].Terms[0].Price = amount(price) }
}

func (f *fixture) replay(d policy.Draft) impact.Replay {
	must(f.Of(f.t.Context(), account.Operator(), d))
	must(0, f.Work(f.t.Context()))
	return must(f.Of(f.t.Context(), account.Operator(), d))
}

func (f *fixture) award(code, first, last, sbu string) {
	ctx, by := f.t.Context(), account.Operator()
	p, err := f.projects.ByCode(ctx, access.Operator(), f.siteID, code)
	if err != nil {
		p = must(f.projects.Create(ctx, by, allocation.Project{Site: f.siteID, Code: code}, "test"))
	}
	period := must(f.projects.AddPeriod(ctx, by, p, allocation.Span{First: day(first), Last: day(last)}, "test"))
	must(0, f.projects.Post(ctx, by, p, allocation.Posting{Kind: allocation.Grant, Period: period.ID, Unit: "SBU", Amount: amount(sbu), Reason: "test"}))
}

// run is a job on whole A100 nodes at Cabeus. Left at zero, it is user01's in s1001 and gpu_normal, on one node, and ended today.
type run struct {
	user, group, queue     string
	nodes, daysAgo, status int
	asked, ran             time.Duration
}

func (r run) record(id int) string {
	nodes, end := max(1, r.nodes), today.AddDate(0, 0, -r.daysAgo).Add(time.Duration(id%3600-3600)*time.Second)
	vnodes := make([]string, nodes)
	for i := range vnodes {
		const chunk = "(H[0]:mem=62914560kb:ngpus=1:ncpus=16+H[1]:ngpus=1+H[2]:ngpus=1+H[3]:ngpus=1)"
		vnodes[i] = strings.ReplaceAll(chunk, "H", fmt.Sprintf("cab%02d", 1+(id+i)%128))
	}
	return fmt.Sprintf("06/01/2025 12:00:00;E;%d.pbspl4;user=%s group=%s jobname=train queue=%s start=%d end=%d Exit_status=%d exec_vnode=%s "+
		"Resource_List.select=%d:ncpus=16:ngpus=4:mem=60gb:model=mil_a100 Resource_List.place=scatter:excl "+
		"Resource_List.walltime=%s resources_used.walltime=%s\n",
		id, cmp.Or(r.user, "user01"), cmp.Or(r.group, "s1001"), cmp.Or(r.queue, "gpu_normal"), end.Add(-r.ran).Unix(), end.Unix(), r.status,
		strings.Join(vnodes, "+"), nodes, job.FormatClock(r.asked), job.FormatClock(r.ran))
}

// add numbers the jobs from 1.
func (f *fixture) add(runs ...run) {
	var log strings.Builder
	for i, r := range runs {
		log.WriteString(r.record(i + 1))
	}
	f.importText(log.String())
}

func (f *fixture) importText(text string) {
	in := usage.Import{Site: f.siteID, Diagnostic: func(p usage.Diagnostic) { f.t.Errorf("line %d: %s", p.Line, p.Message) }}
	must(f.ledger.ImportFile(f.t.Context(), in, "test", strings.NewReader(text)))
}

// ids lists the jobs on every page.
func (f *fixture) ids(d policy.Draft, filter impact.Filter) []string {
	var ids []string
	for filter.Replay = must(f.Of(f.t.Context(), account.Operator(), d)).ID(); ; {
		page := must(f.Jobs(f.t.Context(), account.Operator(), d, filter))
		for _, j := range page.Jobs {
			ids = append(ids, j.Facts.ID)
		}
		if filter.Before = page.Next; page.Next == 0 {
			return ids
		}
	}
}
