package admin

import (
	"cmp"
	"net/http"
	"net/url"

	"github.com/a-h/templ"

	"gpuportal/internal/account"
	"gpuportal/internal/mail"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

// Pages serves the admins' routes about people and the record of changes.
type Pages struct {
	Accounts *account.Store
	// Mail is nil if mail is not set up.
	Mail         *mail.Sender
	SingleSignOn bool
}

func viewerOf(r *http.Request) *account.Person { return ui.VisitOf(r.Context()).Person }

const peoplePerPage = 50

// People lists or searches everyone.
func (h Pages) People(w http.ResponseWriter, r *http.Request) {
	search := r.URL.Query().Get("q")
	if ui.WantsFile(r) {
		h.sendPeople(w, r, search)
		return
	}
	filter := account.Filter{Search: search, After: r.URL.Query().Get("after"), Most: peoplePerPage + 1}
	people, err := h.Accounts.List(r.Context(), viewerOf(r), filter)
	if ui.Failed(w, r, err) {
		return
	}
	var more string
	if len(people) > peoplePerPage {
		people = people[:peoplePerPage]
		more = link.People + "?" + url.Values{"q": {search}, "after": {people[peoplePerPage-1].Login}}.Encode()
	}
	ui.Render(w, r, http.StatusOK, peoplePage(people, search, more))
}

type invitation struct {
	account.Details
	site, userName string
	withLink       bool
}

// NewPerson asks whom to invite.
func (h Pages) NewPerson(w http.ResponseWriter, r *http.Request) {
	draft := invitation{withLink: !h.SingleSignOn}
	if picked := ui.VisitOf(r.Context()).PickedSite(); picked != nil {
		draft.site = picked.ID
	}
	ui.Render(w, r, http.StatusOK, h.invitePage(draft, form.Faults{}))
}

// Invite adds a person.
func (h Pages) Invite(w http.ResponseWriter, r *http.Request) {
	typed := r.PostForm
	draft := invitation{
		Details: account.Details{Login: typed.Get("login"), Name: typed.Get("name"), Email: typed.Get("email")},
		site:    typed.Get("site"), userName: typed.Get("user"), withLink: typed.Has("link"),
	}
	var access account.Access
	if draft.userName != "" {
		access.SchedulerUsers = map[string]string{draft.site: draft.userName}
	}
	person, err := h.Accounts.AddWithAccess(r.Context(), viewerOf(r), draft.Details, access)
	switch {
	case err != nil:
		form.Refused(w, r, err, func(fault form.Faults) templ.Component { return h.invitePage(draft, fault) })
	case draft.withLink:
		h.giveLink(w, r, person.ID)
	default:
		ui.Done(w, r, link.Person(person.ID), "Added "+person.Login+".")
	}
}

// giveLink mails a new link if it can, and otherwise shows it to the admin to pass on.
func (h Pages) giveLink(w http.ResponseWriter, r *http.Request, id int64) {
	visit := ui.VisitOf(r.Context())
	made, err := h.Accounts.NewLink(r.Context(), visit.Person, id)
	if ui.Failed(w, r, err) {
		return
	}
	// Mail always has PortalURL. Without it, the address goes back only to the browser that named the host.
	address := cmp.Or(visit.PortalURL, r.Header.Get("Origin"), "http://"+r.Host) + link.PasswordLink(made.Secret)
	why := "This portal sends no mail."
	if made.Person.Email == "" {
		why = "They have no e-mail address."
	} else if h.Mail != nil {
		if err = h.Mail.Send(r.Context(), made.Mail(address)); err == nil {
			ui.Done(w, r, link.Person(id), "Mailed "+made.Person.Email+" a link to choose a password. It works once, for "+made.Life()+".")
			return
		}
		visit.Log.ErrorContext(r.Context(), "could not mail a password link", "login", made.Person.Login, "error", err)
		why = "The mail could not be sent, and the portal has logged why."
	}
	ui.Render(w, r, http.StatusOK, linkPage(made, address, why))
}
