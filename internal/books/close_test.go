package books_test

import (
	"errors"
	"sync"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/books"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
	"gpuportal/web/spend/spendtest"
)

func TestMonthsCloseInOrderAndNumberTheirStatementsWithoutGaps(t *testing.T) {
	p := start(t)
	closings := p.close("2026-10")
	same(t, 14, len(closings))
	var issued []string
	for _, c := range append(closings, p.close("2027-02")...) {
		if c.Statements > 0 {
			issued = append(issued, c.String())
		}
	}
	same(t, []string{
		"Closed September 2025, with statement 1", // an unfunded run
		"Closed October 2025, with statement 2",   // only a grant
		"Closed September 2026, with statement 3", // a run that ended when it was October in UTC
		"Closed October 2026, with statement 4",
		"Closed November 2026, with statement 5",
		"Closed February 2027, with statements 6 to 7",
	}, issued)
	same(t, 0, len(p.close("2026-11")))
	same(t, 18, must(p.Books.Verify(t.Context())).Months)
	p.verify()
}

func TestAMonthEndsOnTheSitesCalendar(t *testing.T) {
	p := start(t)
	p.SetNow(time.Date(2027, time.April, 1, 6, 59, 59, 0, time.UTC))
	_, err := p.Books.Close(t.Context(), account.Operator(), spendtest.Site, month("2027-03"))
	refused(t, "can be closed from 1 Apr 2027", err)
	same(t, 0, must(p.Books.Verify(t.Context())).Months)
	p.Advance(time.Second)
	same(t, 19, len(p.close("2027-03")))
}

func TestTwoWhoCloseAtOnceCloseEachMonthOnce(t *testing.T) {
	p := start(t)
	var closed [2]int
	var both sync.WaitGroup
	for i := range closed {
		both.Go(func() { closed[i] = len(p.close("2027-02")) })
	}
	both.Wait()
	same(t, [2]int{0, 18}, [2]int{min(closed[0], closed[1]), max(closed[0], closed[1])})
}

func TestALateRunIsBookedInTheFirstOpenMonthAndChargedToItsOwnPeriod(t *testing.T) {
	p := start(t)
	p.close("2026-10")
	p.add(spendtest.Run{ID: 20, User: "ann", End: "2026-09-15 12:00", Hours: 2}, spendtest.Run{ID: 21, User: "cat", End: "2026-10-20 12:00", Hours: 1},
		spendtest.Run{ID: 22, User: "cat", End: "2024-01-20 12:00", Hours: 3})
	const shown = "period date kind charged balance own_date"
	want := []string{
		"unfunded,2026-11-01,late run,28.395,,2024-01-20",
		"2025-10-01 to 2026-09-30,2026-11-01,balance brought forward,,62.14,",
		"2025-10-01 to 2026-09-30,2026-11-01,late run,18.93,43.21,2026-09-15",
		"2025-10-01 to 2026-09-30,2026-11-01,closing balance,,43.21,",
		"2026-10-01 to 2027-09-30,2026-11-01,balance brought forward,,905.35,",
		"2026-10-01 to 2027-09-30,2026-11-01,late run,9.465,895.885,2026-10-20",
		"2026-10-01 to 2027-09-30,2026-11-10,run,75.72,820.165,",
		"2026-10-01 to 2027-09-30,2026-11-30,closing balance,,820.165,",
	}
	november := month("2026-11").Span()
	same(t, want, columns(p.lines(november), shown))
	p.close("2026-11")
	same(t, want, columns(p.lines(november), shown))
	same(t, []string{"s1001,132.51,56.79,4,5"}, columns(p.export(november, books.ByProject), "project charged late runs statement"))
	same(t, nil, columns(p.export(month("2024-01").Span(), books.ByProject), "project"))

	// Part of a closed month has no number, and leaves the late run out too.
	same(t, []string{"balance brought forward,1000,", "run,905.35,", "closing balance,905.35,"},
		columns(p.lines(days("2026-10-02", "2026-10-31")), "kind balance statement"))
	var closing []string
	for _, section := range p.statement(days("2025-10-01", "2027-03-01")).Sections[1:] {
		closing = append(closing, section.Accounts[0].Closing().String())
	}
	same(t, []string{"43.21", "603.595"}, closing)
	p.verify()
}

