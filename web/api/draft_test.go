package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

const (
	draft = cabeus + "/draft"
	// gpu_normal on pbspl4 is the first queue with this limit.
	dayLong = "max_walltime: 24 h"
)

func etagOf(t *testing.T, reply *webtest.Reply) string {
	t.Helper()
	return decode[struct {
		ETag string `json:"mark"`
	}](t, reply.Body).ETag
}

func marked(etag, more string) string { return fmt.Sprintf(`{"mark": %q, %s}`, etag, more) }

func asDraft(etag, file string) string { return marked(etag, `"site_file": `+quoted(file)) }

// edit saves Cabeus's draft with the first of each old text replaced by the new one after it.
func (s script) edit(oldAndNew ...string) *webtest.Reply {
	s.t.Helper()
	etag, file := etagOf(s.t, s.get(draft)), s.get(draft+"/site.yaml").Want(http.StatusOK).Body
	for i := 0; i < len(oldAndNew); i += 2 {
		if !strings.Contains(file, oldAndNew[i]) {
			s.t.Fatalf("the draft lacks %q", oldAndNew[i])
		}
		file = strings.Replace(file, oldAndNew[i], oldAndNew[i+1], 1)
	}
	return s.post(draft, asDraft(etag, file)).Want(http.StatusOK)
}

// publish publishes the draft that a reply shows.
func (s script) publish(shown *webtest.Reply, more string) *webtest.Reply {
	s.t.Helper()
	return s.post(draft+"/publish", marked(etagOf(s.t, shown), `"reason": "Agreed"`+more))
}

func TestNoAdminOverwritesOrPublishesADraftThatTheyHaveNotSeen(t *testing.T) {
	p := start(t)
	p.SiteAdmin("second", spendtest.Site)
	first, second := p.service(spendtest.Site), p.as("second")
	file := first.get(draft + "/site.yaml").Body
	seen := first.post(draft, asDraft("1.0", strings.Replace(file, "37.86", "40", 1))).Want(http.StatusOK, `"old":"37.86","new":"40"`, `"problems":[]`)
	second.post(draft, asDraft("1.0", strings.Replace(file, "37.86", "44", 1))).Want(http.StatusConflict, "has changed since")
	first.post(route, twoNodes).Want(http.StatusOK, `"total":"302.88"`)

	latest := second.edit(dayLong, "max_walltime: 16 h").Want(http.StatusOK, `"by":"second"`, `"new":"40"`, `"new":"16 h"`)
	first.publish(seen, "").Want(http.StatusConflict, "has changed since")
	first.delete(draft + "?mark=" + etagOf(t, seen)).Want(http.StatusConflict)
	first.post(draft+"/publish", marked(etagOf(t, latest), `"reason": " "`)).Want(http.StatusUnprocessableEntity, "body.reason")
	first.publish(latest, "").Want(http.StatusCreated, `"number":2,"state":"in_force"`)
	first.publish(latest, "").Want(http.StatusConflict, "no draft any more")
	first.post(route, twoNodes).Want(http.StatusOK, `"total":"320"`)

	first.delete(draft + "?mark=" + etagOf(t, first.edit("price: 40", "price: 50"))).Want(http.StatusNoContent)
	sameJSON(t, first.get(draft), `{"mark": "2.0", "base": 2, "changes": [], "problems": []}`)
}

func TestADraftMayContradictItselfButMustBeReadable(t *testing.T) {
	p := start(t)
	admin := p.service("")
	file := admin.get(draft + "/site.yaml").Body
	slurm := admin.get("/api/v1/sites/cirrus/draft/site.yaml").Body
	for says, bad := range map[string]string{
		`"line":`:                strings.Replace(file, "37.86", "cheap", 1),
		"describes cirrus":       slurm,
		"with another scheduler": strings.Replace(slurm, "id: cirrus", "id: cabeus", 1),
	} {
		admin.post(draft, asDraft("1.0", bad)).Want(http.StatusUnprocessableEntity, says)
	}
	admin.post("/api/v1/sites/none/draft", asDraft("0.0", strings.Replace(file, "id: cabeus", "id: none", 1))).Want(http.StatusNotFound)

	faulty := admin.edit("min_nodes: 24", "min_nodes: 99").Want(http.StatusOK, `"problems":[{"path":"queues.np_gpu_wide`)
	admin.publish(faulty, "").Want(http.StatusUnprocessableEntity, "1 problem", "np_gpu_wide")
	admin.get(draft+"/commands").Want(http.StatusUnprocessableEntity, "problems are fixed")
}

