package ledger

import (
	"cmp"
	"context"
	"net/http"

	"github.com/go-chi/chi/v5"

	"gpuportal/internal/books"
	"gpuportal/internal/errcode"
	"gpuportal/internal/table"
	"gpuportal/internal/usage"
	"gpuportal/web/form"
	"gpuportal/web/jobs"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

const formMonth = "month"

// Months serves the pages about a site's months, and its export.
type Months struct{ Books *books.Store }

// List shows each month's state, and the form for an export of any days.
func (p Months) List(w http.ResponseWriter, r *http.Request) { p.drawList(w, r, "") }

func (p Months) drawList(w http.ResponseWriter, r *http.Request, fault string) {
	ctx := r.Context()
	months, err := p.Books.Months(ctx, ui.Viewer(ctx), ui.VisitOf(ctx).Site.ID)
	switch {
	case ui.Failed(w, r, err):
	case fault != "":
		ui.Render(w, r, http.StatusBadRequest, monthsPage(months, fault))
	case ui.WantsFile(r):
		ui.SendList(w, r, monthsTable(ui.VisitOf(ctx).Site, months))
	default:
		ui.Render(w, r, http.StatusOK, monthsPage(months, ""))
	}
}

func lastMonth(ctx context.Context) books.Month {
	visit := ui.VisitOf(ctx)
	return books.MonthOf(usage.DayOf(visit.Site.Local(visit.Now))) - 1
}

// Export downloads what the site was charged. An address without days means last month.
func (p Months) Export(w http.ResponseWriter, r *http.Request) {
	ctx, query := r.Context(), r.URL.Query()
	span, err := jobs.Days(query, lastMonth(ctx).Span())
	format, formatErr := table.ParseFormat(cmp.Or(query.Get(link.KeyFormat), string(table.CSV)))
	if err := cmp.Or(err, formatErr); err != nil {
		p.drawList(w, r, ui.Sentence(err))
		return
	}
	export, err := p.Books.Export(ctx, ui.Viewer(ctx), ui.VisitOf(ctx).Site.ID, span, cmp.Or(books.Grouping(query.Get("by")), books.ByProject))
	if ui.Failed(w, r, err) {
		return
	}
	file, err := export.File(format)
	if !ui.Failed(w, r, err) {
		ui.Attach(w, export.FileName(format), format.MediaType())
		_, _ = w.Write(file) //nolint:gosec // It is a download, whose type is set.
	}
}

type monthView struct {
	books.MonthStatus
	export     books.Export
	checklist  books.Checklist
	statements []books.Issued
}

// Show gives a month's totals and checklist, and any statements.
func (p Months) Show(w http.ResponseWriter, r *http.Request) { p.draw(w, r, nil) }

func (p Months) draw(w http.ResponseWriter, r *http.Request, sent *form.Form) {
	v, err := p.read(r)
	switch {
	case ui.Failed(w, r, err):
	case ui.WantsFile(r):
		ui.SendList(w, r, statementsTable(v.statements))
	default:
		ui.Render(w, r, sent.Status(), monthPage(v, sent.Or(formMonth, nil)))
	}
}

func (p Months) read(r *http.Request) (v monthView, err error) {
	ctx := r.Context()
	viewer, siteID := ui.Viewer(ctx), ui.VisitOf(ctx).Site.ID
	month, err := monthOf(r)
	if err != nil {
		return v, err
	}
	if v.MonthStatus, err = p.Books.Month(ctx, viewer, siteID, month); err != nil {
		return v, err
	}
	if v.checklist, err = p.Books.Checklist(ctx, viewer, siteID, month); err != nil {
		return v, err
	}
	if v.export, err = p.Books.Export(ctx, viewer, siteID, month.Span(), books.ByProject); err != nil {
		return v, err
	}
	v.statements, err = p.Books.StatementsIn(ctx, viewer, siteID, month)
	return v, err
}

func monthOf(r *http.Request) (books.Month, error) {
	month, err := books.ParseMonth(chi.URLParam(r, "month"))
	if err != nil {
		return 0, errcode.ErrNotFound
	}
	return month, nil
}

// Close closes a month.
func (p Months) Close(w http.ResponseWriter, r *http.Request) {
	p.change(w, r, func(visit *ui.Visit, month books.Month, _ *form.Form) (string, error) {
		closings, err := p.Books.Close(r.Context(), visit.Person, visit.Site.ID, month)
		return books.Outcome(month, closings), err
	})
}

// Reopen undoes the latest closing.
func (p Months) Reopen(w http.ResponseWriter, r *http.Request) {
	p.change(w, r, func(visit *ui.Visit, month books.Month, f *form.Form) (string, error) {
		undone, err := p.Books.Reopen(r.Context(), visit.Person, visit.Site.ID, month, f.Reason())
		return undone.String() + ".", err
	})
}

func (p Months) change(w http.ResponseWriter, r *http.Request, change func(*ui.Visit, books.Month, *form.Form) (string, error)) {
	month, err := monthOf(r)
	if ui.Failed(w, r, err) {
		return
	}
	f, ok := form.Read(w, r, formMonth)
	visit := ui.VisitOf(r.Context())
	var done string
	try := func() (err error) {
		done, err = change(visit, month, f)
		return err
	}
	if ok && f.Try(w, r, try, p.draw) {
		ui.Done(w, r, link.Month(visit.Site.ID, month, ""), done)
	}
}

// remedyOf returns the page on which an item of a checklist is looked into, and the words of its link.
func remedyOf(check books.Check, siteID string, list books.Checklist) (address, label string) {
	days := usage.Filter{Site: siteID, From: list.Span.First, To: list.Span.Last}
	switch check {
	case books.NoProject, books.NoPrice, books.Unfunded, books.Held:
		return link.ForSite(link.UnmatchedRuns, siteID), "See what is unmatched"
	case books.Flagged:
		return runsAddress(usage.RunFilter{Filter: days, Flagged: true}), "List the runs"
	case books.NoCostCentre:
		return link.ForSite(link.AdminProjects, siteID), "List the projects"
	case books.AssumedRate:
		return link.Queues(siteID), "See the rates"
	default:
		return link.ForSite(link.UsageImport, siteID), "See the imports"
	}
}
