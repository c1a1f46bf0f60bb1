package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/web/spend/spendtest"
)

const grant = `{"kind": "grant", "first_day": "2026-10-01", "last_day": "2027-09-30", "amount": "250.5", "reason": "Autumn call"}`

func TestAMemberReadsTheirProject(t *testing.T) {
	p := start(t)
	member := p.as("cat")
	same(t, member.column("/api/v1/projects", "projects", "code", "role"), "s1001 member")
	// 613.06 at 226.57 in 30 days lasts 81.2 days. The 213 days to 30 September would take 1,608.647.
	sameJSON(t, member.get(project), fmt.Sprintf(`{
		"id": %d, "site": "cabeus", "code": "s1001", "title": "Sample", "cost_centre": "", "grant_reference": "",
		"role": "member", "first_day": "2026-10-01", "last_day": "2027-09-30",
		"balances": [{"unit": "SBU", "awarded": "1010", "spent": "396.94", "available": "613.06"}],
		"exhausted": false, "usage_up_to": "2027-02-28T22:00:00Z",
		"periods": [
			{"id": %d, "first_day": "2025-10-01", "last_day": "2026-09-30", "balances": [{"unit": "SBU", "awarded": "100", "spent": "37.86", "available": "62.14"}]},
			{"id": %d, "first_day": "2026-10-01", "last_day": "2027-09-30", "balances": [{"unit": "SBU", "awarded": "1010", "spent": "396.94", "available": "613.06"}]}
		],
		"pace": [{"unit": "SBU", "days": 30, "spent": "226.57", "runs_out": "2027-05-22", "unused": "0", "shortfall": "995.587"}],
		"unfunded": [{"unit": "SBU", "amount": "18.93"}]
	}`, p.Project.ID, p.Past.ID, p.Current.ID))
	same(t, member.get(cabeus+"/projects/s2002").Want(http.StatusNotFound).Body, member.get(cabeus+"/projects/none").Body)
	p.as("dan").get(cabeus+"/projects/s2002").Want(http.StatusOK, `"periods":[],"pace":[]`, `"exhausted":true`)
}

func TestAListKeepsItsPlaceWhileItChanges(t *testing.T) {
	p := start(t)
	p.AddProject("cirrus", "a1")
	all := p.service("")
	cursor := decode[map[string]any](t, all.get("/api/v1/projects?limit=1").Body)["next_cursor"].(string)
	p.AddProject(spendtest.Site, "a1")
	all.get("/api/v1/projects?limit=1&cursor="+cursor).Want(http.StatusOK, "s2002")
	same(t, all.column("/api/v1/projects", "projects", "site", "code"), "cabeus a1, cabeus s1001, cabeus s2002, cirrus a1")
	same(t, all.column("/api/v1/balances?site=cabeus", "projects", "code"), "a1, s1001, s2002")
	same(t, p.service("cirrus").column("/api/v1/projects", "projects", "site", "code"), "cirrus a1")
	same(t, p.service("cirrus").column("/api/v1/balances?site=cabeus", "projects", "code"), "")
}

func TestAnAllocationSystemMakesAndFundsAProject(t *testing.T) {
	p := start(t)
	office := p.service(spendtest.Site)
	const made, request = cabeus + "/projects/lab%2F7", `{"code": "lab/7", "title": "Folding", "reason": "Autumn call"}`
	office.post(cabeus+"/projects", request).Want(http.StatusCreated, `"code":"lab/7"`)
	office.post(cabeus+"/projects", request).Want(http.StatusUnprocessableEntity, "already has the project", "body.code")
	office.post(made+"/members", `{"account": "eve@example.org", "role": "pi", "reason": "Applicant"}`).Want(http.StatusCreated, `"role":"pi","user":"eve"`)

	office.post(made+"/entries", strings.Replace(grant, "250.5", "0", 1)).Want(http.StatusUnprocessableEntity, "other than zero")
	office.get(made).Want(http.StatusOK, `"periods":[]`)
	for _, step := range [][2]string{{"one", "250.5"}, {"one", "250.5"}, {"two", "501"}, {"", "751.5"}} {
		office.client.Header.Set("Idempotency-Key", step[0])
		office.post(made+"/entries", grant).Want(http.StatusCreated, `"awarded":"`+step[1]+`"`)
	}
	office.post(made+"/entries", strings.Replace(grant, "2026-10-01", "2026-11-01", 1)).Want(http.StatusUnprocessableEntity, "overlap", "body.first_day")

	pi := p.as("eve")
	same(t, pi.column(made+"/entries", "entries", "number", "amount", "by"), "3 250.5 token awards, 2 250.5 token awards, 1 250.5 token awards")
	same(t, pi.column(made+"/audit", "events", "kind"), "award.grant, award.grant, award.grant, project.period_added, project.member_added, project.created")
}

