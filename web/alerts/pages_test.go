package alerts_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/browsertest"
	"gpuportal/internal/demo"
	"gpuportal/internal/job"
	"gpuportal/internal/mail/mailtest"
	"gpuportal/web"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/webtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func raise(t *testing.T, p *webtest.Portal) {
	t.Helper()
	ok(t, p.Alerts.Raise(t.Context()))
}

// request has someone new ask for a project, which the site's admins hear of.
func request(t *testing.T, p *webtest.Portal, login, title string) {
	t.Helper()
	store, wish := p.Projects, allocation.Project{Site: "cabeus", Title: title}
	today := store.Today(wish)
	must(store.Apply(t.Context(), p.Person(login), allocation.Application{
		Kind: allocation.NewProject, Project: wish, Justification: "test",
		Terms: allocation.Terms{Span: allocation.Span{First: today, Last: today + 99}, Amounts: allocation.Amounts{"SBU": job.Whole(5)}},
	}, ""))
	raise(t, p)
}

func formOf(reply *webtest.Reply, selector string) url.Values {
	values := url.Values{}
	for _, input := range reply.Page.Find(selector).First().Find("input").EachIter() {
		values.Set(input.AttrOr("name", ""), input.AttrOr("value", ""))
	}
	return values
}

func expectCount(t *testing.T, reply *webtest.Reply, want string) {
	t.Helper()
	if got := reply.Text(".sections .badge"); got != want {
		t.Errorf("the top bar says %q, want %q", got, want)
	}
}

func TestAnInboxIsItsOwnersAndMarksOnlyWhatWasSeen(t *testing.T) {
	p := webtest.Start(t)
	admin, other := p.As(p.SiteAdmin("admin", "cabeus")), p.As(p.Person("other"))
	request(t, p, "first", "<script>alert(1)</script>")
	request(t, p, "second", "Wings")
	inbox := admin.Get(link.Alerts).Want(http.StatusOK, "Request 2 at Cabeus", "(<script>alert(1)</script>)")
	expectCount(t, inbox, "2 unread")
	admin.Get(inbox.Page.Find("main li a").AttrOr("href", "")).Want(http.StatusOK, "Wings")
	markAll := formOf(inbox, "main form")

	unkeyed := maps.Clone(markAll)
	unkeyed.Del(form.KeyField) // With it, the form would be kept for the admin.
	other.Post(link.ReadAlerts, unkeyed).Follow().Want(http.StatusOK, "There are none")
	expectCount(t, admin.Post(link.ReadAlerts, formOf(inbox, "main li form")).Follow(), "1 unread")
	request(t, p, "third", "Tides")
	expectCount(t, admin.Get(link.Projects), "2 unread")
	expectCount(t, admin.Get(link.Queues("cabeus")+"/jobs"), "2 unread")
	if got := admin.Post(link.ReadAlerts, markAll).Follow().Text("main li strong"); got != "Request 3 at Cabeus is waiting for a decision" {
		t.Errorf("still unread: %q", got)
	}
	if got := p.As(nil).Get(link.Alerts).Location(); !strings.HasPrefix(got, link.SignIn) {
		t.Errorf("a visitor is sent to %q", got)
	}
	for _, page := range []string{link.Builder("cabeus"), link.Checker("cabeus"), link.Queues("cabeus")} {
		expectCount(t, admin.Get(page).Want(http.StatusOK), "")
	}
}

func TestALongInboxHasPages(t *testing.T) {
	p := webtest.Start(t)
	admin := p.As(p.SiteAdmin("admin", "cabeus"))
	for i := range 51 {
		request(t, p, fmt.Sprint("user", i), "Wings")
	}
	first := admin.Get(link.Alerts)
	older := admin.Get(first.Page.Find("[rel=next]").AttrOr("href", "")).Want(http.StatusOK, "Request 1 at")
	if a, b := first.Page.Find("main li").Length(), older.Page.Find("main li").Length(); a != 50 || b != 1 {
		t.Errorf("the pages have %d and %d alerts", a, b)
	}
	expectCount(t, admin.Post(link.ReadAlerts, formOf(older, "main li form")).Follow().Want(http.StatusOK, "Request 1 at"), "50 unread")
	admin.Get(link.Alerts+"?before=x").Want(http.StatusOK, "Request 51 at")
}

