package project

import (
	"net/http"

	"gpuportal/internal/audit"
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
	if ui.WantsList(r, listEntries) {
		ui.SendList(w, r, entriesFile(r.Context(), entries))
		return
	}
	read := func(before int64, most int) (audit.Page, error) {
		return p.Projects.Changes(r.Context(), ui.Viewer(r.Context()), current.Project, before, most)
	}
	changes, err := read(form.Of("", r.URL.Query()).ID(keyBefore), 0)
	if !ui.Failed(w, r, err) {
		ui.RenderOrSend(w, r, historyPage(entries, changes), ui.ChangesFile(read))
	}
}
