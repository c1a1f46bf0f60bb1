package ledger_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

var importsAddress = link.ForSite(link.UsageImport, spendtest.Site)

func href(page *webtest.Reply, selector string) string {
	return page.Page.Find(selector).AttrOr("href", "/none")
}

// hourly returns one-hour jobs of s1001, at 9.465 SBU each.
func hourly(firstID, jobs int) string {
	runs := make([]spendtest.Run, jobs)
	for i := range runs {
		runs[i] = spendtest.Run{ID: firstID + i, User: "ann", End: "2027-01-10 12:00", Hours: 1}
	}
	return spendtest.Log(runs...)
}

func TestAPreviewOfAnImportChangesNothing(t *testing.T) {
	p := spendtest.Start(t)
	admin := p.As(p.SiteAdmin("admin", spendtest.Site))
	page := admin.Get(importsAddress)
	sent := page.Form("#import")
	sent.Files["files"] = hourly(100, 2)
	sent.Action = page.Page.Find("#to-preview").AttrOr("formaction", "/none")
	same(t, 0, len(spendtest.Rows(sent.Send().Want(http.StatusOK, "Would import 2 new runs, charged 18.93 SBU. Nothing has been changed."), "#imports")))
	admin.Get(link.UsageJobs).Want(http.StatusOK, "No jobs yet.")

	sent.Action = importsAddress
	result := sent.Send().Want(http.StatusOK, "Imported 2 new runs")
	same(t, "Import 1", result.Text("#result h2"))
	same(t, 1, len(spendtest.Rows(result, "#imports")))
}

func TestAnImportIsVoidedAfterAPreviewAndKeepsItsTrail(t *testing.T) {
	p := spendtest.Start(t).Fill()
	admin, finance := p.As(p.SiteAdmin("admin", spendtest.Site)), p.As(p.Finance("finance", spendtest.Site))
	record := admin.Get(href(upload(admin, spendtest.Site, "<b>wrong", hourly(100, 1001)), "#result h2 a")).
		Want(http.StatusOK, "Added 1,001 new runs, charged 9,474.465 SBU.", "<b>wrong", "10 Jan 2027")
	listed := admin.Get(href(record, "#jobs"))
	same(t, link.Import(spendtest.Site, 2), href(admin.Get(href(listed, "#runs a")), "#import a"))
	same(t, 9, len(spendtest.Rows(admin.Get(link.UsageJobs+"?import=1"), "#runs")))
	admin.Get(link.UsageJobs+"?import=99999999999").Want(http.StatusBadRequest, "not the number of an import")

	preview := admin.Get(href(record, "#to-void")).Want(http.StatusOK, "remove 1,001 runs and give back 9,474.465 SBU")
	same(t, []string{"s1001 | 1,001 | 9,474.465 SBU"}, spendtest.Rows(preview, "#preview"))
	same(t, 0, finance.Get(link.Void(spendtest.Site, 2)).Want(http.StatusOK).Page.Find("#void").Length())
	preview.Form("#void").Send().Want(http.StatusUnprocessableEntity, "Nothing was changed.")
	voided := preview.Form("#void", "reason", "=Not ours").Send().Follow().Want(http.StatusOK, "Voided by admin, 1 Mar 2027 04:00 PST", "=Not ours")
	preview.Form("#void", "reason", "Again").Send().Follow().Want(http.StatusOK, "voided already")
	admin.Get(link.ProjectJobs(p.Project.ID)).Want(http.StatusOK, "7 priced jobs")

	same(t, "100 | 10 Jan 2027 | ann | s1001 | 9.465 SBU | 0 SBU", spendtest.Rows(voided, "#trail")[0])
	same(t, "", voided.Text("#trail tbody a"))
	second := finance.Get(href(voided, "[rel=next]")).Want(http.StatusOK, "Import 2")
	same(t, "150 | 10 Jan 2027 | ann | s1001 | 9.465 SBU | 0 SBU", spendtest.Rows(second, "#trail")[0])
	same(t, 1001, strings.Count(finance.Get(href(second, ".downloads a")).Body, ",void,"))
	finance.Get(href(finance.Get(importsAddress), ".downloads a")).Want(http.StatusOK, "<b>wrong,voided,2027-01-10,2027-01-10,", "admin,'=Not ours,1001,0,0,0,SBU,9474.465")
	admin.Get(link.Import(spendtest.Site, 3)).Want(http.StatusNotFound)
}

func TestTheImportsArePaged(t *testing.T) {
	p := spendtest.Start(t)
	for id := range 51 {
		p.Import(spendtest.Site, hourly(id+1, 1))
	}
	admin := p.As(p.SiteAdmin("admin", spendtest.Site))
	last := admin.Get(href(admin.Get(importsAddress).Want(http.StatusOK, "Import 51"), "[rel=next]"))
	same(t, "Import 1", last.Text("#imports tbody a"))
	same(t, 51, strings.Count(admin.Get(href(last, ".downloads a")).Body, ",done,"))
}

func TestRunsOfAnotherClusterAreHeldBackUntilTheAdminDecides(t *testing.T) {
	p := spendtest.Start(t)
	admin, address := p.As(p.PortalAdmin("admin")), link.ForSite(link.UnmatchedRuns, "cirrus")
	file := "Cluster|Account|State|Start|End|JobID|User|Partition|AllocTRES\n" +
		"cirrus|ec01|COMPLETED|2027-03-09T08:00:00|2027-03-09T09:00:00|9|user01|gpu|cpu=1,node=1\n"
	for id, cluster := range []string{"lab", "Cirrus", "lab", "far"} {
		file += fmt.Sprintf("%s|ec01|COMPLETED|2027-02-27T08:00:00|2027-02-27T09:00:00|%d|user01|gpu|cpu=1,node=1\n", cluster, id+1)
	}
	upload(admin, "cirrus", "sacct", file).Want(http.StatusOK, "Imported 1 new run", "2 runs of lab. The site has no server or cluster", "waits until then")
	admin.Get(link.ForSite(link.Admin, "cirrus")).Want(http.StatusOK, "has not charged 4 runs")
	same(t, 0, p.As(p.Finance("finance", "cirrus")).Get(address).Want(http.StatusOK, "2 runs of lab").Page.Find(".held form").Length())

	page := admin.Get(address)
	admin.Get(href(page, ".downloads a")).Want(http.StatusOK, "other_cluster,,", "future,,", "2027-03-09,2027-03-09,1")
	page.Form("#held-lab", "reason", "Ours").Send().Want(http.StatusUnprocessableEntity, "Choose whether")
	page.Form("#held-lab", "decision", "admit", "reason", "Ours").Send().Follow().Want(http.StatusOK, "Admitted 2 new runs")
	page.Form("#held-lab", "decision", "discard", "reason", "Late").Send().Want(http.StatusUnprocessableEntity, "No run of a cluster")
	left := page.Form("#held-far", "decision", "discard", "reason", "Theirs").Send().Follow()
	same(t, "Held back: 1 run ending in the future", left.Text(".held h2"))
	same(t, 3, len(spendtest.Rows(admin.Get(link.ForSite(link.UsageJobs, "cirrus")), "#runs")))
}
