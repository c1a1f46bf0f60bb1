package usage

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gpuportal/internal/access"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
)

// visibleParts is Visible, split into filters whose User is a name as runs record it: one for each spell for which
// the user had a name. They share no run, and each can be read from the index of a user's runs.
func (l *Ledger) visibleParts(ctx context.Context, v access.Viewer, f Filter) ([]Filter, error) {
	f, err := Visible(v, f)
	if err != nil || !f.User.Set {
		return []Filter{f}, err
	}
	spells, err := db.New(l.database.Pool).ListDaysOfUser(ctx, db.ListDaysOfUserParams{SiteID: f.Site, KnownAs: *match(f.User)})
	if err != nil {
		return nil, fmt.Errorf("read a user's names: %w", err)
	}
	return job.Each(spells, func(spell db.ListDaysOfUserRow) Filter {
		part := f
		part.User = job.Some(spell.UserName)
		part.From = max(f.From, DayOfSQL(spell.FirstDay))
		last := DayOfSQL(spell.LastDay)
		part.To = min(cmp.Or(f.To, last), cmp.Or(last, f.To))
		return part
	}), nil
}

// readVisible returns the rows of each of visibleParts, one part after another.
func readVisible[Row any](ctx context.Context, l *Ledger, v access.Viewer, f Filter, read func(Filter) ([]Row, error)) ([]Row, error) {
	parts, err := l.visibleParts(ctx, v, f)
	if err != nil {
		return nil, err
	}
	var all []Row
	for _, part := range parts {
		rows, err := read(part)
		if err != nil {
			return nil, err
		}
		all = append(all, rows...)
	}
	return all, nil
}

// combined puts rows in order, and makes one of those that are equal in it.
func combined[Row any](rows []Row, order func(a, b Row) int, add func(sum *Row, other Row)) []Row {
	slices.SortStableFunc(rows, order)
	var sums []Row
	for _, row := range rows {
		last := len(sums) - 1
		if last >= 0 && order(sums[last], row) == 0 {
			add(&sums[last], row)
		} else {
			sums = append(sums, row)
		}
	}
	return sums
}
