package recovery_test

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/alert"
	"gpuportal/internal/books"
	"gpuportal/internal/catalog"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/pgtest"
	"gpuportal/internal/stores"
	"gpuportal/internal/usage"
	"gpuportal/web/spend/spendtest"
)

func storesAt(t *testing.T, url string) stores.Stores {
	now := func() time.Time { return time.Date(2027, time.March, 1, 12, 1, 0, 0, time.UTC) }
	db := must(postgres.Open(t.Context(), postgres.Config{URL: url}))
	t.Cleanup(func() { must(0, db.Close()) })
	return stores.New(db, must(catalog.OpenWithClock(t.Context(), db, slog.New(slog.DiscardHandler), now)), now, alert.Mail{})
}

// fillBooks imports a record that contradicts job 3, another cluster's run and a release of nodes, and closes October 2026.
func fillBooks(t *testing.T, p *spendtest.Portal) {
	ctx, operator := t.Context(), account.Operator()
	other := spendtest.Runs[2]
	other.User = "cat"
	foreign := strings.Replace(spendtest.Log(spendtest.Run{ID: 20, User: "ann", End: "2027-02-01 12:00", Hours: 1}), "pbspl4", "east", 1)
	release := strings.Replace(spendtest.Log(spendtest.Run{ID: 21, User: "ann", End: "2027-02-01 12:00", Hours: 1}), ";E;", ";u;", 1)
	must(p.Ledger.ImportFile(ctx, usage.Import{Site: siteID}, "more", strings.NewReader(spendtest.Log(other)+foreign+release)))
	must(p.Books.Close(ctx, operator, siteID, must(books.ParseMonth("2026-10"))))
}

// wantStoredBooks uses each record that is stored as JSON, so a field that is renamed fails here.
func wantStoredBooks(t *testing.T, url string) {
	ctx, all, operator := t.Context(), storesAt(t, url), account.Operator()
	october := must(books.ParseMonth("2026-10")).Span()
	project := must(all.Projects.ByCode(ctx, access.Operator(), siteID, "s1001"))
	line := must(all.Books.Export(ctx, access.Operator(), siteID, october, books.ByMember)).Lines[0]
	got := []string{
		line.Project.Code + " " + line.Member.Users[0] + " " + line.Charged.String(),
		must(all.Books.Statement(ctx, access.Operator(), project, october)).Sections[0].Accounts[0].Closing().String(),
		must(all.Ledger.Imports(ctx, access.Operator(), siteID))[1].Charged.Exact(),
		must(all.Ledger.Admit(ctx, operator, siteID, "east", "test")).Charged.Exact(),
		must(all.Ledger.Void(ctx, operator, siteID, 1, "test")).Remarks()[0],
	}
	want := []string{"s1001 ann 94.65", "905.35", "538.915 SBU", "9.465 SBU", "Runs that stay, because import 2 reported them too: 1"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// leftInEachPeriod reads tables that every schema has.
const leftInEachPeriod = `
	SELECT concat_ws(' ', period_id, unit, trim_scale(sum(amount))) FROM (
		SELECT period_id, unit, amount FROM period_entries
		UNION ALL
		SELECT a.id, t.unit, -t.amount FROM award_periods a JOIN projects p ON p.id = a.project_id
		JOIN daily_totals t ON t.site_id = p.site_id COLLATE "C" AND t.project_code = p.code AND t.day BETWEEN a.first_day AND a.last_day
	) parts GROUP BY period_id, unit HAVING sum(amount) <> 0 ORDER BY 1`

func TestMovingOldRepricingsIntoWhatWasSpentLeavesEveryAwardWhatItHad(t *testing.T) {
	t.Parallel()
	url := pgtest.UnmigratedURL(t)
	loadDump(t, url, firstRelease)
	// Job 2 was corrected in an award that it has left since, job 5 to another unit, and job 8 has no award.
	execute(t, url, `
		INSERT INTO run_corrections SELECT r.id, 1, 2, r.unit, r.amount, new.unit, new.amount
		FROM runs r JOIN (VALUES ('2', 'SBU', 30), ('5', 'USD', 7), ('8', 'SBU', 1)) AS new (job_id, unit, amount) USING (job_id)`)
	before := column(t, url, leftInEachPeriod)
	all := storesAt(t, url)
	if diff := cmp.Diff(before, column(t, url, leftInEachPeriod)); diff != "" || len(before) < 2 {
		t.Errorf("what was left is %v, and it changed:\n%s", before, diff)
	}
	want := []string{"2 30 SBU", "5 7 USD", "7 20 SBU", "8 1 SBU"}
	if diff := cmp.Diff(want, column(t, url, "SELECT concat_ws(' ', job_id, trim_scale(amount), unit) FROM runs WHERE repriced ORDER BY 1")); diff != "" {
		t.Error(diff)
	}
	if wrong := must(all.Ledger.Verify(t.Context())).Wrong; wrong != nil {
		t.Errorf("totals are not the sums of their runs: %+v", wrong)
	}
}
