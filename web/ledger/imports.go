package ledger

import (
	"net/http"
	"strings"

	"gpuportal/internal/site"
	"gpuportal/internal/table"
	"gpuportal/internal/usage"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

// Imports lists a site's imports, under the form for another.
func (p Pages) Imports(w http.ResponseWriter, r *http.Request) {
	visit := ui.VisitOf(r.Context())
	all, err := p.Ledger.Imports(r.Context(), visit.Viewer, visit.Site.ID)
	if !ui.Failed(w, r, err) {
		ui.RenderOrSend(w, r, importsPage(nil, pageOfImports(r, all)), importsFile(visit.Site, all))
	}
}

func pageOfImports(r *http.Request, all []usage.ImportRecord) page[usage.ImportRecord] {
	address := link.ForSite(link.UsageImport, ui.VisitOf(r.Context()).Site.ID)
	return latestFirst(r, address, all, func(i usage.ImportRecord) int64 { return int64(i.Number) })
}

var importColumns = []string{
	"import", "at", "by", "collector", "files", "state", "first_day", "last_day", "voided_at", "voided_by", "void_reason",
	"imported", "duplicates", "held", "rejected_rows", "unit", "charged",
}

func importsFile(s *site.Site, all []usage.ImportRecord) table.Table {
	return table.Table{Name: "Imports", Columns: importColumns, Rows: table.Several(all, func(i usage.ImportRecord) []table.Row {
		var void usage.Correction
		if i.Voided != nil {
			void = *i.Voided
		}
		names := table.Row{
			table.Count(i.Number), table.Time(s.Local(i.At)), table.Text(i.By), table.Text(i.Collector), table.Text(strings.Join(i.Files, "; ")),
			table.Text(i.State()), table.Day(i.First), table.Day(i.Last), table.Time(s.Local(void.At)), table.Text(void.By), table.Text(void.Reason),
		}
		counts := table.Row{table.Count(i.Imported), table.Count(i.Duplicates), table.Count(i.HeldRuns()), table.Count(i.RejectedRows)}
		return byUnit(names, counts, i.Charged)
	})}
}

func (p Pages) importOf(r *http.Request) (usage.ImportRecord, error) {
	visit := ui.VisitOf(r.Context())
	return p.Ledger.ImportNumbered(r.Context(), visit.Viewer, visit.Site.ID, int(form.PathID(r, "import")))
}

// Import shows what one import added and, if it was voided, the runs that this changed.
func (p Pages) Import(w http.ResponseWriter, r *http.Request) {
	record, err := p.importOf(r)
	if ui.Failed(w, r, err) {
		return
	}
	var voided *trail
	if record.Voided != nil {
		voided, err = p.readTrail(r, *record.Voided)
	}
	if !ui.Failed(w, r, err) {
		ui.Render(w, r, http.StatusOK, importPage(record, voided))
	}
}

func jobsOfImport(siteID string, number int, r usage.Report) string {
	return runsAddress(usage.RunFilter{Filter: usage.Filter{Site: siteID, From: r.First, To: r.Last}, Import: number})
}

const formVoid = "void"

// PreviewVoid shows what voiding an import would do.
func (p Pages) PreviewVoid(w http.ResponseWriter, r *http.Request) { p.drawVoid(w, r, nil) }

func (p Pages) drawVoid(w http.ResponseWriter, r *http.Request, sent *form.Form) {
	visit := ui.VisitOf(r.Context())
	record, err := p.importOf(r)
	if ui.Failed(w, r, err) {
		return
	}
	if record.Voided != nil {
		ui.Done(w, r, link.Import(visit.Site.ID, record.Number), "This import has been voided already.")
		return
	}
	preview, err := p.Ledger.PreviewVoid(r.Context(), visit.Viewer, visit.Site.ID, record.Number)
	if !ui.Failed(w, r, err) {
		ui.Render(w, r, sent.Status(), voidPage(record, preview, sent.Or(formVoid, nil)))
	}
}

// Void takes an import out of the ledger.
func (p Pages) Void(w http.ResponseWriter, r *http.Request) {
	f, ok := form.Read(w, r, formVoid)
	if !ok {
		return
	}
	visit, number := ui.VisitOf(r.Context()), int(form.PathID(r, "import"))
	var done usage.Voiding
	void := func() (err error) {
		done, err = p.Ledger.Void(r.Context(), visit.Person, visit.Site.ID, number, f.Reason())
		return err
	}
	if f.Try(w, r, void, p.drawVoid) {
		ui.Done(w, r, link.Import(visit.Site.ID, number), done.Outcome(number))
	}
}
