package ledger

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"gpuportal/internal/allocation"
	"gpuportal/internal/scheduler/slurm/sreport"
	"gpuportal/internal/table"
	"gpuportal/internal/usage/reconcile"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

// Reconciling serves the page that compares a report of sreport with the ledger.
type Reconciling struct{ Store *reconcile.Store }

const (
	formReconcile = "reconcile"

	fieldReport                      = allocation.Field(sreport.InReport)
	fieldStart                       = allocation.Field(sreport.InStart)
	fieldEnd                         = allocation.Field(sreport.InEnd)
	fieldTimeUnit                    = allocation.Field(sreport.InUnit)
	fieldTRES                        = allocation.Field(sreport.InTRES)
	fieldReportFile allocation.Field = "file"

	// largestReportForm holds a report that was pasted, and a file that replaces it.
	largestReportForm = int64(2*sreport.MaxSize + form.LargestText)
)

// Show draws the form, which the demo can fill with a sample.
func (p Reconciling) Show(w http.ResponseWriter, r *http.Request) {
	visit := ui.VisitOf(r.Context())
	f := form.New(formReconcile, nil)
	if visit.Demo && r.URL.Query().Has("sample") {
		sample, err := p.Store.Sample(r.Context(), ui.Viewer(r.Context()), visit.Site)
		if ui.Failed(w, r, err) {
			return
		}
		f.Set(fieldReport, sample)
	}
	ui.Render(w, r, http.StatusOK, reconcilePage(f, nil))
}

// Compare explains the report that was pasted or uploaded.
func (p Reconciling) Compare(w http.ResponseWriter, r *http.Request) {
	visit := ui.VisitOf(r.Context())
	visit.Unchanged = true
	f, report := readReport(w, r)
	var found reconcile.Reconciliation
	compare := func() (err error) {
		given := sreport.Given{Start: f.Text(fieldStart), End: f.Text(fieldEnd), Unit: f.Text(fieldTimeUnit), TRES: f.Text(fieldTRES)}
		found, err = p.Store.Compare(r.Context(), ui.Viewer(r.Context()), visit.Site, report, given)
		return err
	}
	redraw := func(w http.ResponseWriter, r *http.Request, f *form.Form) {
		ui.Render(w, r, f.Status(), reconcilePage(f, nil))
	}
	if !f.Try(w, r, compare, redraw) {
		return
	}
	switch format := table.Format(f.Text(link.KeyFormat)); format {
	case table.CSV, table.XLSX:
		ui.SendTable(w, r, visit.Site.ID+"_reconciliation", format, reconciliationFile(found))
	default:
		ui.Render(w, r, http.StatusOK, reconcilePage(f, &found))
	}
}

// readReport puts a file's text into the form, so that it need not be chosen again if the page has to ask about it.
func readReport(w http.ResponseWriter, r *http.Request) (*form.Form, []byte) {
	r.Body = http.MaxBytesReader(w, r.Body, largestReportForm)
	err := r.ParseMultipartForm(largestReportForm) //nolint:gosec // The body is bounded on the line above.
	f := form.Of(formReconcile, r.PostForm)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		f.Fault(fieldReportFile, fmt.Errorf("the report is larger than %s; ask sreport for one TRES", sreport.MaxSize))
		return f, nil
	}
	file, _, err := r.FormFile(string(fieldReportFile))
	if err != nil {
		return f, []byte(r.PostForm.Get(string(fieldReport)))
	}
	defer file.Close()
	report, err := io.ReadAll(file)
	if err != nil {
		f.Fault(fieldReportFile, errors.New("the file did not arrive whole"))
	}
	f.Set(fieldReport, strings.ToValidUTF8(sreport.Text(report), "?"))
	return f, report
}
