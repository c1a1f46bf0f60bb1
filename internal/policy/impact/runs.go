package impact

import (
	"context"

	"gpuportal/internal/postgres/db"
	"gpuportal/internal/usage"
)

// pricedPage is runs with what each draws under the revision in force.
type pricedPage struct {
	runs []usage.Run
	now  []usage.Charge
}

// checkRuns evaluates each page of runs while the next is read and priced, which is about half of the work.
func (w *worker) checkRuns(ctx context.Context) error {
	reading, stop := context.WithCancel(ctx)
	defer stop()
	pages := make(chan pricedPage, 2)
	var unread error
	go func() {
		defer close(pages)
		unread = w.readPages(reading, pages)
	}()
	for page := range pages {
		w.evaluate(page)
		if err := w.reportIfDue(ctx); err != nil {
			return err
		}
	}
	return unread
}

func (w *worker) readPages(ctx context.Context, pages chan<- pricedPage) error {
	span := spanOf(w.row)
	return usage.WalkOn(ctx, w.database.Pool, usage.Filter{Site: w.row.SiteID, From: span.First, To: span.Last}, func(runs []usage.Run) error {
		page := pricedPage{runs, make([]usage.Charge, len(runs))}
		for i := range runs {
			runs[i] = w.evaluator.inTodaysNames(runs[i])
			page.now[i] = chargeOf(w.evaluator.now, &runs[i])
		}
		select {
		case pages <- page:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}

func (w *worker) evaluate(page pricedPage) {
	for i := range page.runs {
		run := &page.runs[i]
		v := w.evaluator.evaluate(run, page.now[i])
		if limits := w.tally.add(run, &v); len(limits) > 0 || v.Repriced() || v.LosesPrice() {
			w.pending = append(w.pending, db.CopyReplayedRunsParams{
				SiteID: run.Site, Attempt: w.row.Attempt, Position: int64(w.tally.Runs), RunID: run.ID, ProjectCode: run.Project,
				Limits: limits, Within: v.Within, Repriced: v.Repriced(), LosesPrice: v.LosesPrice(),
			})
		}
	}
}
