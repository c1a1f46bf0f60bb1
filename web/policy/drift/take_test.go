package drift_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/browsertest"
	"gpuportal/internal/job"
	"gpuportal/internal/policy"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

func edit(t *testing.T, portal *webtest.Portal, siteID string, change func(*site.Site)) policy.Draft {
	return spendtest.Must(portal.Policy.Edit(t.Context(), account.Operator(), siteID, func(s *site.Site) error {
		change(s)
		return nil
	}))
}

func twelveHours(s *site.Site) { s.Queues[0].Limits.MaxWalltime = 12 * time.Hour }

func TestTakingAValueStopsAtAnEditInTheDraftInChromium(t *testing.T) {
	portal, tab := webtest.Start(t), browsertest.Open(t)
	portal.GivePassword(portal.SiteAdmin("admin", "cabeus"))
	report(t, portal, pbspl4, "")
	tab.Go(portal.URL + link.Drift("cabeus"))
	tab.Type("#login", "admin")
	tab.Type("#password", webtest.Password)
	tab.Follow("main button")
	edit(t, portal, "cabeus", twelveHours)

	for _, button := range []string{"#take-all", "#drift tbody button"} {
		tab.Follow(button)
		tab.Expect("#clash", "clashes with the draft, last edited by command line")
		tab.Expect("#clash tbody", "12 h")
		tab.Expect("#clash tbody strong", "16 h")
	}
	tab.Inspect("drift-clash")
	tab.Follow("#clash button")
	tab.Expect("#drift tbody tr", "in the draft")
}

func TestAnOldPageTakesNothingAndIsDrawnAgainWithWhatChangedInChromium(t *testing.T) {
	portal, tab := webtest.Start(t), browsertest.Open(t)
	portal.GivePassword(portal.SiteAdmin("admin", "cabeus"))
	other := portal.As(portal.SiteAdmin("other", "cabeus"))
	report(t, portal, pbspl4, "")
	tab.Go(portal.URL + link.Drift("cabeus"))
	tab.Type("#login", "admin")
	tab.Type("#password", webtest.Password)
	tab.Follow("main button")
	etag := edit(t, portal, "cabeus", twelveHours).ETag()
	other.Post(link.Policy("cabeus")+"/publish", url.Values{"mark": {etag}, "reason": {"Shorter"}}).Follow()

	tab.Follow("#drift tbody button")
	tab.Expect("#outdated", "Revision 2 by other (“Shorter”) is now in force")
	tab.Expect("#outdated tbody strong", "12 h")
	tab.Inspect("drift-outdated")
	tab.Follow("#drift tbody button")
	tab.Expect("#drift tbody tr", "in the draft")

	other.Post(link.Drift("cabeus"), url.Values{"take": {"gone"}, "base": {"2"}}).Want(http.StatusConflict, "what the scheduler reports has changed", "in the draft")
}

// addPartition has the scheduler show a partition that Cirrus lacks, and adds it from Drift.
func addPartition(t *testing.T, portal *webtest.Portal) *webtest.Client {
	admin := portal.As(portal.SiteAdmin("admin", "cirrus"))
	s, _ := portal.Catalog.Site("cirrus", portal.Now())
	queues := []setting.Entry{{Name: "gpu-cascade"}, {Name: "gpu-skylake"}, {Name: "staff", Values: setting.Values{setting.MaxNodes: 2}}}
	spendtest.Must(portal.Drift.Record(t.Context(), s, "cirrus", setting.LimitsReport{Taken: portal.Now(), Limits: setting.Limits{Queues: queues}}))
	id := admin.Get(link.Drift("cirrus")).Page.Find("#unlisted button").AttrOr("value", "")
	admin.Post(link.Drift("cirrus"), url.Values{"take": {id}}).Follow()
	return admin
}

func TestAPartitionFromDriftIsMarkedAssumedAndIsNotDefinedAgain(t *testing.T) {
	portal := webtest.Start(t)
	admin := addPartition(t, portal)
	admin.Get(link.Review("cirrus")).Want(http.StatusOK, "Node models: all, which is cascade and skylake assumed", "The scheduler needs no change")

	etag := edit(t, portal, "cirrus", func(s *site.Site) { s.Queue("staff", "").Limits.MaxNodes = 1 }).ETag()
	published := admin.Post(link.Policy("cirrus")+"/publish", url.Values{"mark": {etag}, "reason": {"For staff"}}).Follow()
	if got := published.Text("#apply pre"); got != "PartitionName=staff MaxNodes=1 scontrol reconfigure" {
		t.Errorf("the scheduler is told %q", got)
	}
	if got := admin.Get(link.Queues("cirrus")).Text(`tr:has(th:contains("staff")) [data-label=Hardware]`); !strings.HasSuffix(got, "assumed") {
		t.Errorf("users are told that it has %q", got)
	}
}

func TestAPartitionFromDriftServesTheHardwareThatASnapshotShowsInIt(t *testing.T) {
	portal := webtest.Start(t)
	nodes := []job.Node{{Name: "cascade1", Queues: []string{"gpu-cascade"}}, {Name: "skylake1", Queues: []string{"gpu-skylake", "staff"}}}
	spendtest.Must(portal.Cluster.Ingest(t.Context(), "cirrus", job.Snapshot{Taken: portal.Now(), Interval: time.Minute, Nodes: nodes}))
	addPartition(t, portal).Get(link.Review("cirrus")).Want(http.StatusOK, "Node models: skylake", "The scheduler needs no change")
}
