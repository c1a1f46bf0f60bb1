package usage

import (
	"cmp"

	"gpuportal/internal/job"
)

// Report counts what an import did. It is stored as JSON under these names.
type Report struct {
	// Imported counts the new runs. Among them, Unmatched have no project or no price, Unpriced have no price, and
	// Flagged have a billing that disagrees with the portal's rate.
	Imported, Unmatched, Unpriced, Flagged int
	// Duplicates counts further records of a run. Among them, Filled added facts, and Disagreements were set aside.
	Duplicates, Filled, Disagreements int
	RejectedRows                      int
	// Charged is the price of the new runs that have one.
	Charged Charged
	// Changed counts the runs that the ledger had, and whose charge a further record changed. ChangedBy is below zero for less.
	Changed   int
	ChangedBy Charged
	// First and Last are the days on which the earliest and the latest of its runs ended, new or not.
	First, Last Day
	// Held are the runs that were kept and not charged.
	Held []Held
}

// Add counts another report in.
func (r *Report) Add(other Report) {
	r.Imported += other.Imported
	r.Unmatched += other.Unmatched
	r.Unpriced += other.Unpriced
	r.Flagged += other.Flagged
	r.Duplicates += other.Duplicates
	r.Filled += other.Filled
	r.Disagreements += other.Disagreements
	r.RejectedRows += other.RejectedRows
	r.Changed += other.Changed
	r.Charged.AddAll(other.Charged)
	r.ChangedBy.AddAll(other.ChangedBy)
	r.reach(other.First)
	r.reach(other.Last)
	for _, held := range other.Held {
		r.hold(held)
	}
}

func (r *Report) reach(day Day) {
	if day != 0 {
		r.First, r.Last = min(cmp.Or(r.First, day), day), max(r.Last, day)
	}
}

func (r *Report) countNew(run *Run, isProject func(string) bool) {
	r.Imported++
	r.reach(run.Day)
	if run.Priced() {
		r.Charged.add(run.Unit, run.Amount)
	} else {
		r.Unpriced++
	}
	if !run.Priced() || isProject == nil || !isProject(run.Project) {
		r.Unmatched++
	}
	if run.ExpectedBilling.Set {
		r.Flagged++
	}
}

func (r *Report) countChanged(moves []move) {
	for _, m := range moves {
		if m.old == nil {
			continue
		}
		if given := (Change{m.old, m.run}).givenBack(); !given.isZero() {
			r.Changed++
			r.ChangedBy.AddAll(given.negated())
		}
	}
}

// Changes says in a sentence what the import did to charges that the ledger had, or nothing.
func (r *Report) Changes() string {
	if r.Changed == 0 {
		return ""
	}
	return "Further records change the charge of " + job.Count(r.Changed, "earlier run") + ", by " + r.ChangedBy.Exact() + " in all."
}

func (r *Report) countDiagnostic(p Diagnostic) {
	switch p.Kind {
	case RejectedRow:
		r.RejectedRows++
	case Disagreement:
		r.Disagreements++
	case Notice:
	}
}

// Diagnostic is something in an import's input that someone should look at.
type Diagnostic struct {
	Kind DiagnosticKind
	// Line is the line of the file, or the place in a list of runs, from 1.
	Line    int
	Message string
}

// DiagnosticKind says what became of the input that a Diagnostic is about.
type DiagnosticKind string

// The kinds. A Notice is about input that went in all the same.
const (
	RejectedRow  DiagnosticKind = "rejected_row"
	Disagreement DiagnosticKind = "disagreement"
	Notice       DiagnosticKind = "notice"
)
