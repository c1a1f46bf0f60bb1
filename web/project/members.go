package project

import (
	"net/http"
	"slices"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
	"gpuportal/web/link"
	"gpuportal/web/project/form"
	"gpuportal/web/ui"
)

// The forms about members.
const (
	formAdd    = "add"
	formRole   = "role"
	formCap    = "cap"
	formRemove = "remove"
)

// spending is what the members may spend and have spent.
type spending struct {
	caps []allocation.Cap
	// spent is by user, in today's period.
	spent []usage.Total
}

// uncapped returns what a member has spent in each unit in which they have no cap.
func (v spending) uncapped(m allocation.Member) []usage.Total {
	return slices.DeleteFunc(slices.Clone(v.spent), func(t usage.Total) bool {
		return t.Key != m.User || m.User == "" || slices.ContainsFunc(v.capsOf(m), func(c allocation.Cap) bool { return c.Unit == t.Unit })
	})
}

func (v spending) capsOf(m allocation.Member) []allocation.Cap {
	return slices.DeleteFunc(slices.Clone(v.caps), func(c allocation.Cap) bool { return c.User != m.User })
}

func (p Pages) spending(r *http.Request) (v spending, err error) {
	current := Of(r.Context())
	v.caps, err = p.Projects.Caps(r.Context(), current.Project, current.Standing.Day)
	if period := current.Standing.Period; err == nil && period != nil {
		runs := usage.Filter{Site: current.Site, Project: job.Some(current.Code), From: period.First, To: period.Last}
		v.spent, err = p.Ledger.Totals(r.Context(), runs, usage.ByUser)
	}
	return v, err
}

// Members lists who is and was in the project, with their caps.
func (p Pages) Members(w http.ResponseWriter, r *http.Request) { p.drawMembers(w, r, nil) }

func (p Pages) drawMembers(w http.ResponseWriter, r *http.Request, sent *form.Form) {
	members, err := p.Projects.Members(r.Context(), Of(r.Context()).Project)
	if form.Failed(w, r, err) {
		return
	}
	if v, err := p.spending(r); !form.Failed(w, r, err) {
		add := form.Values{}
		// A project with no spend is being set up, and its members' past jobs may be imported next.
		if len(v.spent) > 0 {
			add[allocation.FieldJoined] = Of(r.Context()).Standing.Day.String()
		}
		ui.Render(w, r, sent.Status(), membersPage(members, v, sent.Or(formAdd, add)))
	}
}

// AddMember puts someone into the project.
func (p Pages) AddMember(w http.ResponseWriter, r *http.Request) {
	f, ok := form.Read(w, r, formAdd)
	if !ok {
		return
	}
	ctx, current := r.Context(), Of(r.Context())
	n := allocation.Newcomer{
		User: f.Text(allocation.FieldUser), Account: f.Text(allocation.FieldAccount), Typed: true,
		Role: allocation.Role(f.Text(allocation.FieldRole)), Joined: f.OptionalDay(allocation.FieldJoined),
	}
	if f.Try(w, r, func() error { return p.Projects.AddMember(ctx, ui.VisitOf(ctx).Person, current.Project, n, f.Reason()) }, p.drawMembers) {
		ui.Done(w, r, link.Members(current.ID), "Added "+n.User+n.Account+" as a "+n.Role.String()+".")
	}
}

// member finds the one in the address, or answers the request.
func (p Pages) member(w http.ResponseWriter, r *http.Request) (allocation.Member, bool) {
	members, err := p.Projects.Members(r.Context(), Of(r.Context()).Project)
	at := slices.IndexFunc(members, func(m allocation.Member) bool { return m.ID == form.PathID(r, "member") })
	if err == nil && at < 0 {
		err = allocation.ErrNotFound
	}
	if form.Failed(w, r, err) {
		return allocation.Member{}, false
	}
	return members[at], true
}

// Member shows the forms that change one member.
func (p Pages) Member(w http.ResponseWriter, r *http.Request) { p.drawMember(w, r, nil) }

func (p Pages) drawMember(w http.ResponseWriter, r *http.Request, sent *form.Form) {
	m, ok := p.member(w, r)
	if !ok {
		return
	}
	v, err := p.spending(r)
	if form.Failed(w, r, err) {
		return
	}
	role, limit, caps := form.Values{allocation.FieldRole: string(m.Role)}, form.Values{}, v.capsOf(m)
	if m.Joined != 0 {
		role[allocation.FieldJoined] = m.Joined.String()
	}
	if len(caps) > 0 {
		limit = form.Values{allocation.FieldUnit: caps[0].Unit, allocation.FieldAmount: caps[0].Limit.Typed()}
	}
	ui.Render(w, r, sent.Status(), memberPage(m, v, sent.Or(formRole, role), sent.Or(formCap, limit), sent.Or(formRemove, nil)))
}

// ChangeMember sets a member's role and first day.
func (p Pages) ChangeMember(w http.ResponseWriter, r *http.Request) {
	p.updateMember(w, r, formRole, func(f *form.Form, m allocation.Member) (string, func() error) {
		ctx, role, joined := r.Context(), allocation.Role(f.Text(allocation.FieldRole)), f.OptionalDay(allocation.FieldJoined)
		return "Saved the role and first day of " + m.Label() + ".", func() error {
			return p.Projects.ChangeMember(ctx, ui.VisitOf(ctx).Person, Of(ctx).Project, m.ID, role, joined, f.Reason())
		}
	})
}

// SetCap sets or lifts a member's cap.
func (p Pages) SetCap(w http.ResponseWriter, r *http.Request) {
	p.updateMember(w, r, formCap, func(f *form.Form, m allocation.Member) (string, func() error) {
		ctx, unit, limit := r.Context(), f.Text(allocation.FieldUnit), f.Amount(allocation.FieldAmount)
		return allocation.CapWords(m.User, unit, limit) + ".", func() error {
			return p.Projects.SetCap(ctx, ui.VisitOf(ctx).Person, Of(ctx).Project, m.User, unit, limit, f.Reason())
		}
	})
}

// RemoveMember takes someone out of the project.
func (p Pages) RemoveMember(w http.ResponseWriter, r *http.Request) {
	p.updateMember(w, r, formRemove, func(f *form.Form, m allocation.Member) (string, func() error) {
		ctx := r.Context()
		return "Removed " + m.Label() + ".", func() error {
			return p.Projects.RemoveMember(ctx, ui.VisitOf(ctx).Person, Of(ctx).Project, m.ID, f.Reason())
		}
	})
}

// updateMember makes the change that read finds in a form, and confirms it in read's words.
func (p Pages) updateMember(w http.ResponseWriter, r *http.Request, name string, read func(*form.Form, allocation.Member) (string, func() error)) {
	m, ok := p.member(w, r)
	if !ok {
		return
	}
	f, ok := form.Read(w, r, name)
	if !ok {
		return
	}
	done, change := read(f, m)
	if f.Try(w, r, change, p.drawMember) {
		ui.Done(w, r, link.Members(Of(r.Context()).ID), done)
	}
}
