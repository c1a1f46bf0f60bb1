package ledger_test

import (
	"net/http"
	"testing"

	"gpuportal/internal/account"
	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
)

func priceSBU(t *testing.T, p *spendtest.Portal, first, fromFifthOfMarch int64) {
	priced := *p.Catalog.History(spendtest.Site)[0].Site
	priced.Money = site.Money{Currency: "EUR", Prices: []site.UnitPrice{
		{Unit: "SBU", Price: job.Whole(first)}, {Unit: "SBU", Price: job.Whole(fromFifthOfMarch), From: "2027-03-05"},
	}}
	spendtest.Must(p.Catalog.Publish(t.Context(), catalog.Publication{Site: &priced, By: "test", Reason: "test"}))
}

func TestUsageGroupsByTwoKeysAndEachDayKeepsItsPrice(t *testing.T) {
	p := spendtest.Start(t).Fill()
	spendtest.Must(0, p.Projects.SetReferences(t.Context(), account.Operator(), p.Project, "0042", "=G1", "test"))
	priceSBU(t, p, 200, 1000)
	p.Advance(9 * job.Day)
	// The first prices were a slip.
	priceSBU(t, p, 2, 10)
	p.Import(spendtest.Site, spendtest.Log(
		spendtest.Run{ID: 10, User: "ann", End: "2027-03-04 23:00", Hours: 1}, spendtest.Run{ID: 11, User: "ann", End: "2027-03-05 23:00", Hours: 2}))
	admin := p.As(p.SiteAdmin("admin", spendtest.Site))

	// In March, s1001 spent 9.465 SBU at 2 EUR, and then 18.93 at 10. Earlier months take the first price.
	page := admin.Get(link.Usage+"?from=2027-02-01&by=project&then_by=month").Want(http.StatusOK, "worth 831.74 EUR")
	same(t, []string{
		"s1001 | Feb 2027 | 3 | 23 | 226.57 SBU | 453.14 EUR",
		"s1001 | Mar 2027 | 2 | 3 | 28.395 SBU | 208.23 EUR",
		"s2002 | Feb 2027 | 2 | 9 | 85.185 SBU | 170.37 EUR",
	}, spendtest.Rows(page, "#groups"))
	admin.Get(page.Page.Find("#groups tbody a").AttrOr("href", "/none")).Want(http.StatusOK, "3 priced jobs cost 226.57 SBU.")
	same(t, `project,title,cost_centre,grant_reference,month,unit,runs,gpu_hours,charged,idle_gpus,failed,timed_out,money,currency,unused_gpus,gpu_hours_measured,gpu_hours_idle
s1001,Sample,0042,'=G1,2027-02,SBU,3,23,226.57,141.975,18.93,0,453.14,EUR,,0,
s1001,Sample,0042,'=G1,2027-03,SBU,2,3,28.395,0,0,0,208.23,EUR,,0,
s2002,Sample,,,2027-02,SBU,2,9,85.185,0,0,0,170.37,EUR,,0,
`, admin.Get(page.Page.Find(".downloads a").AttrOr("href", "/none")).Body)

	// The period has 396.94 SBU from before March.
	p.Login("cat").Get(link.Project(p.Project.ID)).Want(http.StatusOK, "worth 1,002.11 EUR", "cost centre 0042 · grant =G1")
	admin.Get(link.Usage+"?by=colour&format=csv").Want(http.StatusBadRequest, "nothing that usage can be grouped by")
	admin.Get(link.Usage+"?format=pdf").Want(http.StatusBadRequest, "format=csv or format=xlsx")
}
