package impact

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/account"
	"gpuportal/internal/errcode"
	"gpuportal/internal/postgres/db"
)

const (
	// channel is notified by the trigger on replays.
	channel = "replays"
	// leaseTimeout is how long a replay's server may say nothing before another takes over.
	leaseTimeout = 30 * time.Second
	// reportEvery is how often progress is written, and mostPending how many affected runs may wait for that.
	reportEvery = 500 * time.Millisecond
	mostPending = 20_000
)

var errSuperseded = errors.New("the replay is no longer wanted from this server")

// Watch does the replays that are asked for, and those whose server has died, until ctx ends. Any number of servers may run it.
func (st *Store) Watch(ctx context.Context, log *slog.Logger) {
	asked := make(chan struct{}, 1)
	var listening sync.WaitGroup
	defer listening.Wait()
	listening.Go(func() {
		st.database.Listen(ctx, channel, func() {
			select {
			case asked <- struct{}{}:
			default:
			}
		})
	})
	for sweep := time.Tick(leaseTimeout / 2); ; {
		select {
		case <-ctx.Done():
			return
		case <-asked:
		case <-sweep:
		}
		if err := st.Work(ctx); err != nil && ctx.Err() == nil {
			log.ErrorContext(ctx, "could not replay a draft", "error", err)
		}
	}
}

// Work does every replay that waits for a server.
func (st *Store) Work(ctx context.Context) error {
	q := db.New(st.database.Pool)
	for {
		row, err := q.TakeUpReplay(ctx, leaseTimeout)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		} else if err != nil {
			return err
		}
		w := &worker{Store: st, q: q, row: row}
		if err := w.replay(ctx); errors.Is(err, errSuperseded) {
			if err := q.DropReplay(ctx, row.Attempt); err != nil {
				return err
			}
		} else if err != nil {
			// If ctx has ended this writes nothing, and another server takes over.
			_, unwritten := q.ReportOnReplay(ctx, db.ReportOnReplayParams{Attempt: row.Attempt, Failed: true})
			return errors.Join(fmt.Errorf("%s: %w", row.SiteID, err), unwritten)
		}
	}
}

// worker is one attempt at a replay.
type worker struct {
	*Store
	q         *db.Queries
	row       db.Replay
	evaluator *evaluator
	tally     *tally

	pending  []db.CopyReplayedRunsParams
	reported time.Time
}

func (w *worker) replay(ctx context.Context) (err error) {
	// Unanswered, a panic would bring down each server in turn as it took the replay up.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	siteID := w.row.SiteID
	draft, err := w.drafts.Draft(ctx, account.Operator(), siteID)
	if errors.Is(err, errcode.ErrNotFound) || err == nil && draft.ETag() != w.row.ETag {
		return errSuperseded
	} else if err != nil {
		return err
	}
	if err := w.q.DeleteEarlierReplayedRuns(ctx, db.DeleteEarlierReplayedRunsParams{SiteID: siteID, Attempt: w.row.Attempt}); err != nil {
		return err
	}
	calendar, err := w.projects.Calendar(ctx, siteID)
	if err != nil {
		return err
	}
	w.evaluator = w.newEvaluator(draft, w.row.AskedAt)
	w.tally = newTally(calendar)
	for _, check := range []func(context.Context) error{w.checkRuns, w.checkSaved, w.checkWaiting} {
		if err := check(ctx); err != nil {
			return err
		}
	}
	if err := w.tally.findOverruns(ctx, w.projects); err != nil {
		return err
	}
	result, err := json.Marshal(w.tally.sum())
	if err != nil {
		return err
	}
	return w.report(ctx, result)
}

func (w *worker) reportIfDue(ctx context.Context) error {
	if time.Since(w.reported) < reportEvery && len(w.pending) < mostPending {
		return nil
	}
	return w.report(ctx, nil)
}

// report writes the affected runs and the progress, with the result once there is one.
func (w *worker) report(ctx context.Context, result []byte) error {
	if _, err := w.q.CopyReplayedRuns(ctx, w.pending); err != nil {
		return err
	}
	w.pending = w.pending[:0]
	w.reported = time.Now()
	ours, err := w.q.ReportOnReplay(ctx, db.ReportOnReplayParams{Attempt: w.row.Attempt, RunsDone: int64(w.tally.Runs), Result: result})
	if err == nil && ours == 0 {
		return errSuperseded
	}
	return err
}
