package recovery_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/alert"
	"gpuportal/internal/allocation"
	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/policy"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/pgtest"
	"gpuportal/internal/postgres/private"
	"gpuportal/internal/site"
	"gpuportal/internal/stores"
	"gpuportal/internal/usage"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

const siteID = spendtest.Site

// centre is a PostgreSQL server of one test's own. It holds an admin, and the project s1001 with its PI and 1,000 SBU.
// Given its URL, a portal takes it for an outside server, which stays down once it is killed.
type centre struct {
	t        *testing.T
	dir      string
	postgres *private.Server

	db       *postgres.DB
	sites    *catalog.Catalog
	projects *allocation.Store
	drafts   *policy.Store
	ledger   *usage.Ledger
	pi       *account.Person
	project  allocation.Project
	period   allocation.Period
}

func newCentre(t *testing.T) *centre {
	ctx, operator := t.Context(), account.Operator()
	c := &centre{t: t, dir: pgtest.DataDir(t)}
	c.postgres = must(private.Start(ctx, c.dir))
	t.Cleanup(func() { must(0, c.postgres.Close()) })
	c.db = must(postgres.Open(ctx, postgres.Config{URL: c.postgres.URL()}))
	t.Cleanup(func() { must(0, c.db.Close()) })
	c.sites = must(catalog.Open(ctx, c.db, slog.New(slog.DiscardHandler)))
	all := stores.New(c.db, c.sites, time.Now, alert.Mail{})
	c.projects, c.drafts, c.ledger = all.Projects, all.Policy, all.Ledger

	accounts := all.Accounts
	must(0, accounts.Claim(ctx, false))
	admin := must(accounts.Add(ctx, operator, account.Details{Login: "admin", Email: "admin@example.org"}))
	must(0, accounts.SetPortalAdmin(ctx, operator, admin.ID, true, ""))
	invitation := must(accounts.NewLink(ctx, operator, admin.ID))
	must(accounts.UseLink(ctx, invitation.Secret, account.NewPassword{Password: webtest.Password, Again: webtest.Password}))
	pi := must(accounts.Add(ctx, operator, account.Details{Login: "pi", Email: "pi@example.org"}))
	must(0, accounts.SetSchedulerUser(ctx, operator, pi.ID, siteID, "pi", ""))
	c.pi = must(accounts.Find(ctx, "pi"))

	c.project = must(c.projects.Create(ctx, operator, allocation.Project{Site: siteID, Code: "s1001", Title: "Sample"}, "test"))
	must(0, c.projects.AddMember(ctx, operator, c.project, allocation.Newcomer{User: "pi", Role: access.PI}, "test"))
	span := allocation.Span{First: usage.DayOf(time.Now().AddDate(0, 0, -4)), Last: usage.DayOf(time.Now().AddDate(0, 6, 0))}
	c.period = must(c.projects.AddPeriod(ctx, operator, c.project, span, "test"))
	grant := allocation.Posting{Kind: allocation.Grant, Period: c.period.ID, Unit: "SBU", Amount: job.Whole(1000), Reason: "test"}
	must(0, c.projects.Post(ctx, operator, c.project, grant))
	return c
}

func (c *centre) settings(more ...string) []string {
	return append(more, "DATABASE_URL="+c.postgres.URL())
}

// killPostgres sends SIGKILL to the server and to each of its processes.
func (c *centre) killPostgres() {
	rows := must(c.db.Pool.Query(c.t.Context(), "SELECT pid FROM pg_stat_activity"))
	children := must(pgx.CollectRows(rows, pgx.RowTo[int]))
	first, _, _ := strings.Cut(string(must(os.ReadFile(filepath.Join(c.dir, "postgres", "postmaster.pid")))), "\n")
	postmaster := must(strconv.Atoi(first))
	must(0, syscall.Kill(postmaster, syscall.SIGKILL))
	for _, pid := range children {
		_ = syscall.Kill(pid, syscall.SIGKILL) // It may have noticed already, and gone.
	}
	c.db.Pool.Reset()
	waitUntil(c.t, "PostgreSQL is gone", func() bool { return syscall.Kill(postmaster, 0) != nil })
}

func (c *centre) restartPostgres() {
	must(0, must(private.Start(c.t.Context(), c.dir)).Close())
}

func (c *centre) count(query string, args ...any) (n int) {
	must(0, c.db.Pool.QueryRow(c.t.Context(), query, args...).Scan(&n))
	return n
}

// halfMade reports whether a transaction that has written something waits for a table.
func (c *centre) halfMade(table string) bool {
	const waiting = `SELECT count(*) FROM pg_locks JOIN pg_stat_activity USING (pid)
		WHERE relation = $1::text::regclass AND NOT granted AND backend_xid IS NOT NULL`
	return c.count(waiting, table) > 0
}

func (c *centre) balance() allocation.Balance {
	return must(c.projects.Standing(c.t.Context(), access.Operator(), c.project, c.projects.Today(c.project))).Balances[0]
}

// askForMore sends a request for 100 SBU, and returns its id.
func (c *centre) askForMore() int64 {
	terms := allocation.Terms{Span: c.period.Span, Amounts: allocation.Amounts{"SBU": job.Whole(100)}}
	return must(c.projects.Apply(c.t.Context(), c.pi, allocation.Application{Kind: allocation.More, Project: c.project, Terms: terms, Justification: "test"}, ""))
}

// draftPrice sets the price of a GH200 in the draft, and returns the draft's ETag.
func (c *centre) draftPrice(price int64) string {
	return must(c.drafts.Edit(c.t.Context(), account.Operator(), siteID, priceGH200(price))).ETag()
}

func priceGH200(price int64) func(*site.Site) error {
	return func(s *site.Site) error {
		s.Rates[1].Terms[0].Price = job.Whole(price)
		return nil
	}
}

// recentRuns writes the accounting of jobs first to last. Each held one A100 for two hours, and so costs 18.93 SBU.
func recentRuns(first, last int) string {
	var runs []spendtest.Run
	for id := first; id <= last; id++ {
		runs = append(runs, spendtest.Run{ID: id, User: "pi", Hours: 2, End: recentNoon})
	}
	return spendtest.Log(runs...)
}

var recentNoon = time.Now().AddDate(0, 0, -2).Format(time.DateOnly) + " 12:00"
