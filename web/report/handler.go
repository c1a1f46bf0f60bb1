// Package report shows the centre's report, as a page that prints and as a file.
package report

import (
	"net/http"

	"gpuportal/internal/report"
	"gpuportal/web/jobs"
	"gpuportal/web/ui"
)

// Pages serves the report.
type Pages struct{ Reports *report.Store }

// Show answers with the report of the address's days, or of the last twelve months.
func (p Pages) Show(w http.ResponseWriter, r *http.Request) {
	visit := ui.VisitOf(r.Context())
	span, err := jobs.Days(r.URL.Query(), report.UsualSpan(visit.Site, visit.Now))
	if err != nil {
		ui.Render(w, r, http.StatusBadRequest, faultPage(span, ui.Sentence(err)))
		return
	}
	read, err := p.Reports.Read(r.Context(), visit.Viewer, visit.Site.ID, span)
	if ui.Failed(w, r, err) {
		return
	}
	if ui.WantsFile(r) {
		ui.SendListAs(w, r, fileName(read), tableOf(read))
	} else {
		ui.Render(w, r, http.StatusOK, reportPage(read))
	}
}
