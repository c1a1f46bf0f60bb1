package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/web/spend/spendtest"
)

const otherProject = cabeus + "/projects/s2002"

func entry(kind, first, last, amount, more string) string {
	return fmt.Sprintf(`{"kind": %q, "first_day": %q, "last_day": %q, "amount": %q, "reason": "Agreed"%s}`, kind, first, last, amount, more)
}

func dates(first, last string) string {
	return fmt.Sprintf(`{"first_day": %q, "last_day": %q, "reason": "Agreed"}`, first, last)
}

func TestATransferMovesWhatIsLeftOnce(t *testing.T) {
	p := start(t)
	admin := p.service(spendtest.Site)
	transfer := func(amount, to string) string {
		return entry("transfer", "2026-10-01", "2027-09-30", amount, `, "to": `+quoted(to))
	}
	admin.post(project+"/entries", transfer("100", "s2002")).Want(http.StatusUnprocessableEntity, "no period that covers today", "body.to")
	admin.post(otherProject+"/periods", dates("2027-01-01", "2027-12-31")).Want(http.StatusCreated, `"awarded":"0"`)
	p.AddProject("cirrus", "far")
	admin.post(project+"/entries", transfer("100", "far")).Want(http.StatusUnprocessableEntity, "not the code of another project", "body.to")
	admin.post(project+"/entries", transfer("613.07", "s2002")).Want(http.StatusUnprocessableEntity, "613.06 SBU left", "body.amount")
	admin.post(project+"/entries", strings.Replace(transfer("1", "s2002"), "transfer", "grant", 1)).Want(http.StatusUnprocessableEntity, "Only a transfer")
	p.as("ann").post(project+"/entries", transfer("100", "s2002")).Want(http.StatusForbidden)

	admin.client.Header.Set("Idempotency-Key", "move-1")
	for range 2 {
		admin.post(project+"/entries", transfer("600", "s2002")).Want(http.StatusCreated, `"awarded":"410","spent":"396.94","available":"13.06"`)
	}
	// Its two runs cost 28.395 and 56.79.
	admin.get(otherProject).Want(http.StatusOK, `"awarded":"600","spent":"85.185","available":"514.815"`)
}

func TestACarryOverGoesToTheNextPeriodAndARefundIsNoEntry(t *testing.T) {
	p := start(t)
	admin := p.service(spendtest.Site)
	admin.post(project+"/entries", entry("carry_over", "2026-10-01", "2027-09-30", "1", "")).Want(http.StatusUnprocessableEntity, "No period follows", "body.first_day")
	admin.post(project+"/entries", entry("carry_over", "2025-10-01", "2026-09-30", "62.14", "")).Want(http.StatusCreated, `"awarded":"37.86","spent":"37.86","available":"0"`)
	admin.post(project+"/entries", entry("refund", "2026-10-01", "2027-09-30", "18.93", "")).Want(http.StatusUnprocessableEntity, "body.kind")
	admin.get(project).Want(http.StatusOK, `"awarded":"1072.14"`)
}

func TestAPeriodIsAddedMovedAndRemoved(t *testing.T) {
	p := start(t)
	admin := p.service(spendtest.Site)
	past := fmt.Sprintf("%s/periods/%d", project, p.Past.ID)
	// From September 2025, it takes in the unfunded run of 18.93 beside its own of 37.86.
	admin.post(past, dates("2025-09-01", "2026-09-30")).Want(http.StatusOK, `"first_day":"2025-09-01"`, `"spent":"56.79","available":"43.21"`)
	admin.post(past, dates("2025-09-01", "2026-10-01")).Want(http.StatusUnprocessableEntity, "overlap", "body.last_day")
	admin.post(strings.Replace(past, "s1001", "s2002", 1), dates("2020-01-01", "2020-12-31")).Want(http.StatusNotFound)
	admin.delete(past+"?reason=Mistake").Want(http.StatusUnprocessableEntity, "has entries")

	admin.post(project+"/periods", dates("2027-09-30", "2028-09-30")).Want(http.StatusUnprocessableEntity, "overlap", "body.first_day")
	next := created(admin.post(project+"/periods", dates("2027-10-01", "2028-09-30")), project+"/periods")
	same(t, created(admin.post(project+"/periods", dates("2027-10-01", "2028-09-30")), project+"/periods"), next)
	admin.delete(next + "?reason=Mistake").Want(http.StatusNoContent)
	admin.delete(next + "?reason=Mistake").Want(http.StatusNotFound)
}

func TestARenamedProjectKeepsItsRuns(t *testing.T) {
	p := start(t)
	admin := p.service(spendtest.Site)
	admin.post(project+"/rename", `{"title": " <b>Folding</b> ", "reason": "Agreed"}`).Want(http.StatusOK, `"code":"s1001","title":"<b>Folding</b>"`)
	admin.post(project+"/rename", `{"code": "s2002", "reason": "Agreed"}`).Want(http.StatusUnprocessableEntity, "already has the project", "body.code")
	admin.post(project+"/rename", `{"code": "s3003", "reason": ""}`).Want(http.StatusUnprocessableEntity, "body.reason")
	admin.post(project+"/rename", `{"code": "s3003", "reason": "Agreed"}`).Want(http.StatusOK, `"code":"s3003","title":"<b>Folding</b>"`)
	admin.get(project).Want(http.StatusNotFound)
	admin.get(cabeus+"/projects/s3003").Want(http.StatusOK, `"awarded":"1010","spent":"396.94"`)
	admin.post(cabeus+"/projects/s3003/rename", `{"title": "", "reason": "Agreed"}`).Want(http.StatusOK, `"title":""`)
}

