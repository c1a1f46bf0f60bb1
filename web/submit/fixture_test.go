package submit_test

import (
	"encoding/base64"
	"encoding/hex"
	"net/http"
	"strings"
	"testing"

	"gpuportal/internal/account"
	"gpuportal/web"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

const (
	tokenForm   = "[name=days]"
	newPassword = "five other unrelated words"
)

type fixture struct {
	*spendtest.Portal
	t     *testing.T
	admin *account.Person
}

func start(t *testing.T, adjust ...func(*web.Config)) fixture {
	p := spendtest.Start(t, adjust...).Fill()
	return fixture{p, t, p.GivePassword(p.PortalAdmin("admin"))}
}

func (f fixture) count(from string) (n int) {
	f.t.Helper()
	if err := f.DB.Pool.QueryRow(f.t.Context(), "SELECT count(*) FROM "+from).Scan(&n); err != nil {
		f.t.Fatal(err)
	}
	return n
}

func (f fixture) wantCount(want int, from string) {
	f.t.Helper()
	if got := f.count(from); got != want {
		f.t.Errorf("%d rows in %s, want %d", got, from, want)
	}
}

func (f fixture) endSessions() {
	spendtest.Must(0, f.Accounts.SignOutEverywhere(f.t.Context(), account.Operator(), f.admin.ID))
}

// signIn fills in the sign-in page that a reply leads to, and returns the page that follows.
func signIn(reply *webtest.Reply, login string) *webtest.Reply {
	return reply.Follow().Form("[name=password]", "login", login, "password", webtest.Password).Send().Follow()
}

func newToken(browser *webtest.Client, name string) *webtest.Form {
	return browser.Get(link.PersonalTokens).Want(http.StatusOK).Form(tokenForm, "name", name)
}

func changePassword(browser *webtest.Client) *webtest.Form {
	return browser.Get(link.Profile).Form("[name=current]", "current", webtest.Password, "password", newPassword, "again", newPassword)
}

// wantUnreadable looks through both tables for texts, as they are and as a cookie would hold them.
func (f fixture) wantUnreadable(texts ...string) {
	f.t.Helper()
	const all = "SELECT concat((SELECT string_agg(s::text, '') FROM sent_forms s), (SELECT string_agg(k::text, '') FROM kept_forms k))"
	var stored string
	spendtest.Must(0, f.DB.Pool.QueryRow(f.t.Context(), all).Scan(&stored))
	for _, text := range texts {
		for _, spelling := range []string{text, base64.RawURLEncoding.EncodeToString([]byte(text))} {
			if strings.Contains(stored, spelling) || strings.Contains(stored, hex.EncodeToString([]byte(spelling))) {
				f.t.Errorf("the database holds %q", text)
			}
		}
	}
}
