package alert

import (
	"log/slog"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/accuracy"
	"gpuportal/internal/allocation"
	"gpuportal/internal/catalog"
	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/internal/mail"
	"gpuportal/internal/postgres/pgtest"
	"gpuportal/internal/usage"
)

const (
	siteID = "cirrus"
	unit   = "GPU-hours"
)

var operator = account.Operator()

// centre has one project, with 1,000 GPU-hours for 2027. Its clock starts on 1 March.
type centre struct {
	*Store
	t       testing.TB
	log     *slog.Logger
	clock   time.Time
	runs    int
	project allocation.Project
	period  allocation.Period

	pi, manager, member, admin *account.Person
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func day(text string) usage.Day { return must(usage.ParseDay(text)) }

func start(t testing.TB, sender *mail.Sender) *centre {
	t.Helper()
	if test, isTest := t.(*testing.T); isTest {
		test.Parallel()
	}
	c := &centre{t: t, log: slog.New(slog.NewTextHandler(t.Output(), nil))}
	c.setDay("2027-03-01")
	database := pgtest.Open(t)
	sites := must(catalog.Open(t.Context(), database, c.log))
	now := func() time.Time { return c.clock }
	people, ledger := account.New(database, sites, now), usage.New(database, sites, now)
	live := cluster.New(database, sites, ledger, now)
	projects := allocation.New(database, sites, people, ledger, live, now)
	c.Store = New(database, sites, people, projects, ledger, live, accuracy.New(sites, ledger, now), mailBy(sender), now)
	c.project = must(c.projects.Create(t.Context(), operator, allocation.Project{Site: siteID, Code: "tc1", Title: "Proteins"}, "test"))
	c.period = c.addPeriod("2027-01-01", "2027-12-31", 1_000)
	c.pi, c.manager, c.member = c.join("pi", access.PI), c.join("manager", access.Manager), c.join("member", access.Member)
	c.admin = c.adminOf("admin", siteID)
	return c
}

func mailBy(sender *mail.Sender) Mail {
	return Mail{sender, func(a Alert) string { return "https://portal.example.org/" + string(a.Kind) }}
}

// server is another process on the same database.
func (c *centre) server(sender *mail.Sender) *Store {
	return New(c.database, c.sites, c.people, c.projects, c.ledger, c.cluster, c.accuracy, mailBy(sender), c.now)
}

func (c *centre) ok(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *centre) setDay(text string) { c.clock = day(text).Time().Add(12 * time.Hour) }

func (c *centre) person(login string) *account.Person {
	p := must(c.people.Add(c.t.Context(), operator, account.Details{Login: login, Email: login + "@example.org"}))
	c.ok(c.people.SetSchedulerUser(c.t.Context(), operator, p.ID, siteID, login, ""))
	return must(c.people.Person(c.t.Context(), p.ID))
}

func (c *centre) join(login string, role access.Role) *account.Person {
	c.ok(c.projects.AddMember(c.t.Context(), operator, c.project, allocation.Newcomer{User: login, Role: role}, "test"))
	return c.person(login)
}

func (c *centre) adminOf(login, siteID string) *account.Person {
	p := c.person(login)
	c.ok(c.people.SetSiteAdmin(c.t.Context(), operator, p.ID, siteID, true, ""))
	return must(c.people.Person(c.t.Context(), p.ID))
}

func (c *centre) addPeriod(first, last string, award int64) allocation.Period {
	c.period = must(c.projects.AddPeriod(c.t.Context(), operator, c.project, allocation.Span{First: day(first), Last: day(last)}, "test"))
	if award > 0 {
		c.grant(award)
	}
	return c.period
}

func (c *centre) grant(amount int64) {
	posting := allocation.Posting{Kind: allocation.Grant, Period: c.period.ID, Unit: unit, Amount: job.Whole(amount), Reason: "test"}
	c.ok(c.projects.Post(c.t.Context(), operator, c.project, posting))
}

// spend imports a run on one GPU that has just ended.
func (c *centre) spend(hours int) {
	c.runs++
	run := job.Run{
		ID: strconv.Itoa(c.runs), User: "member", Account: c.project.Code, Queue: "gpu-cascade", NodeList: "cascade01", EndState: job.Completed,
		Start: c.clock.Add(-time.Duration(hours) * time.Hour), End: c.clock,
		Assigned: job.Allotment{Nodes: 1, Resources: job.Resources{CPUs: 10, GPUs: 1}},
	}
	must(c.ledger.ImportRuns(c.t.Context(), usage.Import{Site: siteID}, []job.Run{run}, nil))
}

func (c *centre) set(s Settings) { c.ok(c.SetSettings(c.t.Context(), c.pi, c.project, s, "test")) }

// news takes a person's unread alerts, the oldest first.
func (c *centre) news(who *account.Person) []Alert {
	alerts := slices.DeleteFunc(must(c.Inbox(c.t.Context(), who, 0)).Alerts, func(a Alert) bool { return a.Read })
	if slices.Reverse(alerts); len(alerts) > 0 {
		c.ok(c.MarkRead(c.t.Context(), who, 0, alerts[len(alerts)-1].ID))
	}
	return alerts
}

func (c *centre) expectOf(who *account.Person, subjects ...string) []Alert {
	c.t.Helper()
	alerts := c.news(who)
	var got []string
	for _, a := range alerts {
		got = append(got, a.Subject)
	}
	if diff := cmp.Diff(subjects, got); diff != "" {
		c.t.Fatalf("the new alerts of %s (-want +got):\n%s", who.Login, diff)
	}
	return alerts
}

// expect has several servers look at once, and checks what is new to the PI.
func (c *centre) expect(subjects ...string) []Alert {
	c.t.Helper()
	c.together(func() error { return c.server(c.mail.Sender).Raise(c.t.Context()) })
	return c.expectOf(c.pi, subjects...)
}

func (c *centre) together(work func() error) {
	var servers sync.WaitGroup
	for range 3 {
		servers.Go(func() {
			if err := work(); err != nil {
				c.t.Error(err)
			}
		})
	}
	servers.Wait()
}

func (c *centre) expectBody(a Alert, want string) {
	c.t.Helper()
	if a.Body != want {
		c.t.Errorf("the body is\n%s\nwant\n%s", a.Body, want)
	}
}

func reached(percent int) string {
	return "tc1 at Cirrus has reached " + strconv.Itoa(percent) + "% of its award in GPU-hours"
}
