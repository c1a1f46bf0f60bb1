package usage

import (
	"context"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
)

// find lists the runs of a query that a filter's id or search leaves.
func (l *Ledger) find(ctx context.Context, f RunFilter, query db.ListRunsParams) ([]db.Run, error) {
	search := postgres.Storable(strings.TrimSpace(f.Search))
	if f.JobID != "" {
		query = l.withID(query, f.JobID)
	}
	if search == "" {
		return l.queries().ListRuns(ctx, query)
	}
	_, couldBeID := job.ParsePrintedID(search)
	if f.JobID != "" || !couldBeID {
		return l.named(ctx, query, search)
	}
	// Whether it is an id must not hang on the page that is asked for.
	byID := l.withID(query, search)
	first := byID
	first.BeforeID, first.RowLimit = 0, 1
	found, err := l.queries().ListRuns(ctx, first)
	switch {
	case err != nil:
		return nil, err
	case len(found) == 0:
		return l.named(ctx, query, search)
	}
	return l.queries().ListRuns(ctx, byID)
}

// withID narrows a query to one task, or to a job with all of its tasks.
func (l *Ledger) withID(query db.ListRunsParams, printed string) db.ListRunsParams {
	id, found := job.ParsePrintedID(printed)
	if !found {
		id.Number = postgres.Storable(printed)
	}
	query.JobID, query.WithTasks = new(id.Number+id.Task), id.Task == ""
	s, known := l.sites.Site(query.SiteID, time.Now())
	if known {
		query.OtherServers = id.OtherServers(s.ServerNames())
	}
	return query
}

// named reads a day at a time, and only the days and users that have such a name, so a rare one costs no scan of the ledger.
func (l *Ledger) named(ctx context.Context, query db.ListRunsParams, part string) (runs []db.Run, err error) {
	if query.BeforeID != 0 && (!query.LastDay.Valid || query.BeforeDay.Time.Before(query.LastDay.Time)) {
		query.LastDay = query.BeforeDay
	}
	days, err := l.queries().ListDaysWithName(ctx, db.ListDaysWithNameParams{
		SiteID: query.SiteID, ProjectCode: query.ProjectCode, UserName: query.UserName, FirstDay: query.FirstDay, LastDay: query.LastDay, Part: part,
	})
	if err != nil {
		return nil, err
	}
	query.NamePart = part
	for _, day := range days {
		query.FirstDay, query.LastDay, query.UserNames = day.Day, day.Day, day.UserNames
		found, err := l.queries().ListRuns(ctx, query)
		if err != nil {
			return nil, err
		}
		runs = append(runs, found...)
		query.RowLimit -= int64(len(found))
		if query.RowLimit == 0 {
			break
		}
	}
	return runs, nil
}

// dailyName is a name that a user's runs had on a day.
type dailyName struct {
	project, user, name string
	day                 Day
}

func (c *changes) noteName(run *Run) {
	if c.names == nil {
		c.names = map[dailyName]bool{}
	}
	c.names[dailyName{run.Project, run.Facts.User, run.Facts.Name, run.Day}] = true
}

func (c *changes) writeNames(ctx context.Context, q *db.Queries, siteID string) error {
	p := db.AddToDailyNamesParams{SiteID: siteID}
	for n := range c.names {
		p.ProjectCodes = append(p.ProjectCodes, n.project)
		p.UserNames = append(p.UserNames, n.user)
		p.Names = append(p.Names, n.name)
		p.Days = append(p.Days, n.day.SQLDate())
	}
	return q.AddToDailyNames(ctx, p)
}