func TestThePagesOpenADraftThatNoFormCouldHaveMade(t *testing.T) {
	p := start(t)
	admin, browser := p.service(""), p.As(p.PortalAdmin("admin"))
	for _, rest := range []string{
		"servers: []\nmodels: []\nqueues: []\n",
		"servers: [{name: ''}]\nmodels: [{name: a, nodes: 0, cores: 0, memory: 0 GB, gpus: []}, {name: a, nodes: 1, cores: 1, memory: 1 GB, gpus: []}]\n" +
			"queues: [{name: q, server: none, models: [none]}, {name: q}]\nrates: [{terms: []}, {model: none, terms: [{resource: gpu, price: 0}]}]\n",
	} {
		admin.post(draft, asDraft(etagOf(t, admin.get(draft)), "format: 1\nid: cabeus\nname: ''\nscheduler: pbs\ntime_zone: UTC\nunit: ''\n"+rest)).Want(http.StatusOK, `"problems":[{`)
		for _, page := range []string{link.Sites, link.Review(spendtest.Site), link.Drift(spendtest.Site)} {
			browser.Get(page).Want(http.StatusOK)
		}
		browser.Get(link.Policy(spendtest.Site)+"/build").Want(http.StatusConflict, "to fix before a job can be tried")
		for _, a := range browser.Get(link.Policy(spendtest.Site)).Want(http.StatusOK).Page.Find(`main a[href*="/edit/"]`).EachIter() {
			if reply := browser.Get(a.AttrOr("href", "")); reply.Status >= http.StatusInternalServerError {
				t.Errorf("%s gives %d", a.AttrOr("href", ""), reply.Status)
			}
		}
	}
}

func TestAScheduledRevisionStandsInTheWayUntilItIsWithdrawn(t *testing.T) {
	p := start(t)
	admin := p.service(spendtest.Site)
	dearer := admin.edit("37.86", "40")
	admin.publish(dearer, `, "from": "2027-02-01T00:00:00Z"`).Want(http.StatusUnprocessableEntity, "has passed", "body.from")
	admin.publish(dearer, `, "from": "2027-04-01T00:00:00Z"`).Want(http.StatusCreated, `"number":2,"state":"scheduled"`)
	admin.get("/api/v1/policies").Want(http.StatusOK, `"in_force":{"number":1`, `"scheduled":{"number":2`)
	admin.post(revisions+"/2/restore", `{"reason": "Sooner"}`).Want(http.StatusUnprocessableEntity, "has not been in force")

	clashing := admin.edit("37.86", "44").Want(http.StatusOK, `"clash":"Revision 2`)
	admin.publish(clashing, "").Want(http.StatusUnprocessableEntity, "also changes")
	admin.delete(draft + "?mark=" + etagOf(t, clashing)).Want(http.StatusNoContent)

	admin.post(revisions+"/1/withdraw", "").Want(http.StatusUnprocessableEntity, "not scheduled")
	admin.post(revisions+"/2/withdraw", `{"reason": "Put off"}`).Want(http.StatusOK, `"old":"37.86","new":"40"`)
	admin.get("/api/v1/audit?limit=1").Want(http.StatusOK, "Withdrew revision 2", "Put off")
	admin.post(revisions+"/2/withdraw", "").Want(http.StatusNotFound, "no revision 2")
	same(t, admin.column(revisions, "revisions", "number", "state"), "1 in_force")
}

func TestARevisionIsRestoredOrReopened(t *testing.T) {
	p := start(t)
	admin := p.service(spendtest.Site)
	admin.publish(admin.edit("37.86", "40"), "").Want(http.StatusCreated)
	admin.post(revisions+"/2/restore", `{"reason": "Again"}`).Want(http.StatusUnprocessableEntity, "already says this")
	admin.post(revisions+"/9/restore", `{"reason": "Again"}`).Want(http.StatusNotFound, "no revision 9")

	admin.post(revisions+"/1/reopen", "").Want(http.StatusOK, `"old":"40","new":"37.86"`)
	admin.post(revisions+"/1/reopen", "").Want(http.StatusUnprocessableEntity, "holds edits")
	admin.edit("37.86", "44")
	admin.post(revisions+"/1/restore", `{"reason": "Not agreed"}`).Want(http.StatusCreated, `"number":3,"state":"in_force"`)
	admin.post(route, twoNodes).Want(http.StatusOK, `"total":"302.88"`)
	admin.get(draft).Want(http.StatusOK, `"base":3`, `"draft":"resource gpu, price 44, per 4","published":"resource gpu, price 37.86, per 4"`)
}