func TestARefundAndAVoidOfAClosedMonthAreLinesOfTheFirstOpenOne(t *testing.T) {
	p, ctx, operator := start(t), t.Context(), account.Operator()
	refund := func(id string, amount job.Optional[job.Amount]) {
		claim := usage.Claim{RunFilter: usage.RunFilter{Filter: usage.Filter{Site: spendtest.Site}}, Jobs: []string{id}, Amount: amount}
		must(p.Ledger.Refund(ctx, operator, claim, "", "A node failed"))
	}
	p.add(spendtest.Run{ID: 20, User: "ann", End: "2026-11-15 12:00", Hours: 2})
	refund("4", job.Some(job.Whole(5)))
	p.close("2026-11")
	refund("3", job.Optional[job.Amount]{})
	must(p.Ledger.Void(ctx, operator, spendtest.Site, 2, "The wrong file"))

	const shown = "kind charged balance own_date note"
	same(t, []string{"run,70.72,834.63,,its price is 75.72, of which 5 was refunded", "run,18.93,815.7,,"}, columns(p.lines(month("2026-11").Span()), shown)[1:3])
	same(t, []string{
		"balance brought forward,,815.7,,", "refund of a run,-94.65,910.35,2026-10-05,A node failed",
		"voided run,-18.93,929.28,2026-11-15,The wrong file", "closing balance,,929.28,,",
	}, columns(p.lines(month("2026-12").Span()), shown))
	same(t, []string{"-113.58,-113.58,-1"}, columns(p.export(month("2026-12").Span(), books.ByProject), "charged late runs"))
	p.verify()
}

func TestAStatementOfManyPagesHasEachJobOnce(t *testing.T) {
	p := start(t)
	var runs []spendtest.Run
	for id := range 2000 {
		runs = append(runs, spendtest.Run{ID: 100 + id, User: "ann", End: "2026-12-15 12:00", Hours: 1})
	}
	p.add(runs...)
	for range 2 {
		balances := columns(p.lines(month("2026-12").Span()), "balance")
		same(t, 2002, len(balances))
		same(t, "-18100.37", balances[2001]) // 829.63 less 2,000 × 9.465
		p.close("2026-12")
	}
}

func TestEntriesStayInTheMonthThatTookThem(t *testing.T) {
	p := start(t)
	p.close("2027-01")
	// It would count from the period's first day.
	p.Post(p.Project, p.Current, allocation.Opening, "-50", "SBU")
	moved := allocation.Period{ID: p.Current.ID, Span: days("2027-02-15", "2027-09-30")}
	const shown = "date kind awarded balance own_date"
	february := month("2027-02").Span()
	same(t, []string{"2027-02-01,balance brought forward,,829.63,", "2027-02-01,opening balance,-50,779.63,2026-10-01"}, columns(p.lines(february), shown)[:2])

	// The grant is not given again on the new first day.
	must(0, p.Projects.MovePeriod(t.Context(), account.Operator(), p.Project, moved, "test"))
	same(t, []string{
		"2027-02-10,run,,,", "2027-02-15,balance brought forward,,1000,", "2027-02-15,opening balance,-50,950,",
		"2027-02-20,run,,931.07,", "2027-02-28,run,,912.73,", "2027-02-28,closing balance,,912.73,",
	}, columns(p.lines(february), shown))
}