func TestThePISetsAlertsAndManagersSeeThem(t *testing.T) {
	p := webtest.Start(t, func(c *web.Config) { c.Mail = mailtest.Start(t).Sender })
	store := p.Projects
	project := must(store.Create(t.Context(), account.Operator(), allocation.Project{Site: "cabeus", Code: "s1"}, "test"))
	join := func(user string, role access.Role) {
		ok(t, store.AddMember(t.Context(), account.Operator(), project, allocation.Newcomer{User: user, Role: role}, "test"))
	}
	as := map[access.Role]*webtest.Client{"": p.As(p.Person("stranger", "cabeus"))}
	for _, role := range []access.Role{access.PI, access.Manager, access.Member} {
		join(string(role), role)
		as[role] = p.As(p.Person(string(role), "cabeus"))
	}
	join("absent", access.Manager)
	page, pi := link.ProjectAlerts(project.ID), as[access.PI]

	pi.Get(page).Want(http.StatusOK, "in the portal and by mail", "not until they have an account")
	save := func(typed ...string) *webtest.Reply { return pi.Get(page).Form("#alerts", typed...).Send() }
	refused := save("thresholds", "50, half", "expiry", "soon").Want(http.StatusUnprocessableEntity, "half", "soon")
	if got := formOf(refused, "#alerts").Get("thresholds"); got != "50, half" {
		t.Errorf("the field came back as %q", got)
	}
	save("thresholds", "80").Want(http.StatusUnprocessableEntity, "Give a reason")
	save("thresholds", "95% 80", "shortfall", "", "expiry", "", "reason", "Too much mail").Follow().Want(http.StatusOK, "Saved.")
	for role, status := range map[access.Role]int{access.Manager: http.StatusForbidden, access.Member: http.StatusForbidden, "": http.StatusNotFound} {
		as[role].Post(page, nil).Want(status)
	}
	as[access.Manager].Get(page).Want(http.StatusOK, "Alerts go out at 80% and 95% of the award. The PI can change that.")
	as[access.Member].Get(page).Want(http.StatusForbidden)
	as[""].Get(page).Want(http.StatusNotFound)
	pi.Get(link.ProjectHistory(project.ID)).Want(http.StatusOK, "Set alerts to go out at 80% and 95%", "Too much mail")
	save("thresholds", "", "reason", "Finished").Follow().Want(http.StatusOK, "This project's alerts are off.")
}

func TestTheDemosAlertsInChromium(t *testing.T) {
	p, tab := webtest.Start(t, func(c *web.Config) { c.Demo = true }), browsertest.Open(t)
	ok(t, demo.Collector{Stores: p.Stores}.Collect(t.Context()))
	raise(t, p)
	tab.Go(p.URL + link.Alerts)
	tab.Follow("button[value=" + account.DemoUser + "]")
	tab.Expect("main", "at Imperial RCS has 1 idle GPU")
	tab.Expect("main", "GPU-hours idle in the week of 15 Feb 2027")
	tab.Inspect("alerts-idle")
	tab.Click(".who summary")
	tab.Follow(".who form button")
	tab.Go(p.URL + link.Alerts)
	tab.Follow("button[value=" + account.DemoPI + "]")
	tab.Expect("main", "s1001 at Cabeus is on course to run out of SBU")
	tab.Expect("main", "The award of imaging at Imperial RCS ends on 21 Mar 2027")
	tab.Follow("main li button")
	tab.Inspect("alerts-inbox")
	tab.Go(p.URL + link.ProjectAlerts(1))
	tab.Inspect("alerts-settings")

	tab.DisableScripts()
	tab.Go(p.URL + link.ProjectAlerts(1))
	tab.Type("#alerts-thresholds", "60 90")
	tab.Click("[name=shortfall]")
	tab.Type("#alerts-reason", "Too much mail")
	tab.Follow("#alerts button")
	tab.Expect(".flash", "Alerts go out at 60% and 90% of the award and 30 days before the award ends.")
	tab.Follow(".sections a[href='" + link.Alerts + "']")
	tab.Follow("main form button")
	if got := tab.Text(".sections .badge"); got != "" {
		t.Errorf("the top bar still says %q", got)
	}
}
