package impact_test

import (
	"net/http"
	"strings"
	"testing"

	"gpuportal/internal/account"
	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/builtin"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
)

func TestConfirmingAnAssumedRateOffersToRepriceWhatItCharged(t *testing.T) {
	p, s := spendtest.Start(t), must(builtin.Load(siteID))
	s.ID, s.Statuses = "new", site.Statuses{"rates": site.Assumed}
	must(p.Catalog.Publish(t.Context(), catalog.Publication{Site: s, By: "test", Reason: "test"}))
	p.Import(s.ID, spendtest.Log(spendtest.Runs[2]))
	admin := p.SiteAdmin("admin", s.ID)
	c := p.As(admin)
	c.Header.Set("Authorization", "Bearer "+p.Token(admin, account.ReadPolicy, account.WritePolicy))
	offers := func() int { return c.Get(link.Revisions(s.ID)).Want(http.StatusOK).Page.Find("#offer").Length() }
	same(t, 0, offers())

	draft := must(p.Policy.Edit(t.Context(), admin, s.ID, func(s *site.Site) error {
		s.Statuses, s.Rates[0].Terms[0].Price = nil, job.Whole(40)
		return nil
	}))
	const route, offer = "/api/v1/sites/new", `offer":{"runs":1,"first_day":"2026-10-05","last_day":"2026-10-05","revision":2,"only_assumed":true}`
	c.Do(http.MethodPost, route+"/draft/publish", "application/json", strings.NewReader(`{"mark": "`+draft.ETag()+`", "reason": "Agreed"}`)).
		Want(http.StatusCreated, offer)
	c.Get(route+"/repricings").Want(http.StatusOK, offer)
	c.Get(route+"/repricings/preview?from=2026-10-05&to=2026-10-05&revision=2&only_assumed=true").Want(http.StatusOK, `"changed":1,`, `"unfunded":1`)
	same(t, 1, offers())

	published := c.Get(link.Revision(s.ID, 2)).Want(http.StatusOK, "1 job charged at an assumed rate")
	preview := c.Get(published.Page.Find("#offer").AttrOr("href", "/none")).Want(http.StatusOK, "changes 1 of 1 job", "in no project's award period")
	preview.Form("[name=mark]", "reason", "The real rate").Send().Follow().Want(http.StatusOK, "where the rate was assumed")
	c.Get(link.ForSite(link.UsageJobs, s.ID)).Want(http.StatusOK, "1 priced job cost 100 SBU.")
	same(t, 0, offers())
}
