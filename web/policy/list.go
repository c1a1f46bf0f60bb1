package policy

import (
	"net/http"

	"gpuportal/web/link"
	"gpuportal/web/policy/frame"
	"gpuportal/web/ui"
)

// List shows the sites that the admin may change, with those that are hidden or not yet published.
func (p Pages) List(w http.ResponseWriter, r *http.Request) {
	listing, err := p.Drafts.List(r.Context(), frame.Person(r))
	if !ui.Failed(w, r, err) {
		ui.RenderOrSend(w, r, listPage(listing), sitesFile(listing))
	}
}

// SetHidden leaves a site out of every list, or puts it back.
func (p Pages) SetHidden(w http.ResponseWriter, r *http.Request) {
	s := frame.DraftOf(r).Site
	hidden := r.PostForm.Get("hidden") == "yes"
	message := " is listed again."
	if hidden {
		message = " is hidden. Links to it still work."
	}
	err := p.Drafts.SetHidden(r.Context(), frame.Person(r), s.ID, hidden)
	if !ui.Failed(w, r, err) {
		ui.Done(w, r, link.Sites, s.Name+message)
	}
}
