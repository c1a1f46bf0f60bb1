package spend

import (
	"context"
	"io"
	"net/http"
	"strings"
	"time"
	"unicode"

	"gpuportal/internal/allocation"
	"gpuportal/internal/allocation/statement"
	"gpuportal/internal/usage"
	"gpuportal/web/jobs"
	"gpuportal/web/link"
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

// StatementCSV downloads every line of a statement.
func (p Pages) StatementCSV(w http.ResponseWriter, r *http.Request) {
	p.download(w, r, ".csv", "text/csv; charset=utf-8", (*statement.Statement).WriteCSV)
}

// StatementXLSX downloads the same lines as a workbook.
func (p Pages) StatementXLSX(w http.ResponseWriter, r *http.Request) {
	p.download(w, r, ".xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", (*statement.Statement).WriteXLSX)
}

func (p Pages) download(w http.ResponseWriter, r *http.Request, extension, mediaType string, write func(*statement.Statement, context.Context, io.Writer) error) {
	st := p.readStatement(w, r)
	if st == nil {
		return
	}
	code := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '-'
	}, st.Project.Code)
	name := code + "_" + st.Span.First.String() + "_" + st.Span.Last.String() + extension
	ui.Attach(w, name, mediaType)
	if err := write(st, r.Context(), timeoutWriter{w}); err != nil {
		ui.VisitOf(r.Context()).Log.WarnContext(r.Context(), "a statement was cut off", "path", link.Statement(st.Project.ID), "error", err)
		// A file that merely stopped would pass for a whole one.
		panic(http.ErrAbortHandler)
	}
}

// timeoutWriter gives up on a download that has stalled, since it holds a database connection.
type timeoutWriter struct{ http.ResponseWriter }

func (w timeoutWriter) Write(p []byte) (int, error) {
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(time.Minute)) // Without one, it just waits.
	return w.ResponseWriter.Write(p)
}
