package policy_test

import (
	"net/http"
	"net/url"
	"testing"

	"gpuportal/internal/browsertest"
	"gpuportal/internal/job"
	"gpuportal/web/link"
	"gpuportal/web/webtest"
)

// openInChromium signs a second admin in, at an address.
func (d *desk) openInChromium(address string) *browsertest.Tab {
	d.GivePassword(d.SiteAdmin("second", "cabeus"))
	tab := browsertest.Open(d.t)
	tab.Go(d.URL + address)
	tab.Type("#login", "second")
	tab.Type("#password", webtest.Password)
	tab.Follow("main button")
	return tab
}

func TestRollingBackFromAnOldPageStopsAtWhatWasPublishedSinceInChromium(t *testing.T) {
	d := start(t)
	d.setWalltime("gpu_normal", 16)
	d.publish("Faster turnover", "").Follow()
	tab := d.openInChromium(link.Revision("cabeus", 1))
	d.setWalltime("gpu_devel", 1)
	d.publish("Shorter tests", "").Follow()

	tab.Type("#reason", "Too short")
	tab.Follow("#roll-back .primary")
	tab.Expect("#clash", "would undo changes made in revision 3 by admin (“Shorter tests”)")
	tab.Expect("#clash tbody", "gpu_devel on pbspl4 · longest wall time")
	tab.Inspect("policy-rollback-clash")
	d.wantHours(16, 1)

	tab.Follow("#roll-back .primary")
	tab.Expect(".flash", "Revision 4 is published")
	tab.Expect("#changes h2", "Too short")
	d.wantHours(24, 2)
}

func TestRollingBackStopsAtAScheduledRevisionThatHasComeIntoForce(t *testing.T) {
	d := start(t)
	d.setWalltime("gpu_normal", 16)
	d.publish("Now", "").Follow()
	d.setWalltime("gpu_devel", 1)
	d.publish("Later", "2027-03-02T00:00").Follow()
	base := d.browser.Get(link.Revision("cabeus", 1)).Page.Find("[name=base]").AttrOr("value", "")
	d.Advance(job.Day)
	d.browser.Post(link.Revision("cabeus", 1)+"/restore", url.Values{"reason": {"Back"}, "base": {base}}).Want(http.StatusConflict, "revision 3 by admin")
	d.wantHours(16, 1)
}

func TestWithdrawingStopsWhereTheDraftSetsTheSameFigureInChromium(t *testing.T) {
	d := start(t)
	d.setWalltime("gpu_normal", 16)
	d.setWalltime("gpu_devel", 1)
	d.publish("Later", "2027-03-02T00:00").Follow()
	d.setWalltime("gpu_normal", 12)
	tab := d.openInChromium(link.Revision("cabeus", 2))
	tab.Follow("main .danger")
	tab.Expect("#clash", "clashes with the draft, last edited by admin")
	tab.Expect("#clash tbody", "12 h")
	tab.Expect("#clash tbody strong", "16 h")
	tab.Inspect("policy-withdraw-clash")

	d.setWalltime("gpu_normal", 10)
	tab.Follow("#clash [value=revision]")
	tab.Expect("#clash tbody", "10 h")
	tab.Follow("#clash [value=draft]")
	tab.Expect(".flash", "the revision's are dropped")
	d.publish("Both", "").Follow()
	d.Advance(job.Day)
	d.wantHours(10, 1)
}

func TestADraftThatStandsInTheWayIsShown(t *testing.T) {
	d := start(t)
	file := d.browser.Get(link.Revision("cabeus", 1) + "/site.yaml").Body
	d.setWalltime("gpu_normal", 16)
	seen := url.Values{"mark": {d.etag("cabeus")}}
	d.setWalltime("gpu_devel", 1)
	const unseen = "gpu_devel on pbspl4 · longest wall time"
	d.browser.Post(link.Policy("cabeus")+"/discard", seen).Want(http.StatusUnprocessableEntity, "has changed since you looked", unseen)
	d.upload(link.Policy("cabeus")+"/load", nil, map[string]string{"site.yaml": file}).Want(http.StatusUnprocessableEntity, "holds edits by admin", unseen)
}
