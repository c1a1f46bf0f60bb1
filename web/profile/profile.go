// Package profile is a person's own page: their details, password and sessions.
package profile

import (
	"net/http"

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5/middleware"

	"gpuportal/internal/account"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/session"
	"gpuportal/web/ui"
)

// Pages serves the routes of a person's own account.
type Pages struct{ Accounts *account.Store }

// Show draws the account.
func (h Pages) Show(w http.ResponseWriter, r *http.Request) {
	if page, ok := h.load(w, r); ok {
		ui.Render(w, r, http.StatusOK, page(form.Faults{}))
	}
}

func (h Pages) load(w http.ResponseWriter, r *http.Request) (func(form.Faults) templ.Component, bool) {
	visit := ui.VisitOf(r.Context())
	sessions, err := h.Accounts.Sessions(r.Context(), visit.Person)
	if err != nil {
		ui.Fail(w, r, err)
		return nil, false
	}
	return func(fault form.Faults) templ.Component { return page(visit, sessions, fault) }, true
}

// ChangePassword also renews this session, and ends the others.
func (h Pages) ChangePassword(w http.ResponseWriter, r *http.Request) {
	person := ui.VisitOf(r.Context()).Person
	err := h.Accounts.ChangePassword(r.Context(), person, r.PostForm.Get("current"), form.Chosen(r), middleware.GetClientIPAddr(r.Context()))
	if err == nil {
		err = session.Start(w, r, h.Accounts, person)
	}
	if err == nil {
		ui.Done(w, r, link.Profile, "Your password is changed, and you are signed out everywhere else.")
	} else if page, ok := h.load(w, r); ok {
		form.Refused(w, r, err, page)
	}
}

const allOthers = "others"

// RevokeSessions ends one session, or all but this one.
func (h Pages) RevokeSessions(w http.ResponseWriter, r *http.Request) {
	visit := ui.VisitOf(r.Context())
	var err error
	message := "That browser is signed out."
	if which := r.PostForm.Get("session"); which == allOthers {
		err = h.Accounts.RevokeOtherSessions(r.Context(), visit.Person, visit.SessionID)
		message = "You are signed out everywhere else."
	} else {
		err = h.Accounts.RevokeSession(r.Context(), visit.Person, form.ID(which))
	}
	if !ui.Failed(w, r, err) {
		ui.Done(w, r, link.Profile, message)
	}
}
