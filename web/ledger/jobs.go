// Package ledger holds the admins' pages about a site's runs: its use, its imports and corrections, and what is unmatched or flagged.
package ledger

import (
	"net/http"

	"gpuportal/internal/allocation"
	"gpuportal/internal/books"
	"gpuportal/internal/usage"
	"gpuportal/web/jobs"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

// Pages serves the pages of this package, about the site that awards.ChooseSite chose.
type Pages struct {
	Ledger   *usage.Ledger
	Projects *allocation.Store
	Books    *books.Store
}

// Jobs lists a site's runs.
func (p Pages) Jobs(w http.ResponseWriter, r *http.Request) {
	siteID := ui.VisitOf(r.Context()).Site.ID
	list, err := jobs.Read(r, p.Ledger, jobs.Scope{Address: link.UsageJobs, Within: []usage.Filter{{Site: siteID}}})
	if ui.Failed(w, r, err) {
		return
	}
	list.Asked.Site = siteID
	list.Send(w, r, p.Ledger, jobsPage(list))
}

func runsAddress(f usage.RunFilter) string { return link.Runs(link.UsageJobs, f, "") }
