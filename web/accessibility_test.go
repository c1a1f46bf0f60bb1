package web_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"

	"gpuportal/internal/browsertest"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

// inspectedElsewhere are the pages that their own area's browser test inspects, at both widths.
var inspectedElsewhere = strings.Fields(`
	/ /signin /signin/forgot /signin/password /profile /profile/tokens /alerts /jobs /jobs/{run} /requests/{request}
	/sites/{site}/build /sites/{site}/check /sites/{site}/plan
	/sites/{site}/queues /sites/{site}/queues/nodes /sites/{site}/queues/node /sites/{site}/queues/jobs
	/projects /projects/new /projects/{id}/ /projects/{id}/jobs /projects/{id}/statement /projects/{id}/blocks /projects/{id}/history
	/projects/{id}/alerts /projects/{id}/members /projects/{id}/members/{member} /projects/{id}/requests/more
	/admin /admin/people/new /admin/people/{person} /admin/requests /admin/requests/{request}
	/admin/projects /admin/projects/load /admin/projects/from-runs /admin/projects/{id}/
	/admin/usage /admin/usage/import /admin/usage/unmatched /admin/usage/reconcile /admin/report /admin/projects/renew
	/admin/usage/imports/{import} /admin/usage/imports/{import}/void /admin/usage/refund /admin/usage/corrections /admin/usage/corrections/{correction}
	/admin/sites /admin/new-site /admin/sites/{site}/ /admin/sites/{site}/edit/{kind} /admin/sites/{site}/build /admin/sites/{site}/review
	/admin/sites/{site}/revisions /admin/sites/{site}/revisions/{revision} /admin/sites/{site}/drift /admin/sites/{site}/accuracy
	/admin/sites/{site}/impact/jobs /admin/sites/{site}/reprice`)

// pageQueries are what a page needs beyond the ids in its path.
var pageQueries = map[string]string{"/admin/sites/{site}/edit/{kind}/retire": "&part=gpu_devel@pbspl4"}

func TestEveryOtherPageIsAccessibleInChromium(t *testing.T) {
	w, tab := newWorld(t), browsertest.Open(t)
	admin := w.As(w.GivePassword(w.people[portalAdmin]))
	tab.Resize(browsertest.Narrow)
	tab.Go(w.URL + link.SignIn)
	tab.Type("#login", "admin")
	tab.Type("#password", webtest.Password)
	tab.Follow("main button")

	for _, pattern := range inspectedElsewhere {
		if _, found := admitted["GET "+pattern]; !found {
			t.Errorf("%s is said to be inspected, and is no page", pattern)
		}
	}
	spendtest.Must(0, chi.Walk(w.Router, func(method, pattern string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if method != http.MethodGet || slices.Contains(inspectedElsewhere, pattern) {
			return nil
		}
		address := w.address(pattern, w.Project) + pageQueries[pattern]
		reply := admin.Get(address)
		if reply.Page.Find("main").Length() == 0 { // A download, a redirect or JSON.
			return nil
		}
		if reply.Status != http.StatusOK && slices.Contains(admitted["GET "+pattern], portalAdmin) {
			t.Errorf("%s gives %d, so the page itself goes unseen", pattern, reply.Status)
		}
		tab.Go(w.URL + address)
		if tab.Text(".who .login") != "admin" {
			t.Fatalf("%s is not shown to the admin", pattern)
		}
		tab.Audit(pattern)
		return nil
	}))
}
