package api_test

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"gpuportal/internal/account"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

func TestTheDescriptionIsValidAndOfOnePiece(t *testing.T) {
	visitor := webtest.Start(t).As(nil)
	description := spendtest.Must(openapi3.NewLoader().LoadFromData([]byte(visitor.Get(link.OpenAPI).Body)))
	if err := description.Validate(t.Context()); err != nil {
		t.Error(err)
	}
	for path, item := range description.Paths.Map() {
		for method, op := range item.Operations() {
			if len(op.Tags) != 1 || description.Tags.Get(op.Tags[0]) == nil || op.Summary == "" || op.Responses.Default() == nil {
				t.Errorf("%s %s lacks a tag, a summary or its errors", method, path)
			}
			pages := op.Parameters.GetByInAndName("query", "cursor") != nil && op.Parameters.GetByInAndName("query", "limit") != nil
			if strings.HasPrefix(op.OperationID, "list-") != pages {
				t.Errorf("%s takes a cursor and a limit: %t", op.OperationID, pages)
			}
		}
	}
	snakeCase := regexp.MustCompile(`^[a-z]+(_[a-z]+)*$`)
	for name, schema := range description.Components.Schemas {
		for property, value := range schema.Value.Properties {
			// A plan's hours are the one fraction that is not money.
			if !snakeCase.MatchString(property) || value.Value.Type.Includes("number") && property != "hours" {
				t.Errorf("%s has the property %s, of type %v", name, property, value.Value.Type)
			}
		}
	}
	if description.Components.Schemas["Balance"].Value.AdditionalProperties.Has != nil {
		t.Error("a reply can never gain a field")
	}
}

func TestEstimatesPlansAndReportsFitTheDescription(t *testing.T) {
	p := start(t)
	visitor, collector := p.holding(""), p.holding(p.Token(nil, account.Collect))
	visitor.post(route, twoNodes).Want(http.StatusOK, `"302.88"`)
	visitor.post(route, `{"args": ["-l", "select=x"], "fix": true}`).Want(http.StatusOK, `"cost":null`)
	visitor.post("/api/v1/sites/aws-pcs/plan", `{"jobs": [{"nodes": 18, "hours": 24}]}`).Want(http.StatusOK, `"36571.392"`)
	visitor.post("/api/v1/sites/aws-pcs/plan", `{"jobs": [{"nodes": 900, "hours": 24}]}`).Want(http.StatusOK, `"best":null`)
	collector.get(cabeus + "/collector").Want(http.StatusOK)
	collector.post(snapshotRoute, strings.Replace(oneNode, `"novel": 1,`, `"jobs": [{"id": "1", "state": "queued", "queue": "gpu_normal"}],`, 1)).Want(http.StatusOK)
	collector.post(runsRoute, `{"cursor": "here"}`).Want(http.StatusOK)
	collector.post(cabeus+"/servers/pbspl4/limits", `{"taken": "2027-03-01T12:00:00Z", "failure": "no qmgr"}`).Want(http.StatusOK)
	visitor.get(cabeus+"/queues").Want(http.StatusOK, `"fresh":true`)
	p.service("").get(cabeus+"/jobs").Want(http.StatusOK, `"id":"1"`)
}

func TestEveryRouteNeedsTheScopeThatItNames(t *testing.T) {
	p := start(t)
	admin, lacking := p.PortalAdmin("admin"), map[string]script{}
	for _, scope := range append(everyScope(), account.Collect, account.Hook) {
		lacking[string(scope)] = p.holding(p.Token(admin, slices.DeleteFunc(everyScope(), func(s account.Scope) bool { return s == scope })...))
	}
	for path, item := range p.description.Paths.Map() {
		for method, op := range item.Operations() {
			if op.Security == nil {
				continue
			}
			scope := (*op.Security)[0]["token"][0]
			lacking[scope].send(method, regexp.MustCompile(`\{\w+\}`).ReplaceAllString(path, "1"), "{}").Want(http.StatusForbidden, "lacks the scope "+scope)
			changesNothing := op.OperationID == "reconcile" || strings.HasPrefix(op.OperationID, "preview-")
			if method != http.MethodGet && !changesNothing && strings.HasSuffix(scope, ":read") {
				t.Errorf("%s needs only %s", op.OperationID, scope)
			}
		}
	}
}

func TestEveryErrorIsAProblemThatNamesItsCause(t *testing.T) {
	p := start(t)
	admin, collector := p.service("").client, p.holding(p.Token(nil, account.Collect)).client
	for name, c := range map[string]struct {
		client        *webtest.Client
		request, body string
		status        int
		says          string
	}{
		"no such route":           {admin, "GET /api/v2/sites", "", 404, "nothing at this address"},
		"no such method":          {admin, "PUT " + cabeus, "", 405, "takes only GET"},
		"no token":                {p.As(p.Find("ann")), "GET " + project, "", 401, "projects:read"},
		"another site's token":    {p.service("cirrus").client, "GET " + project, "", 403, "serves only cirrus"},
		"a misspelt filter":       {admin, "GET " + cabeus + "/runs?usr=ann", "", 422, "query.usr"},
		"too large a page":        {admin, "GET /api/v1/projects?limit=501", "", 422, "query.limit"},
		"a page number":           {admin, "GET /api/v1/projects?cursor=2", "", 422, "query.cursor"},
		"another list's cursor":   {admin, "GET " + cabeus + "/runs?cursor=MTph", "", 422, "query.cursor"},
		"a date that is none":     {admin, "GET " + cabeus + "/usage?from=2027-02-30", "", 422, "query.from"},
		"days the wrong way":      {admin, "GET " + cabeus + "/runs?from=2027-02-02&to=2027-02-01", "", 422, "is before the first"},
		"a NUL in a code":         {admin, "GET " + cabeus + "/projects/a%00", "", 404, "nothing at this address"},
		"a NUL in a site":         {admin, "GET /api/v1/sites/a%00/draft", "", 404, "nothing at this address"},
		"an amount as a number":   {admin, "POST " + project + "/entries", strings.Replace(grant, `"250.5"`, "250.5", 1), 422, "body.amount"},
		"an amount of 99 places":  {admin, "POST " + project + "/entries", strings.Replace(grant, "250.5", "0."+strings.Repeat("1", 99), 1), 422, "0.111"},
		"a mistyped report":       {collector, "POST " + snapshotRoute, `{"nodes": 7}`, 422, "body.nodes: unexpected number"},
		"a report that is a list": {collector, "POST " + snapshotRoute, `[]`, 422, "body: unexpected array"},
		"a huge faulty body":      {admin, "POST " + route, `{"scirpt": "` + strings.Repeat("#", 1<<20) + `"}`, 422, "body.scirpt"},
	} {
		method, address, _ := strings.Cut(c.request, " ")
		reply := c.client.Do(method, address, "application/json", strings.NewReader(c.body))
		problem := decode[map[string]any](t, reply.Body)
		err := p.description.Components.Schemas["Problem"].Value.VisitJSON(problem)
		if err != nil || reply.Status != c.status || problem["status"] != float64(c.status) || reply.Header.Get("Content-Type") != "application/problem+json" ||
			!strings.Contains(reply.Body, c.says) || len(reply.Body) > 1000 {
			t.Errorf("%s: %d %.400s (%v), want %d and %q", name, reply.Status, reply.Body, err, c.status, c.says)
		}
	}
}
