package statement

import (
	"context"
	"strings"
	"time"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/table"
	"gpuportal/internal/usage"
)

// line is one row of a statement's file.
type line struct {
	period, kind, unit, note  string
	day                       usage.Day
	awarded, charged, balance table.Cell
	run                       *usage.Run
}

// eachLine writes the whole statement in order of day. Balances follow the lines that are written, so a file adds up
// even if an import runs meanwhile.
func (st *Statement) eachLine(ctx context.Context, write func(line) error) error {
	for _, section := range st.Sections {
		w := sectionWriter{Section: Section{Stretch: section.Stretch, Entries: section.Entries}, write: write}
		w.Accounts = job.Each(section.Accounts, func(a Account) Account { return Account{Unit: a.Unit, Opening: a.Opening} })
		w.balances("balance brought forward", w.First)
		for run, err := range st.ledger.Walk(ctx, st.viewer, st.Runs(section.Span)) {
			if err != nil {
				return err
			}
			w.entriesUpTo(run.Day)
			w.charge(&run)
			if w.err != nil {
				return w.err
			}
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
		l := line{kind: e.Kind.String(), day: e.Day, unit: e.Unit, awarded: table.Amount(e.Amount), note: e.Reason}
		if e.Kind == allocation.Prepaid {
			l.awarded, l.charged = table.Cell{}, table.Amount(job.Amount{}.Sub(e.Amount))
		}
		w.put(l)
	}
}

func (w *sectionWriter) charge(run *usage.Run) {
	l := line{kind: "run with no price", day: run.Day, run: run, note: run.Reason}
	if run.Priced() {
		a := w.account(run.Unit)
		a.Charged = a.Charged.Add(run.Drawn())
		l.kind, l.unit, l.charged = "run", run.Unit, table.Amount(run.Drawn())
	}
	if run.Prepaid {
		l.note = "inside a prepaid block; its price is " + run.Amount.String()
	}
	w.put(l)
}

var columns = []string{
	"period", "date", "kind", "unit", "awarded", "charged", "balance",
	"job", "name", "user", "queue", "hardware", "started", "ended", "seconds", "gpus_held", "ending", "note",
}

// Table has every line of the statement, which it reads from the ledger as it is written.
func (st *Statement) Table(ctx context.Context) table.Table {
	return table.Table{Name: "Statement", Columns: columns, Rows: func(write func(table.Row) error) error {
		return st.eachLine(ctx, func(l line) error { return write(st.row(l)) })
	}}
}

func (st *Statement) row(l line) table.Row {
	row := make(table.Row, 0, len(columns))
	row = append(row, table.Text(l.period), table.Day(l.day), table.Text(l.kind), table.Text(l.unit), l.awarded, l.charged, l.balance)
	if l.run != nil {
		f := &l.run.Facts
		var gpus table.Cell
		if l.run.HeldGPUs.Set {
			gpus = table.Amount(l.run.HeldCards().Round(job.ChargePlaces))
		}
		row = append(row, table.Text(f.ID), table.Text(f.Name), table.Text(f.User), table.Text(f.Queue), table.Text(l.run.Model),
			table.Time(st.Site.Local(f.Start)), table.Time(st.Site.Local(f.End)), table.Count(f.Duration()/time.Second), gpus,
			table.Text(strings.ReplaceAll(string(f.EndState), "_", " ")))
	}
	row = row[:len(columns)]
	row[len(row)-1] = table.Text(l.note)
	return row
}
