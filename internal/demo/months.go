package demo

import (
	"context"
	"slices"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/books"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

// closedAfter is how long after a month's end the sample admin closes it.
const closedAfter = 3 * job.Day

// closeMonths adds a new demo's early jobs and closes their months. It returns the jobs that are still to be added, of which
// the first is the project's last in those months, and so comes late. Last month stays open, for a visitor to close.
func (c Collector) closeMonths(ctx context.Context, work workload, project string, jobs []sampleJob, founded time.Time) ([]sampleJob, error) {
	monthOf := func(t time.Time) books.Month { return books.MonthOf(usage.DayOf(work.site.Local(t))) }
	lastClosed := monthOf(founded) - 2
	early := slices.DeleteFunc(slices.Clone(jobs), func(j sampleJob) bool { return monthOf(j.endedAt()) > lastClosed })
	rest := jobs[len(early):]
	for i, j := range slices.Backward(early) {
		if j.code == project {
			early, rest = slices.Delete(early, i, i+1), append([]sampleJob{j}, rest...)
			break
		}
	}
	admin, err := c.Accounts.Find(ctx, account.DemoAdmin)
	if err != nil {
		return nil, err
	}
	if err := addRuns(ctx, c.Cluster, work, early); err != nil {
		return nil, err
	}
	for month := monthOf(founded.Add(-history)); month <= lastClosed; month++ {
		if _, err := c.Books.At((month + 1).Span().First.Time().Add(closedAfter)).Close(ctx, admin, work.site.ID, month); err != nil {
			return nil, err
		}
	}
	return rest, nil
}
