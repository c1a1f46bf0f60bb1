package recovery_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"net/netip"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"
	"github.com/rogpeppe/go-internal/txtar"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/alert"
	"gpuportal/internal/allocation"
	"gpuportal/internal/catalog"
	"gpuportal/internal/policy"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/pgtest"
	"gpuportal/internal/site"
	"gpuportal/internal/site/sitefile"
	"gpuportal/internal/stores"
	"gpuportal/internal/usage"
	"gpuportal/web/webtest"
)

// A stored dump is SQL, followed by the file of each site's first revision.
const firstRelease = "testdata/first-release.txtar"

func TestMigrationsCarryEachStoredDumpWhole(t *testing.T) {
	t.Parallel()
	for _, path := range must(filepath.Glob("testdata/*.txtar")) {
		url := pgtest.UnmigratedURL(t)
		loadDump(t, url, path)
		wantNoEmptyTable(t, url)
		hasBooks := len(column(t, url, "SELECT tablename FROM pg_tables WHERE tablename = 'closings'")) > 0
		wantStoredData(t, postgres.Config{URL: url}, path)
		expect(t, portal([]string{"DATABASE_URL=" + url}, "ledger", "verify"), 0, "Every total is the sum of its runs", "9 runs")
		if hasBooks {
			wantStoredBooks(t, url)
		}
		if diff := cmp.Diff(column(t, pgtest.URL(t), schema), column(t, url, schema)); diff != "" {
			t.Errorf("%s migrates to another schema than a new database's, as when a released migration is edited:\n%s", path, diff)
		}
	}
}

const schema = `
	SELECT concat_ws(' ', table_name, column_name, udt_name, is_nullable, column_default) FROM information_schema.columns WHERE table_schema = 'public'
	UNION ALL SELECT indexname FROM pg_indexes WHERE schemaname = 'public'
	UNION ALL SELECT concat_ws(' ', conrelid::regclass, conname) FROM pg_constraint WHERE connamespace = 'public'::regnamespace AND contype <> 'n'
	UNION ALL SELECT concat_ws(' ', tgrelid::regclass, tgname) FROM pg_trigger WHERE NOT tgisinternal
	ORDER BY 1`

func loadDump(t *testing.T, url, path string) {
	execute(t, url, string(must(txtar.ParseFile(path)).Comment))
}

func execute(t *testing.T, url, statements string) {
	conn := must(pgx.Connect(t.Context(), url))
	defer conn.Close(t.Context())
	must(conn.Exec(t.Context(), statements))
}

func column(t *testing.T, url, query string) []string {
	conn := must(pgx.Connect(t.Context(), url))
	defer conn.Close(t.Context())
	return must(pgx.CollectRows(must(conn.Query(t.Context(), query)), pgx.RowTo[string]))
}

func wantNoEmptyTable(t *testing.T, url string) {
	t.Helper()
	const empty = `SELECT tablename FROM pg_tables WHERE schemaname = 'public'
		AND query_to_xml(format('SELECT 1 FROM %I LIMIT 1', tablename), false, true, '')::text = ''`
	if tables := column(t, url, empty); len(tables) > 0 {
		t.Errorf("these tables are empty, so nothing shows that a migration keeps their rows: %v", tables)
	}
}

