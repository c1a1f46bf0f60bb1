package signin

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5/middleware"

	"gpuportal/internal/account"
	"gpuportal/internal/errcode"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

// Forgotten says how to get a new password.
func (h Pages) Forgotten(w http.ResponseWriter, r *http.Request) {
	ui.Render(w, r, http.StatusOK, h.forgottenPage("", form.Faults{}))
}

// MailLink gives the same answer whether or not the account exists.
func (h Pages) MailLink(w http.ResponseWriter, r *http.Request) {
	if h.Mail == nil {
		h.Forgotten(w, r)
		return
	}
	visit := ui.VisitOf(r.Context())
	login := r.PostForm.Get("login")
	made, err := h.Accounts.ForgottenPassword(r.Context(), login, middleware.GetClientIPAddr(r.Context()))
	if err == nil {
		// Waiting for the mail server would show, by the delay, that there is an account.
		go func() {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), time.Minute)
			defer cancel()
			if err := h.Mail.Send(ctx, made.Mail(visit.PortalURL+link.PasswordLink(made.Secret))); err != nil {
				visit.Log.ErrorContext(ctx, "could not mail a password link", "login", made.Person.Login, "error", err)
			}
		}()
	} else if !errors.Is(err, errcode.ErrNotFound) {
		form.Refused(w, r, err, func(fault form.Faults) templ.Component { return h.forgottenPage(login, fault) })
		return
	}
	ui.Done(w, r, link.SignIn, "If that account has a password and an e-mail address, a link is on its way there.")
}

func keyOf(r *http.Request) string { return r.URL.Query().Get("key") }

// OpenLink asks the holder of a link for a password.
func (h Pages) OpenLink(w http.ResponseWriter, r *http.Request) {
	person, err := h.Accounts.LinkHolder(r.Context(), keyOf(r))
	if err != nil {
		refuseLink(w, r, person, err)
		return
	}
	ui.Render(w, r, http.StatusOK, choosePage(person, keyOf(r), form.Faults{}))
}

// UseLink sets the password and signs in.
func (h Pages) UseLink(w http.ResponseWriter, r *http.Request) {
	person, err := h.Accounts.UseLink(r.Context(), keyOf(r), form.Chosen(r))
	if err != nil {
		refuseLink(w, r, person, err)
		return
	}
	h.signIn(w, r, person, "", "Your password is set. Your login is "+person.Login+".")
}

func refuseLink(w http.ResponseWriter, r *http.Request, holder *account.Person, err error) {
	if errors.Is(err, errcode.ErrNotFound) {
		ui.Render(w, r, http.StatusNotFound, errorPage("This link no longer works",
			"It has been used, has expired or was replaced by a newer one. If you have not chosen a password, ask an admin for a new link.", ""))
		return
	}
	form.Refused(w, r, err, func(fault form.Faults) templ.Component { return choosePage(holder, keyOf(r), fault) })
}
