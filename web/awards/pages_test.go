package awards_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"gpuportal/web/link"
	"gpuportal/web/webtest"
)

func TestEachRoleReachesOnlyItsOwnPagesOfAProject(t *testing.T) {
	c := start(t)
	pi := c.As(c.pi)
	send(t, pi, pi.Get(link.RequestMore(1)), "#apply", "justification", "More", "amount in SBU", "5").Follow()
	roles := []*webtest.Client{
		c.As(c.Person("rival", "cabeus")), c.As(c.SiteAdmin("abroad", "cirrus")), c.As(c.member), c.As(c.manager), pi, c.As(c.admin),
	}
	// An empty form is refused with 422 by those who may send it, unless it edits stored values: it then leaves them as they are.
	for route, want := range map[string][6]int{
		"GET /projects/1":                        {404, 404, 200, 200, 200, 200},
		"GET /projects/1/members":                {404, 404, 403, 200, 200, 200},
		"GET /projects/1/history":                {404, 404, 403, 200, 200, 200},
		"GET /projects/1/requests":               {404, 404, 403, 200, 200, 200},
		"GET /projects/1/members/3":              {404, 404, 403, 403, 200, 200},
		"GET /projects/1/members/5":              {404, 404, 403, 403, 404, 404},
		"GET /projects/1/requests/renewal":       {404, 404, 403, 403, 200, 200},
		"POST /projects/1/members":               {404, 404, 403, 403, 422, 422},
		"POST /projects/1/members/3":             {404, 404, 403, 403, 303, 303},
		"POST /projects/1/members/3/cap":         {404, 404, 403, 403, 303, 303},
		"POST /projects/1/members/1/remove":      {404, 404, 403, 403, 403, 422},
		"POST /projects/1/requests/more":         {404, 404, 403, 403, 422, 422},
		"GET /requests/1":                        {404, 404, 404, 200, 200, 200},
		"POST /requests/1/withdraw":              {404, 404, 404, 403, 422, 403},
		"GET /admin/requests/1":                  {403, 404, 403, 403, 403, 200},
		"POST /admin/requests/1/approve":         {403, 404, 403, 403, 403, 422},
		"POST /admin/requests/1/decline":         {403, 404, 403, 403, 403, 422},
		"GET /admin/projects?site=cabeus":        {403, 404, 403, 403, 403, 200},
		"POST /admin/projects/load?site=cabeus":  {403, 404, 403, 403, 403, 422},
		"GET /admin/projects/1":                  {403, 404, 403, 403, 403, 200},
		"POST /admin/projects/1/entries":         {403, 404, 403, 403, 403, 422},
		"GET /admin/projects/1/periods/2":        {403, 404, 403, 403, 403, 404},
		"POST /admin/projects/1/periods/2":       {403, 404, 403, 403, 403, 404},
		"GET /projects/99999999999999999999/":    {404, 404, 404, 404, 404, 404},
		"GET /projects/new?site=nowhere":         {404, 404, 404, 404, 404, 404},
		"GET /projects/1/history?before=nothing": {404, 404, 403, 200, 200, 200},
	} {
		method, path, _ := strings.Cut(route, " ")
		var got [6]int
		for i, client := range roles {
			got[i] = client.Do(method, path, "application/x-www-form-urlencoded", nil).Status
		}
		if got != want {
			t.Errorf("%s: got %v, want %v", route, got, want)
		}
	}
	if hidden, none := roles[0].Get(link.Project(1)), roles[0].Get(link.Project(9)); hidden.Status != none.Status || hidden.Text("html") != none.Text("html") {
		t.Errorf("another's project can be told from none:\n%s\n%s", hidden.Body, none.Body)
	}
	if listed := roles[1].Get(link.AdminRequests).Text("main") + roles[0].Get(link.Projects).Text("main"); strings.Contains(listed, "s1001") {
		t.Errorf("a list names another's project: %s", listed)
	}
}

