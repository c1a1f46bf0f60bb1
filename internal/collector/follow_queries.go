package collector

import (
	"context"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/query"
	"gpuportal/internal/scheduler/record"
)

const (
	// overlap allows for a record that reaches Slurm's database a little late, and for clocks that differ.
	overlap = 10 * time.Minute
	// widestWindow keeps each query short after an outage.
	widestWindow = 6 * time.Hour
	// settling is the least time after which a stretch is read again. After an outage of its database, Slurm answers
	// queries while it is still handing over the records that it held back.
	settling = time.Hour
)

// queryCursor says that runs which ended before Read are in the ledger. At Due, reading goes back to Again.
type queryCursor struct{ Read, Again, Due time.Time }

func (c queryCursor) startOfRound(now, since time.Time) queryCursor {
	switch {
	case c.Read.IsZero() && since.IsZero():
		start := now.Truncate(job.Day)
		return queryCursor{Read: start, Again: start, Due: now.Add(settling)}
	case c.Read.IsZero():
		return queryCursor{Read: since, Again: now.Add(-settling), Due: now.Add(settling)}
	case !now.Before(c.Due) || now.Before(c.Read):
		// Each stretch falls in two of these passes, so one of them comes at least settling after it was first read.
		// None begins before the last did, or a long outage would take the cursor back past the collector's first day.
		start := job.Earlier(c.Again, c.Read)
		again := c.Read.Add(-min(settling, c.Read.Sub(start)))
		c = queryCursor{Read: start, Again: job.Earlier(again, now.Add(-settling)), Due: now.Add(settling)}
	}
	if !since.IsZero() {
		c.Read = job.Earlier(c.Read, since)
	}
	return c
}

// followQueries asks for the runs since the cursor, one window of time after another.
func followQueries(ctx context.Context, t *round, server query.Accountant) error {
	cursor, err := resume[queryCursor](t)
	if err != nil {
		return err
	}
	now := t.now.UTC().Truncate(time.Second)
	cursor = cursor.startOfRound(now, t.since)
	if err := commit(ctx, t, cursor); err != nil {
		return err
	}
	for {
		until := job.Earlier(cursor.Read.Add(widestWindow), now)
		from := job.Earlier(cursor.Read, now).Add(-overlap)
		if err := server.Runs(ctx, from, until, func(e *record.Entry) { t.take("sacct", e) }); err != nil {
			return err
		}
		if err := t.findOwnName(ctx, server); err != nil {
			return err
		}
		if !t.skipsSteps {
			t.addSteps(ctx, server, job.Earlier(cursor.Read, now))
		}
		cursor.Read = until
		if err := commit(ctx, t, cursor); err != nil || until.Equal(now) {
			return err
		}
	}
}

// findOwnName asks the cluster for its name if none of the runs has the one that the site calls it by.
func (t *round) findOwnName(ctx context.Context, server query.Accountant) error {
	named := slices.ContainsFunc(t.runs, func(r job.Run) bool { return r.Server == "" || strings.EqualFold(r.Server, t.server) })
	if named || len(t.runs) == 0 || t.own != nil {
		return nil
	}
	name, err := server.Name(ctx)
	t.own = []string{name}
	return err
}
