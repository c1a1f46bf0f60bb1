// Package signin lets people in and out: by password, by a one-time link, by single sign-on, or into the demo.
package signin

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5/middleware"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/account/sso"
	"gpuportal/internal/mail"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/session"
	"gpuportal/web/submit"
	"gpuportal/web/ui"
)

// Pages serves the routes for signing in.
type Pages struct {
	Accounts *account.Store
	// Mail and Provider are nil where they are not set up.
	Mail     *mail.Sender
	Provider *sso.Provider
}

func nextOf(r *http.Request) string { return link.Local(r.URL.Query().Get("next")) }

// Show offers each way to sign in.
func (h Pages) Show(w http.ResponseWriter, r *http.Request) {
	next := nextOf(r)
	// The builder changes its address as the user types, after its link to this page was drawn.
	if from, err := url.Parse(r.Referer()); err == nil && next != "" && from.Path == strings.Split(next, "?")[0] {
		next = link.Local(from.RequestURI())
	}
	ui.Render(w, r, http.StatusOK, h.page(next, "", form.Faults{}))
}

// WithPassword signs in to a local account.
func (h Pages) WithPassword(w http.ResponseWriter, r *http.Request) {
	login := r.PostForm.Get("login")
	person, err := h.Accounts.CheckPassword(r.Context(), login, r.PostForm.Get("password"), middleware.GetClientIPAddr(r.Context()))
	if err != nil {
		form.Refused(w, r, err, func(fault form.Faults) templ.Component { return h.page(nextOf(r), login, fault) })
		return
	}
	h.signIn(w, r, person, nextOf(r), "")
}

// IntoDemo signs in as one of the demo's people.
func (h Pages) IntoDemo(w http.ResponseWriter, r *http.Request) {
	if !ui.VisitOf(r.Context()).Demo {
		ui.NotFound(w, r)
		return
	}
	person, err := h.Accounts.DemoPerson(r.Context(), r.PostForm.Get("login"))
	if !ui.Failed(w, r, err) {
		h.signIn(w, r, person, nextOf(r), "")
	}
}

// signIn starts a new session, and leads to next or else to the person's first page.
func (h Pages) signIn(w http.ResponseWriter, r *http.Request, person *account.Person, next, message string) {
	if ui.Failed(w, r, session.Start(w, r, h.Accounts, person)) {
		return
	}
	first := link.Projects
	viewer := access.Viewer{Person: person}
	if viewer.OpensAdminPages() {
		first = link.Admin
	} else if viewer.SeesSomeSite() {
		first = link.Usage
	}
	ui.Done(w, r, cmp.Or(link.Local(next), submit.Waiting(r), first), message)
}

// Out signs the browser out.
func (h Pages) Out(w http.ResponseWriter, r *http.Request) {
	err := session.End(w, r, h.Accounts)
	if !ui.Failed(w, r, err) {
		ui.Done(w, r, link.SignIn, "You have signed out.")
	}
}
