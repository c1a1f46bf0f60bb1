package spend_test

import (
	"testing"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/browsertest"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

func signIn(p *spendtest.Portal, tab *browsertest.Tab, login, address string) {
	p.GivePassword(p.Find(login))
	tab.Go(p.URL + address)
	tab.Type("#login", login)
	tab.Type("#password", webtest.Password)
	tab.Follow("main button")
}

func TestFollowingTheSpendInChromium(t *testing.T) {
	p, tab := spendtest.Start(t).Fill(), browsertest.Open(t)
	signIn(p, tab, "ann", link.Project(p.Project.ID))
	tab.Expect("#outlook", "Runs out 22 May")
	tab.Inspect("spend")
	tab.Follow("#breakdown .tabs a:last-child")
	tab.Follow(".bars tr:last-child a")
	tab.Expect("#summary", "3 priced jobs cost 226.57 SBU.")
	tab.Inspect("project-jobs")
	tab.Follow("#runs tbody tr:last-child a")
	tab.Expect("#verdict", "agree")
	tab.Inspect("job")
	tab.Follow("#cheaper")
	tab.Expect("#total", "47.325")

	tab.Go(p.URL + link.Project(p.Project.ID))
	tab.Click("#statements summary")
	tab.Follow("#statements a")
	tab.Expect(".statement", "613.06")
	tab.Inspect("statement")
	tab.Go(p.URL + link.MyJobs)
	tab.Inspect("my-jobs")
	tab.Go(p.URL + link.MyJobs + "?job=7842508.pbspl4")
	tab.Inspect("my-jobs-search")

	p.Import(spendtest.Site, spendtest.Log(measuredRuns...))
	tab.Go(p.URL + link.Project(p.Project.ID))
	tab.Expect("#idle", "94.65")
	tab.Inspect("spend-idle")

	empty := p.AddProject(spendtest.Site, "s3003", allocation.Newcomer{User: "ann", Role: access.PI})
	tab.Go(p.URL + link.Project(empty.ID))
	tab.Inspect("spend-no-award")
	p.Post(empty, p.AddPeriod(empty, "2027-02-15", "2027-04-15"), allocation.Grant, "2.5", "SBU")
	tab.Go(p.URL + link.Project(empty.ID))
	tab.Expect("#outlook", "2.5")
	tab.Inspect("spend-no-jobs")

	tab.Click(".who summary")
	tab.Follow(".who button")
	signIn(p, tab, "cat", link.Project(p.Project.ID))
	tab.Expect("#breakdown", "Your own jobs cost 56.79 SBU")
	tab.Inspect("spend-member")

	tab.DisableScripts()
	tab.Go(p.URL + link.Project(p.Project.ID))
	tab.Follow("#breakdown .tabs a:last-child")
	tab.Follow(".bars tr:last-child a")
	tab.Set("#ending", "failed")
	tab.Follow(".filters button")
	tab.Expect("#runs", "18.93")
}

func TestLongFiguresAreShownWholeInChromium(t *testing.T) {
	p, tab := spendtest.Start(t).Fill(), browsertest.Open(t)
	p.Post(p.Project, p.Current, allocation.Grant, "987654321000.125", "SBU")
	p.SiteAdmin("boss", spendtest.Site)
	id := p.Project.ID
	signIn(p, tab, "boss", link.Project(id))
	for name, address := range map[string]string{
		"spend": link.Project(id), "statement": link.Statement(id), "history": link.ProjectHistory(id),
		"awards": link.AdminProject(id), "projects": link.ForSite(link.AdminProjects, spendtest.Site),
	} {
		tab.Go(p.URL + address)
		tab.Expect("main", "987,654,32")
		tab.Inspect("long-" + name)
	}
	// 9,999 jobs of 31 nodes, each for 23 h at 37.86 SBU.
	tab.Go(p.URL + link.Builder(spendtest.Site) + "?hw=mil_a100&nodes=31&gpus=4&time=23h&array=1-9999")
	tab.Expect("#total", "269,914,805.82")
	tab.Inspect("long-builder")
}