// wantStoredData reads what TestStoreADump wrote, through the stores and at the time that it was written.
func wantStoredData(t *testing.T, config postgres.Config, path string) {
	t.Helper()
	ctx, now := t.Context(), func() time.Time { return time.Date(2027, time.March, 1, 12, 1, 0, 0, time.UTC) }
	db := must(postgres.Open(ctx, config))
	defer func() { must(0, db.Close()) }()
	sites := must(catalog.OpenWithClock(ctx, db, slog.New(slog.DiscardHandler), now))
	for _, file := range must(txtar.ParseFile(path)).Files {
		want := must(sitefile.Read(bytes.NewReader(file.Data)))
		if diff := cmp.Diff(string(siteFile(want)), string(siteFile(sites.History(file.Name)[0].Site))); diff != "" {
			t.Errorf("the first revision of %s:\n%s", file.Name, diff)
		}
	}

	var got []string
	note := func(format string, args ...any) { got = append(got, fmt.Sprintf(format, args...)) }
	price := func(s *site.Site) string { return s.Rates[1].Terms[0].Price.String() }
	inForce, _ := sites.Site(siteID, now().AddDate(0, 1, 0))
	note("a GH200 costs %s, and %s in the draft", price(inForce), price(must(policy.New(db, sites, now).Draft(ctx, account.Operator(), siteID)).Site))
	note("imperial is hidden: %v", sites.Hidden("imperial"))

	all := stores.New(db, sites, now, alert.Mail{})
	accounts, live := all.Accounts, all.Cluster
	admin, pi := must(accounts.CheckPassword(ctx, "admin", webtest.Password, netip.IPv6Loopback())), must(accounts.Find(ctx, "ann"))
	note("admin administers: %v, with %d session and %d token", admin.Administers(siteID), len(must(accounts.Sessions(ctx, admin))), len(must(accounts.Tokens(ctx, admin, account.Personal))))
	note("the cursor is %s", must(live.Cursor(ctx, siteID, "pbspl4")))

	must(0, live.Refresh(ctx))
	projects := all.Projects
	project := must(projects.ByCode(ctx, access.Operator(), siteID, "s1001"))
	balance := must(projects.Standing(ctx, access.Operator(), project, projects.Today(project))).Balances[0]
	note("awarded %s, spent %s, committed %s", balance.Awarded, balance.Spent, balance.Committed.Value)
	note("%d members, and a cap of %s", len(must(projects.Members(ctx, access.Operator(), project))), must(projects.Caps(ctx, access.Operator(), project, projects.Today(project)))[0].Limit)
	note("ann is a %s", project.Rights(must(projects.Viewer(ctx, pi))).Role)
	request := must(projects.Requests(ctx, access.Operator(), allocation.RequestFilter{Site: siteID}))[0]
	note("%s: %s", request.Justification, request.Decision.Reason)
	note("a block for %s", must(projects.Blocks(ctx, access.Operator(), must(projects.ByCode(ctx, access.Operator(), "aws-pcs", "llm"))))[0].Price)
	alerts := all.Alerts
	note("thresholds %v, and %d unread", must(alerts.Settings(ctx, access.Operator(), project)).Thresholds, must(alerts.Unread(ctx, pi)))
	for _, run := range must(usage.New(db, sites, time.Now).Runs(ctx, access.Operator(), usage.RunFilter{Filter: usage.Filter{Site: siteID}}, "", 20)).Runs {
		note("%s %s %s %s %s", run.Facts.ID, run.Facts.User, run.Project, run.Day, run.Amount)
	}
	for _, name := range []string{"TRAIN", "=1+"} {
		found := must(usage.New(db, sites, time.Now).Runs(ctx, access.Operator(), usage.RunFilter{Filter: usage.Filter{Site: siteID}, Search: name}, "", 20)).Runs
		note("named %s: %d", name, len(found))
	}
	want := []string{
		"a GH200 costs 20, and 40 in the draft",
		"imperial is hidden: true",
		"admin administers: true, with 1 session and 1 token",
		"the cursor is 20270301:0",
		// The award is 1,000, 100 more and 10 given back, and the re-priced hour cost 1.66 more. Two hours of an A100 are waiting.
		"awarded 1110, spent 398.6, committed 18.93",
		"4 members, and a cap of 50",
		"ann is a PI",
		"a larger model: agreed",
		"a block for 18000",
		"thresholds [25], and 1 unread",
		"9 cat s2002 2027-02-28 56.79",
		"8 dan s2002 2027-02-28 28.395",
		"7 eve s1001 2027-02-28 20",
		"6 cat s1001 2027-02-20 18.93",
		"5 ann s1001 2027-02-10 189.3",
		"4 bob s1001 2026-11-10 75.72",
		"3 ann s1001 2026-10-05 94.65",
		"2 ann s1001 2026-09-30 37.86",
		"1 ann s1001 2025-09-10 18.93",
		// Job 3 is named =1+1, and the others train.
		"named TRAIN: 8",
		"named =1+: 1",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(savedForm, must(projects.SavedJobs(ctx, pi, inForce))[0].Form); diff != "" {
		t.Errorf("the saved job:\n%s", diff)
	}
}
