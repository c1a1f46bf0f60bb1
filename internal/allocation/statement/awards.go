package statement

import (
	"cmp"
	"context"
	"slices"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// Entry is a change to the award of one period.
type Entry struct {
	ID      int64                `json:"id"`
	Project int64                `json:"project"`
	Period  int64                `json:"period"`
	Kind    allocation.EntryKind `json:"kind"`
	Unit    string               `json:"unit"`
	// Amount is negative for what leaves the period.
	Amount job.Amount `json:"amount"`
	Reason string     `json:"reason"`
	// Day is the day on which it is booked. That is OwnDay, unless OwnDay was closed when it was made.
	Day    usage.Day `json:"day"`
	OwnDay usage.Day `json:"own_day"`
}

// Awards holds what statements need of the awards of a site, or of one of its projects.
type Awards struct {
	// Entries are in order of day.
	Entries []Entry

	site    *site.Site
	project int64
	periods map[int64][]allocation.Period
}

// ReadAwards reads those of one project or, for project zero, of all. It is for stores, which decide who may see them.
func ReadAwards(ctx context.Context, q *db.Queries, s *site.Site, project int64) (*Awards, error) {
	closed, closedErr := q.GetLastClosedDay(ctx, s.ID)
	periods, periodsErr := q.ListPeriodsForStatements(ctx, db.ListPeriodsForStatementsParams{SiteID: s.ID, ProjectID: project})
	entries, entriesErr := q.ListEntriesForStatements(ctx, db.ListEntriesForStatementsParams{SiteID: s.ID, ProjectID: project})
	a := &Awards{Entries: dated(s, entries, usage.DayOfSQL(closed)+1), site: s, project: project, periods: map[int64][]allocation.Period{}}
	for _, row := range periods {
		a.periods[row.ProjectID] = append(a.periods[row.ProjectID], allocation.Period{ID: row.ID, Span: spanOf(row.FirstDay, row.LastDay)})
	}
	return a, cmp.Or(closedErr, periodsErr, entriesErr)
}

// dated gives each entry the day it was made, or its period's day nearest to that. Opening balances and the first grant
// in each unit have the first day, however late they were put in. One that no closed month took is booked on an open day.
func dated(s *site.Site, oldestFirst []db.ListEntriesForStatementsRow, firstOpen usage.Day) []Entry {
	type award struct {
		period int64
		unit   string
	}
	granted := make(map[award]bool)
	entries := job.Each(oldestFirst, func(row db.ListEntriesForStatementsRow) Entry {
		period := spanOf(row.AwardPeriod.FirstDay, row.AwardPeriod.LastDay)
		e := Entry{
			ID: row.ID, Project: row.AwardPeriod.ProjectID, Period: row.AwardPeriod.ID, Kind: allocation.EntryKind(row.Kind),
			Unit: row.Unit, Amount: row.Amount, Reason: row.Reason,
			OwnDay: min(max(usage.DayOf(s.Local(row.MadeAt)), period.First), period.Last),
		}
		of := award{e.Period, e.Unit}
		if e.Kind == allocation.Opening || e.Kind == allocation.Grant && !granted[of] {
			e.OwnDay = period.First
		}
		granted[of] = granted[of] || e.Kind == allocation.Grant
		e.Day = cmp.Or(usage.DayOfSQL(row.BookedDay), max(e.OwnDay, firstOpen))
		return e
	})
	slices.SortStableFunc(entries, func(a, b Entry) int { return int(a.Day - b.Day) })
	return entries
}

// In returns the entries that are booked in a span.
func (a *Awards) In(span allocation.Span) []Entry {
	return slices.DeleteFunc(slices.Clone(a.Entries), func(e Entry) bool { return !span.Contains(e.Day) })
}