func TestReopeningWithdrawsStatementsAndTakesInWhatWaited(t *testing.T) {
	p, ctx := start(t), t.Context()
	p.close("2026-11")
	november := month("2026-11").Span()
	first := p.statement(november)
	p.add(spendtest.Run{ID: 20, User: "ann", End: "2026-10-15 12:00", Hours: 2}, spendtest.Run{ID: 21, User: "ann", End: "2026-11-20 12:00", Hours: 1})

	refused(t, "reopen November 2026 first", p.reopen("2026-10", "test"))
	refused(t, "December 2026 is not closed", p.reopen("2026-12", "test"))
	refused(t, "give a reason", p.reopen("2026-11", " "))
	must(0, p.reopen("2026-11", "The last week was missing"))
	refused(t, "statement 5 was withdrawn", first.Table(ctx).Rows(nil))
	same(t, nil, columns(p.export(month("2026-12").Span(), books.ByProject), "project"))

	p.close("2026-11")
	same(t, []string{"2026-11-01,late run,18.93,2026-10-15,6", "2026-11-10,run,75.72,,6", "2026-11-20,run,9.465,,6"},
		columns(p.lines(november), "date kind charged own_date statement")[1:4])
	withdrawn := must(p.Books.Numbered(ctx, access.Operator(), p.Project, 5))
	same(t, "75.72 The last week was missing", withdrawn.Sections[0].Accounts[0].Charged.String()+" "+withdrawn.Closing.Reopening.Reason)
	same(t, []bool{true, false}, job.Each(must(p.Books.StatementsIn(ctx, access.Operator(), spendtest.Site, month("2026-11"))),
		func(st books.Issued) bool { return st.Closing.Reopening != nil }))
	p.verify()
}

func TestReopeningTheFirstClosingLeavesNothingClosed(t *testing.T) {
	p := start(t)
	p.close("2025-09")
	p.add(spendtest.Run{ID: 20, User: "ann", End: "2025-07-15 12:00", Hours: 1})
	must(0, p.reopen("2025-09", "test"))
	same(t, 3, len(p.close("2025-09")))
	same(t, []string{"9.465,0,2"}, columns(p.export(month("2025-07").Span(), books.ByProject), "charged late statement"))
	p.verify()
}

func TestVerifyFindsWhatWasChangedBehindThePortalsBack(t *testing.T) {
	p := start(t)
	p.close("2026-11")
	differences := func(sql string) []string {
		must(p.DB.Pool.Exec(t.Context(), sql))
		return job.Each(must(p.Books.Verify(t.Context())).Wrong, func(w books.WrongLine) string {
			return w.Month.String() + " " + w.Of + " " + w.Project + " " + w.Amount.String()
		})
	}
	same(t, []string{"2026-11 job lines s1001 -75.72"}, differences("DELETE FROM booked_runs WHERE job_id LIKE '4%'"))
	same(t, []string{"2026-11 export by project s1001 0.72", "2026-11 export by member s1001 0.72", "2026-11 job lines s1001 -75"},
		differences("UPDATE daily_totals SET amount = 75 WHERE user_name = 'bob'"))
}

func TestOnlyAdminsCloseAndOnlyThoseWhoSeeTheSiteExport(t *testing.T) {
	p, ctx := start(t), t.Context()
	p.close("2026-10")
	october := month("2026-10")
	allowed := func(_ any, err error) bool {
		refusal, isRefusal := errors.AsType[*errcode.Error](err)
		forbidden := errors.Is(err, errcode.ErrNotFound) || isRefusal && refusal.Code == errcode.Forbidden
		return !forbidden
	}
	for _, c := range []struct {
		who                    *account.Person
		project, site, changes bool
	}{
		{p.Find("cat"), false, false, false}, {p.Find("dan"), false, false, false}, {p.SiteAdmin("elsewhere", "cirrus"), false, false, false},
		{p.Find("max"), true, false, false}, {p.Finance("finance", spendtest.Site), true, true, false}, {p.SiteAdmin("admin", spendtest.Site), true, true, true},
	} {
		v := must(p.Projects.Viewer(ctx, c.who))
		same(t, []bool{c.project, c.project, c.project, c.site, c.site, c.site, c.site, c.site, c.changes, c.changes}, []bool{
			allowed(p.Books.Statement(ctx, v, p.Project, october.Span())), allowed(p.Books.StatementsOf(ctx, v, p.Project)), allowed(p.Books.Numbered(ctx, v, p.Project, 1)),
			allowed(p.Books.Months(ctx, v, spendtest.Site)), allowed(p.Books.Month(ctx, v, spendtest.Site, october)),
			allowed(p.Books.Checklist(ctx, v, spendtest.Site, october)), allowed(p.Books.StatementsIn(ctx, v, spendtest.Site, october)),
			allowed(p.Books.Export(ctx, v, spendtest.Site, october.Span(), books.ByMember)),
			allowed(p.Books.Close(ctx, c.who, spendtest.Site, october)), allowed(p.Books.Reopen(ctx, c.who, spendtest.Site, october, "test")),
		})
	}
}
