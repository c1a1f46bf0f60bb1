package api_test

import (
	"net/http"
	"strings"
	"testing"

	"gpuportal/internal/account"
	"gpuportal/internal/hook"
	"gpuportal/web/spend/spendtest"
)

func TestRunsAreAddedUpByName(t *testing.T) {
	const names = cabeus + "/usage/names"
	p := start(t)
	p.Import(spendtest.Site, spendtest.Log(spendtest.Run{ID: 20, User: "cat", Name: "Zoom", End: "2027-02-01 12:00", Hours: 1}))
	same(t, p.as("ann").column(names+"?project=s1001&by=name&from=2026-10-01", "totals", "name", "runs", "drawn"), "=1+1 1 94.65, Zoom 1 9.465, train 4 302.29")
	same(t, p.as("cat").column(names+"?project=s1001&name=t*", "totals", "name", "runs", "drawn"), "1 18.93")
	same(t, p.as("cat").column(cabeus+"/runs?name=Z??m", "runs", "job"), "20")
	p.as("cat").get(names + "?user=ann").Want(http.StatusForbidden)
	p.as("cat").get(names+"?cursor=MTph").Want(http.StatusUnprocessableEntity, "query.cursor")
}

func TestAHookReadsTheJobsOfAUserWhoHasNoAccount(t *testing.T) {
	p := start(t)
	p.Import(spendtest.Site, spendtest.Log(spendtest.Run{ID: 20, User: "zoe", End: "2027-02-01 12:00", Hours: 1}))
	listed := `"jobs": [{"id": "21", "state": "queued", "queue": "gpu_normal", "user": "zoe"}, {"id": "22", "state": "queued", "queue": "gpu_normal", "user": "ann"}],`
	p.holding(p.Token(nil, account.Collect)).post(snapshotRoute, strings.Replace(oneNode, `"novel": 1,`, listed, 1)).Want(http.StatusOK)
	request := account.TokenRequest{Kind: account.Service, Name: "hook", Site: spendtest.Site, Scopes: []account.Scope{account.Hook}, Days: 1}
	zoe := p.holding(spendtest.Must(p.Accounts.NewToken(t.Context(), account.Operator(), request)))
	zoe.client.Header.Set(hook.UserHeader, "zoe")

	zoe.get("/api/v1/jobs/mine").Want(http.StatusOK, `"sites":[{"site":"cabeus","user":"zoe"`, `"running":0,"waiting":1,"caveats"`, `"id":"21"`)
	zoe.get("/api/v1/jobs/mine?by=name").Want(http.StatusOK, `"live_names":[{`)
	zoe.get("/api/v1/jobs/mine?site=cirrus").Want(http.StatusForbidden)
	same(t, zoe.column(cabeus+"/usage/names?user=zoe", "totals", "runs", "drawn"), "1 9.465")
}
