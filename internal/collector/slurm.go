package collector

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/scheduler/slurm/sacct"
)

// slurm is one cluster. An empty name means the one that the commands reach by default.
type slurm struct {
	commands
	cluster string
}

func (s slurm) on(args ...string) []string {
	if s.cluster == "" {
		return args
	}
	return append([]string{"--clusters=" + s.cluster}, args...)
}

func (s slurm) jobs(ctx context.Context) (record.Listing, error) {
	return s.listing(ctx, record.Jobs, "squeue", s.on("--all", "--json")...)
}

var slurmRelease = regexp.MustCompile(`\b\d\d\.\d\d\b`)

// nodes uses sinfo only in 22.05, whose scontrol has no JSON. Later, sinfo lumps nodes together.
func (s slurm) nodes(ctx context.Context) (record.Listing, error) {
	version, err := s.output(ctx, "sinfo", "--version")
	if err != nil {
		return record.Listing{}, err
	}
	switch release := string(slurmRelease.Find(version)); {
	case release < "22.05":
		return record.Listing{}, fmt.Errorf("the portal reads Slurm from 22.05 on, and sinfo is %s", job.Quote(string(bytes.TrimSpace(version))))
	case release == "22.05":
		return s.listing(ctx, record.Nodes, "sinfo", s.on("--all", "--json")...)
	}
	return s.listing(ctx, record.Nodes, "scontrol", s.on("--all", "--json", "show", "nodes")...)
}

const (
	// overlap allows for a record that reaches Slurm's database a little late, and for clocks that differ.
	overlap = 10 * time.Minute
	// widestWindow keeps each query short after an outage.
	widestWindow = 6 * time.Hour
	// settling is the least time after which a stretch is read again. After an outage of its database, Slurm answers
	// queries while it is still handing over the records that it held back.
	settling = time.Hour
)

// slurmCursor says that runs which ended before Read are in the ledger. At Due, reading goes back to Again.
type slurmCursor struct{ Read, Again, Due time.Time }

func (c slurmCursor) startOfRound(now, since time.Time) slurmCursor {
	switch {
	case c.Read.IsZero() && since.IsZero():
		start := now.Truncate(job.Day)
		return slurmCursor{Read: start, Again: start, Due: now.Add(settling)}
	case c.Read.IsZero():
		return slurmCursor{Read: since, Again: now.Add(-settling), Due: now.Add(settling)}
	case !now.Before(c.Due) || now.Before(c.Read):
		// Each stretch falls in two of these passes, so one of them comes at least settling after it was first read.
		c = slurmCursor{Read: earlier(c.Again, c.Read), Again: earlier(c.Read, now).Add(-settling), Due: now.Add(settling)}
	}
	if !since.IsZero() {
		c.Read = earlier(c.Read, since)
	}
	return c
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func (s slurm) follow(ctx context.Context, t *trail) error {
	cursor, err := resume[slurmCursor](t)
	if err != nil {
		return err
	}
	now := t.now.UTC().Truncate(time.Second)
	cursor = cursor.startOfRound(now, t.since)
	if err := commit(ctx, t, cursor); err != nil {
		return err
	}
	for {
		until := earlier(cursor.Read.Add(widestWindow), now)
		if err := s.readWindow(ctx, t, earlier(cursor.Read, now).Add(-overlap), until); err != nil {
			return err
		}
		cursor.Read = until
		if err := commit(ctx, t, cursor); err != nil || until.Equal(now) {
			return err
		}
	}
}

// readWindow asks for JSON, whose times are epochs and in which no job's name can pass for a record.
func (s slurm) readWindow(ctx context.Context, t *trail, from, until time.Time) error {
	const layout = "2006-01-02T15:04:05"
	text, err := s.output(ctx, "sacct", s.on("--allusers", "--allocations", "--duplicates", "--json",
		"--starttime="+from.UTC().Format(layout), "--endtime="+until.UTC().Format(layout))...)
	if err != nil {
		return err
	}
	err = sacct.ReadJSON(bytes.NewReader(text), 1, func(e *record.Entry) error {
		if e.Kind == record.Rejected && strings.HasPrefix(e.Message, sacct.ReportedFailure) {
			return errors.New(e.Message)
		}
		t.take("sacct", e)
		return nil
	})
	if _, unreadable := errors.AsType[record.FileError](err); unreadable {
		return fmt.Errorf("sacct: %w", err)
	}
	return err
}
