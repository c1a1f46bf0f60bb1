package api_test

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/site"
	"gpuportal/internal/site/builtin"
	"gpuportal/web/api"
)

const route = "/api/v1/sites/cabeus/estimate"

type fixedSites []*site.Site

func (f fixedSites) Listed(time.Time) []*site.Site { return f }

func (f fixedSites) Site(id string, _ time.Time) (*site.Site, bool) {
	if at := slices.IndexFunc(f, func(s *site.Site) bool { return s.ID == id }); at >= 0 {
		return f[at], true
	}
	return nil, false
}

func serve(t *testing.T, r *http.Request) *httptest.ResponseRecorder {
	t.Helper()
	var sites fixedSites
	for _, id := range []string{"cabeus", "imperial"} {
		s, err := builtin.Load(id)
		if err != nil {
			t.Fatal(err)
		}
		sites = append(sites, s)
	}
	router, w := chi.NewRouter(), httptest.NewRecorder()
	api.Mount(router, sites, nil, func() time.Time { return time.Date(2027, time.March, 1, 20, 0, 0, 0, time.UTC) }, api.Gate{})
	router.ServeHTTP(w, r)
	return w
}

func post(t *testing.T, path string, body io.Reader) *httptest.ResponseRecorder {
	t.Helper()
	r := httptest.NewRequest(http.MethodPost, path, body)
	r.Header.Set("Content-Type", "application/json")
	return serve(t, r)
}

func decode[T any](t *testing.T, data string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(data), &value); err != nil {
		t.Fatalf("%v in %.200s", err, data)
	}
	return value
}

const twoNodes = `{"script": "#PBS -q gpu_devel\n#PBS -l select=2:ncpus=24:ngpus=1:mem=60gb:model=mil_a100\n",
	"args": ["-q", "gpu_normal", "-l", "walltime=8:00:00", "-l", "place=scatter:excl"]}`

func TestAnEstimateHasTheAgreedForm(t *testing.T) {
	w := post(t, route, strings.NewReader(twoNodes))
	got := decode[map[string]any](t, w.Body.String())
	want := decode[map[string]any](t, `{
		"site": "cabeus", "ok": true, "queue": "gpu_normal", "server": "pbspl4", "walltime_seconds": 28800, "jobs": 1,
		"placement": {
			"model": "mil_a100", "nodes": 2,
			"assigned": {"vnodes": 4, "gpus": 2, "cpus": 48, "mem_mib": 122880},
			"held": {"vnodes": 4, "gpus": 4, "cpus": 64, "mem_mib": 524288}
		},
		"cost": {
			"unit": "SBU", "per_hour": "37.86", "total": "302.88", "gpu_hours": "32",
			"arithmetic": ["4 GPUs held × 9.465 SBU per GPU-hour × 8 h"]
		}
	}`)
	if got["findings"] == nil {
		t.Error("there are no findings")
	}
	delete(got, "findings")
	if diff := cmp.Diff(want, got); diff != "" || w.Code != http.StatusOK {
		t.Errorf("status %d\n%s", w.Code, diff)
	}
}

func TestBadRequestsAreAnsweredWithTheirCause(t *testing.T) {
	script := func(size int) string { return `{"script": "` + strings.Repeat("#", size) + `"}` }
	for name, c := range map[string]struct {
		path   string
		body   io.Reader
		status int
		says   string
	}{
		"a faulty job":         {route, strings.NewReader(`{"args": ["-l", "select=999999999"]}`), 200, "100,000"},
		"a long script":        {route, strings.NewReader(script(2 << 20)), 200, "limit of 1 MB"},
		"a binary script":      {route, strings.NewReader(`{"script": "\u0000\ud800"}`), 200, "NUL bytes"},
		"another site's job":   {"/api/v1/sites/imperial/estimate", strings.NewReader(twoNodes), 200, `"other_sites":["cabeus"]`},
		"an unknown site":      {"/api/v1/sites/nowhere/estimate", strings.NewReader("{}"), 404, "has cabeus and imperial"},
		"no body":              {route, strings.NewReader(""), 400, "body is required"},
		"not JSON":             {route, strings.NewReader("#PBS -q a"), 400, "invalid character"},
		"a body cut short":     {route, iotest.ErrReader(io.ErrUnexpectedEOF), 400, "did not arrive whole"},
		"a misspelt key":       {route, strings.NewReader(`{"scirpt": ""}`), 422, "scirpt"},
		"arguments as one":     {route, strings.NewReader(`{"args": "-q a"}`), 422, "expected array"},
		"a time that is none":  {route, strings.NewReader(`{"at": "soon"}`), 422, "is not a time such as"},
		"10 MB with no length": {route, io.MultiReader(strings.NewReader(script(10 << 20))), 413, "limit of 8 MB"},
	} {
		t.Run(name, func(t *testing.T) {
			if w := post(t, c.path, c.body); w.Code != c.status || !strings.Contains(w.Body.String(), c.says) {
				t.Errorf("got %d %.400s, want %d and %q", w.Code, w.Body, c.status, c.says)
			}
		})
	}
}

func TestABodyDeclaredTooLargeIsNotRead(t *testing.T) {
	r := httptest.NewRequest(http.MethodPost, route, iotest.ErrReader(errors.New("the body was read")))
	r.ContentLength = 10 << 20
	if w := serve(t, r); w.Code != http.StatusRequestEntityTooLarge || !strings.Contains(w.Body.String(), "A script may have 1 MB") {
		t.Errorf("got %d %s", w.Code, w.Body)
	}
}
