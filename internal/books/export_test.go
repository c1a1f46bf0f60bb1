package books_test

import (
	"encoding/json"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/books"
	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/table"
	"gpuportal/internal/usage"
	"gpuportal/web/spend/spendtest"
)

// publish changes the site from now on.
func (p portal) publish(change func(*site.Site)) {
	current, _ := p.Catalog.Site(spendtest.Site, p.Now())
	next := *current
	change(&next)
	must(p.Catalog.Publish(p.t.Context(), catalog.Publication{Site: &next, By: "admin", Reason: "test"}))
}

func priced(dollars int64) func(*site.Site) {
	return func(s *site.Site) {
		s.Money = site.Money{Currency: "USD", Prices: []site.UnitPrice{{Unit: "SBU", Price: job.Whole(dollars)}}}
	}
}

func TestAClosedMonthNeverChangesByAByte(t *testing.T) {
	p, ctx, operator := start(t), t.Context(), account.Operator()
	p.publish(priced(2))
	must(0, p.Projects.SetReferences(ctx, operator, p.Project, "=CC1", "G/1", "test"))
	p.add(spendtest.Run{ID: 20, User: "zed", End: "2027-02-03 12:00", Hours: 1, Group: "stray"})
	p.close("2027-02")
	february := month("2027-02").Span()
	everything := func() (files []string) {
		for _, format := range []table.Format{table.CSV, table.XLSX} {
			for _, by := range books.Groupings {
				files = append(files, string(must(must(p.Books.Export(ctx, access.Operator(), spendtest.Site, february, by)).File(format))))
			}
			files = append(files, file(p.lines(february), format))
		}
		return append(files, string(must(json.Marshal(p.statement(february).Statement))))
	}
	closed := everything()
	same(t, []string{
		`project,title,cost_centre,grant_reference,unit,charged,late,prepaid,money,currency,runs,gpu_hours,statement,from,to,note
s1001,Sample,'=CC1,G/1,SBU,226.57,0,0,453.14,USD,3,23,6,2027-02-01,2027-02-28,
s2002,Sample,,,SBU,85.185,0,0,170.37,USD,2,9,7,2027-02-01,2027-02-28,
stray,,,,SBU,9.465,0,0,18.93,USD,1,1,,2027-02-01,2027-02-28,no project
`,
		`project,title,cost_centre,grant_reference,member,user,unit,charged,late,prepaid,money,currency,runs,gpu_hours,statement,from,to,note
s1001,Sample,'=CC1,G/1,ann,ann,SBU,189.3,0,0,378.6,USD,1,20,6,2027-02-01,2027-02-28,
s1001,Sample,'=CC1,G/1,cat,cat,SBU,18.93,0,0,37.86,USD,1,2,6,2027-02-01,2027-02-28,
s1001,Sample,'=CC1,G/1,eve,eve,SBU,18.34,0,0,36.68,USD,1,1,6,2027-02-01,2027-02-28,
s2002,Sample,,,cat,cat,SBU,56.79,0,0,113.58,USD,1,6,7,2027-02-01,2027-02-28,
s2002,Sample,,,dan,dan,SBU,28.395,0,0,56.79,USD,1,3,7,2027-02-01,2027-02-28,
stray,,,,,zed,SBU,9.465,0,0,18.93,USD,1,1,,2027-02-01,2027-02-28,no project
`,
	}, closed[:2])
	same(t, file(p.export(february, books.ByMember), table.XLSX), closed[4])

	p.Advance(time.Hour)
	p.add(spendtest.Run{ID: 21, User: "ann", End: "2027-02-04 12:00", Hours: 1})
	p.Post(p.Project, p.Current, allocation.Opening, "5", "SBU")
	must(0, p.Projects.MovePeriod(ctx, operator, p.Project, allocation.Period{ID: p.Current.ID, Span: days("2027-02-15", "2027-09-30")}, "test"))
	must(0, p.Projects.SetReferences(ctx, operator, p.Project, "CC2", "", "test"))
	must(0, p.Projects.Rename(ctx, operator, p.Project, "s3003", "Another title", "test"))
	must(0, p.Accounts.SetSchedulerUser(ctx, operator, p.Find("ann").ID, spendtest.Site, "anne", "test"))
	p.Person("zed", spendtest.Site)
	p.AddProject(spendtest.Site, "stray")
	p.publish(func(s *site.Site) {
		priced(3)(s)
		must(0, s.Zone.UnmarshalText([]byte("Asia/Tokyo")))
	})
	same(t, closed, everything())
	p.verify()
}

