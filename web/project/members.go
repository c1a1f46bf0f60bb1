package project

import (
	"net/http"
	"slices"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
	"gpuportal/web/form"
	"gpuportal/web/link"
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
		return t.Key != m.KnownAs() || t.Key == "" || slices.ContainsFunc(v.capsOf(m), func(c allocation.Cap) bool { return c.Unit == t.Unit })
	})
}

func (v spending) capsOf(m allocation.Member) []allocation.Cap {
	return slices.DeleteFunc(slices.Clone(v.caps), func(c allocation.Cap) bool { return c.User != m.KnownAs() })
}

func (p Pages) spending(r *http.Request) (v spending, err error) {
	current := Of(r.Context())
	v.caps, err = p.Projects.Caps(r.Context(), ui.Viewer(r.Context()), current.Project, current.Standing.Day)
	if period := current.Standing.Period; err == nil && period != nil {
		runs := usage.Filter{Site: current.Site, Project: job.Some(current.Code), From: period.First, To: period.Last}
		v.spent, err = p.Ledger.Totals(r.Context(), ui.Viewer(r.Context()), runs, usage.ByUser)
	}
	return v, err
}

// Members lists who is and was in the project, with their caps.
func (p Pages) Members(w http.ResponseWriter, r *http.Request) { p.drawMembers(w, r, nil) }

func (p Pages) drawMembers(w http.ResponseWriter, r *http.Request, sent *form.Form) {
	members, err := p.Projects.Members(r.Context(), ui.Viewer(r.Context()), Of(r.Context()).Project)
	if ui.Failed(w, r, err) {
		return
	}
	if v, err := p.spending(r); !ui.Failed(w, r, err) {
		if ui.WantsFile(r) {
			ui.SendList(w, r, membersFile(r.Context(), members, v))
			return
		}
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
	ctx := r.Context()
	current := Of(r.Context())
	n := allocation.Newcomer{
		User: f.Text(allocation.FieldUser), Account: f.Text(allocation.FieldAccount), Typed: true,
		Role: access.Role(f.Text(allocation.FieldRole)), Joined: f.OptionalDay(allocation.FieldJoined),
	}
	if f.Try(w, r, func() error { return p.Projects.AddMember(ctx, ui.VisitOf(ctx).Person, current.Project, n, f.Reason()) }, p.drawMembers) {
		ui.Done(w, r, link.Members(current.ID), "Added "+n.User+n.Account+" as a "+n.Role.String()+".")
	}
}
