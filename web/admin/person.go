package admin

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5"

	"gpuportal/internal/account"
	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

type personView struct {
	*account.Person
	// barred says why this admin may not change the account itself. Sessions are then left out.
	barred   string
	sessions []account.Session
	changes  audit.Page

	details, access *form.Edit
	// typed holds a form that was refused, for its reason.
	typed url.Values
}

func personID(r *http.Request) int64 { return form.ID(chi.URLParam(r, "person")) }

func (h Pages) loadPerson(r *http.Request) (v personView, err error) {
	ctx, by := r.Context(), ui.VisitOf(r.Context()).Person
	if v.Person, err = h.Accounts.Person(ctx, personID(r)); err != nil {
		return v, err
	}
	v.details, v.access = form.Open(detailValues(v.Details)), form.Open(accessValues(ui.VisitOf(ctx), v.Person))
	err = h.Accounts.CheckManages(ctx, by, v.Person)
	if refusal, refused := errors.AsType[*errcode.Error](err); refused {
		v.barred, err = ui.Sentence(refusal), nil
	} else if err == nil {
		v.sessions, err = h.Accounts.Sessions(ctx, v.Person)
	}
	if err == nil {
		v.changes, err = audit.Read(ctx, h.DB.Pool, audit.Filter{Sites: visibleSites(by), Person: v.ID})
	}
	return v, err
}

// Person shows one person.
func (h Pages) Person(w http.ResponseWriter, r *http.Request) {
	v, err := h.loadPerson(r)
	if err != nil {
		ui.Fail(w, r, err)
		return
	}
	ui.Render(w, r, http.StatusOK, personPage(v, form.Faults{}))
}

// finish answers one of the forms on a person's page. If that was their details or their access, sent holds it.
func (h Pages) finish(w http.ResponseWriter, r *http.Request, sent personView, outcome error, message string) {
	if outcome == nil {
		ui.Done(w, r, link.Person(personID(r)), message)
		return
	}
	v, err := h.loadPerson(r)
	if err != nil {
		ui.Fail(w, r, err)
		return
	}
	v.details, v.access, v.typed = cmp.Or(sent.details, v.details), cmp.Or(sent.access, v.access), r.PostForm
	form.Refused(w, r, outcome, func(fault form.Faults) templ.Component { return personPage(v, fault) })
}

func detailValues(d account.Details) url.Values {
	return url.Values{"name": {d.Name}, "email": {d.Email}}
}

// SetDetails changes a name and an address.
func (h Pages) SetDetails(w http.ResponseWriter, r *http.Request) {
	ctx, sent := r.Context(), form.Sent(r.PostForm)
	err := h.Accounts.Edit(ctx, personID(r), func(s *account.Store, p *account.Person) error {
		if err := sent.Merge(detailValues(p.Details)); err != nil {
			return err
		}
		return s.SetDetails(ctx, ui.VisitOf(ctx).Person, p.ID, sent.Typed.Get("name"), sent.Typed.Get("email"), sent.Typed.Get("details_reason"))
	})
	h.finish(w, r, personView{details: sent}, err, "The details are saved.")
}

// SetAccess changes roles and scheduler user names.
func (h Pages) SetAccess(w http.ResponseWriter, r *http.Request) {
	ctx, visit, sent := r.Context(), ui.VisitOf(r.Context()), form.Sent(r.PostForm)
	err := h.Accounts.Edit(ctx, personID(r), func(s *account.Store, p *account.Person) error {
		if err := sent.Merge(accessValues(visit, p)); err != nil {
			return err
		}
		return s.SetAccess(ctx, visit.Person, p.ID, changedAccess(visit, sent))
	})
	h.finish(w, r, personView{access: sent}, err, "The roles and user names are saved.")
}

// The fields of the access form. The first two are followed by a site's id.
const (
	userField        = "user:"
	siteAdminField   = "admin:"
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
	}
	if visit.Person.PortalAdmin && p.PortalAdmin {
		values.Set(portalAdminField, ticked)
	}
	return values
}

// changedAccess takes only what this admin changed, since they may have no right to set the rest.
func changedAccess(visit *ui.Visit, sent *form.Edit) account.Access {
	access := account.Access{SiteAdmin: map[string]bool{}, SchedulerUsers: map[string]string{}, Reason: sent.Typed.Get("access_reason")}
	for _, s := range visit.Sites {
		if sent.Changed(userField + s.ID) {
			access.SchedulerUsers[s.ID] = sent.Typed.Get(userField + s.ID)
		}
		if sent.Changed(siteAdminField + s.ID) {
			access.SiteAdmin[s.ID] = sent.Typed.Get(siteAdminField+s.ID) == ticked
		}
	}
	if sent.Changed(portalAdminField) {
		access.PortalAdmin = new(sent.Typed.Get(portalAdminField) == ticked)
	}
	return access
}

// SetDisabled disables or enables an account.
func (h Pages) SetDisabled(w http.ResponseWriter, r *http.Request) {
	disabled, message := r.PostForm.Get("disabled") != "no", "The account is enabled."
	if disabled {
		message = "The account is disabled, and its sessions, links and tokens have ended."
	}
	err := h.Accounts.SetDisabled(r.Context(), ui.VisitOf(r.Context()).Person, personID(r), disabled, r.PostForm.Get("disabled_reason"))
	h.finish(w, r, personView{}, err, message)
}

// SignOut ends all of a person's sessions.
func (h Pages) SignOut(w http.ResponseWriter, r *http.Request) {
	err := h.Accounts.SignOutEverywhere(r.Context(), ui.VisitOf(r.Context()).Person, personID(r))
	h.finish(w, r, personView{}, err, "They are signed out everywhere.")
}

// NewLink invites a person again, or resets their password.
func (h Pages) NewLink(w http.ResponseWriter, r *http.Request) { h.giveLink(w, r, personID(r)) }
