package api_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/go-chi/chi/v5"
	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/account"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

const (
	cabeus  = "/api/v1/sites/cabeus"
	project = cabeus + "/projects/s1001"
)

// portal holds spendtest's projects and runs. Every reply that a test gets from it is checked against the description.
type portal struct {
	*spendtest.Portal
	t           *testing.T
	description *openapi3.T
}

func start(t *testing.T) *portal {
	p := &portal{Portal: spendtest.Start(t).Fill(), t: t}
	p.description = spendtest.Must(openapi3.NewLoader().LoadFromData([]byte(p.As(nil).Get(link.OpenAPI).Body)))
	// Clients must allow for new fields, but today's replies may have none that is not described.
	for _, schema := range p.description.Components.Schemas {
		schema.Value.AdditionalProperties.Has = new(false)
	}
	return p
}

type script struct {
	*portal
	client *webtest.Client
}

func (p *portal) holding(token string) script {
	client := p.As(nil)
	if token != "" {
		client.Header.Set("Authorization", "Bearer "+token)
	}
	return script{p, client}
}

func everyScope() (scopes []account.Scope) {
	for _, choice := range account.Personal.Scopes() {
		scopes = append(scopes, choice.Scope)
	}
	return scopes
}

func (p *portal) as(login string) script { return p.holding(p.Token(p.Find(login), everyScope()...)) }

// service holds a service's token for one site, or for all.
func (p *portal) service(siteID string) script {
	request := account.TokenRequest{Kind: account.Service, Name: "awards", Site: siteID, Scopes: everyScope(), Days: 100}
	return p.holding(spendtest.Must(p.Accounts.NewToken(p.t.Context(), account.Operator(), request)))
}

func (s script) get(address string) *webtest.Reply {
	s.t.Helper()
	return s.send(http.MethodGet, address, "")
}

func (s script) post(address, body string) *webtest.Reply {
	s.t.Helper()
	return s.send(http.MethodPost, address, body)
}

func (s script) delete(address string) *webtest.Reply {
	s.t.Helper()
	return s.send(http.MethodDelete, address, "")
}

// created returns the address of what a reply says was added to a list.
func created(reply *webtest.Reply, list string) string {
	var item struct{ ID int64 }
	spendtest.Must(0, json.Unmarshal([]byte(reply.Want(http.StatusCreated).Body), &item))
	return fmt.Sprintf("%s/%d", list, item.ID)
}

func (s script) send(method, address, body string) *webtest.Reply {
	s.t.Helper()
	reply, request := s.client.Do(method, address, "application/json", strings.NewReader(body)), httptest.NewRequest(method, address, nil)
	item := s.description.Paths.Value(s.Router.Find(chi.NewRouteContext(), method, request.URL.EscapedPath()))
	route := &routers.Route{Spec: s.description, PathItem: item, Method: method, Operation: item.GetOperation(method)}
	if err := openapi3filter.ValidateResponse(s.t.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, Route: route},
		Status:                 reply.Status, Header: reply.Header, Body: io.NopCloser(strings.NewReader(reply.Body)),
		Options: &openapi3filter.Options{ExcludeResponseBody: !strings.Contains(reply.Header.Get("Content-Type"), "json")},
	}); err != nil {
		s.t.Errorf("%s %s breaks the description: %.1000s", method, address, err)
	}
	return reply
}

// column follows a list to its end, two items at a time, and joins some fields of each item.
func (s script) column(address, list string, fields ...string) string {
	s.t.Helper()
	if !strings.Contains(address, "?") {
		address += "?"
	}
	var rows []string
	for cursor := ""; ; {
		page := decode[map[string]any](s.t, s.get(address+"&limit=2&cursor="+cursor).Want(http.StatusOK).Body)
		for _, item := range page[list].([]any) {
			var cells []string
			for _, field := range fields {
				if value := item.(map[string]any)[field]; value != nil {
					cells = append(cells, fmt.Sprint(value))
				}
			}
			rows = append(rows, strings.Join(cells, " "))
		}
		if cursor, _ = page["next_cursor"].(string); cursor == "" {
			return strings.Join(rows, ", ")
		}
	}
}

func same[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func sameJSON(t *testing.T, reply *webtest.Reply, want string) {
	t.Helper()
	if diff := cmp.Diff(decode[any](t, want), decode[any](t, reply.Body)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func quoted(text string) string { return string(spendtest.Must(json.Marshal(text))) }
