package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/policy"
	"gpuportal/internal/site"
	"gpuportal/web"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

const revisions = cabeus + "/revisions"

func publication(file, more string) string {
	return fmt.Sprintf(`{"site_file": %s, "reason": "New rates"%s}`, quoted(file), more)
}

func TestAVisitorReadsWhatThePublicPagesShow(t *testing.T) {
	p := start(t)
	visitor := p.holding("")
	for id := range strings.SplitSeq(visitor.column("/api/v1/sites", "sites", "id"), ", ") {
		visitor.get("/api/v1/sites/"+id).Want(http.StatusOK, `"id":"`+id+`"`)
	}
	visitor.get(cabeus).Want(http.StatusOK, `"time_zone":"America/Los_Angeles"`, `{"resource":"gpu","price":"37.86","per":4}`, `"max_walltime_seconds":7200`)

	spendtest.Must(0, p.Policy.SetHidden(t.Context(), account.Operator(), "imperial", true))
	same(t, visitor.column("/api/v1/sites", "sites", "id"), "aws-pcs, cabeus, cirrus, sciencecluster")
	if reply := visitor.get("/api/v1/sites/none").Want(http.StatusNotFound, "cabeus"); strings.Contains(reply.Body, "imperial") {
		t.Errorf("a hidden site is named: %s", reply.Body)
	}
	webtest.Start(t, func(c *web.Config) { c.Closed = true }).As(nil).Get(cabeus).Want(http.StatusUnauthorized)
}

func TestADraftIsReadAndOnceScheduledIsAnnouncedWithoutItsProjects(t *testing.T) {
	p := start(t)
	admin, visitor := p.service(spendtest.Site), p.holding("")
	sameJSON(t, admin.get(cabeus+"/draft"), `{"mark": "1.0", "base": 1, "changes": [], "problems": []}`)
	edit := func(change func(*site.Site)) string {
		return spendtest.Must(p.Policy.Edit(t.Context(), account.Operator(), spendtest.Site, func(s *site.Site) error {
			change(s)
			return nil
		})).ETag()
	}
	edit(func(s *site.Site) { s.Queues[0].Models = []string{"nothing"} })
	admin.get(cabeus+"/draft").Want(http.StatusOK, `"new":"nothing"`, `"problems":[{`, `"by":"command line"`)

	etag := edit(func(s *site.Site) {
		s.Queues[0].Models, s.Queues[0].Projects, s.Queues[0].Limits.MaxCPUs = nil, []string{"s1001"}, 777
		s.Statuses[site.Path("queues."+s.Queues[0].Key()+".limits.max_cpus")] = site.Assumed
	})
	spendtest.Must(p.Policy.Publish(t.Context(), account.Operator(), spendtest.Site, etag, policy.Publication{Reason: "Fairer", From: p.Now().Add(time.Hour)}))
	before := visitor.get(cabeus).Want(http.StatusOK, `"coming":{"from":"2027-03-01T13:00:00Z","reason":"Fairer"`, `"new":"777"`)
	p.Advance(time.Hour)
	after := visitor.get(cabeus).Want(http.StatusOK, `"restricted":true`, `"max_cpus":777`, `"max_cpus":"assumed"`)
	if strings.Contains(before.Body+after.Body, "s1001") || strings.Contains(after.Body, `"coming"`) {
		t.Errorf("a visitor gets %s\nand then %s", before.Body, after.Body)
	}
}

func TestASiteFileIsPublishedNowOrLater(t *testing.T) {
	p := start(t)
	admin := p.service(spendtest.Site)
	file := admin.get(revisions + "/1/site.yaml").Want(http.StatusOK).Body
	priced := func(price string) string { return strings.Replace(file, "37.86", price, 1) }
	admin.post(revisions, publication(file, "")).Want(http.StatusOK, `"number":1`)
	admin.post(revisions, publication(priced("40"), "")).Want(http.StatusCreated, `"number":2`, `"by":"token awards"`)
	admin.post(route, twoNodes).Want(http.StatusOK, `"total":"320"`)
	admin.post(revisions, publication(priced("44"), `, "from": "2027-04-01T00:00:00-07:00"`)).Want(http.StatusCreated, `"from":"2027-04-01T07:00:00Z"`)

	// 32 GPU-hours cost 320 until the rise, and 352 from then.
	for at, total := range map[string]string{"2027-03-31 23:59": "320", "2027-04-01 00:00": "352"} {
		admin.post(route, strings.Replace(twoNodes, "{", `{"at": "`+at+`", `, 1)).Want(http.StatusOK, `"total":"`+total+`"`)
	}

	same(t, admin.column(revisions, "revisions", "number", "state"), "3 scheduled, 2 in_force, 1 past")
	admin.get(revisions+"/3/diff").Want(http.StatusOK, `"base":2`, `"old":"40","new":"44"`)
	admin.get(revisions+"/3/diff?base=1").Want(http.StatusOK, `"old":"37.86","new":"44"`)
	admin.get(revisions+"/1/diff").Want(http.StatusOK, `"base":0`)
	admin.get(revisions+"/3/diff?base=9").Want(http.StatusNotFound, "no revision 9")

	slurm := p.service("").get("/api/v1/sites/cirrus/revisions/1/site.yaml").Body
	for says, body := range map[string]string{
		`"line":`:                publication(priced("cheap"), ""),
		"also changes":           publication(priced("41"), ""),
		"has passed":             publication(priced("41"), `, "from": "2027-01-01T00:00:00Z"`),
		"has passed;":            publication(priced("41"), `, "from": "0001-01-01T00:00:00Z"`),
		"one scheduled revision": publication(priced("40"), `, "from": "2027-05-01T00:00:00Z"`),
		"describes cirrus":       publication(slurm, ""),
		"with another scheduler": publication(strings.Replace(slurm, "id: cirrus", "id: cabeus", 1), ""),
	} {
		admin.post(revisions, body).Want(http.StatusUnprocessableEntity, says)
	}

	another := publication(strings.Replace(slurm, "id: cirrus", "id: another", 1), "")
	admin.post("/api/v1/sites/another/revisions", another).Want(http.StatusForbidden)
	p.service("").post("/api/v1/sites/another/revisions", another).Want(http.StatusCreated, `"number":1`)
}
