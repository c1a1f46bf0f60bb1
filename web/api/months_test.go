package api_test

import (
	"net/http"
	"testing"

	"gpuportal/web/spend/spendtest"
)

func TestAMonthIsCheckedClosedExportedAndReopened(t *testing.T) {
	const february = cabeus + "/months/2027-02"
	p := start(t)
	admin := p.service(spendtest.Site)
	admin.get(february+"/checklist").Want(http.StatusOK, `"months":["2025-09",`, `{"check":"unfunded","count":2,`)
	admin.get(cabeus+"/months/February/checklist").Want(http.StatusUnprocessableEntity, "not a month such as 2026-11")
	admin.post(cabeus+"/months/2024-02/close", "").Want(http.StatusUnprocessableEntity, "February 2024 has nothing to close")
	admin.post(cabeus+"/months/2027-03/close", "").Want(http.StatusUnprocessableEntity, "has not ended")
	admin.post(february+"/close", "").Want(http.StatusOK, `"statements":2,"first_statement":6`)
	admin.post(february+"/close", "").Want(http.StatusOK, `"closings":[]`)
	admin.get(cabeus+"/export?from=2027-02-01&to=2027-02-28").Want(http.StatusOK, "s1001,Sample,,,SBU,226.57,")

	p.Import(spendtest.Site, spendtest.Log(spendtest.Run{ID: 20, User: "ann", End: "2027-02-02 12:00", Hours: 1}))
	ann := p.as("ann")
	ann.get(project+"/statement?from=2027-02-01&to=2027-02-28").Want(http.StatusOK, `"number":6`, `"charged":"226.57"`)
	ann.get(project+"/statement?from=2027-03-01&to=2027-03-31").Want(http.StatusOK,
		`"late":[{"kind":"late_run","first_day":"2027-02-02","last_day":"2027-02-02","amount":"9.465"}]`)
	ann.get(project + "/statements/7").Want(http.StatusNotFound)

	admin.post(february+"/reopen", `{"reason": "A run was missing"}`).Want(http.StatusOK, `"reason":"A run was missing"`)
	admin.get(cabeus+"/months?limit=2").Want(http.StatusOK, `{"month":"2027-03","state":"running","closings":[]},{"month":"2027-02","state":"open"`)
	admin.post(february+"/close", "").Want(http.StatusOK)
	same(t, admin.column(february+"/statements", "statements", "number", "project", "withdrawn"), "6 s1001 true, 7 s2002 true, 8 s1001 false, 9 s2002 false")
	ann.get(project+"/statements/6").Want(http.StatusOK, `"withdrawn":true`, `"charged":"226.57"`)
	ann.get(project+"/statements").Want(http.StatusOK, `{"number":8,"month":"2027-02","project":"s1001","withdrawn":false,"totals":[{"unit":"SBU","charged":"236.035",`)
}
