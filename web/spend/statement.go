package spend

import (
	"net/http"
	"strconv"

	"gpuportal/internal/allocation"
	"gpuportal/internal/books"
	"gpuportal/internal/table"
	"gpuportal/internal/usage"
	"gpuportal/web/form"
	"gpuportal/web/jobs"
	"gpuportal/web/project"
	"gpuportal/web/ui"
)

// Statements serves a project's statements, after project.Load.
type Statements struct {
	Pages
	Books *books.Store
}

type statementView struct {
	// Statement is empty if there is a fault.
	books.Statement
	span   allocation.Span
	fault  string
	fresh  usage.Freshness
	issued []books.Issued
}

// read answers the request itself if it cannot give a statement.
// An address with neither a number nor days means the current period so far.
func (p Statements) read(w http.ResponseWriter, r *http.Request) (st books.Statement, ok bool) {
	ctx, query := r.Context(), r.URL.Query()
	current := project.Of(ctx)
	if query.Has("number") {
		st, err := p.Books.Numbered(ctx, ui.Viewer(ctx), current.Project, int(form.ID(query.Get("number"))))
		return st, !ui.Failed(w, r, err)
	}
	today := current.Standing.Day
	periods, err := p.Projects.Periods(ctx, ui.Viewer(ctx), current.Project)
	if ui.Failed(w, r, err) {
		return st, false
	}
	usual := allocation.Span{First: usage.DayOf(today.Time().AddDate(-1, 0, 1)), Last: today}
	if period := nearestPeriod(periods, today); period != nil {
		usual = soFar(*period, today)
	}
	span, err := jobs.Days(query, usual)
	if err != nil {
		ui.Render(w, r, http.StatusBadRequest, statementPage(statementView{span: usual, fault: ui.Sentence(err)}))
		return st, false
	}
	st, err = p.Books.Statement(ctx, ui.Viewer(ctx), current.Project, span)
	return st, !ui.Failed(w, r, err)
}

// Show has the balances, the entries and each member's charges, to be printed, and lists the numbered statements.
func (p Statements) Show(w http.ResponseWriter, r *http.Request) {
	ctx := r.Context()
	st, ok := p.read(w, r)
	if !ok {
		return
	}
	issued, err := p.Books.StatementsOf(ctx, ui.Viewer(ctx), project.Of(ctx).Project)
	if ui.Failed(w, r, err) {
		return
	}
	fresh, err := p.Ledger.Freshness(ctx, st.Site)
	if !ui.Failed(w, r, err) {
		ui.Render(w, r, http.StatusOK, statementPage(statementView{Statement: st, span: st.Span, fresh: fresh, issued: issued}))
	}
}

// File downloads every line of a statement.
func (p Statements) File(format table.Format) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		st, ok := p.read(w, r)
		if !ok {
			return
		}
		name := st.Project.Code + "_" + st.Span.First.String() + "_" + st.Span.Last.String()
		if st.Number > 0 {
			name += "_statement_" + strconv.Itoa(st.Number)
		}
		ui.SendTable(w, r, name, format, st.Table(r.Context()))
	}
}
