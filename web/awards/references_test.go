package awards_test

import (
	"net/http"
	"testing"

	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
)

func TestReferencesAreTypedOnCreatingAndEditingAndAClashIsShown(t *testing.T) {
	p := spendtest.Start(t)
	admin := p.As(p.SiteAdmin("admin", spendtest.Site))
	const form = "main [name=cost_centre]"
	page := admin.Get(link.AdminNewProject).Form(form, "code", "s1", "cost_centre", "0042", "reason", "Agreed").Send().Follow()
	page.Want(http.StatusOK, "cost centre 0042")
	grant := page.Form(form, "grant_reference", "<b>G1", "reason", "Agreed")
	clashing := admin.Get(link.AdminProject(1)).Form(form, "cost_centre", "0044", "reason", "Agreed")
	admin.Get(link.AdminProject(1)).Form(form, "cost_centre", "0043", "reason", "Agreed").Send().Want(http.StatusSeeOther)

	grant.Send().Follow().Want(http.StatusOK, "cost centre 0043 · grant <b>G1")
	clashing.Send().Want(http.StatusConflict, "Someone else has changed this to “0043”")
	admin.Get(link.AdminProjects+"?q=g1").Want(http.StatusOK, "1 project.")
}
