// Package profile is a person's own page: their details, password and sessions.
package profile

import (
	"cmp"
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
func (h Pages) Show(w http.ResponseWriter, r *http.Request) { h.show(w, r, nil) }

// show draws the account, with why a change of password was refused if one was.
func (h Pages) show(w http.ResponseWriter, r *http.Request, refusal error) {
	visit := ui.VisitOf(r.Context())
	sessions, err := h.Accounts.Sessions(r.Context(), visit.Person)
	form.Show(w, r, cmp.Or(err, refusal), func(fault form.Faults) templ.Component { return page(visit, sessions, fault) })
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
	} else {
		h.show(w, r, err)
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
