package awards_test

import (
	"net/http"
	"testing"

	"gpuportal/web/link"
)

var renewAtCabeus = link.ForSite(link.RenewProjects, "cabeus")

func TestARenewalKeepsItsTicksUntilItIsMade(t *testing.T) {
	c := start(t)
	page := c.As(c.admin).Get(renewAtCabeus)
	page.Form("#renew", "grant_percent", "half").Send().Want(http.StatusUnprocessableEntity, "Give a percentage")
	preview := page.Form("#renew", "grant_percent", "50 %").Send().Want(http.StatusOK, "1 Oct 2027 to 30 Sep 2028", "25,050 SBU granted")

	confirm := preview.Form("#preview", "ticked", "s2002", "confirm", preview.Page.Find("[name=confirm]").AttrOr("value", ""))
	again := confirm.Send().Want(http.StatusUnprocessableEntity, "Give a reason")
	confirm = again.Form("#preview", "reason", "New year", "confirm", confirm.Values.Get("confirm"))
	confirm.Send().Follow().Want(http.StatusOK, "Renewed 1 project, with 50 SBU granted and nothing carried over.")
	page.Form("#renew").Send().Want(http.StatusOK, "50,000 SBU granted", "Skipped: 1 project", "It has the new period already.")
}

func TestRenewalInChromium(t *testing.T) {
	c := start(t)
	for id := range 11 {
		c.run(id+1, "s2002", "rival")
	}
	tab := c.signIn(c.admin, renewAtCabeus)
	tab.Set("#renew-carry", "all")
	tab.Follow("#renew button")
	tab.Expect("#skipped", "overspent by 4.115 SBU")
	tab.Inspect("renewal")
	tab.Type("#renew-reason", "New year")
	tab.Follow("#preview button")
	tab.Expect("main", "Renewed 1 project")
}
