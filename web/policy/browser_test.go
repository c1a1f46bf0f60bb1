package policy_test

import (
	"context"
	"net/http/httptest"
	"sync"
	"testing"

	"gpuportal/internal/alert"
	"gpuportal/internal/browsertest"
	"gpuportal/internal/builder"
	"gpuportal/internal/catalog"
	"gpuportal/internal/stores"
	"gpuportal/web"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

// secondServer shares nothing with the portal but its database and its clock.
func secondServer(t *testing.T, first *webtest.Portal) string {
	sites := spendtest.Must(catalog.OpenWithClock(t.Context(), first.DB, first.Log, first.Now))
	ctx, stop := context.WithCancel(t.Context())
	var watching sync.WaitGroup
	watching.Go(func() { sites.Watch(ctx) })
	server := httptest.NewServer(web.New(web.Config{Stores: stores.New(first.DB, sites, first.Now, alert.Mail{}), Log: first.Log}))
	t.Cleanup(func() {
		server.Close()
		stop()
		watching.Wait()
	})
	return server.URL
}

func TestAnAdminLowersAWallTimePublishesAndRollsBackInChromium(t *testing.T) {
	p := spendtest.Start(t).Fill()
	p.GivePassword(p.PortalAdmin("admin"))
	longJob := secondServer(t, p.Portal) + link.Job("cabeus", builder.Form{Time: "8 h", Queue: "gpu_normal"})
	const refusal = "gpu_normal allows 1 h and this job asks for 8 h."
	tab := browsertest.Open(t)
	builderRefuses := func(want bool) {
		t.Helper()
		webtest.Eventually(t, "the second server follows", func() bool {
			tab.Go(longJob)
			return browsertest.Evaluate[bool](tab, "document.body.innerText.includes('"+refusal+"')") == want
		})
	}

	tab.Go(p.URL + link.Admin)
	tab.Type("#login", "admin")
	tab.Type("#password", webtest.Password)
	tab.Follow("main button")
	tab.Expect("#site-set-up", "figures to confirm")
	if got := tab.Text("main .notice"); got != "" {
		t.Errorf("a site that is in use is met with %q", got)
	}
	tab.Inspect("policy-checklist")
	for name, address := range map[string]string{"policy-sites": link.Sites, "policy-new-site": link.NewSite} {
		tab.Go(p.URL + address)
		tab.Inspect(name)
	}

	tab.Go(p.URL + link.EditPart("cabeus", "queues", "gpu_normal@pbspl4"))
	tab.Type("#limits-max_walltime", "1h")
	tab.Follow("#save")
	builderRefuses(false)

	tab.Go(p.URL + link.Review("cabeus"))
	tab.Expect("#changes", "gpu_normal on pbspl4 · longest wall time")
	tab.Expect("#refusing", "gpu_normal on pbspl4 · 1 h at most")
	tab.Expect("main", "resources_max.walltime = 01:00:00")
	tab.Type("#reason", "Shorter jobs turn the queue over faster")
	tab.Inspect("policy-review")
	tab.Follow("#changes .primary")
	tab.Expect(".flash", "Revision 2 is published")
	builderRefuses(true)

	tab.Go(p.URL + link.Revisions("cabeus"))
	tab.Inspect("policy-history")
	tab.Follow(`main a[href$="/revisions/1"]`)
	tab.Type("#reason", "Too short")
	tab.Inspect("policy-revision")
	tab.Follow("#roll-back .primary")
	tab.Expect(".flash", "Revision 3 is published")
	builderRefuses(false)
}
