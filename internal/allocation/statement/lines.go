package statement

import (
	"context"
	"strings"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/table"
	"gpuportal/internal/usage"
)

// Columns are those of a statement's file.
var Columns = []string{
	"period", "date", "kind", "unit", "awarded", "charged", "balance",
	"job", "name", "user", "queue", "hardware", "started", "ended", "seconds", "gpus_held", "ending", "note", "own_date", "statement",
}

const linesAtOnce = 1000

// line is one row of a statement's file.
type line struct {
	period, kind, unit, note  string
	day, ownDay               usage.Day
	awarded, charged, balance table.Cell
	run                       *db.WalkStatementLinesRow
}

// WriteRows writes each section in order of day, and reads its job lines as it goes. Balances follow the lines that are written,
// so a file adds up even if an import has run since the statement was drawn up.
func (st *Statement) WriteRows(ctx context.Context, q *db.Queries, write func(table.Row) error) error {
	for _, section := range st.Sections {
		w := sectionWriter{Section: section, write: func(l line) error { return write(st.row(l)) }}
		w.Accounts = job.Each(section.Accounts, func(a Account) Account { return Account{Unit: a.Unit, Opening: a.Opening} })
		w.balances("balance brought forward", w.First)
		next := db.WalkStatementLinesParams{
			SiteID: st.Site, ProjectID: st.Project.ID, FirstOwnDay: w.Whole.First.SQLDate(), LastOwnDay: w.Whole.Last.SQLDate(),
			AfterDay: w.First.SQLDate(), LastDay: w.Last.SQLDate(), RowLimit: linesAtOnce,
		}
		for more := true; more && w.err == nil; {
			runs, err := q.WalkStatementLines(ctx, next)
			if err != nil {
				return err
			}
			for _, run := range runs {
				w.charge(&run)
				next.AfterDay, next.AfterEnd, next.AfterID = run.BookedDay, run.EndedAt, run.ID
			}
			more = len(runs) == linesAtOnce
		}
		w.entriesUpTo(w.Last)
		w.balances("closing balance", w.Last)
		if w.err != nil {
			return w.err
		}
	}
	return nil
}

// sectionWriter adds a section up anew as it writes, and keeps the first error.
type sectionWriter struct {
	Section
	write func(line) error
	err   error
}

func (w *sectionWriter) put(l line) {
	l.period = "unfunded"
	if w.Period != nil {
		l.period = w.Period.First.String() + " to " + w.Period.Last.String()
		if l.unit != "" {
			l.balance = table.Amount(w.account(l.unit).Closing())
		}
	}
	if w.err == nil {
		w.err = w.write(l)
	}
}

func (w *sectionWriter) balances(kind string, day usage.Day) {
	if w.Period == nil {
		return
	}
	for _, a := range w.Accounts {
		w.put(line{kind: kind, day: day, unit: a.Unit})
	}
}

func (w *sectionWriter) entriesUpTo(day usage.Day) {
	for ; len(w.Entries) > 0 && w.Entries[0].Day <= day; w.Entries = w.Entries[1:] {
		e := w.Entries[0]
		w.account(e.Unit).enter(e)
		l := line{kind: e.Kind.String(), day: e.Day, ownDay: e.OwnDay, unit: e.Unit, awarded: table.Amount(e.Amount), note: e.Reason}
		if e.Kind == allocation.Prepaid {
			l.awarded, l.charged = table.Cell{}, table.Amount(e.Amount.Neg())
		}
		w.put(l)
	}
}

func (w *sectionWriter) charge(run *db.WalkStatementLinesRow) {
	l := line{kind: "run with no price", day: usage.DayOfSQL(run.BookedDay), ownDay: usage.DayOfSQL(run.Day), run: run, note: run.Note}
	w.entriesUpTo(l.day)
	if run.Unit != "" {
		a := w.account(run.Unit)
		a.Charged = a.Charged.Add(run.Amount)
		l.kind, l.unit, l.charged = LineKind(run.Kind).String(), run.Unit, table.Amount(run.Amount)
	}
	w.put(l)
}

func (st *Statement) row(l line) table.Row {
	row := make(table.Row, 0, len(Columns))
	row = append(row, table.Text(l.period), table.Day(l.day), table.Text(l.kind), table.Text(l.unit), l.awarded, l.charged, l.balance)
	if l.run != nil {
		run, zone := l.run, st.Zone.Location()
		var gpus table.Cell
		if run.Cards != nil {
			gpus = table.Amount(run.Cards.Round(job.ChargePlaces))
		}
		row = append(row, table.Text(run.JobID), table.Text(run.Name), table.Text(run.UserName), table.Text(run.Queue), table.Text(run.Model),
			table.Time(run.StartedAt.In(zone)), table.Time(run.EndedAt.In(zone)), table.Count(run.Seconds), gpus,
			table.Text(strings.ReplaceAll(run.EndState, "_", " ")))
	}
	var ownDay, number table.Cell
	if l.ownDay < l.day {
		ownDay = table.Day(l.ownDay)
	}
	if st.Number > 0 {
		number = table.Count(st.Number)
	}
	last := table.Row{table.Text(l.note), ownDay, number}
	return append(row[:len(Columns)-len(last)], last...)
}
