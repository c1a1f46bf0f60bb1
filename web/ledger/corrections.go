package ledger

import (
	"net/http"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/table"
	"gpuportal/internal/usage"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

var kindTitles = map[usage.CorrectionKind]string{
	usage.Refund: "Refund", usage.RefundUndone: "Refund taken back", usage.Repricing: "Re-pricing", usage.Void: "Voided import",
}

// Corrections lists a site's refunds, voids and re-pricings.
func (p Pages) Corrections(w http.ResponseWriter, r *http.Request) {
	ctx, visit := r.Context(), ui.VisitOf(r.Context())
	all, err := p.Ledger.Corrections(ctx, visit.Viewer, visit.Site.ID)
	if ui.Failed(w, r, err) {
		return
	}
	listed := latestFirst(r, link.ForSite(link.Corrections, visit.Site.ID), all, func(c usage.Correction) int64 { return c.ID })
	if ui.WantsFile(r) {
		listed.items = all
	}
	totals, err := p.Ledger.TotalsOf(ctx, visit.Viewer, visit.Site.ID, listed.items...)
	if !ui.Failed(w, r, err) {
		ui.RenderOrSend(w, r, correctionsPage(totals, listed.pager), correctionsFile(visit.Site, totals))
	}
}

func correctionsFile(s *site.Site, all []usage.CorrectionTotal) table.Table {
	columns := []string{"correction", "kind", "at", "by", "reason", "runs", "unit", "change"}
	return table.Table{Name: "Corrections", Columns: columns, Rows: table.Several(all, func(c usage.CorrectionTotal) []table.Row {
		names := table.Row{table.Count(c.ID), table.Text(c.Kind), table.Time(s.Local(c.At)), table.Text(c.By), table.Text(c.Reason)}
		return byUnit(names, table.Row{table.Count(c.Runs)}, c.Change)
	})}
}

// trail is a correction with a page of its runs.
type trail struct {
	usage.CorrectionTotal
	runs page[usage.Corrected]
	// remaining has the ids of those of them that are still in the ledger.
	remaining []int64
}

func (p Pages) readTrail(r *http.Request, c usage.Correction) (*trail, error) {
	ctx, visit := r.Context(), ui.VisitOf(r.Context())
	totals, err := p.Ledger.TotalsOf(ctx, visit.Viewer, visit.Site.ID, c)
	if err != nil {
		return nil, err
	}
	runs, err := p.Ledger.CorrectedRuns(ctx, visit.Viewer, visit.Site.ID, c.ID, placeOf(r), pageSize+1)
	if err != nil {
		return nil, err
	}
	id := func(c usage.Corrected) int64 { return c.Run }
	listed := cut(link.Correction(visit.Site.ID, c.ID), placeOf(r), runs, id)
	remaining, err := p.Ledger.RunsByID(ctx, visit.Viewer, job.Each(listed.items, id))
	return &trail{totals[0], listed, job.Each(remaining, func(run usage.Run) int64 { return run.ID })}, err
}

func (p Pages) trailFile(r *http.Request, c usage.Correction) table.Table {
	const filePage = 1000
	visit := ui.VisitOf(r.Context())
	read := func(after int64) ([]usage.Corrected, int64, error) {
		runs, err := p.Ledger.CorrectedRuns(r.Context(), visit.Viewer, visit.Site.ID, c.ID, after, filePage)
		if len(runs) < filePage {
			return runs, 0, err
		}
		return runs, runs[filePage-1].Run, err
	}
	columns := []string{"correction", "kind", "job", "user", "project", "day", "old_unit", "old_charge", "unit", "charge", "prepaid"}
	return table.Table{Name: "Correction", Columns: columns, Rows: table.Paged(read, func(run usage.Corrected) table.Row {
		return table.Row{
			table.Count(c.ID), table.Text(c.Kind), table.Text(run.JobID), table.Text(run.User), table.Text(run.Project), table.Day(run.Day),
			table.Text(run.From.Unit), table.Amount(run.From.Amount), table.Text(run.To.Unit), table.Amount(run.To.Amount), table.YesNo(run.Prepaid),
		}
	})}
}

type correctionView struct {
	*trail
	// voided is the import of a void.
	voided *usage.ImportRecord
	// stands says that it is a refund which can be taken back.
	stands bool
	undo   *form.Form
}

const formUndo = "undo"

// Correction shows one, with its runs.
func (p Pages) Correction(w http.ResponseWriter, r *http.Request) { p.drawCorrection(w, r, nil) }

func (p Pages) drawCorrection(w http.ResponseWriter, r *http.Request, sent *form.Form) {
	ctx, visit := r.Context(), ui.VisitOf(r.Context())
	c, err := p.Ledger.Correction(ctx, visit.Viewer, visit.Site.ID, form.PathID(r, "correction"))
	if ui.Failed(w, r, err) {
		return
	}
	if ui.WantsFile(r) {
		ui.SendList(w, r, p.trailFile(r, c))
		return
	}
	v := correctionView{undo: sent.Or(formUndo, nil)}
	if v.trail, err = p.readTrail(r, c); ui.Failed(w, r, err) {
		return
	}
	if c.Kind == usage.Void {
		var imports []usage.ImportRecord
		imports, err = p.Ledger.Imports(ctx, visit.Viewer, visit.Site.ID)
		v.voided = job.Find(imports, func(i *usage.ImportRecord) bool { return i.Voided != nil && i.Voided.ID == c.ID })
	} else {
		v.stands, err = p.Ledger.RefundStands(ctx, visit.Viewer, visit.Site.ID, c.ID)
	}
	if !ui.Failed(w, r, err) {
		ui.Render(w, r, sent.Status(), correctionPage(v))
	}
}

// UndoRefund charges a refund's jobs again.
func (p Pages) UndoRefund(w http.ResponseWriter, r *http.Request) {
	f, ok := form.Read(w, r, formUndo)
	if !ok {
		return
	}
	visit := ui.VisitOf(r.Context())
	var done usage.Effect
	undo := func() (err error) {
		done, err = p.Ledger.UndoRefund(r.Context(), visit.Person, visit.Site.ID, form.PathID(r, "correction"), f.Reason())
		return err
	}
	if f.Try(w, r, undo, p.drawCorrection) {
		ui.Done(w, r, link.ForSite(link.Corrections, visit.Site.ID), "Took back the refund of "+job.Count(done.Runs, "job")+".")
	}
}
