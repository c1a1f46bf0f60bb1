package project

import (
	"net/http"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/web/ui"
)

// List shows a person's projects at every site, and the new ones that they have asked for.
func (p Pages) List(w http.ResponseWriter, r *http.Request) {
	ctx := r.Context()
	person := ui.VisitOf(r.Context()).Person
	memberships, err := p.Projects.Memberships(ctx, person)
	if ui.Failed(w, r, err) {
		return
	}
	projects := job.Each(memberships, func(m allocation.Membership) allocation.Project { return m.Project })
	standings, err := p.Projects.Standings(ctx, ui.Viewer(ctx), projects)
	if ui.Failed(w, r, err) {
		return
	}
	requests, err := p.Projects.Requests(ctx, ui.Viewer(ctx), allocation.RequestFilter{})
	if ui.Failed(w, r, err) {
		return
	}
	ui.Render(w, r, http.StatusOK, listPage(memberships, standings, requests))
}