func TestMembersAreAddedAndRemoved(t *testing.T) {
	p := start(t)
	pi := p.as("ann")
	pi.post(project+"/members", `{"user": "eve", "role": "pi", "reason": "Deputy"}`).Want(http.StatusForbidden, "Only an admin")
	added := pi.post(project+"/members", `{"user": "eve", "joined": "2027-02-01", "reason": "New"}`).Want(http.StatusCreated)
	p.as("eve").get(project).Want(http.StatusOK)

	address := fmt.Sprintf("%s/members/%v", project, decode[map[string]any](t, added.Body)["id"])
	pi.send(http.MethodDelete, address, "").Want(http.StatusUnprocessableEntity, "query.reason")
	pi.send(http.MethodDelete, address+"?reason=Gone", "").Want(http.StatusNoContent)
	p.as("eve").get(project).Want(http.StatusNotFound)
	same(t, pi.column(project+"/members", "members", "user", "role", "joined", "left"),
		"ann pi, max manager, cat member, bob member 2026-12-31, eve member 2027-02-01 2027-03-01")
}

func TestOnlyAdminsLearnTheFarEndOfATransfer(t *testing.T) {
	p := start(t)
	p.AddPeriod(spendtest.Must(p.Projects.ByCode(t.Context(), access.Operator(), spendtest.Site, "s2002")), "2027-01-01", "2027-12-31")
	transfer := allocation.Posting{Kind: allocation.Transfer, Period: p.Current.ID, Unit: "SBU", Amount: job.Whole(5), To: "s2002", Reason: "test"}
	spendtest.Must(0, p.Projects.Post(t.Context(), account.Operator(), p.Project, transfer))
	const rest = ", correction 10, grant 1000, grant 100"
	same(t, p.as("ann").column(project+"/entries", "entries", "kind", "amount", "other_project"), "transfer -5"+rest)
	same(t, p.service("").column(project+"/entries", "entries", "kind", "amount", "other_project"), "transfer -5 s2002"+rest)
}

func TestRequestsAreListedForThoseWhoMayOpenThem(t *testing.T) {
	p := start(t)
	apply := func(login string, kind allocation.RequestKind, to allocation.Project) int64 {
		terms := allocation.Terms{Span: p.Current.Span, Amounts: allocation.Amounts{"SBU": job.Whole(70)}}
		return spendtest.Must(p.Projects.Apply(t.Context(), p.Find(login), allocation.Application{Kind: kind, Project: to, Terms: terms, Justification: "test"}, ""))
	}
	less := allocation.Terms{Span: p.Current.Span, Amounts: allocation.Amounts{"SBU": job.Whole(30)}}
	spendtest.Must(0, p.Projects.Approve(t.Context(), account.Operator(), apply("ann", allocation.More, p.Project), "", less, "Half"))
	apply("ann", allocation.More, p.Project)
	apply("eve", allocation.NewProject, allocation.Project{Site: spendtest.Site, Code: "wish", Title: "New"})

	const requests = cabeus + "/requests"
	same(t, p.service("").column(requests, "requests", "kind", "by"), "new eve, more ann, more ann")
	same(t, p.service("").column(requests+"?waiting=true", "requests", "kind"), "new, more")
	same(t, p.as("eve").column(requests, "requests", "project"), "wish")
	same(t, p.as("ann").column(requests, "requests", "kind"), "")
	p.as("max").get(requests+"?project=s1001").Want(http.StatusOK, `"outcome":"altered"`, `"amount":"30"`)
	p.as("cat").get(requests + "?project=s1001").Want(http.StatusForbidden)
	p.as("dan").get(requests + "?project=s1001").Want(http.StatusNotFound)
}