func TestAPIAddsCapsAndRemovesAMember(t *testing.T) {
	c := start(t)
	c.run(1, "s1001", "member")
	pi, member := c.As(c.pi), c.As(c.member)
	member.Get(link.Projects).Want(http.StatusOK, "s1001 · Wing flutter", "49,990.535 SBU", "refuses no job")

	refused := send(t, pi, pi.Get(link.Members(1)), "#add", "user", "two words", "role", "manager", "reason", "<b>Helps</b>")
	wantFault(t, refused, "user", "two words", "one word")
	wantFault(t, send(t, pi, refused, "#add", "user", "TBD"), "user", "TBD", "looks like a placeholder")
	send(t, pi, refused, "#add", "user", "user005").Follow().Want(http.StatusOK, "Added user005 as a manager", "no portal account yet")

	refused = send(t, pi, pi.Get(link.Member(1, 3)), "#cap", "amount in SBU", "lots", "reason", "Fair shares")
	wantFault(t, refused, "amount in SBU", "lots", "not a number")
	wantFault(t, send(t, pi, refused, "#cap", "amount in SBU", "-9"), "amount in SBU", "-9", "below zero")
	send(t, pi, refused, "#cap", "amount in SBU", "9").Follow().Want(http.StatusOK, "9.465 of 9 SBU over")

	send(t, pi, pi.Get(link.Member(1, 3)), "#remove", "reason", "Graduated").Follow().Want(http.StatusOK, "member from the start to 1 Mar 2027")
	member.Get(link.Project(1)).Want(http.StatusNotFound)
	pi.Get(link.ProjectHistory(1)).Want(http.StatusOK, "Removed the member member", "pi · 1 Mar 2027 04:00 PST · Graduated", "<b>Helps</b>", "Capped member at 9 SBU")
}

func TestARequestIsSentOnceAndDecidedOnce(t *testing.T) {
	c := start(t)
	pi, admin := c.As(c.pi), c.As(c.admin)
	refused := send(t, pi, pi.Get(link.RequestRenewal(1)), "#apply", "justification", "Next\nyear", "count-1", "1.5")
	wantFault(t, refused, "count-1", "1.5", "whole number")
	action, values := filled(t, refused, "#apply", "count-1", "100")
	pi.Post(action, values)
	pi.Post(action, values).Follow().Want(http.StatusOK, "Request 1 for a renewal", "7,572 SBU for 1 Oct 2027 to 30 Sep 2028", "Next year")

	page := admin.Get(link.AdminRequest(1))
	wantFault(t, send(t, admin, page, "#approve", "first", "2027-09-01", "reason", "Yes"), "first", "2027-09-01", "overlap")
	send(t, admin, page, "#approve", "reason", "Yes").Follow().Want(http.StatusOK, "The award is made", "approved")
	send(t, admin, page, "#decline", "reason", "No").Follow().Want(http.StatusOK, "had already been decided", "approved")
	if got := admin.Get(link.AdminProject(1)).Page.Find("#entries tbody tr").Length(); got != 2 {
		t.Errorf("%d entries, want day one's and the renewal", got)
	}
}

func TestAnAdminMovesAwardsAndNoPILearnsOfTheOtherProject(t *testing.T) {
	c := start(t)
	admin := c.As(c.admin)
	refused := send(t, admin, admin.Get(link.AdminProject(2)), "#entry", "kind", "transfer", "amount", "101", "to", "s1001", "reason", "Unused")
	wantFault(t, refused, "amount", "101", "has 100 SBU left")
	action, values := filled(t, refused, "#entry", "amount", "40")
	admin.Post(action, values)
	page := admin.Post(action, values).Follow().Want(http.StatusOK, "transfer to s1001")
	page = send(t, admin, page, "#period", "reason", "Next year").Follow()
	page = send(t, admin, page, "#entry", "kind", "carry_over", "amount", "25", "reason", "Agreed").Follow()
	if got, want := page.Text("#periods tbody td"), "1 Oct 2026 to 30 Sep 2027 35 SBU 0 35 1 Oct 2027 to 30 Sep 2028 25 SBU 0 25"; got != want {
		t.Errorf("the periods read %q, want %q", got, want)
	}
	if history := c.As(c.pi).Get(link.ProjectHistory(1)).Want(http.StatusOK, "transfer from another project"); strings.Contains(history.Body, "s2002") {
		t.Error("the PI's history names the other project")
	}
}

