package impact

import (
	"context"

	"gpuportal/internal/access"
	"gpuportal/internal/cluster"
)

const waitingPage = 500

// checkWaiting estimates the waiting jobs of each server's latest snapshot.
func (w *worker) checkWaiting(ctx context.Context) error {
	if err := w.cluster.Refresh(ctx); err != nil {
		return err
	}
	t := w.tally
	for _, feed := range w.cluster.View(w.evaluator.now).Feeds {
		if !feed.Taken.IsZero() && (t.Snapshot.IsZero() || feed.Taken.Before(t.Snapshot)) {
			t.Snapshot = feed.Taken
		}
	}
	for filter := (cluster.Filter{Only: cluster.OnlyWaiting, Limit: waitingPage}); ; filter.Offset += waitingPage {
		page, err := w.cluster.Jobs(ctx, access.Operator(), w.evaluator.now, filter)
		if err != nil {
			return err
		}
		for i := range page.Jobs {
			w.checkWaitingJob(&page.Jobs[i])
		}
		if err := w.reportIfDue(ctx); err != nil || !page.More {
			return err
		}
	}
}

func (w *worker) checkWaitingJob(waiting *cluster.Job) {
	request, known := waiting.Request(w.evaluator.now)
	if !known {
		return
	}
	request.Project = waiting.Project
	w.tally.Waiting.Checked++
	if refusals := w.evaluator.refusals(request); refusals != nil {
		w.tally.Waiting.add(BrokenJob{Name: waiting.ID, Owner: waiting.User, Why: refusals[0].Message})
	}
}
