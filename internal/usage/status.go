package usage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/access"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
)

// Freshness says how current a site's ledger is. Both times are zero if it has no runs.
type Freshness struct {
	// ImportedAt is when runs were last offered to it, new or not, and LatestEnd is when its latest run ended.
	ImportedAt, LatestEnd time.Time
}

// Freshness returns how current a site's ledger is.
func (l *Ledger) Freshness(ctx context.Context, siteID string) (Freshness, error) {
	row, err := l.queries().GetLedgerFreshness(ctx, siteID)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return Freshness{}, fmt.Errorf("read how fresh the ledger is: %w", err)
	}
	return Freshness(row), nil
}

// Unpriced counts the runs that have no price for one reason.
type Unpriced struct {
	Cause       Cause
	Reason      string
	Runs        int64
	First, Last Day
}

// Unpriced counts the runs that match and have no price, the commonest reason first.
func (l *Ledger) Unpriced(ctx context.Context, v access.Viewer, f Filter) ([]Unpriced, error) {
	groups, err := readVisible(ctx, l, v, f, func(part Filter) ([]Unpriced, error) { return l.unpriced(ctx, part) })
	byReason := func(a, b Unpriced) int { return cmp.Or(cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Reason, b.Reason)) }
	groups = combined(groups, byReason, func(sum *Unpriced, other Unpriced) {
		sum.Runs += other.Runs
		sum.First, sum.Last = min(sum.First, other.First), max(sum.Last, other.Last)
	})
	slices.SortStableFunc(groups, func(a, b Unpriced) int { return cmp.Compare(b.Runs, a.Runs) })
	return groups, err
}

func (l *Ledger) unpriced(ctx context.Context, f Filter) ([]Unpriced, error) {
	rows, err := l.queries().CountUnpricedRuns(ctx, db.CountUnpricedRunsParams{
		SiteID: f.Site, ProjectCode: match(f.Project), UserName: match(f.User), Queue: match(f.Queue), Model: match(f.Model),
		FirstDay: f.From.SQLDate(), LastDay: f.To.SQLDate(),
	})
	if err != nil {
		return nil, fmt.Errorf("count unpriced runs: %w", err)
	}
	return job.Each(rows, func(row db.CountUnpricedRunsRow) Unpriced {
		return Unpriced{Cause: Cause(row.Cause), Reason: row.Reason, Runs: row.Runs, First: DayOfSQL(row.FirstDay), Last: DayOfSQL(row.LastDay)}
	}), nil
}

// CountUnpriced adds up the groups of Unpriced.
func (l *Ledger) CountUnpriced(ctx context.Context, v access.Viewer, f Filter) (int, error) {
	groups, err := l.Unpriced(ctx, v, f)
	return job.Sum(groups, func(group Unpriced) int { return int(group.Runs) }), err
}

// Flagged counts the runs of a site that RunFilter.Flagged lists.
func (l *Ledger) Flagged(ctx context.Context, v access.Viewer, siteID string) (int64, error) {
	if err := v.At(siteID).MustSeeSite(); err != nil {
		return 0, err
	}
	count, err := l.queries().CountFlaggedRuns(ctx, siteID)
	if err != nil {
		return 0, fmt.Errorf("count flagged runs: %w", err)
	}
	return count, nil
}

// Code is a project code that runs carry, whether or not a project has it.
type Code struct {
	// Code is empty for the runs that name no project.
	Code  string
	Users []string
	// Runs counts those without a price too.
	Runs        int64
	Charged     Charged
	First, Last Day
}

// Codes returns every project code in a site's ledger, in order.
func (l *Ledger) Codes(ctx context.Context, v access.Viewer, siteID string) ([]Code, error) {
	if err := v.At(siteID).MustSeeSite(); err != nil {
		return nil, err
	}
	rows, err := l.queries().SumProjectCodes(ctx, siteID)
	if err != nil {
		return nil, fmt.Errorf("list project codes: %w", err)
	}
	var codes []Code
	for _, row := range rows {
		first := DayOfSQL(row.FirstDay)
		last := DayOfSQL(row.LastDay)
		if len(codes) == 0 || codes[len(codes)-1].Code != row.ProjectCode {
			codes = append(codes, Code{Code: row.ProjectCode, First: first})
		}
		code := &codes[len(codes)-1]
		code.First = min(code.First, first)
		code.Last = max(code.Last, last)
		code.Runs += row.Runs
		if row.UserName != "" && (code.Users == nil || code.Users[len(code.Users)-1] != row.UserName) {
			code.Users = append(code.Users, row.UserName)
		}
		if row.Unit != "" {
			code.Charged.add(row.Unit, row.Amount)
		}
	}
	return codes, nil
}