func TestASpreadsheetIsPreviewedSettledAndLoadedOnce(t *testing.T) {
	c := start(t)
	admin, address := c.As(c.admin), link.ForSite(link.LoadProjects, "cabeus")
	template := admin.Get(link.ProjectsTemplate).Want(http.StatusOK).Body
	page := upload(admin, address, nil, template+`s3,Ice,pi,,,01/10/2026,30/09/2027,SBU,"1,500",`)
	if page.Want(http.StatusOK, "could mean 1500 or 1.5").Page.Find("[name=confirm]").Length() > 0 {
		t.Error("a file with a fault can be confirmed")
	}
	_, values := filled(t, page, "#upload", "decimals", "point")
	page = upload(admin, address, values, "").Want(http.StatusOK, "Will add 1,500 SBU to the period 1 Oct 2026 to 30 Sep 2027")
	if got := page.Text("main .primary"); got != "Make these changes" {
		t.Errorf("a preview's main buttons are %q", got)
	}
	_, values = filled(t, page, "#preview")
	wantFault(t, upload(admin, address, values, ""), "reason", "", "Give a reason")
	values.Set("reason", "Day two")
	upload(admin, address, values, "").Follow().Want(http.StatusOK, "Loaded 1 row", "s3 · Ice")
	values.Del("form-key")
	upload(admin, address, values, "").Follow().Want(http.StatusOK, "only once", "1,500 SBU")

	wantFault(t, upload(admin, address, nil, "a,b\n1,2"), "file", "", "No header was found")
	wantFault(t, upload(admin, address, nil, strings.Repeat("x", 3<<20)), "file", "", "larger than 1 MB")
}

func TestThePreviewAsksWhichColumnIsTheAward(t *testing.T) {
	c := start(t)
	admin, address := c.As(c.admin), link.ForSite(link.LoadProjects, "cabeus")
	page := upload(admin, address, nil, "Project,Start,End,Award,Hours\ns3,2026-10-01,2027-09-30,7654321,500\n")
	wantFault(t, page, "award", "", "could be under “Award” or “Hours”")
	_, values := filled(t, page, "#upload", "award", "Hours")
	page = upload(admin, address, values, "").Want(http.StatusOK, "The award is taken from “Hours”", "Will add 500 SBU")
	_, values = filled(t, page, "#preview", "reason", "Day two")
	upload(admin, address, values, "").Follow().Want(http.StatusOK, "Loaded 1 row, which awarded 500 SBU.")
}

func TestProjectsAreCreatedByHandOrFromRuns(t *testing.T) {
	c := start(t)
	c.run(1, "s1001", "member")
	c.run(2, "s7", "member")
	c.run(3, "s8", "member")
	admin := c.As(c.admin)
	page := send(t, admin, admin.Get(link.ProjectsFromRuns), "#runs", "code s8", "").Want(http.StatusOK, "Will create the project s7", "Will add member as a member")
	send(t, admin, page, "#preview", "reason", "Found in the logs").Follow().Want(http.StatusOK, "Loaded 1 row", "3 projects")
	c.As(c.member).Get(link.Projects).Want(http.StatusOK, "Cabeus needs an award of SBU, and s7 has none")

	refused := admin.Post(link.AdminNewProject, url.Values{"code": {"s7"}, "reason": {"Again"}})
	wantFault(t, refused, "code", "s7", "already has")
	send(t, admin, refused, "#create", "code", "s8").Follow().Want(http.StatusOK, "Created s8")
	admin.Get(link.ProjectsFromRuns).Want(http.StatusOK, "No imported run")
}

func TestAnAdminIsWarnedOfACodeThatIsAlreadyInUse(t *testing.T) {
	c := start(t)
	c.run(1, "s7", "user01")
	c.run(2, "s7", "user02")
	member, admin := c.As(c.member), c.As(c.admin)
	for i, want := range [][2]string{
		{"s7", "The ledger already has 2 runs by user01, user02 under the code s7."},
		{"s2002", "Another project has the code s2002"},
		{"s8", ""},
	} {
		sent := send(t, member, member.Get(link.RequestProject), "#apply", "title", "Mine", "code", want[0], "justification", "Work", "amount in SBU", "10")
		if own := sent.Follow().Want(http.StatusOK, "waiting").Text("main"); strings.Contains(own, "user01") || strings.Contains(own, "Another project") {
			t.Errorf("whoever asked learns too much: %s", own)
		}
		if got := admin.Get(link.AdminRequest(int64(i + 1))).Text("main .notice.warn"); !strings.HasPrefix(got, want[1]) || (got == "") != (want[1] == "") {
			t.Errorf("the warning for %s is %q, want %q", want[0], got, want[1])
		}
	}
	if got := admin.Get(link.ProjectsFromRuns).Text("#runs td:last-child"); got != "28 Feb 2027" {
		t.Errorf("the runs of one day ended %q", got)
	}
}
