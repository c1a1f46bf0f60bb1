package jobs

import (
	"net/http"
	"strings"
	"time"

	"github.com/a-h/templ"

	"gpuportal/internal/job"
	"gpuportal/internal/table"
	"gpuportal/internal/usage"
	"gpuportal/web/ui"
)

// filePage is how many runs a download reads at a time.
const filePage = 1000

var runColumns = []string{
	"site", "job", "name", "user", "project", "queue", "qos", "hardware", "started", "ended", "day", "seconds", "gpus_held", "ending",
	"unit", "price", "refunded", "charged", "note",
}

// Send answers with a page that draws the list or, if a file is asked for, with every run that matches.
func (l *List) Send(w http.ResponseWriter, r *http.Request, ledger *usage.Ledger, page templ.Component) {
	if l.fault != "" {
		ui.Render(w, r, http.StatusBadRequest, page)
		return
	}
	visit := ui.VisitOf(r.Context())
	read := func(from usage.Cursor) ([]usage.Run, usage.Cursor, error) {
		found, err := ledger.RunsOfAny(r.Context(), visit.Viewer, l.filters(), from, filePage)
		return found.Runs, found.Next, err
	}
	ui.RenderOrSend(w, r, page, table.Table{Name: "Jobs", Columns: runColumns, Rows: table.Paged(read, func(run usage.Run) table.Row {
		s, f := visit.SiteByID(run.Site), &run.Facts
		return table.Row{
			table.Text(run.Site), table.Text(f.ID), table.Text(f.Name), table.Text(f.User), table.Text(run.Project), table.Text(f.Queue),
			table.Text(f.QoS), table.Text(run.Model), table.Time(s.Local(f.Start)), table.Time(s.Local(f.End)), table.Day(run.Day),
			table.Count(f.Duration() / time.Second), table.AmountIf(run.HeldCards().Round(job.ChargePlaces), run.HeldGPUs.Set),
			table.Text(endStateWords(f.EndState)), table.Text(run.Unit), table.AmountIf(run.Amount, run.Priced()),
			table.AmountIf(run.Refunded, run.Priced()), table.AmountIf(run.Drawn(), run.Priced()), table.Text(l.note(&run)),
		}
	})})
}

// note says in words what the list shows in badges.
func (l *List) note(run *usage.Run) string {
	notes := job.Each(l.flags(run), func(f flag) string { return f.brief })
	if !run.Priced() {
		notes = append(notes, run.Reason)
	}
	if run.Prepaid {
		notes = append(notes, "prepaid")
	}
	if refund := refundWords(run); refund != "" {
		notes = append(notes, refund)
	}
	return strings.Join(notes, "; ")
}
