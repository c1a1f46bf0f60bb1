package collector

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"time"

	"gpuportal/internal/collector/wire"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
)

// round is one pass through a server's accounting.
type round struct {
	portal Portal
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
	case record.Rejected, record.Notice:
		t.log.Warn("a record is not in the ledger", "source", source, "line", e.Line, "why", e.Message)
	case record.Unfinished:
	}
}

// batchRuns keeps a request small enough for a proxy with its usual limit of 1 MB.
const batchRuns = 1000

// commit sends the runs that have been taken. Only the last batch of them moves the cursor.
func commit[Cursor any](ctx context.Context, t *round, next Cursor) error {
	moved, err := json.Marshal(next)
	if err != nil {
		return err
	}
	for len(t.runs) > 0 || t.cursor != string(moved) {
		runs, cursor := t.runs, string(moved)
		if len(runs) > batchRuns {
			runs, cursor = runs[:batchRuns], t.cursor
		}
		receipt, err := post[wire.BatchReceipt](ctx, t.portal, t.server, "runs", wire.BatchOf(runs, cursor, t.own...))
		if err != nil {
			return err
		}
		if receipt.Cursor != cursor {
			return fmt.Errorf("%s did not commit the cursor", t.portal.Address.Redacted())
		}
		for _, problem := range receipt.Problems {
			t.log.WarnContext(ctx, "the portal set a run aside", "why", problem)
		}
		if receipt.Imported > 0 {
			t.log.InfoContext(ctx, "added to the ledger", "runs", receipt.Imported)
		}
		t.runs, t.cursor = t.runs[len(runs):], cursor
	}
	t.since = time.Time{}
	return nil
}