func TestAClosedMonthsFilesAreThoseOfTheReleaseThatClosedIt(t *testing.T) {
	p := start(t)
	p.close("2025-09")
	must(p.DB.Pool.Exec(t.Context(), "ALTER TABLE closed_exports DISABLE TRIGGER append_only; UPDATE closed_exports SET csv = 'old text', xlsx = 'old workbook'"))
	export := must(p.Books.Export(t.Context(), access.Operator(), spendtest.Site, month("2025-09").Span(), books.ByProject))
	same(t, "old text, old workbook", string(must(export.File(table.CSV)))+", "+string(must(export.File(table.XLSX))))
}

func TestASpanIsTheSumOfItsMonths(t *testing.T) {
	p := start(t)
	p.publish(priced(2))
	p.close("2026-11")
	p.add(spendtest.Run{ID: 20, User: "bob", End: "2026-11-04 12:00", Hours: 2})
	p.Advance(job.Day)
	p.publish(func(s *site.Site) {
		priced(2)(s)
		s.Money.Prices = append(s.Money.Prices, site.UnitPrice{Unit: "SBU", Price: job.Whole(10), From: "2027-03-02"})
	})
	p.add(spendtest.Run{ID: 21, User: "ann", End: "2027-03-02 00:30", Hours: 1})
	const shown = "project user charged late money statement"
	// Only the last run has the new price.
	same(t, []string{
		"s1001,ann,331.275,0,738.27,4", "s1001,bob,94.65,18.93,189.3,5", "s1001,cat,18.93,0,37.86,", "s1001,eve,18.34,0,36.68,",
		"s2002,cat,56.79,0,113.58,", "s2002,dan,28.395,0,56.79,",
	}, columns(p.export(days("2026-09-15", "2027-03-31"), books.ByMember), shown))
	same(t, []string{"s1001,170.37,4 5"}, columns(p.export(days("2026-10-01", "2026-11-30"), books.ByProject), "project charged statement"))
}

func TestAMonthThatClosedWithoutAPriceTakesTodaysButInItsOwnExport(t *testing.T) {
	p := start(t)
	p.close("2026-10")
	p.publish(priced(2))
	same(t, []string{"75.72,151.44,USD"}, columns(p.export(month("2026-11").Span(), books.ByProject), "charged money currency"))
	same(t, []string{"94.65,,"}, columns(p.export(month("2026-10").Span(), books.ByProject), "charged money currency"))
	same(t, []string{"170.37,340.74,USD"}, columns(p.export(days("2026-10-01", "2026-11-30"), books.ByProject), "charged money currency"))
	same(t, []string{"ann,189.3", "bob,151.44"}, columns(p.export(days("2026-10-01", "2026-11-30"), books.ByMember), "user money"))
}

