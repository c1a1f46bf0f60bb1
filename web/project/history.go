package project

import (
	"net/http"

	"gpuportal/web/form"
	"gpuportal/web/ui"
)

const keyBefore = "before"

// History lists the project's entries, and a page of its changes.
func (p Pages) History(w http.ResponseWriter, r *http.Request) {
	current := Of(r.Context())
	entries, err := p.Projects.Entries(r.Context(), ui.Viewer(r.Context()), current.Project)
	if ui.Failed(w, r, err) {
		return
	}
	before := form.Of("", r.URL.Query()).ID(keyBefore)
	changes, err := p.Projects.Changes(r.Context(), ui.Viewer(r.Context()), current.Project, before, 0)
	if !ui.Failed(w, r, err) {
		ui.Render(w, r, http.StatusOK, historyPage(entries, changes))
	}
}
