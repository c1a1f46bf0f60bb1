package demo

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/catalog"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/pgtest"
	"gpuportal/internal/usage"
)

type portal struct {
	t        *testing.T
	now      time.Time
	database *postgres.DB
	sites    *catalog.Catalog
	people   *account.Store
	projects *allocation.Store
	ledger   *usage.Ledger
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, now time.Time) *portal {
	t.Helper()
	p := &portal{t: t, now: now, database: pgtest.Open(t)}
	p.sites = must(catalog.Open(t.Context(), p.database, slog.New(slog.NewTextHandler(t.Output(), nil))))
	all := p.collector()
	p.people, p.projects, p.ledger = all.Accounts, all.Projects, all.Ledger
	return p
}

func openDemo(t *testing.T, now time.Time) *portal {
	t.Helper()
	p := open(t, now)
	p.ok(p.people.AddDemoPeople(t.Context()))
	return p
}

func (p *portal) ok(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *portal) fill() *portal {
	p.t.Helper()
	p.ok(p.collector().Fill(p.t.Context(), p.now))
	return p
}

func (p *portal) count(rows string) (n int) {
	p.t.Helper()
	p.ok(p.database.Pool.QueryRow(p.t.Context(), "SELECT count(*) FROM "+rows).Scan(&n))
	return n
}

func (p *portal) census() map[string]int {
	counts := map[string]int{}
	for table := range strings.FieldsSeq("projects project_members spending_caps award_periods award_entries award_requests saved_jobs audit_events runs") {
		counts[table] = p.count(table)
	}
	if found := must(p.ledger.Verify(p.t.Context())); len(found.Wrong) > 0 {
		p.t.Errorf("%d totals are wrong", len(found.Wrong))
	}
	return counts
}

func (p *portal) outlook(siteID, code string) (allocation.Balance, allocation.Forecast) {
	p.t.Helper()
	project := must(p.projects.ByCode(p.t.Context(), access.Operator(), siteID, code))
	standing := must(p.projects.Standing(p.t.Context(), access.Operator(), project, p.projects.Today(project)))
	if standing.Period == nil {
		p.t.Fatalf("%s has no period today", code)
	}
	b := standing.Balances[0]
	return b, b.Forecast(standing.Period.Span, standing.Day, must(p.projects.Pace(p.t.Context(), access.Operator(), project, b.Unit, standing.Day)))
}

func TestTheStoryHoldsWhateverTheDate(t *testing.T) {
	for _, date := range []string{"2027-01-01T00:05:00Z", "2027-03-31T23:00:00Z", "2027-10-01T08:00:00Z", "2028-02-29T12:00:00Z", "2031-08-31T20:00:00Z"} {
		t.Run(date, func(t *testing.T) {
			t.Parallel()
			p := openDemo(t, must(time.Parse(time.RFC3339, date))).fill()
			if _, f := p.outlook("cabeus", "s1001"); f.RunsOut == 0 {
				t.Errorf("s1001 is not on course to run out: %+v", f)
			}
			if b, f := p.outlook("cabeus", "s1002"); f.Unused.Add(f.Unused).Cmp(b.Awarded) < 0 {
				t.Errorf("s1002 would leave %s of %s", f.Unused, b.Awarded)
			}
			for _, story := range stories {
				s, _ := p.sites.Site(story.site, p.now)
				for _, project := range must(p.projects.Projects(t.Context(), access.Operator(), s.ID)) {
					standing := must(p.projects.Standing(t.Context(), access.Operator(), project, p.projects.Today(project)))
					if b := standing.Balances[0]; len(standing.Obstacles(s)) > 0 || b.Spent.IsZero() || b.Left().Sign() <= 0 {
						t.Errorf("%s has spent %s of %s: %v", project, b.Spent, b.Awarded, standing.Obstacles(s))
					}
					if unfunded := must(p.projects.Unfunded(t.Context(), access.Operator(), project)); len(unfunded) > 0 || !strings.HasPrefix(project.Title, "Sample") {
						t.Errorf("%s has %v unfunded", project, unfunded)
					}
				}
			}
		})
	}
}

