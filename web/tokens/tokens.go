// Package tokens is the page that makes, lists and revokes API tokens, for a person or for services.
package tokens

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"gpuportal/internal/account"
	"gpuportal/internal/job"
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

// blankView has the form as it first appears.
func blankView() view {
	return view{draft: account.TokenRequest{Scopes: []account.Scope{account.ReadBalances}}, days: "90"}
}

// Show lists the tokens.
func (h Pages) Show(w http.ResponseWriter, r *http.Request) { h.show(w, r, blankView(), nil) }

// show adds the list to a view and draws it, with why a new token was refused if one was.
func (h Pages) show(w http.ResponseWriter, r *http.Request, v view, refusal error) {
	var err error
	v.tokens, err = h.Accounts.Tokens(r.Context(), ui.VisitOf(r.Context()).Person, h.Kind)
	if err == nil && ui.WantsFile(r) {
		ui.SendList(w, r, tokensFile(v.tokens))
		return
	}
	form.Show(w, r, cmp.Or(err, refusal), func(fault form.Faults) templ.Component { return h.page(v, fault) })
}

// Make shows the secret in its own reply, since a redirect would have to keep it somewhere.
func (h Pages) Make(w http.ResponseWriter, r *http.Request) {
	request := account.TokenRequest{Kind: h.Kind, Name: r.PostForm.Get("name"), Site: r.PostForm.Get("site")}
	// What is not a number counts as zero, which the store refuses in words.
	request.Days, _ = strconv.Atoi(strings.TrimSpace(r.PostForm.Get("days")))
	request.Scopes = job.Each(r.PostForm["scope"], func(name string) account.Scope { return account.Scope(name) })
	secret, err := h.Accounts.NewToken(r.Context(), ui.VisitOf(r.Context()).Person, request)
	if err != nil {
		h.show(w, r, view{draft: request, days: r.PostForm.Get("days")}, err)
		return
	}
	v := blankView()
	v.secret = secret
	h.show(w, r, v, nil)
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
	if visit.Everywhere().Administer {
		options = append([]ui.Option{{Label: "All sites"}}, options...)
	}
	return options
}
