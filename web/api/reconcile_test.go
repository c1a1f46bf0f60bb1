package api_test

import (
	"net/http"
	"testing"
)

func TestAReportIsReconciledOnceItsPeriodIsKnown(t *testing.T) {
	admin := start(t).service("cirrus")
	const path = "/api/v1/sites/cirrus/reconciliation"
	const report = `{"report": "cirrus|ec1|user001||billing|90", "unit": "minutes"`
	admin.post(path, report+"}").Want(http.StatusUnprocessableEntity, "does not say its period")
	admin.post(path, report+`, "start": "2026-11-01", "end": "2026-12-01"}`).
		Want(http.StatusOK, `"cause":"missing_from_ledger"`, `"users":[{"user":"user001","amount":"1.5"}]`)
}
