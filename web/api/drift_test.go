package api_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"gpuportal/internal/account"
	"gpuportal/web/spend/spendtest"
)

func TestDriftIsListedAndOnlyWhatWasSeenIsTaken(t *testing.T) {
	p := start(t)
	const drift = cabeus + "/drift"
	admin, collector := p.service(spendtest.Site), p.holding(p.Token(nil, account.Collect))
	// Beside Cabeus, gpu_normal is shorter, np_gpu_wide is gone and staff is new.
	report := func(hours int) {
		p.Advance(time.Minute)
		collector.post(cabeus+"/servers/pbspl4/limits", fmt.Sprintf(`{"taken": %q, "queues": [{"name": "gpu_normal", "values": {"limits.max_walltime": %d}},
			{"name": "gpu_devel", "values": {}}, {"name": "staff", "values": {}}]}`, p.Now().Format(time.RFC3339), hours*3600)).Want(http.StatusOK)
	}
	take := func(id string) string { return `{"take": ` + quoted(id) + `}` }
	admin.get(drift).Want(http.StatusOK, `{"server":"pbspl4","fresh":false}`, `"differences":[]`)

	report(12)
	earlier := etagOf(t, admin.get(drift))
	report(16)
	admin.post(drift+"/take", take(earlier)).Want(http.StatusConflict)
	listed := admin.get(drift).Want(http.StatusOK, `"taken":"2027-03-01T12:02:00Z"`, `"figures":{"portal":86400,"scheduler":57600}`)
	same(t, admin.column(drift, "differences", "kind", "in_draft"), "figure false, only_in_portal false, only_in_scheduler false")
	admin.get(drift+"/commands").Want(http.StatusOK, "resources_max.walltime = 24:00:00", "create queue np_gpu_wide")

	first := decode[struct{ Differences []struct{ ID string } }](t, listed.Body).Differences[0].ID
	admin.post(drift+"/take", take(first)).Want(http.StatusOK, `"old":"24 h","new":"16 h"`)
	same(t, admin.column(drift, "differences", "in_draft"), "true, false, false")
	admin.publish(admin.post(drift+"/take", take(etagOf(t, listed))), "").Want(http.StatusCreated)
	same(t, admin.column(drift, "differences", "kind", "path"), "only_in_scheduler queues.staff")
}

func TestAListingOfGroupsIsComparedWithTheProjects(t *testing.T) {
	p := start(t)
	const accounts = cabeus + "/drift/accounts"
	admin := p.service(spendtest.Site)
	admin.get(accounts).Want(http.StatusOK, `"differences":[]`)
	admin.post(accounts, `{"listing": "Project,PI\ns1,ann"}`).Want(http.StatusUnprocessableEntity, "getent group")
	admin.post(accounts, `{"listing": "s3:x:2003:ann\n"}`).Want(http.StatusNoContent)
	admin.get(accounts).Want(http.StatusOK, `"taken":"2027-03-01T12:00:00Z"`, "getent passwd")
	same(t, admin.column(accounts, "differences", "project", "kind"), "s1001 only_in_portal, s2002 only_in_portal, s3 only_in_scheduler")
}
