package project

import (
	"net/http"

	"gpuportal/internal/allocation"
	"gpuportal/web/ui"
)

// List shows a person's projects at every site, and the new ones that they have asked for.
func (p Pages) List(w http.ResponseWriter, r *http.Request) {
	ctx := r.Context()
	viewer := ui.Viewer(ctx)
	standings, err := p.Projects.Standings(ctx, viewer, allocation.OwnProjects(viewer))
	if ui.Failed(w, r, err) {
		return
	}
	requests, err := p.Projects.Requests(ctx, viewer, allocation.RequestFilter{})
	if ui.Failed(w, r, err) {
		return
	}
	ui.Render(w, r, http.StatusOK, listPage(standings, requests))
}
