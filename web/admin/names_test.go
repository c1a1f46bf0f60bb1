package admin_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/account"
	"gpuportal/internal/browsertest"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

func TestAPIsOldUserNameOpensNothingToItsNextHolder(t *testing.T) {
	p := spendtest.Start(t).Fill()
	admin, pi, heir := p.As(p.SiteAdmin("admin", spendtest.Site)), p.Find("ann"), p.Person("heir")
	field := "user:" + spendtest.Site
	admin.Get(link.Person(pi.ID)).Form("#access_reason", field, "anna").Send().Want(http.StatusSeeOther)
	admin.Get(link.Person(heir.ID)).Form("#access_reason", field, "ann").Send().Want(http.StatusSeeOther)

	type sight struct{ Statement, Job, Jobs int }
	sightOf := func(login string) sight {
		browser := p.Login(login)
		return sight{
			browser.Get(link.Statement(p.Project.ID)).Status, browser.Get(link.Run(p.RunID("3"))).Status,
			len(spendtest.Rows(browser.Get(link.MyJobs), "main")),
		}
	}
	all, none := sight{http.StatusOK, http.StatusOK, 4}, sight{http.StatusNotFound, http.StatusNotFound, 0}
	if diff := cmp.Diff([]sight{all, none}, []sight{sightOf("ann"), sightOf("heir")}); diff != "" {
		t.Errorf("after the change (-want +got):\n%s", diff)
	}
	if members := p.Login("ann").Get(link.Members(p.Project.ID)).Text("tbody tr:first-child"); !strings.Contains(members, "formerly ann") || !strings.Contains(members, "283.95") {
		t.Errorf("the PI is listed as %q", members)
	}

	if statement := p.Login("ann").Get(link.Statement(p.Project.ID) + "?from=2026-10-01&to=2027-02-28").Text("main"); !strings.Contains(statement, "anna") {
		t.Errorf("the statement does not count her runs under her new name: %s", statement)
	}

	admin.Get(link.Person(pi.ID)).Form("#mistake").Send().Want(http.StatusSeeOther)
	if diff := cmp.Diff([]sight{none, all}, []sight{sightOf("ann"), sightOf("heir")}); diff != "" {
		t.Errorf("after it is called a mistake (-want +got):\n%s", diff)
	}
}

func TestUserNamesAndTheFinanceRoleInChromium(t *testing.T) {
	p, tab := spendtest.Start(t).Fill(), browsertest.Open(t)
	signIn := func(person *account.Person) {
		p.GivePassword(person)
		tab.Go(p.URL + link.SignIn)
		tab.Type("#login", person.Login)
		tab.Type("#password", webtest.Password)
		tab.Follow("main button")
	}
	officer := p.Person("officer")
	signIn(p.PortalAdmin("admin"))
	tab.Go(p.URL + link.Person(p.Find("ann").ID))
	tab.Type("#user-cabeus", "anna")
	tab.Follow("main button.primary")
	tab.Expect("main", "until 1 Mar 2027")
	tab.Click("main summary")
	tab.Inspect("person-renamed")

	tab.Go(p.URL + link.Person(officer.ID))
	tab.Click("[name='finance:cabeus']")
	tab.Follow("main button.primary")
	tab.Go(p.URL + link.People)
	tab.Inspect("people-finance")
	tab.Click(".who summary")
	tab.Follow(".who button")

	signIn(officer)
	tab.Expect("h1", "Use at")
	tab.Inspect("finance-usage")
	tab.Go(p.URL + link.Members(p.Project.ID))
	tab.Inspect("finance-members")
	tab.Go(p.URL + link.AdminProjects)
	tab.Inspect("finance-projects")
}
