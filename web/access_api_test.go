package web_test

import (
	"fmt"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/usage"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

const (
	thisYear = `"first_day": "2026-10-01", "last_day": "2027-09-30"`
	oneSBU   = `"asked": {` + thisYear + `, "amounts": [{"unit": "SBU", "amount": "1"}]}, "justification": "test"`
)

// askAPI sends a request that fits the description, so that whoever may not send it is refused for that.
func (w *world) askAPI(client *webtest.Client, method, pattern string, project allocation.Project) *webtest.Reply {
	address, body := parameter.ReplaceAllStringFunc(pattern, func(name string) string { return w.fill(name, project) }), ""
	if method == http.MethodPost {
		body = w.bodyFor(pattern)
	} else {
		address += queryFor(method, pattern)
	}
	return client.Do(method, address, "application/json", strings.NewReader(body))
}

func (w *world) bodyFor(pattern string) string {
	w.made++
	const renewal = `{"ends_by": "2026-09-30", "grant_percent": "100", ` + thisYear
	if strings.HasSuffix(pattern, "/renewals/preview") {
		return renewal + `}`
	}
	switch path.Base(pattern) {
	case "renewals":
		return renewal + `, "mark": "test", "reason": "test"}`
	case "accounts":
		return `{"listing": "ab123:x:2001:user001"}`
	case "reconciliation":
		return `{"report": "test"}`
	case "projects":
		return fmt.Sprintf(`{"code": "new%d", "reason": "test"}`, w.made)
	case "members":
		return fmt.Sprintf(`{"user": "new%d", "reason": "test"}`, w.made)
	case "entries":
		return `{"kind": "grant", ` + thisYear + `, "amount": "1", "reason": "test"}`
	case "periods", "{period}":
		return `{` + thisYear + `, "reason": "test"}`
	case "cap":
		return `{"amount": "1", "reason": "test"}`
	case "blocks":
		return `{"offer": "none", "start": "2027-04-01T00:00:00Z", "end": "2027-04-02T00:00:00Z", "amount": "1", "reason": "test"}`
	case "alerts":
		return `{"thresholds": [], "shortfall": true, "expiry_days": 0, "reason": "test"}`
	case "requests":
		if strings.Contains(pattern, "{project}") {
			return `{"kind": "more", ` + oneSBU + `}`
		}
		return `{"title": "test", ` + oneSBU + `}`
	case "approve", "decline", "withdraw", "rename", "references", "restore", "reopen", "void", "undo", "refunds", "{member}":
		return `{"reason": "test"}`
	case "admit", "discard":
		return `{"server": "far", "reason": "test"}`
	case "disown":
		return `{"code": "old", "reason": "test"}`
	case "revisions":
		return `{"site_file": "format: 1", "reason": "test"}`
	case "sites":
		return `{"site_file": "format: 1"}`
	case "draft":
		return `{"site_file": "format: 1", "mark": "test"}`
	case "publish":
		return `{"mark": "test", "reason": "test"}`
	case "repricings":
		return `{` + thisYear + `, "revision": 1, "mark": "test", "reason": "test"}`
	case "hidden":
		return `{"hidden": false}`
	case "take":
		return `{"take": "test"}`
	}
	return "{}"
}

func queryFor(method, pattern string) string {
	if strings.Contains(pattern, "/refunds/") {
		return "?jobs=3"
	}
	switch method + " " + path.Base(pattern) {
	case "DELETE {member}", "DELETE {period}", "DELETE {block}", "DELETE cap":
		return "?reason=test"
	case "GET export", "GET statement":
		return "?from=2026-10-01&to=2027-09-30"
	case "GET preview":
		return "?from=2026-10-01&to=2027-09-30&revision=1"
	case "DELETE draft":
		return "?mark=test"
	}
	if strings.Contains(pattern, "/impact/") {
		return "?replay=1"
	}
	return ""
}

// addBlock goes to the table, since the project's site sells none.
func (w *world) addBlock() int64 {
	start := w.Now().AddDate(0, 0, w.made)
	spendtest.Must(0, db.New(w.DB.Pool).InsertBlock(w.t.Context(), db.InsertBlockParams{
		ProjectID: w.Project.ID, PeriodID: w.Current.ID, Offer: "test", Count: 1, Model: "mil_a100", Gpus: 4,
		StartsAt: start, UsableUntil: start.Add(time.Hour), EndsAt: start.Add(time.Hour), Unit: "SBU", Price: job.Whole(1), MadeAt: w.Now(),
	}))
	return spendtest.Must(w.Projects.Blocks(w.t.Context(), access.Operator(), w.Project))[0].ID
}

// addImport adds one job, whose id is 1,000 more than made, and returns the import's number.
func (w *world) addImport() int {
	w.Import(spendtest.Site, spendtest.Log(spendtest.Run{ID: 1000 + w.made, User: "zoe", Group: "stray", End: "2027-02-01 12:00", Hours: 1}))
	return spendtest.Must(w.Ledger.Imports(w.t.Context(), access.Operator(), spendtest.Site))[0].Number
}

func (w *world) addRefund() int64 {
	w.addImport()
	claim := usage.Claim{Run: w.RunID(strconv.Itoa(1000 + w.made))}
	claim.Site = spendtest.Site
	return spendtest.Must(w.Ledger.Refund(w.t.Context(), account.Operator(), claim, "", "test")).Correction
}

// addWaitingJob lists one job of the project, and returns its id.
func (w *world) addWaitingJob() string {
	waiting := job.Live{ID: "77", State: job.Queued, User: "zoe", Group: w.Project.Code, Queue: "gpu_normal", Submitted: w.Now()}
	snap := job.Snapshot{Server: "pbspl4", Taken: w.Now(), Interval: time.Minute, Nodes: []job.Node{{Name: "cab01"}}, Jobs: []job.Live{waiting}}
	spendtest.Must(w.Cluster.Ingest(w.t.Context(), spendtest.Site, snap))
	return waiting.ID
}
