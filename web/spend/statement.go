package spend

import (
	"context"
	"net/http"

	"gpuportal/internal/allocation"
	"gpuportal/internal/allocation/statement"
	"gpuportal/internal/table"
	"gpuportal/internal/usage"
	"gpuportal/web/jobs"
	"gpuportal/web/project"
	"gpuportal/web/ui"
)

type statementView struct {
	*statement.Statement
	fault    string
	fresh    usage.Freshness
	unpriced int
	// byUser has the charges of each section.
	byUser [][]usage.Total
}

// readStatement answers the request itself, and returns nil, if it cannot give a statement.
// An address without days means the current period so far.
func (p Pages) readStatement(w http.ResponseWriter, r *http.Request) *statement.Statement {
	ctx := r.Context()
	current := project.Of(r.Context())
	today := current.Standing.Day
	periods, err := p.Projects.Periods(ctx, ui.Viewer(ctx), current.Project)
	if ui.Failed(w, r, err) {
		return nil
	}
	usual := allocation.Span{First: usage.DayOf(today.Time().AddDate(-1, 0, 1)), Last: today}
	if period := nearestPeriod(periods, today); period != nil {
		usual = soFar(*period, today)
	}
	span, err := jobs.Days(r.URL.Query(), usual)
	if err != nil {
		ui.Render(w, r, http.StatusBadRequest, statementPage(statementView{Statement: &statement.Statement{Span: usual}, fault: ui.Sentence(err)}))
		return nil
	}
	st, err := statement.Read(ctx, ui.Viewer(ctx), p.Projects, p.Ledger, current.Project, span)
	if err != nil {
		ui.Fail(w, r, err)
	}
	return st
}

// Statement shows the balances, the entries and each member's charges, to be printed.
func (p Pages) Statement(w http.ResponseWriter, r *http.Request) {
	v := statementView{Statement: p.readStatement(w, r)}
	if v.Statement == nil {
		return
	}
	if err := p.detail(r.Context(), &v); err != nil {
		ui.Fail(w, r, err)
		return
	}
	ui.Render(w, r, http.StatusOK, statementPage(v))
}

func (p Pages) detail(ctx context.Context, v *statementView) error {
	for _, section := range v.Sections {
		totals, err := p.Ledger.Totals(ctx, ui.Viewer(ctx), v.Runs(section.Span), usage.ByUser)
		if err != nil {
			return err
		}
		v.byUser = append(v.byUser, totals)
	}
	unpriced, err := p.Ledger.CountUnpriced(ctx, ui.Viewer(ctx), v.Runs(v.Span))
	if err != nil {
		return err
	}
	v.unpriced = unpriced
	v.fresh, err = p.Ledger.Freshness(ctx, v.Project.Site)
	return err
}

// StatementFile downloads every line of a statement.
func (p Pages) StatementFile(format table.Format) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		st := p.readStatement(w, r)
		if st != nil {
			ui.SendTable(w, r, st.Project.Code+"_"+st.Span.First.String()+"_"+st.Span.Last.String(), format, st.Table(r.Context()))
		}
	}
}
