package usage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/access"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
)

// ErrBadCursor is returned for a cursor that no page gave.
var ErrBadCursor = errors.New("that is not a place in a list of runs")

// Cursor is a place in a list of runs, and is safe in a URL. The empty one is the start.
type Cursor string

const cursorForm = "%d.%d.%d"

// Page is a stretch of a list of runs.
type Page struct {
	Runs []Run
	// Next leads to the following page, and is empty on the last.
	Next Cursor
}

const maxPage = 1000

// Runs returns a page of the runs that match, latest first. The size is kept between 1 and 1,000.
func (l *Ledger) Runs(ctx context.Context, v access.Viewer, f RunFilter, from Cursor, size int) (Page, error) {
	var day, end, id int64
	if from != "" {
		_, err := fmt.Sscanf(string(from), cursorForm, &day, &end, &id)
		if err != nil || min(day, end, id) <= 0 || max(day, end/secondsPerDay) > 1_000_000 {
			return Page{}, ErrBadCursor
		}
	}
	size = min(max(size, 1), maxPage)
	runs, err := readVisible(ctx, l, v, f.Filter, func(part Filter) ([]Run, error) {
		f.Filter = part
		rows, err := l.find(ctx, f, db.ListRunsParams{
			SiteID: f.Site, ProjectCode: match(f.Project), UserName: match(f.User), Queue: match(f.Queue), Model: match(f.Model),
			FirstDay: f.From.SQLDate(), LastDay: f.To.SQLDate(),
			EndState: matchUnlessEmpty(f.EndState), Cause: matchUnlessEmpty(f.Cause),
			Unpriced: f.Unpriced || f.Cause != "", Flagged: f.Flagged, Avoidable: postgres.Storable(string(f.Avoidable)),
			Import: f.Import, Refunded: f.Refunded, SatIdle: f.SatIdle || f.Avoidable == UnusedGPUs, NameLike: f.Name.Like(),
			BeforeDay: Day(day).SQLDate(), BeforeEnd: time.Unix(end, 0), BeforeID: id, RowLimit: int64(size) + 1,
		})
		if err != nil {
			return nil, fmt.Errorf("list runs: %w", err)
		}
		return job.Each(rows, runOf), nil
	})
	return pageOf(runs, size, false), err
}

// pageOf cuts a page from the latest of some runs. More says that others follow them.
func pageOf(runs []Run, size int, more bool) Page {
	slices.SortFunc(runs, func(a, b Run) int {
		return cmp.Or(cmp.Compare(b.Day, a.Day), b.Facts.End.Compare(a.Facts.End), cmp.Compare(b.ID, a.ID))
	})
	if !more && len(runs) <= size {
		return Page{Runs: runs}
	}
	last := &runs[size-1]
	return Page{runs[:size], Cursor(fmt.Sprintf(cursorForm, int(last.Day), last.Facts.End.Unix(), last.ID))}
}

// RunsByID returns those of the runs with some ids that the viewer may see, in the same order.
func (l *Ledger) RunsByID(ctx context.Context, v access.Viewer, ids []int64) ([]Run, error) {
	rows, err := l.queries().ListRunsByID(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read runs: %w", err)
	}
	rows = slices.DeleteFunc(rows, func(row db.Run) bool {
		return !v.Under(row.SiteID, row.ProjectCode).SeeRunsOf(row.UserName, row.Day.Time)
	})
	return job.Each(rows, runOf), nil
}

// Walk yields every run that matches, earliest first, as the ledger stood when the walk began.
// A user with several names has them walked in turn. It holds a connection until the loop ends.
func (l *Ledger) Walk(ctx context.Context, v access.Viewer, f Filter) iter.Seq2[Run, error] {
	return func(yield func(Run, error) bool) {
		stopped := errors.New("the loop has ended")
		visit := func(runs []Run) error {
			for _, run := range runs {
				if !yield(run, nil) {
					return stopped
				}
			}
			return nil
		}
		parts, err := l.visibleParts(ctx, v, f)
		if err == nil {
			err = l.database.InSnapshot(ctx, func(tx pgx.Tx) error {
				for _, part := range parts {
					if err := WalkOn(ctx, tx, part, visit); err != nil {
						return err
					}
				}
				return nil
			})
		}
		if err != nil && !errors.Is(err, stopped) {
			yield(Run{}, fmt.Errorf("read runs: %w", err))
		}
	}
}

// WalkOn hands over the runs that match a page at a time, earliest first. Between pages, conn is free for other queries.
func WalkOn(ctx context.Context, conn db.DBTX, f Filter, visit func([]Run) error) error {
	params := db.WalkRunsParams{
		SiteID: f.Site, ProjectCode: match(f.Project), UserName: match(f.User), Queue: match(f.Queue), Model: match(f.Model),
		FirstDay: f.From.SQLDate(), LastDay: f.To.SQLDate(), AfterDay: f.From.SQLDate(), RowLimit: maxPage,
	}
	for {
		rows, err := postgres.PlannedAfresh(conn).WalkRuns(ctx, params)
		if err != nil || len(rows) == 0 {
			return err
		}
		if err := visit(job.Each(rows, runOf)); err != nil {
			return err
		}
		last := rows[len(rows)-1]
		params.FirstDay = last.Day
		params.AfterDay = last.Day
		params.AfterEnd = last.EndedAt
		params.AfterID = last.ID
	}
}
