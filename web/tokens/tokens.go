// Package tokens is the page that makes, lists and revokes API tokens, for a person or for services.
package tokens

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"gpuportal/internal/account"
	"gpuportal/web/form"
	"gpuportal/web/ui"
)

// Pages serves the tokens of one kind at Address, inside Layout.
type Pages struct {
	Accounts *account.Store
	Kind     account.TokenKind
	Address  string
	Layout   func(title, under string) templ.Component
}

type view struct {
	tokens []account.Token
	// draft fills the form. Its days are kept as they were typed.
	draft  account.TokenRequest
	days   string
	secret string
}

func (h Pages) load(w http.ResponseWriter, r *http.Request) (view, bool) {
	tokens, err := h.Accounts.Tokens(r.Context(), ui.VisitOf(r.Context()).Person, h.Kind)
	if err != nil {
		ui.Fail(w, r, err)
	}
	return view{tokens: tokens, draft: account.TokenRequest{Scopes: []account.Scope{account.ReadBalances}}, days: "90"}, err == nil
}

// Show lists the tokens.
func (h Pages) Show(w http.ResponseWriter, r *http.Request) {
	if v, ok := h.load(w, r); ok {
		ui.Render(w, r, http.StatusOK, h.page(v, form.Faults{}))
	}
}

// Make shows the secret in its own reply, since a redirect would have to keep it somewhere.
func (h Pages) Make(w http.ResponseWriter, r *http.Request) {
	request := account.TokenRequest{Kind: h.Kind, Name: r.PostForm.Get("name"), Site: r.PostForm.Get("site")}
	// What is not a number counts as zero, which the store refuses in words.
	request.Days, _ = strconv.Atoi(strings.TrimSpace(r.PostForm.Get("days")))
	for _, scope := range r.PostForm["scope"] {
		request.Scopes = append(request.Scopes, account.Scope(scope))
	}
	secret, err := h.Accounts.NewToken(r.Context(), ui.VisitOf(r.Context()).Person, request)
	v, ok := h.load(w, r)
	switch {
	case !ok:
	case err != nil:
		v.draft, v.days = request, r.PostForm.Get("days")
		form.Refused(w, r, err, func(fault form.Faults) templ.Component { return h.page(v, fault) })
	default:
		v.secret = secret
		ui.Render(w, r, http.StatusOK, h.page(v, form.Faults{}))
	}
}

// RevokeAddress is where Revoke is served.
func (h Pages) RevokeAddress() string { return h.Address + "/revoke" }

// Revoke ends a token.
func (h Pages) Revoke(w http.ResponseWriter, r *http.Request) {
	err := h.Accounts.RevokeToken(r.Context(), ui.VisitOf(r.Context()).Person, form.ID(r.PostForm.Get("token")))
	if !ui.Failed(w, r, err) {
		ui.Done(w, r, h.Address, "The token is revoked.")
	}
}

func (h Pages) words() (title, purpose string) {
	if h.Kind == account.Service {
		return "Service tokens", "A service's token belongs to no person. Within its scopes, it sees every project of the sites that it serves."
	}
	return "API tokens", "A token lets a script or the portal command act as you, within its scopes."
}

func siteOptions(visit *ui.Visit) []ui.Option {
	options := visit.AdminOptions()
	if visit.Person.CanAt("").ManageTokens {
		options = append([]ui.Option{{Label: "All sites"}}, options...)
	}
	return options
}
