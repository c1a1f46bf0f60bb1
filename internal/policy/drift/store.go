// Package drift keeps what was read of schedulers' limits and accounts, and finds where a site and its projects disagree with them.
package drift

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/cluster"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/policy"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
)

// Store is safe for concurrent use, by any number of processes.
type Store struct {
	database *postgres.DB
	now      func() time.Time
	live     *cluster.Store
	projects *allocation.Store
}

// New returns the store in a database. It learns from live's snapshots which hardware a new queue has.
func New(database *postgres.DB, live *cluster.Store, projects *allocation.Store, now func() time.Time) *Store {
	return &Store{database: database, live: live, projects: projects, now: now}
}

const (
	// mostClockLead bounds how long a collector with a fast clock can keep later reports out.
	mostClockLead  = 2 * time.Minute
	longestFailure = 500
	// staleAfter allows for a collector that is run hourly from cron.
	staleAfter = 2 * time.Hour
)

// Record takes one server's report, and returns false if one as new is already stored.
// A failure is noted beside the last whole report, which stays. A fault in the report is an errcode.Error.
func (st *Store) Record(ctx context.Context, s *site.Site, server string, report setting.LimitsReport) (bool, error) {
	if s.Server(server) == nil {
		return false, errcode.Refuse("", "%s has no server %s", s.Name, job.Quote(server))
	}
	if err := report.Check(); err != nil {
		return false, errcode.Refuse("", "%s", err)
	}
	if report.Taken.After(st.now().Add(mostClockLead)) {
		return false, errcode.Refuse("", "it was taken in the future, so the collector's clock is ahead of the portal's")
	}
	failure := postgres.Storable(report.Failure[:min(len(report.Failure), longestFailure)])
	row := db.SaveSchedulerLimitsParams{
		SiteID: s.ID, Server: s.Server(server).Name, ReportedAt: report.Taken, Failure: failure,
	}
	if report.Failure == "" {
		var err error
		if row.Limits, err = json.Marshal(report.Usable()); err != nil {
			return false, err
		}
	}
	stored, err := db.New(st.database.Pool).SaveSchedulerLimits(ctx, row)
	return stored > 0, err
}

// Reading is what is known of one server's limits.
type Reading struct {
	Server string
	// Taken is when the limits were read, and is zero if they never were. Age is how long ago that is.
	Taken time.Time
	Age   time.Duration
	// Failure is why the latest try, at Tried, did not read them.
	Failure string
	Tried   time.Time
}

// Stale reports whether the scheduler may well have changed since.
func (r Reading) Stale() bool { return r.Age > staleAfter }

// Comparison is a site beside its scheduler.
type Comparison struct {
	// Readings has one for each of the site's servers.
	Readings []Reading
	// Differences are where the two disagree. Unlisted are queues and QoS that only the scheduler has, which may be meant.
	Differences, Unlisted []Difference

	// oldStyle names the PBS servers that have old-style limits.
	oldStyle []string
}

// Known reports whether any server's limits have been read. If not, that nothing differs says nothing.
func (c Comparison) Known() bool {
	return slices.ContainsFunc(c.Readings, func(r Reading) bool { return !r.Taken.IsZero() })
}

// Current reports whether every server's limits have been read lately, and at the latest try.
func (c Comparison) Current() bool {
	return !slices.ContainsFunc(c.Readings, func(r Reading) bool { return r.Taken.IsZero() || r.Stale() || r.Failure != "" })
}

// Compare sets a site beside the latest limits of each of its servers.
func (st *Store) Compare(ctx context.Context, who *account.Person, s *site.Site) (Comparison, error) {
	if err := policy.Authorize(who, s.ID); err != nil {
		return Comparison{}, err
	}
	rows, err := db.New(st.database.Pool).ListSchedulerLimits(ctx, s.ID)
	if err != nil {
		return Comparison{}, err
	}
	var c Comparison
	live := st.live.View(s)
	for _, server := range s.Servers {
		r := Reading{Server: server.Name}
		if at := slices.IndexFunc(rows, func(row db.ListSchedulerLimitsRow) bool { return row.Server == server.Name }); at >= 0 {
			row := rows[at]
			r.Failure, r.Tried = row.Failure, row.ReportedAt
			if row.Limits != nil {
				r.Taken, r.Age = row.TakenAt, max(0, st.now().Sub(row.TakenAt))
				var limits setting.Limits
				if err := json.Unmarshal(row.Limits, &limits); err != nil {
					return Comparison{}, fmt.Errorf("the limits of %s: %w", server.Name, err)
				}
				c.compare(s, server.Name, limits, live.Feed(server.Name).Nodes)
			}
		}
		c.Readings = append(c.Readings, r)
	}
	return c, nil
}
