package usage

import (
	"fmt"
	"slices"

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

// slot is a run as it will be written. For one that is in the ledger already, stored is how it stands there.
type slot struct {
	// run is nil once it has turned out to be part of another.
	run, stored *Run
	// filled says that a further record has added to it.
	filled bool
	// earlier is the slot before it of the same job.
	earlier *slot
}

// slots has room for every run, so that none moves. Each job's latest leads to its others.
type slots struct {
	all    []slot
	latest map[jobKey]*slot
}

func (s *slots) add(run, stored *Run) {
	key := keyOfJob(&run.Facts)
	s.all = append(s.all, slot{run: run, stored: stored, earlier: s.latest[key]})
	s.latest[key] = &s.all[len(s.all)-1]
}

// of returns the slots of the runs that a record is of, the oldest first.
func (s *slots) of(f *job.Run) (found []*slot) {
	latest := s.latest[keyOfJob(f)]
	if latest == nil {
		return nil
	}
	outline := f.Outline()
	for other := latest; other != nil; other = other.earlier {
		if other.run != nil && other.run.Facts.Outline().SameRun(outline) {
			found = append(found, other)
		}
	}
	slices.Reverse(found)
	return found
}

// plan leaves the batch as it is.
func (b *batch) plan(stored []Run, storedEvents ...job.Run) *plan {
	p := &plan{problems: slices.Clone(b.problems)}
	p.written = make([]db.CopyRunsParams, 0, max(0, len(b.runs)-len(stored)))
	all := events{}.add(storedEvents...).add(b.events...)
	for _, s := range p.merge(b, stored) {
		if s.run == nil {
			continue
		}
		run := b.policy.rephase(s.run, all)
		switch {
		case s.stored == nil:
			p.add(run)
			p.report.countNew(run, b.in.IsProject)
		case s.filled:
			p.replace(s.stored, run)
		case run != s.run:
			p.replace(s.stored, run)
			p.report.Filled++
		}
	}
	p.report.countChanged(p.moves)
	p.report.countHeld(b.held)
	slices.SortStableFunc(p.problems, func(a, b Diagnostic) int { return a.Line - b.Line })
	for _, problem := range p.problems {
		p.report.countDiagnostic(problem)
	}
	return p
}

// merge returns one slot for each run, however many records the ledger and the batch have of it.
func (p *plan) merge(b *batch, stored []Run) []slot {
	most := len(stored) + len(b.runs)
	known := slots{make([]slot, 0, most), make(map[jobKey]*slot, most)}
	for i := range stored {
		known.add(&stored[i], &stored[i])
	}
	for i := range b.runs {
		again, found := known.match(&b.runs[i].Facts, b.policy)
		if len(found) == 0 {
			known.add(&b.runs[i], nil)
			continue
		}
		p.report.Duplicates++
		why := p.takeIn(found, again, b.runs[i].Project, b.policy)
		if why != "" {
			message := fmt.Sprintf("job %s is left as it was: %s", job.Quote(again.ID), why)
			p.problems = append(p.problems, Diagnostic{Disagreement, b.lines[i], message})
		}
	}
	return known.all
}

// match also tries the other reading of the hour that repeats, where one of two records cannot say which it means.
func (s *slots) match(f *job.Run, p policy) (*job.Run, []*slot) {
	found := s.of(f)
	twin, repeated := p.twinStart(f.Start)
	if found != nil || !repeated {
		return f, found
	}
	shifted := *f
	shifted.Start, shifted.End = twin, f.End.Add(twin.Sub(f.Start))
	return &shifted, slices.DeleteFunc(s.of(&shifted), func(other *slot) bool {
		return !other.run.Facts.Start.Equal(twin) || !f.HourInDoubt && !other.run.Facts.HourInDoubt
	})
}

// takeIn gives the first of some slots the facts that only a further record has, and joins to it those of the rest
// that the record shows to be the same run. If any of them disagree, it changes nothing and says how.
func (p *plan) takeIn(found []*slot, again *job.Run, project string, policy policy) (disagreement string) {
	s := found[0]
	run := *s.run
	var m merger
	m.merge(&run.Facts, *again)
	// The same record gives a code once the site says where its codes are.
	fill(&m, &run.Project, project)
	var parts []*slot
	for _, other := range found[1:] {
		if run.Facts.Outline().SameRun(other.run.Facts.Outline()) {
			m.merge(&run.Facts, other.run.Facts)
			parts = append(parts, other)
		}
	}
	changed := m.filled || m.noted || parts != nil
	narrower := !again.Start.Equal(run.Facts.Start) || !again.End.Equal(run.Facts.End) || again.Use != run.Facts.Use
	p.repeated(s.stored, again, changed || narrower || m.disagreement != "")
	if m.disagreement != "" || !changed {
		return m.disagreement
	}
	for _, part := range parts {
		p.absorb(s, &run, part)
	}
	if !run.Facts.End.Equal(s.run.Facts.End) {
		run.Day = DayOf(policy.current().Site.Local(run.Facts.End))
	}
	if m.filled || parts != nil || !run.Priced() {
		policy.price(&run)
	} else if run.Facts.Use != s.run.Facts.Use {
		policy.remeasure(&run)
	}
	s.run, s.filled = &run, true
	p.report.Filled++
	return ""
}

// absorb takes away a run that was only a part of another, which keeps its refund and its records.
func (p *plan) absorb(into *slot, run *Run, part *slot) {
	if part.run.Unit == run.Unit {
		run.Refunded = run.Refunded.Add(part.run.Refunded)
	}
	run.RefundedWhole = run.RefundedWhole && part.run.RefundedWhole
	if part.stored == nil {
		p.report.Duplicates++
		p.repeated(into.stored, &part.run.Facts, true)
	} else {
		p.remove(part.stored)
		p.joined(into.stored, part.stored)
	}
	part.run = nil
}