func TestARequestIsSentAndDecidedOnce(t *testing.T) {
	p := start(t)
	terms := func(amounts string) string {
		return fmt.Sprintf(`{"first_day": "%s", "last_day": "%s", "amounts": [%s]}`, p.Current.First, p.Current.Last, amounts)
	}
	const seventy, thirty = `{"unit": "SBU", "amount": "70"}`, `{"unit": "SBU", "amount": "30"}`
	more := func(amounts string) string {
		return `{"kind": "more", "justification": "A second data set", "asked": ` + terms(amounts) + `}`
	}
	ann, admin := p.as("ann"), p.service("")
	send := func() string {
		sent := decode[struct{ ID int64 }](t, ann.post(project+"/requests", more(seventy)).Want(http.StatusCreated).Body)
		return fmt.Sprintf("%s/requests/%d", cabeus, sent.ID)
	}
	ann.post(project+"/requests", more(seventy+","+thirty)).Want(http.StatusUnprocessableEntity, "body.asked.amounts")
	for location, change := range map[string][2]string{
		"body.asked.amounts[0].amount": {`"70"`, `"-3"`}, "body.asked.amounts": {"SBU", "EUR"}, "body.asked": {"-30", "-29"}, "body.asked.first_day": {"more", "renewal"},
	} {
		ann.post(project+"/requests", strings.Replace(more(seventy), change[0], change[1], 1)).Want(http.StatusUnprocessableEntity, `"`+location+`"`)
	}
	same(t, ann.client.Get(project+"/requests").Want(http.StatusMethodNotAllowed, "only POST").Header.Get("Allow"), "POST")
	admin.post(project+"/requests", more(seventy)).Want(http.StatusForbidden, "personal token")

	first := send()
	admin.post(strings.Replace(first, "cabeus", "imperial", 1)+"/approve", `{"reason": "Fine"}`).Want(http.StatusNotFound)
	admin.post(first+"/approve", `{"reason": ""}`).Want(http.StatusUnprocessableEntity, "body.reason")
	admin.post(first+"/approve", `{"reason": "Fine"}`).Want(http.StatusOK, `"outcome":"approved"`)
	admin.post(first+"/approve", `{"reason": "Fine"}`).Want(http.StatusConflict)
	admin.post(send()+"/approve", `{"reason": "Less", "awarded": `+terms(thirty)+`}`).Want(http.StatusOK, `"outcome":"altered"`)
	admin.post(send()+"/decline", `{"reason": "Enough"}`).Want(http.StatusOK, `"outcome":"declined"`)
	if entries := ann.column(project+"/entries", "entries", "amount", "reason"); !strings.HasPrefix(entries, "30 Less, 70 Fine, ") || strings.Count(entries, "Fine") != 1 {
		t.Errorf("the entries are %s", entries)
	}
}

func TestOpenOnDemandGetsAWholeNumberForEachCurrentMember(t *testing.T) {
	p := start(t)
	sameJSON(t, p.service(spendtest.Site).get(cabeus+"/balances/ondemand"), fmt.Sprintf(`{
		"version": 1, "timestamp": %d, "config": {"unit": "SBU", "project_type": "project"},
		"balances": [
			{"user": "ann", "project": "s1001", "value": 613}, {"user": "max", "project": "s1001", "value": 613},
			{"user": "cat", "project": "s1001", "value": 613}, {"user": "dan", "project": "s2002", "value": 0}
		]
	}`, p.Now().Unix()))
}

func TestASitesAdminReadsOnlyThatSitesChanges(t *testing.T) {
	p := start(t)
	p.AddProject("cirrus", "a1")
	cirrus := p.service("cirrus")
	same(t, cirrus.column("/api/v1/audit", "events", "kind", "site", "project"), "token.made cirrus, project.created cirrus a1")
	cirrus.get("/api/v1/audit?site=cabeus").Want(http.StatusForbidden)
	p.service("").get("/api/v1/audit").Want(http.StatusOK, "s1001", "a1")
}