func TestEveryPageHasSomethingToShow(t *testing.T) {
	t.Parallel()
	p, ctx := openDemo(t, founded).fill(), t.Context()
	project := must(p.projects.ByCode(ctx, access.Operator(), "cabeus", "s1001"))
	members := must(p.projects.Members(ctx, access.Operator(), project))
	var strangers []string
	for _, day := range must(p.ledger.Totals(ctx, access.Operator(), usage.Filter{Site: "cabeus", Project: job.Some("s1001")}, usage.ByUser)) {
		if !members.Had(day.Key, day.Last) {
			strangers = append(strangers, day.Key)
		}
	}
	sums := must(p.ledger.Totals(ctx, access.Operator(), usage.Filter{Site: "cabeus", Project: job.Some("s1001")}, usage.Overall))[0]
	user, pi := must(p.people.Find(ctx, account.DemoUser)), must(p.people.Find(ctx, account.DemoPI))
	_, hiddenFromUser := p.projects.ByID(ctx, must(p.projects.Viewer(ctx, user)), must(p.projects.ByCode(ctx, access.Operator(), "cabeus", "s1003")).ID)
	_, hiddenFromPI := p.projects.ByID(ctx, must(p.projects.Viewer(ctx, pi)), must(p.projects.ByCode(ctx, access.Operator(), "cabeus", "s1003")).ID)
	s, _ := p.sites.Site("cabeus", p.now)
	blocks := must(p.projects.BlockUses(ctx, access.Operator(), must(p.projects.ByCode(ctx, access.Operator(), "aws-pcs", "llm"))))
	for what, holds := range map[string]bool{
		// A week of 9 nodes is 168 × 380.952.
		"a block in use":               len(blocks) == 1 && blocks[0].Price.String() == "63999.936" && blocks[0].Used > 0 && blocks[0].End.After(p.now),
		"avoidable spend of each kind": sums.IdleGPUs.Sign() > 0 && sums.Failed.Sign() > 0 && sums.TimedOut.Sign() > 0,
		"six months of usage":          sums.Last-sums.First >= 182,
		"a past period":                len(must(p.projects.Periods(ctx, access.Operator(), project))) == 2,
		"a former member":              len(members.Former()) == 1 && p.count("runs WHERE user_name = '"+members.Former()[0].User+"'") > 0,
		"one non-member":               slices.Equal(strangers, []string{"user019"}),
		"a cap":                        len(must(p.projects.Caps(ctx, access.Operator(), project, p.projects.Today(project)))) == 1,
		"saved jobs":                   len(must(p.projects.SavedJobs(ctx, user, s))) == 2,
		"a waiting request":            len(must(p.projects.Requests(ctx, access.Operator(), allocation.RequestFilter{Site: "cabeus", OnlyWaiting: true}))) == 1,
		"a hidden project":             errors.Is(hiddenFromUser, errcode.ErrNotFound) && errors.Is(hiddenFromPI, errcode.ErrNotFound),
		"runs of no project":           p.count("runs WHERE project_code NOT IN (SELECT code FROM projects)") > 0,
	} {
		if !holds {
			t.Errorf("the demo lacks %s", what)
		}
	}
}

func TestEachRunIsChargedWhatTheEngineEstimates(t *testing.T) {
	t.Parallel()
	p := openDemo(t, founded).fill()
	for _, story := range stories {
		s, _ := p.sites.Site(story.site, p.now)
		jobs := workloadOf(s, story, founded).endedBetween(founded.Add(-history), founded)
		if got := p.count("runs WHERE site_id = '" + s.ID + "'"); got != len(jobs) {
			t.Errorf("%s has %d runs of %d jobs", s.ID, got, len(jobs))
		}
		for _, j := range jobs {
			var amount, endState string
			row := p.database.Pool.QueryRow(t.Context(), "SELECT amount::text, ending FROM runs WHERE site_id = $1 AND job_id = $2", s.ID, j.run().ID)
			p.ok(row.Scan(&amount, &endState))
			if want := j.estimate.CostFor(j.elapsed()); !must(job.ParseAmount(amount)).Equal(want) || endState != string(j.endState) {
				t.Fatalf("%s %s and was charged %s, want %s and %s", j.options, endState, amount, j.endState, want)
			}
		}
	}
	for _, s := range p.sites.Sites(p.now) {
		r := must(p.collector().Accuracy.Read(t.Context(), access.Operator(), s.ID))
		if !r.Telling() || r.Percent() < 99 || s.ID == "cabeus" && r.Wrong == 0 {
			t.Errorf("the accuracy of %s is %+v", s.ID, r.Report)
		}
	}
}

func TestNothingIsDoubled(t *testing.T) {
	t.Parallel()
	want := openDemo(t, founded).fill().census()
	p := openDemo(t, founded)
	// Each attempt gets a little further than the last.
	for allowed := time.Millisecond; p.count("sample_sites") < 3; allowed += allowed / 2 {
		ctx, cancel := context.WithTimeout(t.Context(), allowed)
		_ = p.collector().Fill(ctx, p.now)
		cancel()
	}
	var servers sync.WaitGroup
	for range 3 {
		servers.Go(func() {
			if err := p.collector().Fill(t.Context(), p.now); err != nil {
				t.Error(err)
			}
		})
	}
	servers.Wait()
	if diff := cmp.Diff(want, p.fill().census()); diff != "" {
		t.Error(diff)
	}
}

func TestALaterStartTopsUpAndRenews(t *testing.T) {
	t.Parallel()
	p := openDemo(t, founded).fill()
	renamed := must(p.projects.ByCode(t.Context(), access.Operator(), "cabeus", "s1002"))
	p.ok(p.projects.Rename(t.Context(), account.Operator(), renamed, "s2002", renamed.Title, "test"))
	before := p.census()
	p.now = founded.Add(3 * job.Day)
	if after := p.fill().census(); after["runs"] <= before["runs"] || after["audit_events"] != before["audit_events"] {
		t.Errorf("three days took %v to %v", before, after)
	}

	p.now = founded.AddDate(2, 0, 0)
	if after := p.fill().census(); after["projects"] != before["projects"] {
		t.Errorf("two years took %v to %v", before, after)
	}
	for _, story := range stories {
		if b, _ := p.outlook(story.site, story.projects[0].code); b.Awarded.IsZero() || b.Spent.IsZero() {
			t.Errorf("%s has spent %s of %s", story.projects[0].code, b.Spent, b.Awarded)
		}
		if latest := must(p.ledger.Freshness(t.Context(), story.site)).LatestEnd; latest.After(p.now) || p.now.Sub(latest) > 5*job.Day {
			t.Errorf("the usage of %s reaches %v", story.site, latest)
		}
	}
}

func TestARealDatabaseGetsNoSamples(t *testing.T) {
	t.Parallel()
	p := open(t, founded)
	p.ok(p.people.Claim(t.Context(), false))
	if err := p.collector().Fill(t.Context(), p.now); err == nil || p.count("projects")+p.count("runs") > 0 {
		t.Errorf("the error is %v", err)
	}
}
