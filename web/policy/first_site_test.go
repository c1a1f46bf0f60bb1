package policy_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"gpuportal/internal/account"
	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
)

// The debug partition shares one of the nodes, which makes two models of the same hardware.
const overlapping = `ClusterName=ours
PriorityFlags=MAX_TRES
NodeName=g[1-4] CPUs=32 RealMemory=256000 Gres=gpu:a100:4
PartitionName=gpu Nodes=g[1-4] Default=YES TRESBillingWeights="CPU=1,GRES/gpu:a100=16"
PartitionName=debug Nodes=g1
`

func (d *desk) beginOurs() {
	d.upload(link.NewSite, url.Values{"source": {"scheduler"}}, map[string]string{"slurm.conf": overlapping}).Follow()
}

func (d *desk) editOurs(change func(*site.Site)) {
	spendtest.Must(d.drafts.EditUnseen(d.t.Context(), d.admin, "ours", d.etag("ours"), change))
}

func (d *desk) publishOurs() {
	d.browser.Post(link.Policy("ours")+"/publish", url.Values{"mark": {d.etag("ours")}, "reason": {"test"}}).Follow().Want(http.StatusOK, "is published")
}

func (d *desk) wantNone(address, selector, words string) {
	d.t.Helper()
	if got := d.browser.Get(address).Want(http.StatusOK).Text(selector); strings.Contains(got, words) {
		d.t.Errorf("%s says %q: %s", address, words, got)
	}
}

func TestTheAdminIsLedFromNoSiteToOneWithRates(t *testing.T) {
	d, home := start(t), link.ForSite(link.Admin, "ours")
	d.browser.Get(link.Admin).Want(http.StatusOK, "Add your cluster")
	d.beginOurs()
	d.browser.Get(link.Admin).Want(http.StatusOK, "The new site ours is a draft")

	if got := d.browser.Get(link.Review("ours")).Text("#assumed a"); !strings.Contains(got, "Basics · unit") {
		t.Errorf("the figures to confirm are %s", got)
	}
	d.editOurs(func(s *site.Site) { s.Unit = "SU" })
	d.wantNone(link.Review("ours"), "#assumed", "Basics · unit")

	d.publishOurs()
	d.wantNone(home, "main", "Add your cluster")
	d.wantNone(home, "main", "Add a rate")
	d.editOurs(func(s *site.Site) { s.Rates = s.Rates[:1] })
	d.browser.Get(link.Review("ours")).Want(http.StatusOK, "1 contradiction", "no rate applies to it in debug")

	// An earlier release let such a site be published.
	unpriced := spendtest.Must(d.drafts.Draft(t.Context(), account.Operator(), "ours")).Site
	spendtest.Must(d.Catalog.Publish(t.Context(), catalog.Publication{Site: unpriced, By: "admin", Reason: "test"}))
	d.browser.Get(home).Want(http.StatusOK, "Jobs in debug may have no price.")
	d.editOurs(func(s *site.Site) { s.Name = "Ours" })
	d.browser.Get(link.Review("ours")).Want(http.StatusOK, "To fix in the revision in force too", "no rate applies to it in debug")
	d.publishOurs()
}

func TestASiteFromSlurmsConfigurationReadsClearly(t *testing.T) {
	d := start(t)
	d.beginOurs()
	d.publishOurs()
	d.browser.Get(link.Builder("ours")).Want(http.StatusOK, "4 × a100 (a100)", "4 × a100 (a100-2)")
	d.wantNone(link.Queues("ours"), "h2 code", "a100")
	d.browser.Get(link.Policy("ours")).Want(http.StatusOK, "the largest")
	d.editOurs(func(s *site.Site) { s.Rates[0].Terms[1].Price = job.Whole(20) })
	d.browser.Get(link.Review("ours")).Want(http.StatusOK, "Rate for gpu · price an hour of a100 GPUs")
}

func TestAnErrorPageLeadsBackToItsOwnPart(t *testing.T) {
	d := start(t)
	for address, back := range map[string]string{link.Policy("nowhere"): link.Sites, link.AdminProject(9): link.Admin, link.Project(9): link.Projects, "/nowhere": link.Home} {
		if got := d.browser.Get(address).Want(http.StatusNotFound).Page.Find("main a").AttrOr("href", ""); got != back {
			t.Errorf("%s leads to %s", address, got)
		}
	}
}

func TestAnUnmodelledSettingIsShownUntilAnAdminDismissesItAndAfter(t *testing.T) {
	const setting = "JobSubmitPlugins=lua"
	d, home := start(t), link.ForSite(link.Admin, "ours")
	d.upload(link.NewSite, url.Values{"source": {"scheduler"}}, map[string]string{"slurm.conf": overlapping + "SelectType=select/cons_tres\n" + setting}).Follow()
	d.publishOurs()
	d.browser.Get(link.Builder("ours")).Want(http.StatusOK, "perhaps", "The portal does not model "+setting)
	d.browser.Get(link.Queues("ours")).Want(http.StatusOK, setting, "is marked uncertain")
	d.browser.Get(home).Want(http.StatusOK, "uncertain because of 1 setting")

	d.browser.Get(link.EditPart("ours", "unmodelled", setting)).Form("[name=dismissed]", "dismissed", "on").Send().Follow()
	d.publishOurs()
	d.wantNone(link.Builder("ours"), "main", setting)
	d.wantNone(home, "main", "uncertain because")
	d.browser.Get(link.Queues("ours")).Want(http.StatusOK, setting, "An admin has dismissed it")
}
