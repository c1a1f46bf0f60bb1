package usage

import (
	"cmp"
	"context"
	"slices"

	"gpuportal/internal/access"
)

// RunsOfAny is Runs for several filters that share no run, such as one for each site.
func (l *Ledger) RunsOfAny(ctx context.Context, v access.Viewer, filters []RunFilter, from Cursor, size int) (Page, error) {
	size = min(max(size, 1), maxPage)
	var runs []Run
	more := false
	for _, f := range filters {
		page, err := l.Runs(ctx, v, f, from, size)
		if err != nil {
			return Page{}, err
		}
		runs = append(runs, page.Runs...)
		more = more || page.Next != ""
	}
	slices.SortFunc(runs, func(a, b Run) int {
		return cmp.Or(cmp.Compare(b.Day, a.Day), b.Facts.End.Compare(a.Facts.End), cmp.Compare(b.ID, a.ID))
	})
	return pageOf(runs, size, more), nil
}
