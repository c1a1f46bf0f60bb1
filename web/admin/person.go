package admin

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"gpuportal/internal/account"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

type personView struct {
	account.Profile
	details, access *form.Edit
	// typed holds a form that was refused, for its reason.
	typed url.Values
}

func personID(r *http.Request) int64 { return form.PathID(r, "person") }

// Person shows one person.
func (h Pages) Person(w http.ResponseWriter, r *http.Request) { h.show(w, r, personView{}, nil) }

// show draws a person's page, with why a change was refused if one was. It opens the forms that v does not hold.
func (h Pages) show(w http.ResponseWriter, r *http.Request, v personView, refusal error) {
	profile, err := h.Accounts.Open(r.Context(), viewerOf(r), personID(r))
	if ui.Failed(w, r, err) {
		return
	}
	v.Profile = profile
	v.details = cmp.Or(v.details, form.Open(detailValues(profile.Details)))
	v.access = cmp.Or(v.access, form.Open(accessValues(ui.VisitOf(r.Context()), profile.Person)))
	v.typed = r.PostForm
	form.Show(w, r, refusal, func(fault form.Faults) templ.Component { return personPage(v, fault) })
}

// finish answers one of the forms on a person's page. If that was their details or their access, sent holds it.
func (h Pages) finish(w http.ResponseWriter, r *http.Request, sent personView, outcome error, message string) {
	if outcome != nil {
		h.show(w, r, sent, outcome)
		return
	}
	ui.Done(w, r, link.Person(personID(r)), message)
}

func detailValues(d account.Details) url.Values {
	return url.Values{"name": {d.Name}, "email": {d.Email}}
}

// SetDetails changes a name and an address.
func (h Pages) SetDetails(w http.ResponseWriter, r *http.Request) {
	sent := form.Sent(r.PostForm)
	err := h.Accounts.EditDetails(r.Context(), viewerOf(r), personID(r), r.PostForm.Get("details_reason"), func(stored account.Details) (account.Details, error) {
		err := sent.Merge(detailValues(stored))
		return account.Details{Name: sent.Typed.Get("name"), Email: sent.Typed.Get("email")}, err
	})
	h.finish(w, r, personView{details: sent}, err, "The details are saved.")
}

// SetAccess changes roles and scheduler user names.
func (h Pages) SetAccess(w http.ResponseWriter, r *http.Request) {
	visit := ui.VisitOf(r.Context())
	sent := form.Sent(r.PostForm)
	err := h.Accounts.EditAccess(r.Context(), visit.Person, personID(r), func(stored *account.Person) (account.Access, error) {
		err := sent.Merge(accessValues(visit, stored))
		return changedAccess(visit, sent), err
	})
	h.finish(w, r, personView{access: sent}, err, "The roles and user names are saved.")
}

// The fields of the access form. The first three are followed by a site's id.
const (
	userField        = "user:"
	siteAdminField   = "admin:"
	financeField     = "finance:"
	portalAdminField = "portal_admin"

	ticked = "yes"
)

// accessValues has only the fields that the form shows to this admin.
func accessValues(visit *ui.Visit, p *account.Person) url.Values {
	values := url.Values{}
	for _, s := range visit.Administered() {
		if p.ID != visit.Person.ID {
			values.Set(userField+s.ID, p.SchedulerUsers[s.ID])
		}
		if slices.Contains(p.AdminOf, s.ID) {
			values.Set(siteAdminField+s.ID, ticked)
		}
		if slices.Contains(p.FinanceOf, s.ID) {
			values.Set(financeField+s.ID, ticked)
		}
	}
	if visit.Everywhere().Administer && p.PortalAdmin {
		values.Set(portalAdminField, ticked)
	}
	return values
}

// changedAccess takes only what this admin changed, since they may have no right to set the rest.
func changedAccess(visit *ui.Visit, sent *form.Edit) account.Access {
	access := account.Access{
		SiteAdmin: map[string]bool{}, Finance: map[string]bool{}, SchedulerUsers: map[string]string{},
		ChangedOn: sent.Typed.Get(account.FieldChangedOn), Reason: sent.Typed.Get("access_reason"),
	}
	for _, s := range visit.Sites {
		if sent.Changed(userField + s.ID) {
			access.SchedulerUsers[s.ID] = sent.Typed.Get(userField + s.ID)
		}
		if sent.Changed(siteAdminField + s.ID) {
			access.SiteAdmin[s.ID] = sent.Typed.Get(siteAdminField+s.ID) == ticked
		}
		if sent.Changed(financeField + s.ID) {
			access.Finance[s.ID] = sent.Typed.Get(financeField+s.ID) == ticked
		}
	}
	if sent.Changed(portalAdminField) {
		access.PortalAdmin = new(sent.Typed.Get(portalAdminField) == ticked)
	}
	return access
}

// Disown says that one of a person's user names was never theirs.
func (h Pages) Disown(w http.ResponseWriter, r *http.Request) {
	siteID, user, _ := strings.Cut(r.PostForm.Get("mistake"), " ")
	err := h.Accounts.DisownSchedulerUser(r.Context(), viewerOf(r), personID(r), siteID, user, r.PostForm.Get("mistake_reason"))
	h.finish(w, r, personView{}, err, "The runs of "+user+", and the memberships that came through that name, are no longer theirs.")
}

// mistakeOptions offers each name that a person had at the sites of this admin.
func mistakeOptions(visit *ui.Visit, p *account.Person) []ui.Option {
	var options []ui.Option
	for _, s := range visit.Administered() {
		for _, name := range p.Names.At(s.ID) {
			option := ui.Option{Value: s.ID + " " + name.User, Label: name.User + " at " + s.Name}
			if !slices.Contains(options, option) {
				options = append(options, option)
			}
		}
	}
	return options
}

// SetDisabled disables or enables an account.
func (h Pages) SetDisabled(w http.ResponseWriter, r *http.Request) {
	disabled := r.PostForm.Get("disabled") != "no"
	message := "The account is enabled."
	if disabled {
		message = "The account is disabled, and its sessions, links and tokens have ended."
	}
	err := h.Accounts.SetDisabled(r.Context(), viewerOf(r), personID(r), disabled, r.PostForm.Get("disabled_reason"))
	h.finish(w, r, personView{}, err, message)
}

// SignOut ends all of a person's sessions.
func (h Pages) SignOut(w http.ResponseWriter, r *http.Request) {
	err := h.Accounts.SignOutEverywhere(r.Context(), viewerOf(r), personID(r))
	h.finish(w, r, personView{}, err, "They are signed out everywhere.")
}

// NewLink invites a person again, or resets their password.
func (h Pages) NewLink(w http.ResponseWriter, r *http.Request) { h.giveLink(w, r, personID(r)) }
