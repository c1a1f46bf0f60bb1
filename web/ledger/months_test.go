package ledger_test

import (
	"net/http"
	"testing"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/books"
	"gpuportal/internal/browsertest"
	"gpuportal/internal/table"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

var february = spendtest.Must(books.ParseMonth("2027-02"))

func TestAMonthIsClosedAndReopenedInChromium(t *testing.T) {
	p, tab := spendtest.Start(t).Fill(), browsertest.Open(t)
	p.GivePassword(p.SiteAdmin("admin", spendtest.Site))
	priceSBU(t, p, 2, 10)
	spendtest.Must(p.Books.Close(t.Context(), account.Operator(), spendtest.Site, february-2))
	p.Import(spendtest.Site, spendtest.Log(spendtest.Run{ID: 20, User: "ann", End: "2026-11-20 12:00", Hours: 1}))

	tab.Go(p.URL + link.Month(spendtest.Site, february, ""))
	tab.Type("#login", "admin")
	tab.Type("#password", webtest.Password)
	tab.Follow("main button")
	tab.Expect("#checklist", "January 2027 is still open, and is closed first")
	tab.Inspect("month-open")
	tab.Follow("#checklist button")
	tab.Expect("main", "Closed February 2027, with statements 7 to 8, after 1 earlier month.")
	tab.Inspect("month-closed")
	tab.Type("#month-reason", "The last week was missing")
	tab.Follow("#month button")
	tab.Follow("#statements a")
	tab.Expect(".statement", "withdrawn when February 2027 was reopened by admin: The last week was missing")
	tab.Go(p.URL + link.StatementFor(p.Project.ID, (february-1).Span(), ""))
	tab.Expect(".statement h2", "Statement 6, for January 2027")
	tab.Expect(".statement", "20 Nov 2026 from a closed month")
	tab.Inspect("statement-numbered")
	tab.Go(p.URL + link.ForSite(link.Months, spendtest.Site))
	tab.Inspect("months")
	tab.Go(p.URL + link.Usage + "?from=2026-11-01&to=2026-11-30")
	tab.Expect(".booked", "The export of these days says 75.72 SBU")
	tab.Inspect("usage-booked")
}

func TestFinanceExportsAndHasNoButtons(t *testing.T) {
	p := spendtest.Start(t).Fill()
	finance, admin := p.As(p.Finance("finance", spendtest.Site)), p.As(p.SiteAdmin("admin", spendtest.Site))
	address := link.Month(spendtest.Site, february, "")
	same(t, 0, finance.Get(address).Want(http.StatusOK, "outside every award period: s1001, s2002").Page.Find("main form").Length())
	admin.Get(link.Month(spendtest.Site, february-36, "")).Want(http.StatusUnprocessableEntity, "February 2024 has nothing to close")
	admin.Get(address).Form("#month").Send().Follow().Want(http.StatusOK, "after 17 earlier months")
	same(t, 0, finance.Get(address).Want(http.StatusOK, "Statement 7").Page.Find("main form").Length())

	finance.Get(link.File(address, table.CSV)).Want(http.StatusOK, "7,2027-02,s2002,no")
	finance.Get(link.File(link.ForSite(link.Months, spendtest.Site), table.CSV)).Want(http.StatusOK, "2027-03,running,", "with statements 6 to 7.")
	export := finance.Get(link.ExportOf(spendtest.Site, february.Span(), books.ByMember)).Want(http.StatusOK, "s2002,Sample,,,dan,dan,SBU,28.395,")
	same(t, "attachment; filename=cabeus_2027-02-01_2027-02-28_by_member.csv", export.Header.Get("Content-Disposition"))
	finance.Get(link.ForSite(link.SiteExport, spendtest.Site)+"&from=2027-03-01").Want(http.StatusBadRequest, "is before the first")
	finance.Get(link.ForSite(link.Months+"/2027-13", spendtest.Site)).Want(http.StatusNotFound)
	admin.Post(link.Month(spendtest.Site, february+1, "/close"), nil).Want(http.StatusUnprocessableEntity, "March 2027 has not ended")
	admin.Get(address).Form("#month").Send().Want(http.StatusUnprocessableEntity, "Give a reason")
}

func TestAMonthAndItsStatementsShowTheirAmountsAndUsageSaysWhereItDiffers(t *testing.T) {
	p := spendtest.Start(t).Fill()
	priceSBU(t, p, 2, 10)
	finance := p.As(p.Finance("finance", spendtest.Site))
	spendtest.Must(p.Books.Close(t.Context(), account.Operator(), spendtest.Site, february-1))
	p.Import(spendtest.Site, spendtest.Log(spendtest.Run{ID: 20, User: "ann", End: "2026-11-20 12:00", Hours: 1}))
	// February's own runs cost 226.57 and 85.185, and the late one 9.465.
	address, total := link.Month(spendtest.Site, february, ""), "321.22 SBU, worth 642.44 EUR"
	finance.Get(address).Want(http.StatusOK, total, "Of that, 9.465 SBU is for months that were closed already.")
	spendtest.Must(p.Books.Close(t.Context(), account.Operator(), spendtest.Site, february))
	p.Advance(time.Hour)
	priceSBU(t, p, 3, 10)

	page := finance.Get(address).Want(http.StatusOK, total, "The checklist at closing", "outside every award period: s2002")
	same(t, []string{
		"Statement 6 | s1001 | 236.035 SBU, worth 472.07 EUR", "Statement 7 | s2002 | 85.185 SBU, worth 170.37 EUR",
	}, spendtest.Rows(page, "#statements"))
	finance.Get(link.NumberedStatement(p.Project.ID, 6)).Want(http.StatusOK, "236.035 SBU, worth 472.07 EUR", "Jobs were charged 236.035 SBU in all")

	finance.Get(link.Usage+"?from=2026-11-01&to=2026-11-30").Want(http.StatusOK, "worth 170.37 EUR", "says 75.72 SBU, since it leaves out 9.465 SBU")
	finance.Get(link.Usage+"?from=2027-02-01&to=2027-02-28").Want(http.StatusOK, "says 321.22 SBU, since it includes 9.465 SBU that came late")
	same(t, 0, finance.Get(link.Usage+"?from=2026-11-01").Want(http.StatusOK).Page.Find(".booked").Length())
}
