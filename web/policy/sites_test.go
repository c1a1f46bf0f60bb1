package policy_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"gpuportal/web/link"
)

func TestANewSiteIsACopyWhoseFiguresAreAssumed(t *testing.T) {
	d := start(t)
	typed := url.Values{"source": {"site"}, "copied": {"cirrus"}, "name": {"Our cluster"}}
	for id, want := range map[string]string{"": "Give the site an id", "Our Cluster": "will not do as an id", "cabeus": "already a site"} {
		typed.Set("id", id)
		d.upload(link.NewSite, typed, nil).Want(http.StatusUnprocessableEntity, want)
	}
	typed.Set("id", "ours")
	if got := d.upload(link.NewSite, typed, nil).Location(); got != link.Policy("ours") {
		t.Fatalf("it leads to %q", got)
	}
	d.browser.Get(link.Sites).Want(http.StatusOK, "Our cluster", "not yet published")
	d.As(nil).Get(link.Builder("ours")).Want(http.StatusNotFound)

	d.browser.Post(link.Policy("ours")+"/publish", url.Values{"mark": {d.etag("ours")}, "reason": {"Day one"}}).Follow().Want(http.StatusOK, "first revision")
	d.As(nil).Get(link.Queues("ours")).Want(http.StatusOK, "Our cluster")
	d.browser.Get(link.ForSite(link.Admin, "ours")).Want(http.StatusOK, "Setting up Our cluster", "figures to confirm", "None has reported", "The ledger has no runs")
}

func TestASiteFileBeginsASiteOrBecomesTheDraft(t *testing.T) {
	d := start(t)
	file := d.browser.Get(link.Revision("cabeus", 1) + "/site.yaml").Want(http.StatusOK).Body
	with := func(old, next string) map[string]string {
		return map[string]string{"site.yaml": strings.Replace(file, old, next, 1)}
	}
	load, fromFile := link.Policy("cabeus")+"/load", url.Values{"source": {"file"}}
	for _, path := range []string{link.NewSite, load} {
		d.upload(path, fromFile, with("id: cabeus", "id: cabeus\ncolour: red")).Want(http.StatusUnprocessableEntity, "1 fault", "Line 3", "colour")
		d.upload(path, fromFile, nil).Want(http.StatusUnprocessableEntity, "Choose one site file")
	}
	d.upload(load, nil, with("id: cabeus", "id: other")).Want(http.StatusUnprocessableEntity, "id never changes")
	d.upload(load, nil, with("37.86", "40")).Follow().Want(http.StatusOK, "1 change", "37.86", "40")
	d.upload(load, nil, with("37.86", "41")).Want(http.StatusUnprocessableEntity, "publish or discard them first")

	d.upload(link.NewSite, fromFile, with("id: cabeus", "id: other"))
	d.browser.Post(link.Policy("other")+"/discard", url.Values{"mark": {d.etag("other")}}).Follow().Want(http.StatusOK, "is discarded")
	d.browser.Get(link.Review("other")).Want(http.StatusNotFound)
}

func TestHiddenSitesLeaveEveryListAndKeepTheirAddresses(t *testing.T) {
	d := start(t)
	hide := url.Values{"hidden": {"yes"}}
	for _, id := range []string{"cabeus", "imperial", "sciencecluster", "aws-pcs"} {
		d.browser.Post(link.Policy(id)+"/hidden", hide).Follow()
	}
	d.browser.Post(link.Policy("cirrus")+"/hidden", hide).Want(http.StatusUnprocessableEntity, "only site that is listed")
	if home := d.As(nil).Get(link.Home); strings.Contains(home.Body, "Cabeus") || !strings.Contains(home.Text(".sections"), "Build a job") {
		t.Errorf("the first page says %s", home.Text("body"))
	}
	d.As(nil).Get(link.Builder("cabeus")).Want(http.StatusOK)
	d.As(d.SiteAdmin("site-admin", "cabeus")).Get(link.Admin).Want(http.StatusOK, "Setting up Cabeus")

	d.browser.Post(link.Policy("cabeus")+"/hidden", url.Values{"hidden": {"no"}}).Follow()
	d.As(nil).Get(link.Home).Want(http.StatusOK, "Cabeus")
}

func TestANewSiteComesFromSlurmsConfigurationAndKeepsItsNotes(t *testing.T) {
	d := start(t)
	typed := url.Values{"source": {"scheduler"}, "id": {"ours"}, "name": {"Ours"}}
	d.upload(link.NewSite, typed, nil).Want(http.StatusUnprocessableEntity, "Choose the scheduler's files")
	d.upload(link.NewSite, typed, map[string]string{"notes.txt": "Buy milk"}).Want(http.StatusUnprocessableEntity, "Nothing was made", "slurm.conf")
	const conf = "ClusterName=ours\nNodeName=g[1-4] CPUs=32 RealMemory=256000 Gres=gpu:a100:4\nPartitionName=gpu Nodes=g[1-4] MaxTime=1-0 Default=YES\n"
	d.upload(link.NewSite, typed, map[string]string{"slurm.conf": conf}).Follow().Want(http.StatusOK, "Ours is a draft", "1 node model, 1 queue")
	d.browser.Get(link.Review("ours")).Want(http.StatusOK, "files did not say")
}