func TestAClosedDayKeepsThePriceThatItWasBilledAt(t *testing.T) {
	p, ctx := start(t), t.Context()
	worth := func() string {
		f := usage.Filter{Site: spendtest.Site, From: spendtest.Day("2026-11-01"), To: spendtest.Day("2027-02-28")}
		return must(p.Ledger.TotalsByTwo(ctx, access.Operator(), f, usage.Overall, usage.Overall))[0].Money.Exact()
	}
	p.publish(priced(2))
	p.close("2026-11")
	p.Advance(time.Hour)
	p.publish(priced(5))
	// November has 75.72 SBU, and February 311.755.
	same(t, "1,710.215 USD", worth())
	november, december := month("2026-11").Span(), month("2026-12").Span()
	claim := usage.Claim{RunFilter: usage.RunFilter{Filter: usage.Filter{Site: spendtest.Site}}, Jobs: []string{"4"}}
	must(p.Ledger.Refund(ctx, account.Operator(), claim, "", "outage"))
	same(t, []string{"-75.72,-151.44"}, columns(p.export(december, books.ByProject), "charged money"))
	same(t, "151.44 USD", p.statement(november).Totals[0].Worth().Exact())
	same(t, "-151.44 USD", p.statement(december).Totals[0].Worth().Exact())

	p.add(spendtest.Run{ID: 20, User: "ann", End: "2026-11-04 12:00", Hours: 1})
	must(0, p.reopen("2026-11", "The price was wrong"))
	same(t, []string{"9.465,47.325"}, columns(p.export(november, books.ByProject), "charged money"))
}

func TestAMembersLineFollowsThePersonAndNotTheName(t *testing.T) {
	p, operator := start(t), account.Operator()
	must(0, p.Accounts.SetSchedulerUser(t.Context(), operator, p.Find("ann").ID, spendtest.Site, "anne", "test"))
	p.Advance(2 * job.Day)
	must(0, p.Accounts.SetSchedulerUser(t.Context(), operator, p.Find("max").ID, spendtest.Site, "ann", "test"))
	p.Advance(3 * job.Day)
	p.add(spendtest.Run{ID: 20, User: "anne", End: "2027-03-04 12:00", Hours: 1}, spendtest.Run{ID: 21, User: "ann", End: "2027-03-04 12:00", Hours: 2})
	same(t, []string{"ann,ann anne,198.765", "max,ann,18.93"}, columns(p.export(days("2027-02-01", "2027-03-31"), books.ByMember), "member user charged")[:2])
}

func TestBlocksCountAndOneThatIsRecordedLateMovesNothingInAClosedMonth(t *testing.T) {
	p, ctx, operator := start(t), t.Context(), account.Operator()
	const aws = "aws-pcs"
	train := p.AddProject(aws, "train")
	p.Post(train, p.AddPeriod(train, "2027-01-01", "2027-12-31"), allocation.Grant, "100000", "USD")
	// Ten hours at 380.952 an hour.
	p.Import(aws, "JobID|Account|State|Start|End|User|Partition|NodeList|AllocTRES\n"+
		"1|train|COMPLETED|2027-02-10T11:30:00|2027-02-10T21:30:00|pi|ultra|ultra-[1-9]|cpu=1296,gres/gpu=36,node=9\n")
	must(p.Books.Close(ctx, operator, aws, month("2027-02")))
	start := time.Date(2027, time.February, 10, 11, 30, 0, 0, time.UTC)
	must(0, p.Projects.RecordBlock(ctx, operator, train, allocation.Purchase{
		Offer: "u-p6e-gb200x72", Count: 1, Start: start, End: start.Add(job.Day), Price: job.Whole(18000), Reason: "test",
	}))
	charged := func(span allocation.Span) []string {
		return columns(must(p.Books.Export(ctx, access.Operator(), aws, span, books.ByProject)).Table(), "charged late prepaid money")
	}
	same(t, []string{"3809.52,0,0,3809.52"}, charged(month("2027-02").Span()))
	same(t, []string{"14190.48,-3809.52,18000,14190.48"}, charged(month("2027-03").Span()))
	same(t, []string{"18000,-3809.52,18000,18000"}, charged(days("2027-01-01", "2027-12-31")))
	// No run draws anything now, so the differences are the whole of each export.
	for text, want := range map[string]string{"2027-02": "3809.52", "2027-03": "14190.48"} {
		same(t, want, must(p.Books.Differences(ctx, access.Operator(), aws, month(text).Span()))[0].Amount().String())
	}
	p.verify()
}
