package collector

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
)

// round is one pass through a server's accounting.
type round struct {
	server string
	log    *slog.Logger
	now    time.Time
	// cursor is the one that the portal has. since, unless it is zero, is a day to go back to, and the next commit clears it.
	cursor string
	since  time.Time
	// runs have been read, and are not yet committed.
	runs []job.Run
	// own are the names in them that stand for the server.
	own []string
	// rawIDs holds Slurm's own number for each of their ids that is not one.
	rawIDs map[string]string
	// skipsSteps is set for a second reading, since the first has sent what the steps used.
	skipsSteps bool
	// send gives the portal a batch of them, with the cursor that then holds.
	send func(ctx context.Context, runs []job.Run, cursor string) error
}

func (r *reporter) newRound(cursor string, since time.Time) *round {
	return &round{server: r.server, log: r.Log.With("server", r.server), now: r.Now(), cursor: cursor, since: since, rawIDs: map[string]string{}}
}

// resume reads the portal's cursor, if it has one.
func resume[Cursor any](t *round) (cursor Cursor, err error) {
	if t.cursor != "" && json.Unmarshal([]byte(t.cursor), &cursor) != nil && t.since.IsZero() {
		err = fmt.Errorf("the portal's cursor, %s, is not one of this collector's; give --since with the day to start from", job.Quote(t.cursor))
	}
	return cursor, err
}

// take keeps a finished run, or a record from the course of one. A record that cannot be read never will be, so it is logged and passed over.
func (t *round) take(source string, e *record.Entry) {
	switch e.Kind {
	case record.Finished, record.Midway:
		t.runs = append(t.runs, e.Run)
		if e.RawID != "" && e.RawID != e.Run.ID {
			t.rawIDs[e.Run.ID] = e.RawID
		}
	case record.Rejected, record.Notice:
		t.log.Warn("a record is not in the ledger", "source", source, "line", e.Line, "why", e.Message)
	case record.Unfinished:
	}
}

// batchRuns keeps a request small enough for a proxy with its usual limit of 1 MB.
const batchRuns = 1000

// batchFigures does so for runs with figures for very many GPUs. It is before gzip.
const batchFigures = 2 * job.MiB

// batchLength returns how many of some runs go in the next request.
func batchLength(runs []job.Run) (n int) {
	for figures := 0; n < min(len(runs), batchRuns) && figures < int(batchFigures); n++ {
		figures += len(runs[n].Use)
	}
	return n
}

// commit sends the runs that have been taken. Only the last batch of them moves the cursor.
func commit[Cursor any](ctx context.Context, t *round, next Cursor) error {
	moved, err := json.Marshal(next)
	if err != nil {
		return err
	}
	for len(t.runs) > 0 || t.cursor != string(moved) {
		runs, cursor := t.runs, string(moved)
		if n := batchLength(runs); n < len(runs) {
			runs, cursor = runs[:n], t.cursor
		}
		if err := t.send(ctx, runs, cursor); err != nil {
			return err
		}
		t.runs, t.cursor = t.runs[len(runs):], cursor
	}
	t.since = time.Time{}
	clear(t.rawIDs)
	return nil
}