func TestAStatementOpensWithWhatWasLeft(t *testing.T) {
	p := start(t)
	manager := p.as("max")
	// By November, 94.65 of the 1,000 is spent. The correction was made on 1 March.
	sameJSON(t, manager.get(project+"/statement?from=2026-11-01&to=2027-03-01"), fmt.Sprintf(`{"sections": [
		{"first_day": "2026-11-01", "last_day": "2027-03-01", "period": %d,
		 "accounts": [{"unit": "SBU", "opening": "905.35", "awarded": "10", "prepaid": "0", "charged": "302.29", "runs": 4, "closing": "613.06"}]}
	], "totals": [{"unit": "SBU", "charged": "302.29", "late": "0", "prepaid": "0", "worth": []}]}`, p.Current.ID))
	manager.get(project+"/statement?from=2025-09-01&to=2025-10-31").Want(http.StatusOK, `"last_day":"2025-09-30","accounts"`, `"charged":"18.93"`, `"closing":"100"`)
	manager.get(project+"/statement?from=2026-11-01").Want(http.StatusUnprocessableEntity, "query.to")
	manager.get(project+"/statement?from=2026-11-01&to=2026-10-01").Want(http.StatusUnprocessableEntity, "is before the first")
}

func TestAlertsAreSetWithinTheFormsRanges(t *testing.T) {
	p := start(t)
	pi := p.as("ann")
	settings := func(thresholds string, days int) string {
		return fmt.Sprintf(`{"thresholds": [%s], "shortfall": false, "expiry_days": %d, "reason": "Fewer"}`, thresholds, days)
	}
	sameJSON(t, pi.get(project+"/alerts"), `{"thresholds": [50, 75, 90, 100], "shortfall": true, "expiry_days": 30}`)
	pi.post(project+"/alerts", settings("201", 7)).Want(http.StatusUnprocessableEntity, "from 1 to 200", "body.thresholds")
	pi.post(project+"/alerts", settings("80", -1)).Want(http.StatusUnprocessableEntity, "up to 365", "body.expiry_days")
	pi.post(project+"/alerts", settings("", 0)).Want(http.StatusOK, `"thresholds":[]`)
	pi.post(project+"/alerts", settings("100, 80, 80", 7)).Want(http.StatusOK)
	sameJSON(t, p.as("max").get(project+"/alerts"), `{"thresholds": [80, 100], "shortfall": false, "expiry_days": 7}`)
}

func TestANewProjectIsAskedForWithdrawnAndApproved(t *testing.T) {
	p := start(t)
	const requests, wish = cabeus + "/requests", `{"title": "Folding", "code": "fold", "justification": "Two hundred structures",
		"asked": {"first_day": "2027-03-01", "last_day": "2028-02-29", "amounts": [{"unit": "SBU", "amount": "70"}]}}`
	eve, admin := p.as("eve"), p.service(spendtest.Site)
	admin.post(requests, wish).Want(http.StatusForbidden, "personal token")
	eve.post(requests, strings.Replace(wish, "Folding", "", 1)).Want(http.StatusUnprocessableEntity, "body.title")
	eve.post(requests, strings.Replace(wish, "SBU", "USD", 1)).Want(http.StatusUnprocessableEntity, "USD")
	eve.post("/api/v1/sites/nowhere/requests", wish).Want(http.StatusNotFound, "no site")

	eve.client.Header.Set("Idempotency-Key", "wish-1")
	first := created(eve.post(requests, wish), requests)
	same(t, created(eve.post(requests, wish), requests), first)
	p.as("dan").get(first).Want(http.StatusNotFound)
	eve.post(strings.Replace(first, "cabeus", "cirrus", 1)+"/withdraw", `{"reason": "Too soon"}`).Want(http.StatusNotFound)
	admin.post(first+"/withdraw", `{"reason": "Too soon"}`).Want(http.StatusForbidden, "whoever sent")
	eve.post(first+"/withdraw", `{"reason": ""}`).Want(http.StatusUnprocessableEntity, "body.reason")
	eve.post(first+"/withdraw", `{"reason": "Too soon"}`).Want(http.StatusOK, `"outcome":"withdrawn"`)
	eve.post(first+"/withdraw", `{"reason": "Too soon"}`).Want(http.StatusConflict)

	eve.client.Header.Del("Idempotency-Key")
	second := created(eve.post(requests, wish), requests)
	admin.post(second+"/approve", `{"reason": "Fine"}`).Want(http.StatusOK)
	eve.get(second).Want(http.StatusOK, `"kind":"new"`, `"outcome":"approved"`)
	eve.get(cabeus+"/projects/fold").Want(http.StatusOK, `"role":"pi"`, `"available":"70"`)
}

func TestARequestComesWithItsWorksheet(t *testing.T) {
	p := start(t)
	id := spendtest.Must(p.Projects.Apply(t.Context(), p.Find("ann"), allocation.Application{
		Kind: allocation.More, Project: p.Project, Justification: "test", Worksheet: allocation.Worksheet{{Name: "train", Count: 10, Unit: "SBU", Each: job.Whole(7)}},
		Terms: allocation.Terms{Span: p.Current.Span, Amounts: allocation.Amounts{"SBU": job.Whole(70)}},
	}, ""))
	p.as("max").get(fmt.Sprintf("%s/requests/%d", cabeus, id)).Want(http.StatusOK, `"worksheet":[{"name":"train","count":10,"unit":"SBU","each":"7"}]`)
}
