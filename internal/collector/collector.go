// Package collector runs beside a scheduler, reads its listings and accounting, and pushes them to a portal.
// It keeps nothing: the portal holds its cursor.
package collector

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"gpuportal/internal/collector/dcgm"
	"gpuportal/internal/job"
)

// Config says what to collect, and for whom.
type Config struct {
	Portal Portal
	// Only names the site's servers to collect. None means all.
	Only []string
	// Accounting holds each PBS server's directory of logs, under an empty name if one server is collected.
	Accounting   map[string]string
	NoAccounting bool
	// Since, unless it is zero, is a day from which to read the accounting, again if need be.
	Since time.Time
	// Interval is how soon the next report is due, and Timeout how long one command may take.
	Interval, Timeout time.Duration
	// Prometheus, unless it is nil, is asked what jobs' GPUs did.
	Prometheus *dcgm.Prometheus

	Log *slog.Logger
	Now func() time.Time
}

// duty is something that is reported on one server each interval. One that fails or hangs does not hold up another.
type duty struct {
	server, name string
	report       func(context.Context) error
}

// Once does each duty once, and returns all that went wrong.
func Once(ctx context.Context, c Config) error {
	ctx, stopLooking := context.WithCancel(ctx)
	defer stopLooking()
	duties, err := c.duties(ctx)
	if err != nil {
		return err
	}
	failures := make([]error, len(duties))
	var all sync.WaitGroup
	for i, d := range duties {
		all.Go(func() {
			if err := d.report(ctx); err != nil {
				failures[i] = fmt.Errorf("the %s of %s: %w", d.name, d.server, err)
			}
		})
	}
	all.Wait()
	return errors.Join(failures...)
}

// Watch does each duty every interval until ctx ends. It fails only at its start, for a fault in how it is set up.
func Watch(ctx context.Context, c Config) error {
	duties, err := c.duties(ctx)
	for errors.Is(err, errUnavailable) && ctx.Err() == nil {
		c.Log.WarnContext(ctx, "waiting for the portal", "error", err)
		select {
		case <-ctx.Done():
		case <-time.After(c.Interval):
			duties, err = c.duties(ctx)
		}
	}
	if err != nil && ctx.Err() == nil {
		return err
	}
	var all sync.WaitGroup
	for _, d := range duties {
		all.Go(func() { c.repeat(ctx, d) })
	}
	all.Go(func() { c.watchToken(ctx) })
	all.Wait()
	return nil
}

func (c *Config) repeat(ctx context.Context, d duty) {
	log, working := c.Log.With("server", d.server, "duty", d.name), false
	every(ctx, c.Interval, func() {
		err := d.report(ctx)
		switch {
		case ctx.Err() != nil:
		case err != nil:
			log.ErrorContext(ctx, "failed, and will try again", "error", err)
		case !working:
			log.InfoContext(ctx, "reporting", "every", c.Interval)
		}
		working = err == nil
	})
}

// tokenNotice is how long before a token expires the log begins to say so.
const tokenNotice = 30 * job.Day

func (c *Config) watchToken(ctx context.Context) {
	every(ctx, job.Day, func() {
		if b, err := c.Portal.briefing(ctx); err == nil && b.TokenExpires.Sub(c.Now()) < tokenNotice {
			c.Log.WarnContext(ctx, "the token expires soon; make a new one", "expires", b.TokenExpires)
		}
	})
}

func every(ctx context.Context, interval time.Duration, do func()) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for ctx.Err() == nil {
		do()
		select {
		case <-ctx.Done():
		case <-ticker.C:
		}
	}
}
