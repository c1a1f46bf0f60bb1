package usage

import (
	"context"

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
	return pageOf(runs, size, more), nil
}
