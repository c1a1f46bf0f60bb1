package impact_test

import (
	"testing"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/browsertest"
	"gpuportal/internal/builder"
	"gpuportal/internal/site"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

func (d *desk) signIn(address string) *browsertest.Tab {
	d.GivePassword(d.admin)
	tab := browsertest.Open(d.t)
	tab.Go(d.URL + address)
	tab.Type("#login", "admin")
	tab.Type("#password", webtest.Password)
	tab.Follow("main button")
	return tab
}

func TestAnAdminReadsTheImpactInChromium(t *testing.T) {
	d, ctx := start(t), t.Context()
	tight := must(d.Projects.ByCode(ctx, access.Operator(), siteID, "s2002"))
	d.Post(tight, d.AddPeriod(tight, "2026-10-01", "2027-09-30"), allocation.Grant, "88", "SBU")
	must(d.Projects.SaveJob(ctx, d.Find("ann"), siteID, "Overnight", builder.Form{Time: "12 h", Queue: "gpu_normal"}, 0))
	d.edit(4, 40)

	// While saved jobs are locked, the replay cannot finish.
	lock := must(d.DB.Pool.Begin(ctx))
	defer func() { _ = lock.Rollback(ctx) }()
	must(lock.Exec(ctx, "LOCK saved_jobs"))
	tab := d.signIn(link.Review(siteID))
	tab.Expect("#impact", "Replayed 6 of 6 jobs.")
	tab.Inspect("impact-progress")
	tab.Type("#reason", "Shorter jobs")
	must(0, lock.Rollback(ctx))
	tab.Expect("#within", "1 of the refused jobs finished within 4 h.")
	tab.Expect(".affected tbody tr", "by 2 SBU in 1 Oct 2026 to 30 Sep 2027")
	tab.Expect("#saved", "Overnight of ann")
	tab.Inspect("impact")

	tab.Set("#replay-from", "2026-10-01")
	tab.Click("#replay-again")
	tab.Expect("#impact h2", "from 1 Oct 2026 to 1 Mar 2027 (8 jobs)")
	same(t, "Shorter jobs", tab.Value("#reason"))

	tab.Follow("#refusing a")
	tab.Expect("#runs", "gpu_normal allows 4 h and this job asks for 24 h.")
	tab.Inspect("impact-jobs")
	tab.Follow("#runs a")
	tab.Expect("h1", "Job 9")
}

func TestAnAdminRepricesInChromiumWithoutScripts(t *testing.T) {
	d := start(t)
	d.publishRate()
	tab := d.signIn(link.Revisions(spendtest.Site))
	preview := func() {
		tab.Set("#from", "2026-01-01")
		tab.Set("#to", "2027-02-28")
		tab.Follow("#choice button")
		tab.Expect("#preview h2", "Revision 2 changes 8 of 9 jobs")
		// 56 GPU-hours at 0.535 more, of which 9 are in no award.
		tab.Expect("#preview", "2 jobs, by 4.815 SBU")
		tab.Expect("#preview", "In all, the charges change by 29.96 SBU")
	}
	tab.Follow(`a[href$="/reprice"]`)
	preview()
	tab.Inspect("reprice")
	tab.DisableScripts()
	tab.Go(d.URL + link.Reprice(siteID))
	preview()
	tab.Type("#reason", "The rate was agreed from January")
	tab.Follow("#preview button")
	tab.Expect("#past", "The rate was agreed from January")
	tab.Go(d.URL + link.Run(d.RunID("3")))
	tab.Expect(".correction", "to 100 SBU")
}

func TestARenameIsOneFactOfTheImpactInChromium(t *testing.T) {
	d := start(t)
	must(d.drafts.Edit(t.Context(), d.admin, siteID, func(s *site.Site) error {
		s.Queue("gpu_normal", "").Name = "a100"
		return nil
	}))
	tab := d.signIn(link.Review(siteID))
	tab.Expect("#renamed", "gpu_normal becomes a100; 4 jobs name it.")
	tab.Expect(".total.refused .figure", "0")
	tab.Inspect("impact-renamed")
}
