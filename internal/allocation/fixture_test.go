package allocation_test

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/alert"
	"gpuportal/internal/allocation"
	"gpuportal/internal/catalog"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/pgtest"
	"gpuportal/internal/site"
	"gpuportal/internal/stores"
	"gpuportal/internal/usage"
)

// fixture's clock stands at 04:00 on 1 March 2027 at Cabeus.
type fixture struct {
	*allocation.Store
	t      testing.TB
	db     *postgres.DB
	cabeus *site.Site
	people *account.Store
	ledger *usage.Ledger
	now    time.Time
	jobs   int
}

var (
	admin    = account.Operator()
	thisYear = span("2026-10-01", "2027-09-30")
	nextYear = span("2027-10-01", "2028-09-30")
	today    = day("2027-03-01")
)

func open(t testing.TB) *fixture {
	f := &fixture{t: t, db: pgtest.Open(t), now: time.Date(2027, time.March, 1, 12, 0, 0, 0, time.UTC)}
	now := func() time.Time { return f.now }
	sites := must(catalog.Open(t.Context(), f.db, slog.New(slog.DiscardHandler)))
	all := stores.New(f.db, sites, now, alert.Mail{})
	f.Store, f.people, f.ledger = all.Projects, all.Accounts, all.Ledger
	f.cabeus, _ = sites.Site("cabeus", f.now)
	return f
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (f *fixture) ok(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func same[T any](t testing.TB, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func refused(t testing.TB, err error, field allocation.Field, phrase string) {
	t.Helper()
	if refusal, found := errors.AsType[*errcode.Error](err); !found || refusal.Field != string(field) || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got %#v, want a refusal of %q that says %q", err, field, phrase)
	}
}

func notFound(t testing.TB, err error) {
	t.Helper()
	if !errors.Is(err, errcode.ErrNotFound) {
		t.Errorf("got %v, want errcode.ErrNotFound", err)
	}
}

func amount(text string) job.Amount { return must(job.ParseAmount(text)) }

func day(text string) usage.Day { return must(usage.ParseDay(text)) }

func span(first, last string) allocation.Span {
	return allocation.Span{First: day(first), Last: day(last)}
}

// person adds someone whose user name at each of the sites is their login.
func (f *fixture) person(login string, sites ...string) *account.Person {
	p := must(f.people.Add(f.t.Context(), admin, account.Details{Login: login, Email: login + "@example.org"}))
	for _, siteID := range sites {
		f.ok(f.people.SetSchedulerUser(f.t.Context(), admin, p.ID, siteID, login, ""))
	}
	return must(f.people.Person(f.t.Context(), p.ID))
}

// funded creates a project at Cabeus with a grant for this year.
func (f *fixture) funded(code, sbu string) (allocation.Project, allocation.Period) {
	p := must(f.Create(f.t.Context(), admin, allocation.Project{Site: "cabeus", Code: code}, "test"))
	period := must(f.AddPeriod(f.t.Context(), admin, p, thisYear, "test"))
	f.ok(f.post(p, period, allocation.Grant, sbu, ""))
	return p, period
}

func (f *fixture) post(p allocation.Project, period allocation.Period, kind allocation.EntryKind, sbu, to string) error {
	return f.Post(f.t.Context(), admin, p, allocation.Posting{Kind: kind, Period: period.ID, Unit: "SBU", Amount: amount(sbu), To: to, Reason: "test"})
}

func (f *fixture) join(p allocation.Project, login string, role access.Role) *account.Person {
	person := f.person(login, p.Site)
	f.ok(f.AddMember(f.t.Context(), admin, p, allocation.Newcomer{User: login, Role: role}, "test"))
	return person
}

func (f *fixture) balance(p allocation.Project, on usage.Day) allocation.Balance {
	return must(f.Standing(f.t.Context(), access.Operator(), p, on)).In("SBU")
}

// run imports an hour on one A100, which costs 37.86 ÷ 4 = 9.465 SBU. It ends at a time on Cabeus's clocks.
func (f *fixture) run(code, user, ended string) {
	end := must(time.ParseInLocation(time.DateTime, ended, f.cabeus.Zone.Location())).Unix()
	f.jobs++
	record := fmt.Sprintf("03/01/2027 00:00:00;E;%d.pbspl4;user=%s group=%s queue=gpu_normal start=%d end=%d Exit_status=0 "+
		"exec_vnode=(cab01[0]:ncpus=4:ngpus=1:mem=25165824kb) Resource_List.select=1:ncpus=4:ngpus=1:mem=24gb:model=mil_a100\n",
		f.jobs, user, code, end-3600, end)
	same(f.t, 1, must(f.ledger.ImportFile(f.t.Context(), usage.Import{Site: "cabeus"}, "test", strings.NewReader(record))).Imported)
}

func (f *fixture) viewer(who *account.Person) access.Viewer {
	return must(f.Viewer(f.t.Context(), who))
}
