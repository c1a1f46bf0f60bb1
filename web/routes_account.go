package web

import (
	"github.com/go-chi/chi/v5"

	"gpuportal/internal/account"
	"gpuportal/web/admin"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/profile"
	"gpuportal/web/signin"
	"gpuportal/web/submit"
	"gpuportal/web/tokens"
)

func (c Config) mountAccounts(r chi.Router) {
	c.mountSignIn(r.With(neverStored, form.Small))
	c.mountProfile(r.With(c.signedIn, form.Small))
	c.mountPeople(r.With(c.admins, form.Small))
	r.With(c.signedIn).Get(link.KeptForms+"{form}", c.forms().Resume)
}

func (c Config) forms() submit.Forms {
	return submit.Forms{Store: c.Submissions, Accounts: c.Accounts, Closed: c.Closed, AllowTime: allowTime}
}

func (c Config) mountSignIn(r chi.Router) {
	h := signin.Pages{Accounts: c.Accounts, Mail: c.Mail, Provider: c.Provider}
	r.Get(link.SignIn, h.Show)
	r.Post(link.SignIn, h.WithPassword)
	r.Post(link.DemoSignIn, h.IntoDemo)
	r.Get(link.SingleSignOn, h.ToProvider)
	r.Get(link.SignOnCallback, h.FromProvider)
	r.Get(link.ForgotPassword, h.Forgotten)
	r.Post(link.ForgotPassword, h.MailLink)
	r.Get(link.ChoosePassword, h.OpenLink)
	r.Post(link.ChoosePassword, h.UseLink)
	r.Post(link.SignOut, h.Out)
}

func (c Config) mountProfile(r chi.Router) {
	h := profile.Pages{Accounts: c.Accounts}
	r.Get(link.Profile, h.Show)
	r.Post(link.ProfilePassword, h.ChangePassword)
	r.Post(link.ProfileSessions, h.RevokeSessions)
	mountTokens(r, tokens.Pages{Accounts: c.Accounts, Kind: account.Personal, Address: link.PersonalTokens, Layout: profile.Layout})
}

func (c Config) mountPeople(r chi.Router) {
	h := admin.Pages{Accounts: c.Accounts, Mail: c.Mail, SingleSignOn: c.Provider != nil}
	const person = link.People + "/{person}"
	r.Get(link.Changes, h.Changes)
	r.Get(link.People, h.People)
	r.Get(link.NewPerson, h.NewPerson)
	r.Post(link.NewPerson, h.Invite)
	r.Get(person, h.Person)
	r.Post(person+"/details", h.SetDetails)
	r.Post(person+"/access", h.SetAccess)
	r.Post(person+"/mistake", h.Disown)
	r.Post(person+"/disabled", h.SetDisabled)
	r.Post(person+"/link", h.NewLink)
	r.Post(person+"/signout", h.SignOut)
	mountTokens(r, tokens.Pages{Accounts: c.Accounts, Kind: account.Service, Address: link.ServiceTokens, Layout: admin.Layout})
}

func mountTokens(r chi.Router, h tokens.Pages) {
	r.Get(h.Address, h.Show)
	r.Post(h.Address, h.Make)
	r.Post(h.RevokeAddress(), h.Revoke)
}
