package alert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/access"
	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

const (
	// mostIdleMails a day keeps a loop of like jobs from filling a mailbox. The inbox has them all.
	mostIdleMails = 10
	// forgetAfter is how long a job must have been out of the listings, so that one which drops out for a while is not told of again.
	forgetAfter = 7 * job.Day
)

// idleJob is a job that may be news to its user.
type idleJob struct {
	cluster.IdleJob
	site   *site.Site
	server string
}

// key is what is remembered of it: the run, or the whole of an array.
func (j idleJob) key() (id string, start time.Time) {
	if j.Array != "" {
		return j.Array, time.Unix(0, 0)
	}
	return j.ID, j.Start
}

// checkIdleJobs tells the users of the idle jobs in each fresh snapshot. Checked has the time of each server's snapshot
// that was last looked at. Without a newer one that has idle jobs, it makes no query.
func (s *Store) checkIdleJobs(ctx context.Context, at *site.Site, checked map[string]time.Time) error {
	if at.IdleAlerts.After == 0 {
		return nil
	}
	for _, feed := range s.cluster.ViewFor(access.Operator(), at).Feeds {
		if !feed.Fresh || feed.Taken.Equal(checked[feed.Server]) {
			continue
		}
		if err := s.tellOfFeed(ctx, at, feed); err != nil {
			return fmt.Errorf("check for idle GPUs at %s: %w", at.Name, err)
		}
		checked[feed.Server] = feed.Taken
	}
	return nil
}

func (s *Store) tellOfFeed(ctx context.Context, at *site.Site, feed cluster.Feed) error {
	jobs := job.Each(feed.IdleJobs, func(j cluster.IdleJob) idleJob { return idleJob{j, at, feed.Server} })
	// The snapshot may be from before the site allowed more time.
	jobs = slices.DeleteFunc(jobs, func(j idleJob) bool { return j.For < at.IdleAlerts.After })
	if len(jobs) == 0 {
		return nil
	}
	query := db.ListUntoldIdleJobsParams{SiteID: at.ID, Server: feed.Server}
	for _, j := range jobs {
		id, start := j.key()
		query.JobIds = append(query.JobIds, id)
		query.Starts = append(query.Starts, start)
		query.UserNames = append(query.UserNames, j.User)
		query.Days = append(query.Days, usage.DayOf(at.Local(cmp.Or(j.Submitted, j.Start))).SQLDate())
	}
	untold, err := postgres.PlannedAfresh(s.database.Pool).ListUntoldIdleJobs(ctx, query)
	if err != nil {
		return err
	}
	for _, row := range untold {
		if err := s.database.InTx(ctx, func(tx pgx.Tx) error { return s.tellOfJob(ctx, tx, row.PersonID, jobs[row.Place-1]) }); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) tellOfJob(ctx context.Context, tx pgx.Tx, person int64, j idleJob) error {
	q := db.New(tx)
	if err := q.LockAlertsOfSite(ctx, j.site.ID); err != nil {
		return err
	}
	progress, err := q.GetProgressOfLiveJob(ctx, db.GetProgressOfLiveJobParams{
		SiteID: j.site.ID, ProjectCode: j.Project, Server: j.server, ArrayID: j.Array, JobID: j.ID,
	})
	if errors.Is(err, pgx.ErrNoRows) || progress.Stopped {
		return nil // It has ended since the snapshot.
	} else if err != nil {
		return err
	}
	id, start := j.key()
	added, err := q.RememberIdleJob(ctx, db.RememberIdleJobParams{
		SiteID: j.site.ID, Server: j.server, JobID: id, StartedAt: start, UserName: j.User, ListedAt: s.now(),
	})
	if err != nil || added == 0 {
		return err
	}
	earlier, err := q.CountIdleJobAlerts(ctx, db.CountIdleJobAlertsParams{PersonID: person, Most: mostIdleMails, Since: s.now().Add(-job.Day)})
	if err != nil {
		return err
	}
	a := j.alert(progress.InBlock, s.now())
	a.unmailed = earlier >= mostIdleMails
	if earlier == mostIdleMails-1 && s.mail.Sender != nil {
		a.Body += fmt.Sprintf("\nYou have had %d such alerts in a day. While they come that often, the rest are only in the portal.", mostIdleMails)
	}
	_, err = s.tell(ctx, tx, []int64{person}, a)
	return err
}

// forgetIdleJobs drops what is remembered of jobs that are long gone.
func (s *Store) forgetIdleJobs(ctx context.Context, siteID string) error {
	return s.database.InTx(ctx, func(tx pgx.Tx) error {
		q := postgres.PlannedAfresh(tx)
		if err := q.LockAlertsOfSite(ctx, siteID); err != nil {
			return err
		}
		if err := q.NoteToldJobsListed(ctx, db.NoteToldJobsListedParams{SiteID: siteID, Now: s.now()}); err != nil {
			return err
		}
		return q.ForgetToldJobs(ctx, db.ForgetToldJobsParams{SiteID: siteID, Oldest: s.now().Add(-forgetAfter)})
	})
}