func TestCommandsLeadFromOneRevisionToAnother(t *testing.T) {
	p := start(t)
	admin := p.service(spendtest.Site)
	walltime := func(hours string) string {
		return `"lines":["qmgr -c 'set queue gpu_normal resources_max.walltime = ` + hours + `:00:00' pbspl4"]`
	}
	sameJSON(t, admin.get(draft+"/commands"), `{"steps": [], "remarks": [], "unmade": []}`)
	shorter := admin.edit(dayLong, "max_walltime: 16 h", "37.86", "40")
	admin.get(draft+"/commands").Want(http.StatusOK, `"action":"run"`, walltime("16"), `"unmade":[{`, `"new":"40"`)
	admin.publish(shorter, "").Want(http.StatusCreated)
	admin.get(revisions+"/2/commands").Want(http.StatusOK, walltime("16"))
	admin.get(revisions+"/1/commands?base=2").Want(http.StatusOK, walltime("24"))
	admin.get(revisions+"/1/commands").Want(http.StatusOK, "create queue gpu_normal")
	p.service("").get("/api/v1/sites/cirrus/revisions/1/commands").Want(http.StatusOK, `"action":"add_lines"`)
}

func TestOnlyThePortalsAdminsBeginAndHideSites(t *testing.T) {
	p := start(t)
	admin, local, visitor := p.service(""), p.service(spendtest.Site), p.holding("")
	file := admin.get(draft + "/site.yaml").Body
	another := `{"site_file": ` + quoted(strings.Replace(file, "id: cabeus", "id: another", 1)) + `}`
	local.post("/api/v1/sites", another).Want(http.StatusForbidden, "whole portal")
	admin.post("/api/v1/sites", `{"site_file": `+quoted(file)+`}`).Want(http.StatusUnprocessableEntity, "already a site", "body.site_file")
	begun := admin.post("/api/v1/sites", another).Want(http.StatusCreated, `"base":0`)
	visitor.get("/api/v1/sites/another").Want(http.StatusNotFound)
	for _, unpublished := range []string{"drift", "repricings"} {
		admin.get("/api/v1/sites/another/" + unpublished).Want(http.StatusNotFound)
	}
	admin.get("/api/v1/sites/another/draft/impact").Want(http.StatusUnprocessableEntity, "never been published")

	local.post(cabeus+"/hidden", `{"hidden": true}`).Want(http.StatusForbidden, "whole portal")
	admin.post("/api/v1/sites/none/hidden", `{"hidden": true}`).Want(http.StatusNotFound)
	admin.post(cabeus+"/hidden", `{"hidden": true}`).Want(http.StatusNoContent)
	same(t, admin.column("/api/v1/policies", "policies", "site", "hidden", "draft_by"),
		"another false token awards, aws-pcs false, cabeus true, cirrus false, imperial false, sciencecluster false")
	same(t, local.column("/api/v1/policies", "policies", "site"), "cabeus")
	p.as("eve").post(cabeus+"/requests", `{"title": "Folding", "justification": "Structures",
		"asked": {"first_day": "2027-03-01", "last_day": "2028-02-29", "amounts": []}}`).Want(http.StatusNotFound, "hidden")

	admin.post("/api/v1/sites/another/draft/publish", marked(etagOf(t, begun), `"reason": "Opens"`)).Want(http.StatusCreated, `"number":1`)
	same(t, visitor.column("/api/v1/sites", "sites", "id"), "another, aws-pcs, cirrus, imperial, sciencecluster")
	admin.post(cabeus+"/hidden", `{"hidden": false}`).Want(http.StatusNoContent)
	visitor.get("/api/v1/sites").Want(http.StatusOK, `"id":"cabeus"`)
}
