package web_test

import (
	"io/fs"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"

	webform "gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
)

// changeNothing are the only addresses, outside the API, that take a POST and do not carry it out just once.
var changeNothing = regexp.MustCompile(`^(/admin)?/sites/[^/]+/(check|build)(#.*)?$`)

func TestEveryFormHasAKeyAndEveryRouteHeedsIt(t *testing.T) {
	w := newWorld(t)
	spendtest.Must(w.DB.Pool.Exec(t.Context(), `CREATE SEQUENCE turns; ALTER TABLE sent_forms ADD turn bigint DEFAULT nextval('turns')`))
	turns := func() (n int) {
		spendtest.Must(0, w.DB.Pool.QueryRow(t.Context(), "SELECT coalesce(pg_sequence_last_value('turns'), 0)").Scan(&n))
		return n
	}
	keys := map[string]bool{}
	spendtest.Must(0, chi.Walk(w.Router, func(method, pattern string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if strings.HasPrefix(pattern, "/api/") {
			return nil
		}
		admin, address := w.As(w.people[portalAdmin]), w.address(pattern, w.Project)+pageQueries[pattern]
		if method != http.MethodGet {
			form, before := admin.Get(link.Profile).Form(".who form"), turns()
			form.Action = address
			form.Send()
			if tookTurn := turns() > before; method != http.MethodPost || tookTurn == changeNothing.MatchString(pattern) {
				t.Errorf("%s %s takes a turn: %v", method, pattern, tookTurn)
			}
			return nil
		}
		for _, form := range admin.Get(address).Page.Find("form[method=post]").EachIter() {
			action, key := form.AttrOr("action", ""), form.ChildrenFiltered(":first-child[name="+webform.KeyField+"]").AttrOr("value", "")
			if (key == "") != changeNothing.MatchString(action) || key != "" && keys[key] {
				t.Errorf("on %s, the form for %s has the key %q", pattern, action, key)
			}
			keys[key] = true
		}
		return nil
	}))
	if len(keys) < 50 {
		t.Errorf("only %d forms were seen", len(keys))
	}
}

var (
	templateTag = regexp.MustCompile(`<\w+\s[^>]*>`)
	mayPost     = regexp.MustCompile(`(?i)\s(\w*method|hx-post|hx-put|hx-patch|hx-delete)=`)
)

// A form that shows only in some state escapes the test above, so the templates are read too.
func TestNoTemplatePostsInAWayThatGetsNoKey(t *testing.T) {
	folder := os.DirFS(".")
	spendtest.Must(0, fs.WalkDir(folder, ".", func(path string, _ fs.DirEntry, err error) error {
		if !strings.HasSuffix(path, ".templ") || strings.HasPrefix(path, "build/") || strings.HasPrefix(path, "submit/") || path == "ui/post.templ" {
			return err
		}
		for _, tag := range templateTag.FindAllString(string(spendtest.Must(fs.ReadFile(folder, path))), -1) {
			if mayPost.MatchString(tag) {
				t.Errorf(`%s has %s; only a form that ui.Post draws gets a key`, path, tag)
			}
		}
		return nil
	}))
}
