package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/listing"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/site"
)

// Run runs a command, and returns what it printed.
type Run func(ctx context.Context, name string, args ...string) ([]byte, error)

// ErrSilent is in the error of a Run whose command succeeded, and neither printed nor complained.
var ErrSilent = errors.New("printed nothing")

// ErrTooLong is in the error of a Run whose command printed more than MostOutput.
var ErrTooLong = errors.New("printed more than the portal's limit")

type mostOutputKey struct{}

func withMostOutput(ctx context.Context, most job.Size) context.Context {
	return context.WithValue(ctx, mostOutputKey{}, most)
}

// MostOutput returns how much a Run should keep of what its command prints.
func MostOutput(ctx context.Context) job.Size {
	most, _ := ctx.Value(mostOutputKey{}).(job.Size)
	return cmp.Or(most, listing.MaxSize)
}

// Command lists one part of a snapshot.
type Command struct {
	Of   record.Subject
	run  Run
	name string
	args []string
	zone *time.Location
	// mayBeSilent says that the command, as pbs_rstat does, prints nothing when it has nothing to list.
	mayBeSilent bool
}

// Needed reports whether there is no snapshot without it.
func (c Command) Needed() bool { return c.Of == record.Nodes || c.Of == record.Jobs }

// List runs the command and reads its listing.
func (c Command) List(ctx context.Context) (record.Listing, error) {
	text, err := c.run(ctx, c.name, c.args...)
	if c.mayBeSilent && errors.Is(err, ErrSilent) {
		return record.Listing{Scheduler: site.PBS, Of: c.Of}, nil
	}
	if err != nil {
		return record.Listing{}, err
	}
	l, err := listing.ReadIn(text, c.zone)
	switch empty := len(l.Nodes)+len(l.Jobs) == 0; {
	case err != nil:
		return l, fmt.Errorf("%s: %w", c.name, err)
	case empty && l.Problems != nil && c.Needed():
		return l, fmt.Errorf("%s listed nothing that could be read: %s", c.name, l.Problems[0])
	case l.Of != c.Of || empty && c.Of == record.Nodes:
		return l, fmt.Errorf("%s listed no %s", c.name, c.Of)
	}
	return l, nil
}
