package jobs

import (
	"context"
	"net/http"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
	"gpuportal/web/link"
	"gpuportal/web/project"
	"gpuportal/web/ui"
)

// Pages serves the pages of this package.
type Pages struct {
	Ledger   *usage.Ledger
	Projects *allocation.Store
}

// Mine lists the signed-in person's runs at every site that knows them.
func (p Pages) Mine(w http.ResponseWriter, r *http.Request) {
	visit, scope := ui.VisitOf(r.Context()), Scope{Address: link.MyJobs}
	for _, s := range visit.AllSites {
		if user := visit.At(s.ID).User; user != "" {
			scope.Within = append(scope.Within, usage.Filter{Site: s.ID, User: job.Some(user)})
		}
	}
	list, err := Read(r, p.Ledger, scope)
	if ui.Failed(w, r, err) {
		return
	}
	list.Send(w, r, p.Ledger, minePage(list))
}

// Visible chooses the runs of a project that its viewer may see. It reports false if there can be none.
func Visible(ctx context.Context, p *project.Current) (usage.Filter, bool) {
	f, err := usage.Visible(ui.Viewer(ctx), usage.Filter{Site: p.Site, Project: job.Some(p.Code)})
	return f, err == nil
}

// OfProject lists the runs of the project that project.Load found.
func (p Pages) OfProject(w http.ResponseWriter, r *http.Request) {
	current := project.Of(r.Context())
	members, err := p.Projects.Stays(r.Context(), ui.Viewer(r.Context()), current.Project)
	if ui.Failed(w, r, err) {
		return
	}
	scope := Scope{Address: link.ProjectJobs(current.ID), Members: &members}
	if visible, some := Visible(r.Context(), current); some {
		scope.Within = []usage.Filter{visible}
	}
	list, err := Read(r, p.Ledger, scope)
	if ui.Failed(w, r, err) {
		return
	}
	list.Send(w, r, p.Ledger, projectPage(list))
}
