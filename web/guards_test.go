package web_test

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-chi/chi/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"gpuportal/internal/account"
	"gpuportal/internal/postgres"
	"gpuportal/static"
	"gpuportal/web"
	"gpuportal/web/link"
	"gpuportal/web/webtest"
)

func TestAccountAndAdminRoutesAreGuarded(t *testing.T) {
	portal := webtest.Start(t)
	visitor, member, otherSite := portal.As(nil), portal.As(portal.Person("member")), portal.As(portal.PortalAdmin("admin"))
	otherSite.Header.Set("Sec-Fetch-Site", "cross-site")
	parameter, checked := regexp.MustCompile(`\{[^}]*\}`), 0
	err := chi.Walk(portal.Router, func(method, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		path := parameter.ReplaceAllString(strings.ReplaceAll(route, "{site}", "cabeus"), "1")
		if method != http.MethodGet && !strings.Contains(otherSite.Do(method, path, "", nil).Body, "only from its own pages") {
			t.Errorf("%s %s takes a request from another site", method, route)
		}
		forAdmins := strings.HasPrefix(route, link.Admin)
		if forAdmins && member.Do(method, path, "", nil).Status != http.StatusForbidden {
			t.Errorf("%s %s lets a member in", method, route)
		}
		if forAdmins || strings.HasPrefix(route, link.Profile) {
			checked++
			if !strings.HasPrefix(visitor.Do(method, path, "", nil).Location(), link.SignIn) {
				t.Errorf("%s %s does not send a visitor to sign in", method, route)
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d routes: %v", checked, err)
	}
}

var publicPages = []string{link.Home, link.Builder("cabeus"), link.Checker("cabeus"), link.Queues("cabeus")}

// usePublicRoutes asks the builder for a live update. Its whole page reads the projects of someone signed in.
func usePublicRoutes(c *webtest.Client) {
	for _, path := range []string{"/healthz", static.Styles.URL(), link.Home, link.Checker("cabeus"), link.Queues("cabeus")} {
		c.Get(path).Want(http.StatusOK)
	}
	c.Header = http.Header{"Hx-Request": {"true"}, "Hx-Target": {"builder"}}
	c.Get(link.Builder("cabeus")).Want(http.StatusOK)
	clear(c.Header)
	c.Do(http.MethodPost, "/api/v1/sites/cabeus/estimate", "application/json", strings.NewReader(`{"script": "true"}`)).Want(http.StatusOK)
}

func TestPublicRoutesMakeNoQueryYetHearOfRevocation(t *testing.T) {
	portal := webtest.Start(t)
	person := portal.Person("user")
	queriesOf := func(c *webtest.Client) int64 {
		before := portal.DB.Pool.Stat().AcquireCount()
		usePublicRoutes(c)
		return portal.DB.Pool.Stat().AcquireCount() - before
	}
	webtest.Eventually(t, "a visitor causes no query", func() bool {
		before := portal.DB.Pool.Stat().AcquireCount()
		portal.As(nil).Get(link.Builder("cabeus")).Want(http.StatusOK)
		return queriesOf(portal.As(nil)) == 0 && portal.DB.Pool.Stat().AcquireCount() == before
	})
	browser := portal.As(person)
	webtest.Eventually(t, "someone signed in causes no query", func() bool { return queriesOf(browser) == 0 })
	if got := browser.Get(link.Builder("cabeus")).Text(".who .login"); got != "user" {
		t.Fatalf("the builder greets %q", got)
	}

	// The portal's clock stands still, so only the notice can make it forget.
	if err := account.New(portal.DB, portal.Catalog, portal.Now).SignOutEverywhere(t.Context(), account.Operator(), person.ID); err != nil {
		t.Fatal(err)
	}
	webtest.Eventually(t, "another server's revocation arrives", func() bool { return browser.Get(link.Builder("cabeus")).Text(".who") == "Sign in" })
}

func TestPublicRoutesAnswerWhileTheDatabaseDoesNot(t *testing.T) {
	var down atomic.Bool
	portal := webtest.Start(t, func(c *web.Config) {
		config := c.DB.Pool.Config()
		dial := config.ConnConfig.DialFunc
		config.ConnConfig.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
			if down.Load() {
				return nil, net.ErrClosed
			}
			return dial(ctx, network, address)
		}
		pool, err := pgxpool.NewWithConfig(t.Context(), config)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(pool.Close)
		c.DB = &postgres.DB{Pool: pool}
	})
	browser := portal.As(portal.Person("user"))
	down.Store(true)
	portal.DB.Pool.Reset()
	usePublicRoutes(portal.As(nil))
	usePublicRoutes(browser)
	browser.Get(link.Builder("cabeus")).Want(http.StatusOK)
	browser.Get(link.Profile).Want(http.StatusServiceUnavailable, "The database does not answer")

	down.Store(false)
	browser.Get(link.Profile).Want(http.StatusOK)
}

func TestAClosedPortalSendsVisitorsToSignIn(t *testing.T) {
	portal := webtest.Start(t, func(c *web.Config) { c.Closed = true })
	visitor, member := portal.As(nil), portal.As(portal.Person("member"))
	for _, path := range publicPages {
		visitor.Get(path).Follow().Want(http.StatusOK, "Sign in")
		member.Get(path).Want(http.StatusOK)
	}
	visitor.Get("/healthz").Want(http.StatusOK)
	visitor.Get(link.Builder("cabeus")+"/script").Want(http.StatusUnauthorized, "closed to visitors")
	visitor.Header.Set("HX-Request", "true")
	typed := url.Values{"time": {"7h"}}
	if got := visitor.Post(link.Builder("cabeus"), typed).Header.Get("HX-Redirect"); got != "/signin?next=%2Fsites%2Fcabeus%2Fbuild%3Ftime%3D7h" {
		t.Errorf("a live update is sent to %q", got)
	}
}

func TestAnAdminStaysAtTheSiteThatTheyLastWorkedOn(t *testing.T) {
	portal := webtest.Start(t)
	admin := portal.As(portal.PortalAdmin("admin"))
	admin.Get(link.Policy("cirrus")).Want(http.StatusOK)
	admin.Get("/admin/projects").Want(http.StatusOK, "Projects at Cirrus")
	admin.Get("/admin/projects?site=aws-pcs")
	admin.Get("/admin/usage").Want(http.StatusOK, "Use at AWS PCS")
}

func TestTheTopBarKeepsTheLastSite(t *testing.T) {
	browser := webtest.Start(t).As(nil)
	browser.Get(link.Queues("cirrus"))
	if got := browser.Get(link.SignIn).Page.Find(".sections a").AttrOr("href", ""); got != "/sites/cirrus/build" {
		t.Errorf("the first link is %q", got)
	}
}
