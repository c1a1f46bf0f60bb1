package statement

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgtype"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/usage"
)

// always holds every day that a ledger can.
var always = allocation.Span{First: 1, Last: 1_000_000}

func spanOf(first, last pgtype.Date) allocation.Span {
	return allocation.Span{First: usage.DayOfSQL(first), Last: usage.DayOfSQL(last)}
}

// Draw adds up a statement for each of some projects, whose awards these are. More projects make no more queries.
func (a *Awards) Draw(ctx context.Context, q *db.Queries, projects []allocation.Project, span allocation.Span) ([]*Statement, error) {
	statements := job.Each(projects, func(p allocation.Project) *Statement { return a.blank(p, span) })
	ofProject := make(map[int64]*Statement, len(statements))
	for _, st := range statements {
		ofProject[st.Project.ID] = st
	}
	for _, e := range a.Entries {
		ofProject[e.Project].enter(e)
	}
	charges, err := q.SumBookedForStatements(ctx, db.SumBookedForStatementsParams{
		SiteID: a.site.ID, ProjectID: a.project, FirstDay: span.First.SQLDate(), LastDay: span.Last.SQLDate(),
	})
	if err != nil {
		return nil, fmt.Errorf("add up statements: %w", err)
	}
	for _, row := range charges {
		ofProject[row.ProjectID].charge(row)
	}
	for _, st := range statements {
		st.Sections = slices.DeleteFunc(st.Sections, func(s Section) bool { return s.First == 0 })
	}
	return statements, a.bringForward(ctx, q, statements, span.First)
}

// blank has a section for every period and gap. Those outside the span have no days until something is booked to them.
func (a *Awards) blank(p allocation.Project, span allocation.Span) *Statement {
	st := &Statement{Site: a.site.ID, Zone: a.site.Zone, Project: HeadingOf(p), Span: span}
	for _, whole := range Stretches(always, a.periods[p.ID]) {
		s := Section{Stretch: Stretch{Period: whole.Period}, Whole: whole.Span}
		if whole.First <= span.Last && span.First <= whole.Last {
			s.Span = allocation.Span{First: max(whole.First, span.First), Last: min(whole.Last, span.Last)}
		}
		if s.Period != nil {
			s.account(a.site.Unit)
		}
		st.Sections = append(st.Sections, s)
	}
	return st
}

func (st *Statement) enter(e Entry) {
	s := job.Find(st.Sections, func(s *Section) bool { return s.Period != nil && s.Period.ID == e.Period })
	switch {
	case e.Day < st.Span.First:
		a := s.account(e.Unit)
		a.Opening = a.Opening.Add(e.Amount)
	case e.Day <= st.Span.Last:
		s.account(e.Unit).enter(e)
		s.Entries = append(s.Entries, e)
		s.reach(e.Day)
	}
}

func (st *Statement) charge(row db.SumBookedForStatementsRow) {
	if row.Unit == "" {
		st.Unpriced += row.Runs
		return
	}
	ended := spanOf(row.FirstDay, row.LastDay)
	s := job.Find(st.Sections, func(s *Section) bool { return ended.First <= s.Whole.Last })
	s.reach(usage.DayOfSQL(row.FirstBooked))
	s.reach(usage.DayOfSQL(row.LastBooked))
	a := s.account(row.Unit)
	a.Charged = a.Charged.Add(row.Amount)
	a.Runs += row.Runs
	if row.Kind == "" {
		a.Users = append(a.Users, UserCharge{row.UserName, row.Runs, row.GPUSeconds, row.Amount})
	} else {
		a.Late = append(a.Late, LateCharge{LineKind(row.Kind), ended, row.Lines, row.Amount})
	}
}

// bringForward takes from each opening balance what its period's runs drew before a day.
func (a *Awards) bringForward(ctx context.Context, q *db.Queries, statements []*Statement, day usage.Day) error {
	asked := db.SumBookedBeforeParams{SiteID: a.site.ID, Before: day.SQLDate()}
	ofPeriod := make(map[int64]*Section)
	for _, st := range statements {
		for i, s := range st.Sections {
			if s.Period != nil {
				ofPeriod[s.Period.ID] = &st.Sections[i]
				asked.PeriodIds = append(asked.PeriodIds, s.Period.ID)
			}
		}
	}
	rows, err := q.SumBookedBefore(ctx, asked)
	for _, row := range rows {
		account := ofPeriod[row.PeriodID].account(row.Unit)
		account.Opening = account.Opening.Sub(row.Amount)
	}
	return err
}

// Empty reports whether nothing was booked to the project in the span.
func (st *Statement) Empty() bool {
	charged := func(a Account) bool { return len(a.Users)+len(a.Late) > 0 }
	return st.Unpriced == 0 && !slices.ContainsFunc(st.Sections, func(s Section) bool {
		return len(s.Entries) > 0 || slices.ContainsFunc(s.Accounts, charged)
	})
}
