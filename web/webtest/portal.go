// Package webtest runs the whole portal on a database of its own, for tests.
package webtest

import (
	"context"
	"log/slog"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-chi/chi/v5"

	"gpuportal/internal/account"
	"gpuportal/internal/alert"
	"gpuportal/internal/catalog"
	"gpuportal/internal/postgres/pgtest"
	"gpuportal/internal/stores"
	"gpuportal/web"
)

// Portal is a running portal with the built-in sites. Its Config gives the database, the stores and the URL.
type Portal struct {
	web.Config
	Router chi.Router
	network

	t   testing.TB
	now atomic.Pointer[time.Time]
}

// Start serves a portal on loopback until the test ends. Its clock stands at noon UTC on 1 March 2027 until it is moved.
// Each adjust may change the settings first; one that sets Demo gets the demo's three people.
func Start(t testing.TB, adjust ...func(*web.Config)) *Portal {
	t.Helper()
	p := &Portal{t: t}
	p.SetNow(time.Date(2027, time.March, 1, 12, 0, 0, 0, time.UTC))
	server := httptest.NewUnstartedServer(nil)
	p.DB, p.Now = pgtest.Open(t), func() time.Time { return *p.now.Load() }
	p.URL = "http://" + server.Listener.Addr().String()
	p.Log = slog.New(slog.NewTextHandler(t.Output(), nil))
	for _, change := range adjust {
		change(&p.Config)
	}
	sites, err := catalog.OpenWithClock(t.Context(), p.DB, p.Log, p.Now)
	p.must(err)
	p.Stores = stores.New(p.DB, sites, p.Now, alert.Mail{})
	if p.Demo {
		p.must(p.Accounts.AddDemoPeople(t.Context()))
	}

	ctx, stop := context.WithCancel(t.Context())
	var background sync.WaitGroup
	background.Go(func() { p.Catalog.Watch(ctx) })
	background.Go(func() { p.Accounts.Watch(ctx) })
	background.Go(func() { p.Replays.Watch(ctx, p.Log) })
	p.Router = web.New(p.Config)
	server.Config.Handler = p.serve(p.Router)
	server.Start()
	t.Cleanup(func() {
		server.Close()
		stop()
		background.Wait()
	})
	return p
}

func (p *Portal) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// SetNow moves the clock. A client that signed in more than account.SessionLife before is signed out.
func (p *Portal) SetNow(now time.Time) { p.now.Store(&now) }

// Advance moves the clock on.
func (p *Portal) Advance(d time.Duration) { p.SetNow(p.Now().Add(d)) }

// Person adds someone whose address is LOGIN@example.org, and whose scheduler user name at each of the sites is their login.
func (p *Portal) Person(login string, sites ...string) *account.Person {
	p.t.Helper()
	person, err := p.Accounts.Add(p.t.Context(), account.Operator(), account.Details{Login: login, Email: login + "@example.org"})
	p.must(err)
	for _, siteID := range sites {
		p.must(p.Accounts.SetSchedulerUser(p.t.Context(), account.Operator(), person.ID, siteID, login, ""))
	}
	return p.Find(login)
}

// SiteAdmin adds an admin of one site.
func (p *Portal) SiteAdmin(login, siteID string) *account.Person {
	p.t.Helper()
	p.must(p.Accounts.SetSiteAdmin(p.t.Context(), account.Operator(), p.Person(login).ID, siteID, true, ""))
	return p.Find(login)
}

// Finance adds someone who has the finance role at one site.
func (p *Portal) Finance(login, siteID string) *account.Person {
	p.t.Helper()
	p.must(p.Accounts.SetFinance(p.t.Context(), account.Operator(), p.Person(login).ID, siteID, true, ""))
	return p.Find(login)
}

// PortalAdmin adds an admin of the whole portal.
func (p *Portal) PortalAdmin(login string) *account.Person {
	p.t.Helper()
	p.must(p.Accounts.SetPortalAdmin(p.t.Context(), account.Operator(), p.Person(login).ID, true, ""))
	return p.Find(login)
}

// Password is the one that GivePassword sets.
const Password = "four unrelated words here"

// GivePassword lets a person sign in through the form, as a browser test does.
func (p *Portal) GivePassword(person *account.Person) *account.Person {
	p.t.Helper()
	link, err := p.Accounts.NewLink(p.t.Context(), account.Operator(), person.ID)
	p.must(err)
	_, err = p.Accounts.UseLink(p.t.Context(), link.Secret, account.NewPassword{Password: Password, Again: Password})
	p.must(err)
	return p.Find(person.Login)
}

// Find returns a person as they are now.
func (p *Portal) Find(login string) *account.Person {
	p.t.Helper()
	person, err := p.Accounts.Find(p.t.Context(), login)
	p.must(err)
	return person
}

// Token returns the secret of a new personal token or, for a nil owner, of a service's token for all sites.
func (p *Portal) Token(owner *account.Person, scopes ...account.Scope) string {
	p.t.Helper()
	request := account.TokenRequest{Name: "test", Scopes: scopes, Days: account.LongestTokenDays}
	if owner == nil {
		owner, request.Kind = account.Operator(), account.Service
	}
	secret, err := p.Accounts.NewToken(p.t.Context(), owner, request)
	p.must(err)
	return secret
}
