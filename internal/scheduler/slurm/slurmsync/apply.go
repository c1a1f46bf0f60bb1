package slurmsync

import (
	"context"
	"errors"
	"fmt"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/query"
)

// mostFailuresInARow keeps a sync that Slurm refuses altogether from trying thousands of commands.
const mostFailuresInARow = 20

// Apply runs commands in order, and announces each first. It goes on past one that fails, and returns every failure.
func Apply(ctx context.Context, run query.Run, commands []Command, announce func(Command)) error {
	a := applier{run: run, announce: announce}
	a.all(ctx, commands)
	if a.inARow == mostFailuresInARow {
		a.failures = append(a.failures, fmt.Errorf("gave up after %s in a row", job.Count(a.inARow, "failure")))
	}
	if ctx.Err() != nil {
		a.failures = append(a.failures, errors.New("interrupted; the next sync does the rest"))
	}
	return errors.Join(a.failures...)
}

type applier struct {
	run      query.Run
	announce func(Command)
	failures []error
	inARow   int
}

func (a *applier) all(ctx context.Context, commands []Command) {
	for _, c := range commands {
		if ctx.Err() != nil || a.inARow == mostFailuresInARow {
			return
		}
		a.announce(c)
		_, err := a.run(ctx, "sacctmgr", c.Args...)
		switch {
		case err == nil:
			a.inARow = 0
		case c.parts != nil:
			a.all(ctx, c.parts)
		case ctx.Err() == nil:
			a.failures = append(a.failures, fmt.Errorf("%s: %w", c, err))
			a.inARow++
			a.all(ctx, c.fallback)
		}
	}
}
