package statement

import (
	"context"
	"strings"
	"time"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

// line is one row of a statement's file.
type line struct {
	period, kind, unit, note  string
	day                       usage.Day
	awarded, charged, balance *job.Amount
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
			l.balance = new(w.account(l.unit).Closing())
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
		l := line{kind: e.Kind.String(), day: e.Day, unit: e.Unit, awarded: &e.Amount, note: e.Reason}
		if e.Kind == allocation.Prepaid {
			l.awarded, l.charged = nil, new(job.Amount{}.Sub(e.Amount))
		}
		w.put(l)
	}
}

func (w *sectionWriter) charge(run *usage.Run) {
	l := line{kind: "run with no price", day: run.Day, run: run, note: run.Reason}
	if run.Priced() {
		a := w.account(run.Unit)
		a.Charged = a.Charged.Add(run.Drawn())
		l.kind, l.unit, l.charged = "run", run.Unit, new(run.Drawn())
	}
	if run.Prepaid {
		l.note = "inside a prepaid block; its price is " + run.Amount.String()
	}
	w.put(l)
}

// column is one of the file's columns, with its width in a workbook.
type column struct {
	title string
	width float64
}

var columns = []column{
	{"period", 24}, {"date", 12}, {"kind", 23}, {"unit", 11}, {"awarded", 14}, {"charged", 14}, {"balance", 16},
	{"job", 12}, {"name", 22}, {"user", 12}, {"queue", 14}, {"hardware", 12}, {"started", 26}, {"ended", 26},
	{"seconds", 9}, {"gpus_held", 11}, {"ending", 14}, {"note", 40},
}

// cell holds text, a number or a date, or nothing.
type cell struct {
	text   string
	number *job.Amount
	day    usage.Day
}

// cells lays a line out under columns.
func (st *Statement) cells(l line) []cell {
	cells := make([]cell, 0, len(columns))
	cells = append(cells, cell{text: l.period}, cell{day: l.day}, cell{text: l.kind}, cell{text: l.unit},
		cell{number: l.awarded}, cell{number: l.charged}, cell{number: l.balance})
	if l.run != nil {
		f := &l.run.Facts
		var gpus *job.Amount
		if l.run.HeldGPUs.Set {
			gpus = new(l.run.HeldCards().Round(job.ChargePlaces))
		}
		cells = append(cells, cell{text: f.ID}, cell{text: f.Name}, cell{text: f.User}, cell{text: f.Queue}, cell{text: l.run.Model},
			cell{text: st.Site.Local(f.Start).Format(time.RFC3339)}, cell{text: st.Site.Local(f.End).Format(time.RFC3339)},
			cell{number: new(job.Whole(int64(f.Duration() / time.Second)))}, cell{number: gpus},
			cell{text: strings.ReplaceAll(string(f.EndState), "_", " ")})
	}
	cells = cells[:len(columns)]
	cells[len(cells)-1].text = l.note
	return cells
}
