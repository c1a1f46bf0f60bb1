package cluster

import (
	"cmp"
	"context"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
)

const (
	// optionsLife is how long after its submission a job's options are kept for its runs.
	optionsLife = 60 * job.Day
	// listingLag allows for a job that was submitted while the snapshot before was being taken, and for clocks that differ.
	listingLag = 10 * time.Minute
)

// keepOptions stores the options of the Slurm jobs that are new since an earlier snapshot, since accounting will not have them.
func keepOptions(ctx context.Context, q *db.Queries, siteID string, snap *job.Snapshot, earlier time.Time) error {
	p := db.AddListedOptionsParams{SiteID: siteID, Server: snap.Server}
	seen := map[string]bool{}
	for i := range snap.Jobs {
		l := &snap.Jobs[i]
		id, options := storable(cmp.Or(l.Array, l.ID)), l.RunOptions()
		if !options.Whole || options.Text != storable(options.Text) || seen[id] || l.Submitted.Before(earlier.Add(-listingLag)) {
			continue
		}
		seen[id] = true
		p.JobIds = append(p.JobIds, id)
		p.UserNames = append(p.UserNames, storable(l.User))
		p.Submitted = append(p.Submitted, l.Submitted)
		p.Options = append(p.Options, options.Text)
	}
	if len(seen) == 0 {
		return nil
	}
	if err := q.DeleteOldListedOptions(ctx, db.DeleteOldListedOptionsParams{SiteID: siteID, Server: snap.Server, Oldest: snap.Taken.Add(-optionsLife)}); err != nil {
		return err
	}
	return q.AddListedOptions(ctx, p)
}

// addOptions gives each Slurm run whose submit line is not whole the options that its job was listed with.
func (st *Store) addOptions(ctx context.Context, siteID, server string, runs []job.Run) error {
	waiting := map[string][]*job.Run{}
	p := db.FindListedOptionsParams{SiteID: siteID, Server: server}
	for _, run := range job.Where(runs, func(r *job.Run) bool { return r.Select == "" && !r.Options.Whole }) {
		id, _, _ := strings.Cut(storable(run.ID), "_")
		waiting[id] = append(waiting[id], run)
		p.JobIds = append(p.JobIds, id)
	}
	if len(waiting) == 0 {
		return nil
	}
	rows, err := db.New(st.database.Pool).FindListedOptions(ctx, p)
	for _, row := range rows {
		for _, run := range waiting[row.JobID] {
			// Slurm uses its ids again.
			if row.UserName == run.User && !row.SubmittedAt.After(run.End) {
				run.Options = job.Options{Text: row.Options, Whole: true}
			}
		}
	}
	return err
}
