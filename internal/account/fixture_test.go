package account_test

import (
	"errors"
	"log/slog"
	"net/netip"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/catalog"
	"gpuportal/internal/errcode"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/pgtest"
)

const password = "four unrelated words here"

var (
	operator = account.Operator()
	home     = netip.MustParseAddr("192.0.2.1")
	chosen   = account.NewPassword{Password: password, Again: password}
)

type fixture struct {
	*account.Store
	t        *testing.T
	database *postgres.DB
	sites    *catalog.Catalog
	now      time.Time
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, database: pgtest.Open(t), now: time.Date(2027, time.March, 1, 12, 0, 0, 0, time.UTC)}
	sites, err := catalog.Open(t.Context(), f.database, slog.New(slog.DiscardHandler))
	f.ok(err)
	f.sites = sites
	f.Store = f.anotherServer()
	return f
}

func (f *fixture) anotherServer() *account.Store {
	return account.New(f.database, f.sites, func() time.Time { return f.now })
}

func (f *fixture) ok(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) refused(err error, words string) {
	f.t.Helper()
	if _, is := errors.AsType[*errcode.Error](err); !is || !strings.Contains(err.Error(), words) {
		f.t.Errorf("got %v, want a refusal with %q", err, words)
	}
}

func (f *fixture) gone(what string, err error) {
	f.t.Helper()
	if !errors.Is(err, errcode.ErrNotFound) {
		f.t.Errorf("%s: got %v, want not found", what, err)
	}
}

func (f *fixture) add(login string, access account.Access) *account.Person {
	f.t.Helper()
	p, err := f.AddWithAccess(f.t.Context(), operator, account.Details{Login: login, Email: login + "@example.org"}, access)
	f.ok(err)
	return p
}

func userAt(login string, sites ...string) account.Access {
	access := account.Access{SchedulerUsers: map[string]string{}}
	for _, siteID := range sites {
		access.SchedulerUsers[siteID] = login
	}
	return access
}

func adminOf(siteID string) account.Access {
	return account.Access{SiteAdmin: map[string]bool{siteID: true}}
}

func portalAdmin() account.Access { return account.Access{PortalAdmin: new(true)} }

func (f *fixture) link(by, p *account.Person) string {
	f.t.Helper()
	link, err := f.NewLink(f.t.Context(), by, p.ID)
	f.ok(err)
	return link.Secret
}

func (f *fixture) withPassword(p *account.Person) *account.Person {
	f.t.Helper()
	_, err := f.UseLink(f.t.Context(), f.link(operator, p), chosen)
	f.ok(err)
	return f.find(p.Login)
}

func (f *fixture) find(login string) *account.Person {
	f.t.Helper()
	p, err := f.Find(f.t.Context(), login)
	f.ok(err)
	return p
}

// waysIn gives a person a session, a link and a token, and returns a check that all three have ended.
func (f *fixture) waysIn(p *account.Person) (allEnded func()) {
	f.t.Helper()
	ctx, link := f.t.Context(), f.link(operator, p)
	session, err := f.StartSession(ctx, p, home, "")
	f.ok(err)
	token, err := f.NewToken(ctx, p, account.TokenRequest{Name: "laptop", Scopes: []account.Scope{account.ReadBalances}, Days: 30})
	f.ok(err)
	return func() {
		f.t.Helper()
		_, err := f.Session(ctx, session, account.Checked)
		f.gone("the session", err)
		_, err = f.LinkHolder(ctx, link)
		f.gone("the link", err)
		_, err = f.Token(ctx, token, account.Checked)
		f.gone("the token", err)
	}
}
