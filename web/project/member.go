package project

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/errcode"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

// memberOf finds the one in the address.
func memberOf(r *http.Request, s *allocation.Store) (allocation.Member, error) {
	return s.Member(r.Context(), ui.Viewer(r.Context()), Of(r.Context()).Project, form.PathID(r, "member"))
}

// Member shows the forms that change one member.
func (p Pages) Member(w http.ResponseWriter, r *http.Request) { p.drawMember(w, r, nil) }

func (p Pages) drawMember(w http.ResponseWriter, r *http.Request, sent *form.Form) {
	m, err := memberOf(r, p.Projects)
	if ui.Failed(w, r, err) {
		return
	}
	v, err := p.spending(r)
	if ui.Failed(w, r, err) {
		return
	}
	role := sent.OrEdit(formRole, roleValues(m))
	limit := sent.OrEdit(formCap, capValues(v.caps, m))
	ui.Render(w, r, sent.Status(), memberPage(m, v, role, limit, sent.Or(formRemove, nil)))
}

func roleValues(m allocation.Member) form.Values {
	values := form.Values{allocation.FieldRole: string(m.Role)}
	if m.Joined != 0 {
		values[allocation.FieldJoined] = m.Joined.String()
	}
	return values
}

func capValues(caps []allocation.Cap, m allocation.Member) form.Values {
	values := form.Values{}
	for _, c := range caps {
		if c.User == m.KnownAs() {
			values[allocation.AmountField(c.Unit)] = c.Limit.Typed()
		}
	}
	return values
}

// ChangeMember sets a member's role and first day.
func (p Pages) ChangeMember(w http.ResponseWriter, r *http.Request) {
	ctx := r.Context()
	by := ui.VisitOf(r.Context()).Person
	p.updateMember(w, r, formRole, func(s *allocation.Store, f *form.Form, m allocation.Member) (string, error) {
		f.Merge(roleValues(m))
		role := access.Role(f.Text(allocation.FieldRole))
		joined := f.OptionalDay(allocation.FieldJoined)
		if err := f.Err(); err != nil {
			return "", err
		}
		return "Saved the role and first day of " + m.Label() + ".", s.ChangeMember(ctx, by, Of(ctx).Project, m.ID, role, joined, f.Reason())
	})
}

// SetCap sets or lifts a member's cap in each unit whose field was changed.
func (p Pages) SetCap(w http.ResponseWriter, r *http.Request) {
	ctx := r.Context()
	visit := ui.VisitOf(r.Context())
	current := Of(r.Context())
	p.updateMember(w, r, formCap, func(s *allocation.Store, f *form.Form, m allocation.Member) (string, error) {
		caps, err := s.Caps(ctx, visit.Viewer, current.Project, current.Standing.Day)
		if err != nil {
			return "", err
		}
		f.Merge(capValues(caps, m))
		var done []string
		for _, unit := range visit.Site.Units() {
			field := allocation.AmountField(unit)
			limit := f.AmountIn(field, unit)
			if !f.OK() || !f.Changed(field) {
				continue
			}
			if err := s.SetCap(ctx, visit.Person, current.Project, m.KnownAs(), unit, limit, f.Reason()); err != nil {
				return "", inUnit(err, unit)
			}
			done = append(done, allocation.CapWords(m.KnownAs(), unit, limit)+".")
		}
		return cmp.Or(strings.Join(done, " "), "The cap of "+m.Label()+" is unchanged."), f.Err()
	})
}

// inUnit moves the refusal of an amount to the field of its unit.
func inUnit(err error, unit string) error {
	refusal, refused := errors.AsType[*errcode.Error](err)
	if refused && refusal.Field == string(allocation.FieldAmount) {
		refusal.Field = string(allocation.AmountField(unit))
	}
	return err
}

// RemoveMember takes someone out of the project.
func (p Pages) RemoveMember(w http.ResponseWriter, r *http.Request) {
	ctx := r.Context()
	by := ui.VisitOf(r.Context()).Person
	p.updateMember(w, r, formRemove, func(s *allocation.Store, f *form.Form, m allocation.Member) (string, error) {
		return "Removed " + m.Label() + ".", s.RemoveMember(ctx, by, Of(ctx).Project, m.ID, f.Reason())
	})
}

// memberChange makes a form's change to a member as they are now, and returns the words that confirm it.
type memberChange func(*allocation.Store, *form.Form, allocation.Member) (string, error)

func (p Pages) updateMember(w http.ResponseWriter, r *http.Request, name string, change memberChange) {
	f, ok := form.Read(w, r, name)
	if !ok {
		return
	}
	var done string
	edit := Edit(r, p.Projects, func(s *allocation.Store, _ allocation.Project) error {
		m, err := memberOf(r, s)
		if err == nil {
			done, err = change(s, f, m)
		}
		return err
	})
	if f.Try(w, r, edit, p.drawMember) {
		ui.Done(w, r, link.Members(Of(r.Context()).ID), done)
	}
}
