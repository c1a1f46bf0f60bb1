package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/charge"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/site"
)

// counted is what Slurm's own reports know of a started job, beside its GPUs.
type counted struct {
	Account       string
	CPUs, Billing int
	Suspended     time.Duration `json:",omitempty"`
}

// countedOf lets the portal's rate stand in for a billing that the listing lacks.
func countedOf(l *job.Live, at time.Time, price *charge.Price) counted {
	c := counted{Account: storable(l.Account), CPUs: l.Assigned.CPUs, Billing: l.Billing.Value, Suspended: at.Sub(l.Start) - l.Elapsed(at)}
	if !l.Billing.Set && price != nil {
		c.Billing, _ = strconv.Atoi(price.Plain().PerHour().Floor().String()) // No real rate is out of range.
	}
	return c
}

// shownJob is a row as it is stored. A list reads only the Job.
type shownJob struct {
	Job
	Counted counted `json:",omitzero"`
}

// RunsSoFar returns each started job as a run that ends at its snapshot, with the facts that Slurm's reports count.
func (st *Store) RunsSoFar(ctx context.Context, v access.Viewer, s *site.Site) ([]job.Run, error) {
	if err := v.At(s.ID).MustSeeSite(); err != nil {
		return nil, err
	}
	rows, err := db.New(st.database.Pool).ListStartedJobs(ctx, db.ListStartedJobsParams{SiteID: s.ID, Servers: s.ServerNames()})
	var runs []job.Run
	for _, row := range rows {
		var j shownJob
		if err := json.Unmarshal(row.Shown, &j); err != nil {
			return nil, err
		}
		if j.Start.IsZero() {
			continue
		}
		runs = append(runs, job.Run{
			Server: j.Server, ID: j.ID, User: j.User, Account: cmp.Or(j.Counted.Account, j.Project),
			Start: j.Start, End: row.Taken, Elapsed: job.Some(row.Taken.Sub(j.Start) - j.Counted.Suspended),
			Assigned: job.Allotment{Resources: job.Resources{CPUs: j.Counted.CPUs, GPUs: j.GPUs}}, Billing: job.Some(j.Counted.Billing),
		})
	}
	return runs, err
}
