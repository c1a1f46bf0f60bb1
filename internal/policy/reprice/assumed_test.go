package reprice_test

import (
	"strings"
	"testing"

	"gpuportal/internal/access"
	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/policy/reprice"
	"gpuportal/internal/site"
	"gpuportal/internal/site/builtin"
	"gpuportal/internal/usage"
	"gpuportal/web/spend/spendtest"
)

func TestAnAssumedRateGivesWayToTheFirstConfirmedOne(t *testing.T) {
	p := spendtest.Start(t)
	f, ctx := &fixture{p, p.Repricings, t}, t.Context()
	publish := func(perGPU int64, status site.Status) {
		s := must(builtin.Load(spendtest.Site))
		s.ID, s.Rates[0].Terms[0].Price = "new", job.Whole(4*perGPU)
		s.SetStatus(site.Path("rates."+s.Rates[0].Key()), status)
		must(f.Catalog.Publish(ctx, catalog.Publication{Site: s, By: "test", Reason: "test"}))
	}
	// Each is 40 GPU-hours, from before any revision was published.
	importRun := func(id int) {
		f.Import("new", spendtest.Log(spendtest.Run{ID: id, User: "ann", End: "2025-03-03 12:00", Hours: 40}))
	}
	assumed := func() reprice.Assumed { return must(f.store.Assumed(ctx, access.Operator(), "new", 0)) }
	spent := func() string {
		return must(f.Ledger.Totals(ctx, access.Operator(), usage.Filter{Site: "new"}, usage.Overall))[0].Amount.String()
	}
	publish(1, site.Assumed)
	importRun(1)
	same(t, [2]int{1, 0}, [2]int{assumed().Runs, assumed().Confirmed})

	publish(2, site.Assumed)
	publish(25, site.Documented)
	publish(30, site.Documented)
	importRun(2)
	// A fuller record of the first is no re-pricing.
	f.Import("new", strings.Replace(spendtest.Log(spendtest.Run{ID: 1, User: "ann", End: "2025-03-03 12:00", Hours: 40}), " start=", " ctime=1740000000 start=", 1))
	same(t, "1040", spent())
	same(t, 1, assumed().Confirmed)

	f.post(assumed().Offer)
	same(t, "2000", spent())
	same(t, [2]int{0, 0}, [2]int{assumed().Runs, assumed().Confirmed})
}
