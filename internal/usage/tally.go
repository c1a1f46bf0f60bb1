package usage

import (
	"cmp"
	"context"
	"fmt"

	"gpuportal/internal/access"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
)

// TallyKey says which runs a tally adds up. Unit is empty for those that have no price.
type TallyKey struct{ Name, Unit string }

// Compare orders keys by name, and then by unit.
func (k TallyKey) Compare(other TallyKey) int {
	return cmp.Or(cmp.Compare(k.Name, other.Name), cmp.Compare(k.Unit, other.Unit))
}

// Tally adds up runs that were chosen by name. Their price is the sum of its three amounts.
type Tally struct {
	TallyKey
	Runs int64
	// Drawn came out of awards, Refunded was given back, and Prepaid was covered by blocks.
	Drawn, Refunded, Prepaid job.Amount
}

// TallyQuery chooses runs, and a page of their tallies.
type TallyQuery struct {
	Filter
	Name NamePattern
	// ByName makes a tally for each name and unit. Without it there is one for each unit, with no name.
	ByName bool
	// After is the last key of the page before.
	After job.Optional[TallyKey]
	Limit int
}

// Tallies adds up the runs that match, in order of key. Unlike Totals, it reads each run.
func (l *Ledger) Tallies(ctx context.Context, v access.Viewer, q TallyQuery) ([]Tally, error) {
	params := db.TallyRunsParams{ByName: q.ByName, NameLike: q.Name.Like(), RowLimit: int64(q.Limit)}
	if q.After.Set {
		params.AfterName = new(postgres.Storable(q.After.Value.Name))
		params.AfterUnit = postgres.Storable(q.After.Value.Unit)
	}
	rows, err := readVisible(ctx, l, v, q.Filter, func(f Filter) ([]db.TallyRunsRow, error) {
		params.SiteID, params.ProjectCode, params.UserName = f.Site, match(f.Project), match(f.User)
		params.Queue, params.Model = match(f.Queue), match(f.Model)
		params.FirstDay, params.LastDay = f.From.SQLDate(), f.To.SQLDate()
		return l.queries().TallyRuns(ctx, params)
	})
	if err != nil {
		return nil, fmt.Errorf("add up runs by name: %w", err)
	}
	tallies := job.Each(rows, func(row db.TallyRunsRow) Tally {
		return Tally{TallyKey{row.JobName, row.Unit}, row.Runs, row.Drawn, row.Refunded, row.Prepaid}
	})
	tallies = combined(tallies, func(a, b Tally) int { return a.Compare(b.TallyKey) }, (*Tally).add)
	return tallies[:min(len(tallies), q.Limit)], nil
}

func (t *Tally) add(other Tally) {
	t.Runs += other.Runs
	t.Drawn = t.Drawn.Add(other.Drawn)
	t.Refunded = t.Refunded.Add(other.Refunded)
	t.Prepaid = t.Prepaid.Add(other.Prepaid)
}
