package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"gpuportal/internal/account"
	"gpuportal/web/spend/spendtest"
)

const imports = cabeus + "/imports"

// oneHour is a job of s1001 that costs 9.465 SBU.
func oneHour(id int, server string) string {
	return strings.ReplaceAll(spendtest.Log(spendtest.Run{ID: id, User: "ann", End: "2027-01-10 12:00", Hours: 1}), "pbspl4", server)
}

func TestAFileIsPreviewedImportedAndVoided(t *testing.T) {
	admin := start(t).service(spendtest.Site)
	file := oneHour(20, "pbspl4") + "torn\n" + oneHour(21, "pbspl4") + oneHour(22, "pbspl4")
	admin.post(imports+"?preview=true", file).Want(http.StatusOK, `{"imported":3,"charged":[{"unit":"SBU","amount":"28.395"}]`, `"kind":"rejected_row","line":2`)
	admin.post(imports, "Dear admin,\n").Want(http.StatusUnprocessableEntity, "neither a PBS accounting log")
	admin.post(imports+"?name=20270110", file).Want(http.StatusOK, `"import":2,"imported":3`)
	same(t, admin.column(cabeus+"/runs?import=2", "runs", "job", "import"), "22 2, 21 2, 20 2")

	admin.get(imports+"/2/void").Want(http.StatusOK, `"removed":3`, `{"project":"s1001","runs":3,"given_back":[{"unit":"SBU","amount":"28.395"}]}`)
	admin.post(imports+"/2/void", `{"reason": " "}`).Want(http.StatusUnprocessableEntity, "body.reason")
	admin.post(imports+"/2/void", `{"reason": "Not ours"}`).Want(http.StatusOK, `"removed":3`)
	admin.post(imports+"/2/void", `{"reason": "Again"}`).Want(http.StatusConflict)
	admin.get(imports+"/2").Want(http.StatusOK, `"voided":{"id":1,"kind":"void"`, "Not ours")
	admin.get(imports + "/99999999999").Want(http.StatusNotFound)
	same(t, admin.column(imports, "imports", "number", "files", "state"), "2 [20270110] voided, 1 [test] done")
	same(t, admin.column(cabeus+"/corrections/1/runs", "runs", "job"), "20, 21, 22")
	admin.get(project).Want(http.StatusOK, `"spent":"396.94"`)
}

func TestHeldRunsAreAdmittedOrDiscarded(t *testing.T) {
	p := start(t)
	admin := p.service(spendtest.Site)
	const held = cabeus + "/unmatched/held"
	admin.post(imports, oneHour(20, "old")+oneHour(21, "old")).Want(http.StatusOK, `"imported":0`, `"cause":"other_cluster"`)
	p.holding(p.Token(nil, account.Collect)).
		post(runsRoute, `{"cursor": "here", "runs": [{"id": "30", "server": "far", "start": "2027-01-10T11:00:00Z", "end": "2027-01-10T12:00:00Z"}]}`).
		Want(http.StatusOK, "held back 1 run", "no server or cluster")
	same(t, admin.column(held, "held", "server", "runs", "imports"), "far 1 [3], old 2 [2]")
	admin.post(held+"/admit", `{"server": "old", "reason": "Ours"}`).Want(http.StatusOK, `"imported":2`, `"18.93"`)
	admin.post(held+"/discard", `{"server": "far", "reason": "Theirs"}`).Want(http.StatusNoContent)
	admin.post(held+"/admit", `{"server": "far", "reason": "Late"}`).Want(http.StatusUnprocessableEntity, "body.server")
	same(t, admin.column(held, "held", "server"), "")
}

func TestARefundLowersTheSpendOnceAndCanBeTakenBack(t *testing.T) {
	p := start(t)
	admin := p.service(spendtest.Site)
	const refunds, outage = cabeus + "/refunds", `"ended_from": "2027-02-28T20:00:00Z", "ended_to": "2027-02-28T21:00:00Z", "reason": "Outage"`
	// Jobs 7 and 8 cost 18.34 and 28.395.
	preview := admin.get(refunds+"/preview?ended_from=2027-02-28T20:00:00Z&ended_to=2027-02-28T21:00:00Z").Want(http.StatusOK, `"runs":2`, `"46.735"`)
	admin.get(refunds+"/preview?jobs=3,77").Want(http.StatusUnprocessableEntity, "query.jobs", "77")
	admin.post(refunds, marked("stale", outage)).Want(http.StatusConflict, "have changed")
	admin.post(refunds, marked(etagOf(t, preview), outage)).Want(http.StatusCreated, `"46.735"`)
	admin.post(refunds, "{"+outage+"}").Want(http.StatusConflict, "only once")
	admin.post(refunds, `{"jobs": ["3"], "amount": "95", "reason": "Slow"}`).Want(http.StatusUnprocessableEntity, "body.amount")
	part := admin.post(refunds, `{"jobs": ["3"], "amount": "4.65", "reason": "Slow"}`).Want(http.StatusCreated)
	admin.get(project).Want(http.StatusOK, `"awarded":"1010","spent":"373.95"`)
	same(t, admin.column(cabeus+"/runs?refunded=true", "runs", "job"), "8, 7, 3")
	p.as("ann").get(fmt.Sprint(cabeus, "/runs/", p.RunID("3"))).Want(http.StatusOK, `"amount":"94.65","refunded":"4.65","drawn":"90"`, `"kind":"refund"`, "Slow")

	undo := fmt.Sprint(cabeus, "/corrections/", decode[map[string]any](t, part.Body)["correction"], "/undo")
	admin.post(undo, `{"reason": "A mistake"}`).Want(http.StatusOK, `"-4.65"`)
	admin.post(undo, `{"reason": "Again"}`).Want(http.StatusConflict)
	same(t, admin.column(cabeus+"/corrections", "corrections", "kind", "runs", "change"),
		"refund_undone 1 [map[amount:4.65 unit:SBU]], refund 1 [map[amount:-4.65 unit:SBU]], refund 2 [map[amount:-46.735 unit:SBU]]")
}

func TestAFormerCodeFindsItsProjectUntilItIsDisowned(t *testing.T) {
	admin := start(t).service(spendtest.Site)
	const renamed = cabeus + "/projects/s7007"
	admin.post(project+"/rename", `{"code": "s7007", "reason": "Renumbered"}`).Want(http.StatusOK)
	admin.get(renamed).Want(http.StatusOK, `"former_codes":["s1001"]`, `"spent":"396.94"`)
	same(t, admin.column("/api/v1/balances?project=s1001", "projects", "code"), "s7007")
	admin.post(renamed+"/disown", `{"code": "s1001", "reason": "Not theirs"}`).Want(http.StatusNoContent)
	same(t, admin.column("/api/v1/balances?project=s1001", "projects", "code"), "")
	admin.post(cabeus+"/projects/s2002/rename", `{"code": "s2020", "disown_old_code": true, "reason": "A slip"}`).Want(http.StatusOK)
	same(t, admin.column(cabeus+"/unmatched/codes", "codes", "code", "runs"), "s1001 7, s2002 2")
}
