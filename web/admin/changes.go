package admin

import (
	"net/http"
	"net/url"

	"gpuportal/internal/audit"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

// Changes shows the record of changes.
func (h Pages) Changes(w http.ResponseWriter, r *http.Request) {
	visit := ui.VisitOf(r.Context())
	query := r.URL.Query()
	filter := audit.Filter{Person: form.ID(query.Get("person"))}
	siteID := query.Get("site")
	if siteID != "" {
		if visit.SiteByID(siteID) == nil {
			ui.NotFound(w, r)
			return
		}
		filter.Sites = []string{siteID}
	}
	read := func(before int64, most int) (audit.Page, error) {
		filter.Before, filter.Most = before, most
		return h.Accounts.Changes(r.Context(), visit.Person, filter)
	}
	page, err := read(form.ID(query.Get("before")), 0)
	if !ui.Failed(w, r, err) {
		ui.RenderOrSend(w, r, changesPage(page, siteID, changesAddress(filter.Person, siteID, page.Next)), ui.ChangesFile(read))
	}
}

func changesAddress(person int64, siteID string, before int64) string {
	return link.Changes + "?" + url.Values{"person": {form.IDText(person)}, "site": {siteID}, "before": {form.IDText(before)}}.Encode()
}
