package cluster

import (
	"cmp"
	"context"
	"slices"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/site"
)

// Claim is what a submit hook sets aside for a job that it lets through. It stands in for the job until a snapshot lists it.
type Claim struct {
	Project            int64
	Server, User, Unit string
	Amount             job.Amount
	// ForChange marks what a change adds to a job that the scheduler already has.
	ForChange bool
	// Doubtful marks a job that the portal expects not to run. It commits nothing, since the mended job is soon to follow it.
	// But the portal may be wrong, so it counts against other such jobs.
	Doubtful bool
}

const (
	// timeToQueue is how long a scheduler may take to list a job that its hook has let through.
	timeToQueue = 10 * time.Second
	// clockSlack allows for schedulers' times being whole seconds, on clocks that are not the portal's.
	clockSlack = 2 * time.Second
	// claimLife is how long a claim counts while no snapshots come to settle it.
	claimLife = time.Hour
)

// Claim records a claim, in the transaction that has checked it.
func (st *Store) Claim(ctx context.Context, conn db.DBTX, s *site.Site, c Claim) error {
	q := db.New(conn)
	if err := q.DeleteLapsedClaims(ctx, db.DeleteLapsedClaimsParams{ProjectID: c.Project, Since: st.oldestClaim(s)}); err != nil {
		return err
	}
	return q.InsertClaim(ctx, db.InsertClaimParams{
		ProjectID: c.Project, Server: s.Server(c.Server).Name, UserName: c.User, Unit: c.Unit, Amount: c.Amount,
		ForChange: c.ForChange, Doubtful: c.Doubtful, MadeAt: st.now(),
	})
}

// WithDoubtful adds a project's doubtful claims to its commitment.
func (st *Store) WithDoubtful(ctx context.Context, conn db.DBTX, s *site.Site, code string, c Commitment) (Commitment, error) {
	rows, err := db.New(conn).SumClaims(ctx, db.SumClaimsParams{SiteID: s.ID, ProjectCodes: []string{code}, Since: st.oldestClaim(s), Doubtful: true})
	for _, row := range rows {
		c.add(row.UserName, row.Unit, row.Amount)
	}
	return c, err
}

// oldestClaim returns the time before which claims have lapsed.
func (st *Store) oldestClaim(s *site.Site) time.Time {
	life := claimLife
	for _, feed := range st.View(s).Feeds {
		life = max(life, freshIntervals*feed.Interval)
	}
	return st.now().Add(-life)
}

type submitter struct{ project, user string }

// settleClaims drops the claims that a new snapshot answers for, before its jobs replace the last one's.
// A hook never learns a job's id, so each claim takes the first new job that its user submitted to its project after it.
func settleClaims(ctx context.Context, q *db.Queries, key feedKey, listed time.Time, jobs []db.AddLiveJobsParams) error {
	claims, err := q.ListClaimsOfServer(ctx, db.ListClaimsOfServerParams{SiteID: key.site, Server: key.server})
	if err != nil || len(claims) == 0 {
		return err
	}
	submitted, err := newlySubmitted(ctx, q, key, claims[0].MadeAt.Add(-clockSlack), jobs)
	if err != nil {
		return err
	}
	var settled []int64
	for _, c := range claims {
		by := submitter{c.ProjectCode, c.UserName}
		times := submitted[by]
		own, _ := slices.BinarySearchFunc(times, c.MadeAt.Add(-clockSlack), time.Time.Compare)
		switch {
		case c.ForChange && c.MadeAt.Before(listed):
		case !c.ForChange && !c.Doubtful && own < len(times) && times[own].Before(c.MadeAt.Add(timeToQueue)):
			submitted[by] = times[own+1:]
		case c.MadeAt.Add(timeToQueue).Before(listed):
			// The job has ended, or the scheduler never took it.
		default:
			continue
		}
		settled = append(settled, c.ID)
	}
	return q.DeleteClaims(ctx, settled)
}

// newlySubmitted returns when the jobs that the last snapshot lacked were submitted, in order. An array counts once.
func newlySubmitted(ctx context.Context, q *db.Queries, key feedKey, since time.Time, jobs []db.AddLiveJobsParams) (map[submitter][]time.Time, error) {
	known, err := q.ListLiveJobsSubmittedSince(ctx, db.ListLiveJobsSubmittedSinceParams{SiteID: key.site, Server: key.server, Since: since})
	seen := make(map[string]bool, len(known))
	for _, id := range known {
		seen[id] = true
	}
	submitted := map[submitter][]time.Time{}
	for i := range jobs {
		j := &jobs[i]
		if id := cmp.Or(j.ArrayID, j.JobID); !seen[id] && !j.SubmittedAt.Before(since) {
			seen[id] = true
			by := submitter{j.ProjectCode, j.UserName}
			submitted[by] = append(submitted[by], j.SubmittedAt)
		}
	}
	for _, times := range submitted {
		slices.SortFunc(times, time.Time.Compare)
	}
	return submitted, err
}
