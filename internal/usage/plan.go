package usage

import (
	"fmt"
	"slices"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
)

// plan is what a batch does to a ledger that holds some of its runs already.
type plan struct {
	changes
	repeats []repeat
	report  Report
	// number is that of the import, once the plan is written.
	number   int
	problems []Diagnostic
}

type runKey struct {
	server, id string
	start      int64
}

func keyAt(f *job.Run, start time.Time) runKey { return runKey{f.Server, f.ID, start.Unix()} }

// slot is a run as it will be written. For one that is in the ledger already, stored is how it stands there.
type slot struct {
	run, stored *Run
	filled      bool
}

// plan leaves the batch as it is.
func (b *batch) plan(stored []Run) *plan {
	p := &plan{problems: slices.Clone(b.problems)}
	p.written = make([]db.CopyRunsParams, 0, max(0, len(b.runs)-len(stored)))
	for _, s := range p.merge(b, stored) {
		if s.stored == nil {
			p.add(s.run)
			p.report.countNew(s.run, b.in.IsProject)
		} else if s.filled {
			p.replace(s.stored, s.run)
		}
	}
	p.report.countHeld(b.held)
	slices.SortStableFunc(p.problems, func(a, b Diagnostic) int { return a.Line - b.Line })
	for _, problem := range p.problems {
		p.report.countDiagnostic(problem)
	}
	return p
}

// merge returns one slot for each run, however many records the ledger and the batch have of it.
func (p *plan) merge(b *batch, stored []Run) []slot {
	slots := make([]slot, 0, len(stored)+len(b.runs))
	known := make(map[runKey]int, cap(slots))
	for i := range stored {
		known[keyAt(&stored[i].Facts, stored[i].Facts.Start)] = len(slots)
		slots = append(slots, slot{run: &stored[i], stored: &stored[i]})
	}
	for i := range b.runs {
		again := b.runs[i].Facts
		at, seen := known[keyAt(&again, again.Start)]
		if twin, repeated := b.policy.twinStart(again.Start); repeated && !seen {
			// One of the two records cannot say which of the repeated hours it means.
			at, seen = known[keyAt(&again, twin)]
			if seen && (again.HourInDoubt || slots[at].run.Facts.HourInDoubt) {
				again.Start, again.End = twin, again.End.Add(twin.Sub(again.Start))
			} else {
				seen = false
			}
		}
		if !seen {
			known[keyAt(&again, again.Start)] = len(slots)
			slots = append(slots, slot{run: &b.runs[i]})
			continue
		}
		p.report.Duplicates++
		before := slots[at].run
		why := slots[at].takeIn(again, b.runs[i].Project, b.policy, &p.report)
		p.repeated(slots[at].stored, again, why != "" || slots[at].run != before)
		if why != "" {
			message := fmt.Sprintf("job %s is left as it was: %s", job.Quote(again.ID), why)
			p.problems = append(p.problems, Diagnostic{Disagreement, b.lines[i], message})
		}
	}
	return slots
}

// takeIn fills in the facts that only a second record has, unless the two disagree, when it says how.
func (s *slot) takeIn(again job.Run, project string, p policy, report *Report) string {
	facts, m := merge(s.run.Facts, again)
	run := *s.run
	run.Facts = facts
	// The same record gives a code once the site says where its codes are.
	fill(&m, &run.Project, project)
	if m.disagreement != "" || !m.filled {
		return m.disagreement
	}
	p.price(&run)
	s.run, s.filled = &run, true
	report.Filled++
	return ""
}
