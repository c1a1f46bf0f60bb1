// Package demo fills a demo's database with sample projects, and plays the collector of their clusters.
package demo

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// How much usage a new demo starts with. The crowd's is also the most of it that a restart makes up.
const (
	history      = 184 * job.Day
	crowdHistory = 8 * job.Day
)

// Fill brings the samples up to now: it makes the projects once, renews awards that have ended, and imports the jobs that
// have finished since the last call. It may be cut short, repeated, or run by several servers at once.
// The demo's people must exist.
func (c Collector) Fill(ctx context.Context, now time.Time) error {
	switch isDemo, err := db.New(c.DB.Pool).InstallationIsDemo(ctx); {
	case err != nil:
		return err
	case !isDemo:
		return errors.New("sample data goes only into a demo's database")
	}
	// Months keep the prices that they are closed with.
	if err := c.priceUnit(ctx); err != nil {
		return err
	}
	for _, story := range stories {
		s, found := c.Catalog.Site(story.site, now)
		if !found {
			continue
		}
		if err := c.fillSite(ctx, s, story, now); err != nil {
			return fmt.Errorf("make the samples of %s: %w", s.Name, err)
		}
	}
	return nil
}

func (c Collector) fillSite(ctx context.Context, s *site.Site, story story, now time.Time) error {
	var work workload
	var filledTo, founded time.Time
	err := c.DB.InTx(ctx, func(tx pgx.Tx) error {
		q := db.New(tx)
		added, err := q.FoundSampleSite(ctx, db.FoundSampleSiteParams{SiteID: s.ID, FoundedAt: now, FilledTo: now.Add(-history)})
		if err != nil {
			return err
		}
		progress, err := q.LockSampleSite(ctx, s.ID)
		if err != nil {
			return err
		}
		filledTo, founded = progress.FilledTo, progress.FoundedAt
		work = workloadOf(s, story, founded)
		office, err := c.newOffice(ctx, tx, work, now)
		if err != nil {
			return err
		}
		if added > 0 {
			if err := office.handOnName(ctx); err != nil {
				return err
			}
			return office.createProjects(ctx, story)
		}
		return office.renew(ctx, story)
	})
	if err != nil {
		return err
	}
	ended := work.endedBetween(filledTo, now)
	if filledTo.Before(founded) {
		if ended, err = c.closeMonths(ctx, work, story.projects[0].code, ended, founded); err != nil {
			return err
		}
	}
	if err := addRuns(ctx, c.Cluster, work, ended); err != nil {
		return err
	}
	if s.ID == cabeus.site && filledTo.Before(work.founded) {
		if err := c.mishaps(ctx, work); err != nil {
			return err
		}
	}
	return db.New(c.DB.Pool).AdvanceSampleSite(ctx, db.AdvanceSampleSiteParams{SiteID: s.ID, FilledTo: now})
}

// addRuns may be repeated, since the same jobs come of the same times.
func addRuns(ctx context.Context, store *cluster.Store, work workload, ended []sampleJob) error {
	servers, err := uncollected(ctx, store, work.site)
	if err != nil {
		return err
	}
	figures, err := work.figuresOf(ended)
	if err != nil {
		return err
	}
	for _, server := range servers {
		var runs []job.Run
		for i, j := range ended {
			if j.server() == server {
				runs = append(runs, work.recorded(j)...)
				// The record of its end is its last.
				last := &runs[len(runs)-1]
				last.Use = last.Use.With(figures[i]).With(work.partlyMeasured(j))
			}
		}
		if len(runs) == 0 {
			continue
		}
		if _, err := store.AddRuns(ctx, usage.Import{Site: work.site.ID}, server, runs, ""); err != nil {
			return err
		}
	}
	return nil
}

// uncollected leaves out the servers for which someone has pointed a real collector at the demo. The demo keeps no cursor.
func uncollected(ctx context.Context, store *cluster.Store, s *site.Site) ([]string, error) {
	var servers []string
	for _, server := range s.Servers {
		switch cursor, err := store.Cursor(ctx, s.ID, server.Name); {
		case err != nil:
			return nil, err
		case cursor == "":
			servers = append(servers, server.Name)
		}
	}
	return servers, nil
}
