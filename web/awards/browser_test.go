package awards_test

import (
	"os"
	"path/filepath"
	"testing"

	"gpuportal/internal/account"
	"gpuportal/internal/browsertest"
	"gpuportal/web/link"
	"gpuportal/web/webtest"
)

func (c *centre) signIn(who *account.Person, address string) *browsertest.Tab {
	c.GivePassword(who)
	tab := browsertest.Open(c.t)
	tab.Go(c.URL + address)
	tab.Type("#login", who.Login)
	tab.Type("#password", webtest.Password)
	tab.Follow("main button")
	return tab
}

func TestRequestAndApprovalInChromium(t *testing.T) {
	c := start(t)
	c.run(1, "s1001", "member")
	pi := c.signIn(c.pi, link.Members(1))
	pi.Inspect("members")
	pi.Follow("a[href='" + link.Member(1, 3) + "']")
	pi.Inspect("member")
	pi.Follow("a.primary")
	pi.Type("#apply-justification", "The finer mesh needs a hundred more runs.")
	pi.Type("#apply-count-1", "100")
	pi.Follow("[name=total]")
	pi.Expect("#total", "7,572 SBU")
	pi.Inspect("request-more")
	pi.Follow("#apply button.primary")
	pi.Expect("main", "waiting")

	admin := c.signIn(c.admin, link.AdminRequests)
	admin.Inspect("admin-requests")
	admin.Follow("#waiting a")
	admin.Type("#approve [name^=amount]", "six thousand")
	admin.Type("#approve-reason", "Most of it, for now")
	admin.Follow("#approve button")
	admin.Inspect("admin-request-refused")
	admin.Type("#approve [name^=amount]", "6.000")
	admin.Follow("#approve button")
	admin.Expect("#approve .fault", "“6.000” could mean 6000 or 6")
	admin.Type("#approve [name^=amount]", "6000")
	admin.Follow("#approve button")
	admin.Expect("main", "The award is made: 6,000 SBU for 1 Oct 2026 to 30 Sep 2027.")

	pi.Go(pi.URL())
	pi.Expect("main", "altered")
	pi.Expect("main", "Most of it, for now")
	pi.Inspect("request")
	pi.Go(c.URL + link.ProjectHistory(1))
	pi.Inspect("history")
	pi.Go(c.URL + link.Projects)
	pi.Expect("main", "left of 56,000")
	pi.Inspect("projects")
	pi.Follow("a.primary")
	pi.Inspect("request-project")
}

func TestDayOneInChromium(t *testing.T) {
	c := start(t)
	c.run(1, "s7", "member")
	file := filepath.Join(t.TempDir(), "awards.csv")
	if err := os.WriteFile(file, []byte(dayOne+"s3003,Ice,pi,,,01/10/2026,30/09/2027,\"1,500\"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	tab := c.signIn(c.PortalAdmin("root"), link.LoadProjects)
	tab.Inspect("load")
	tab.Upload("#load-file", file)
	tab.Follow("#upload button")
	tab.Inspect("load-fault")
	tab.Set("#load-decimals", "point")
	tab.Follow("#again")
	tab.Inspect("load-preview")
	tab.Type("#load-reason", "The second sheet")
	tab.Follow("[name=confirm]")
	tab.Expect("main", "s3003 · Ice")
	tab.Inspect("admin-projects")
	tab.Follow("tbody a")
	tab.Inspect("admin-project")
	if err := os.WriteFile(file, []byte(groups), 0o600); err != nil {
		t.Fatal(err)
	}
	tab.Go(c.URL + link.LoadProjects)
	tab.Upload("#load-file", file)
	tab.Follow("#upload button")
	tab.Inspect("load-groups")
	tab.Go(c.URL + link.ProjectsFromRuns)
	tab.Follow("#runs button")
	tab.Inspect("from-runs")
}

func TestANewProjectIsAskedForWithoutScripts(t *testing.T) {
	c := start(t)
	tab := c.signIn(c.member, link.Projects)
	tab.DisableScripts()
	tab.Go(c.URL + link.RequestProject)
	tab.Type("#apply-title", "Dust")
	tab.Type("#apply-justification", "A pilot")
	tab.Type("#apply-count-1", "2")
	tab.Follow("#apply button.primary")
	tab.Expect("main", "151.44 SBU for 1 Oct 2026 to 30 Sep 2027")
}
