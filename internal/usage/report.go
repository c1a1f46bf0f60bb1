package usage

// Report counts what an import did.
type Report struct {
	// Imported counts the new runs. Among them, Unmatched have no project or no price, Unpriced have no price, and
	// Flagged have a billing that disagrees with the portal's rate.
	Imported, Unmatched, Unpriced, Flagged int
	// Duplicates counts further records of a run. Among them, Filled added facts, and Disagreements were set aside.
	Duplicates, Filled, Disagreements int
	RejectedRows                      int
	// Charged is the price of the new runs that have one.
	Charged Charged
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
	for _, charged := range other.Charged {
		r.Charged.add(charged.Unit, charged.Amount)
	}
}

func (r *Report) countNew(run *Run, isProject func(string) bool) {
	r.Imported++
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
