// Package statement writes a project's account for any span of days: what it opened with, what changed, and what was left.
package statement

import (
	"context"
	"slices"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// Statement is a project's account over a span. Each award period has balances of its own, so each has a section.
type Statement struct {
	Site     *site.Site
	Project  allocation.Project
	Span     allocation.Span
	Sections []Section

	ledger *usage.Ledger
	viewer access.Viewer
}

// Stretch is days that all lie in one award period, or all in none.
type Stretch struct {
	allocation.Span
	// Period is nil for days whose runs are unfunded.
	Period *allocation.Period
}

// Section is the account over one stretch.
type Section struct {
	Stretch
	// Accounts has one for each unit in use. Where there is no period, they have only runs.
	Accounts []Account
	Entries  []Entry
}

// Account adds up a section in one unit.
type Account struct {
	Unit string
	// Prepaid is what blocks cost, and Charged what runs drew.
	Opening, Awarded, Prepaid, Charged job.Amount
	Runs                               int64
}

func (a *Account) enter(e Entry) {
	if e.Kind == allocation.Prepaid {
		a.Prepaid = a.Prepaid.Sub(e.Amount)
	} else {
		a.Awarded = a.Awarded.Add(e.Amount)
	}
}

// Closing is the balance at the end of the section.
func (a Account) Closing() job.Amount { return a.Opening.Add(a.Awarded).Sub(a.Prepaid).Sub(a.Charged) }

// Entry is a change to the award, on the day from which it counts.
type Entry struct {
	allocation.Entry
	Day usage.Day
}

// Stretches divides a span among periods, which are in order, and the gaps between them.
func Stretches(span allocation.Span, periods []allocation.Period) []Stretch {
	var stretches []Stretch
	next := span.First
	add := func(last usage.Day, period *allocation.Period) {
		last = min(last, span.Last)
		if next <= last {
			stretches, next = append(stretches, Stretch{allocation.Span{First: next, Last: last}, period}), last+1
		}
	}
	for i, period := range periods {
		add(period.First-1, nil)
		add(period.Last, &periods[i])
	}
	add(span.Last, nil)
	return stretches
}

// Read adds up a project's statement from its entries and the daily totals.
func Read(ctx context.Context, v access.Viewer, projects *allocation.Store, ledger *usage.Ledger, p allocation.Project, span allocation.Span) (*Statement, error) {
	periods, err := projects.Periods(ctx, v, p)
	if err != nil {
		return nil, err
	}
	entries, err := projects.Entries(ctx, v, p)
	if err != nil {
		return nil, err
	}
	s := projects.Site(p)
	st := &Statement{Site: s, Project: p, Span: span, ledger: ledger, viewer: v}
	for _, stretch := range Stretches(span, periods) {
		section := Section{Stretch: stretch}
		if stretch.Period != nil {
			section.account(s.Unit)
			section.enter(dated(s, *stretch.Period, entries))
		}
		if err := st.addRuns(ctx, &section); err != nil {
			return nil, err
		}
		st.Sections = append(st.Sections, section)
	}
	return st, nil
}

// Runs chooses the project's runs that ended in a span.
func (st *Statement) Runs(span allocation.Span) usage.Filter {
	return usage.Filter{Site: st.Project.Site, Project: job.Some(st.Project.Code), From: span.First, To: span.Last}
}

// dated returns a period's entries in order. Each counts from the day it was made, or the period's day nearest to that.
// Opening balances and the first grant in each unit count from the first day, however late they were put in.
func dated(s *site.Site, period allocation.Period, newestFirst []allocation.Entry) []Entry {
	var entries []Entry
	granted := make(map[string]bool)
	for _, e := range slices.Backward(newestFirst) {
		if e.Period.ID != period.ID {
			continue
		}
		day := min(max(usage.DayOf(s.Local(e.At)), period.First), period.Last)
		if e.Kind == allocation.Opening || e.Kind == allocation.Grant && !granted[e.Unit] {
			day = period.First
		}
		granted[e.Unit] = granted[e.Unit] || e.Kind == allocation.Grant
		entries = append(entries, Entry{e, day})
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return int(a.Day - b.Day) })
	return entries
}

func (s *Section) enter(entries []Entry) {
	for _, e := range entries {
		if e.Day > s.Last {
			return
		}
		if a := s.account(e.Unit); e.Day < s.First {
			a.Opening = a.Opening.Add(e.Amount)
		} else {
			a.enter(e)
			s.Entries = append(s.Entries, e)
		}
	}
}

func (st *Statement) addRuns(ctx context.Context, s *Section) error {
	if s.Period != nil && s.Period.First < s.First {
		before, err := st.ledger.Totals(ctx, st.viewer, st.Runs(allocation.Span{First: s.Period.First, Last: s.First - 1}), usage.Overall)
		if err != nil {
			return err
		}
		for _, total := range before {
			a := s.account(total.Unit)
			a.Opening = a.Opening.Sub(total.Amount)
		}
	}
	within, err := st.ledger.Totals(ctx, st.viewer, st.Runs(s.Span), usage.Overall)
	for _, total := range within {
		a := s.account(total.Unit)
		a.Charged, a.Runs = total.Amount, total.Runs
	}
	return err
}

// account returns the section's account in a unit, which it opens if there is none.
func (s *Section) account(unit string) *Account {
	at := slices.IndexFunc(s.Accounts, func(a Account) bool { return a.Unit == unit })
	if at < 0 {
		at = len(s.Accounts)
		s.Accounts = append(s.Accounts, Account{Unit: unit})
	}
	return &s.Accounts[at]
}
