package policy

import (
	"net/http"
	"slices"

	"gpuportal/internal/catalog"
	"gpuportal/internal/policy"
	"gpuportal/internal/site"
	"gpuportal/web/link"
	"gpuportal/web/policy/frame"
	"gpuportal/web/ui"
)

// listed is a row of the list of sites. inForce, scheduled and draft are each zero where there is none.
type listed struct {
	site               *site.Site
	inForce, scheduled catalog.Revision
	draft              policy.Edited
	hidden             bool
}

// List shows the sites that the admin may change, with those that are hidden or not yet published.
func (p Pages) List(w http.ResponseWriter, r *http.Request) {
	visit := ui.VisitOf(r.Context())
	drafts, err := p.Drafts.Drafts(r.Context())
	if err != nil {
		ui.Fail(w, r, err)
		return
	}
	var rows []listed
	for _, s := range visit.AllSites {
		history := p.Sites.History(s.ID)
		row := listed{site: s, inForce: history.Current(visit.Now), hidden: p.Sites.Hidden(s.ID)}
		if scheduled, found := history.Scheduled(visit.Now); found {
			row.scheduled = scheduled
		}
		rows = append(rows, row)
	}
	for _, edited := range drafts {
		if at := slices.IndexFunc(rows, func(row listed) bool { return row.site.ID == edited.SiteID }); at >= 0 {
			rows[at].draft = edited
			continue
		}
		d, err := p.Drafts.Draft(r.Context(), edited.SiteID)
		if err != nil {
			ui.Fail(w, r, err)
			return
		}
		rows = append(rows, listed{site: d.Site, draft: edited})
	}
	rows = slices.DeleteFunc(rows, func(row listed) bool { return !visit.Person.Administers(row.site.ID) })
	ui.Render(w, r, http.StatusOK, listPage(rows))
}

// SetHidden leaves a site out of every list, or puts it back.
func (p Pages) SetHidden(w http.ResponseWriter, r *http.Request) {
	s, hidden, message := frame.DraftOf(r).Site, r.PostForm.Get("hidden") == "yes", " is listed again."
	if hidden {
		message = " is hidden. Links to it still work."
	}
	if err := p.Drafts.SetHidden(r.Context(), adminOf(r), s.ID, hidden); err != nil {
		ui.Fail(w, r, err)
		return
	}
	ui.Done(w, r, link.Sites, s.Name+message)
}
