package demo

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/stores"
)

const interval = 30 * time.Second

// Collector reports on the sample clusters as a real one would. Several may run at once.
type Collector struct{ stores.Stores }

// Collect brings the samples up to now, as Fill does, and then takes a snapshot of each server.
func (c Collector) Collect(ctx context.Context) error {
	now := c.Now().Truncate(time.Second)
	if err := c.Fill(ctx, now); err != nil {
		return err
	}
	return c.eachServer(ctx, func(w workload, server string) error {
		if _, err := c.Cluster.Ingest(ctx, w.site.ID, w.snapshot(server, now)); err != nil {
			return err
		}
		return c.reportLimits(ctx, w.site.ID, server, now)
	})
}

// FillLoad gives a snapshot to each hour of the past week that has none.
func (c Collector) FillLoad(ctx context.Context) error {
	return c.eachServer(ctx, func(w workload, server string) error {
		return c.Cluster.FillHistory(ctx, w.site, server, func(at time.Time) job.Snapshot { return w.snapshot(server, at) })
	})
}

// Watch keeps the samples moving until ctx ends. It fills in the load first, and again after the machine has slept.
func (c Collector) Watch(ctx context.Context, log *slog.Logger) {
	warn := func(err error) {
		if err != nil && ctx.Err() == nil {
			log.WarnContext(ctx, "could not keep the sample jobs going", "error", err)
		}
	}
	ticks := time.Tick(interval)
	var filled time.Time
	for {
		if hour := c.Now().Truncate(time.Hour); hour.After(filled) {
			filled = hour
			warn(c.FillLoad(ctx))
		}
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			warn(c.Collect(ctx))
		}
	}
}

func (c Collector) eachServer(ctx context.Context, report func(w workload, server string) error) error {
	for _, story := range stories {
		s, found := c.Catalog.Site(story.site, c.Now())
		if !found {
			continue
		}
		servers, err := uncollected(ctx, c.Cluster, s)
		if err != nil {
			return err
		}
		// Any founding will do that is after the habits that stopped.
		work := workloadOf(s, story, c.Now())
		for _, server := range servers {
			if work.hostsOn(server) == nil {
				continue // Someone trying the demo added it, and a snapshot needs nodes.
			}
			if err := report(work, server); err != nil {
				return fmt.Errorf("report on the sample jobs of %s: %w", s.Name, err)
			}
		}
	}
	return nil
}
