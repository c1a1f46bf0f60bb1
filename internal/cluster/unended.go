package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/scheduler/reason"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// Unended is a person's live jobs, less whatever has reached the ledger since their snapshot. So the two can be added up.
type Unended struct{ entries []entry }

// Unended returns the viewer's own jobs, however old their snapshots are. An empty project chooses all.
func (st *Store) Unended(ctx context.Context, v access.Viewer, s *site.Site, project string, name usage.NamePattern) (Unended, error) {
	names := v.At(s.ID).Names
	rows, err := postgres.PlannedAfresh(st.database.Pool).ListLiveJobsOfUsers(ctx, db.ListLiveJobsOfUsersParams{
		SiteID: s.ID, Servers: s.ServerNames(), ProjectCode: storable(project), NameLike: name.Like(),
		UserNames: job.Each(names, func(n account.HeldName) string { return n.User }),
	})
	if err != nil {
		return Unended{}, fmt.Errorf("list a user's live jobs: %w", err)
	}
	var u Unended
	for _, row := range rows {
		var j Job
		if err := json.Unmarshal(row.Shown, &j); err != nil {
			return Unended{}, err
		}
		j.deduct(row)
		if j.Running+j.Waiting > 0 && names.Cover(j.User, usage.DayOf(s.Local(j.Submitted)).Time()) {
			u.entries = append(u.entries, entry{Job: j, array: row.ArrayID})
		}
	}
	return u, nil
}

// deduct takes from a listed job what the ledger has charged for already.
func (j *Job) deduct(row db.ListLiveJobsOfUsersRow) {
	switch {
	case row.Ended:
		j.Running, j.Waiting = 0, 0
	case row.EndedTasks > 0 && j.Waiting > 0:
		left := max(0, j.Waiting-int(row.EndedTasks))
		j.AtMost.Value = j.AtMost.Value.Mul(job.Whole(int64(left))).Div(job.Whole(int64(j.Waiting)))
		j.Waiting = left
	case row.Requeued && j.Running > 0:
		j.State, j.Running, j.Waiting = job.Queued, 0, 1
		j.Start, j.SoFar = time.Time{}, job.Amount{}
	case row.SecondsBeforeResize > 0:
		// Slurm goes on listing it from its first start, at its new size.
		earlier := j.PerHour.Mul(job.Whole(row.SecondsBeforeResize)).Div(job.Whole(3600)).Round(job.ChargePlaces)
		j.SoFar = lessOrZero(j.SoFar, earlier)
		j.AtMost.Value = lessOrZero(j.AtMost.Value, earlier)
		j.Caveat = cmp.Or(j.Caveat, "The job was resized, and its earlier part is a finished run.")
	}
	if row.InBlock {
		j.Caveat = cmp.Or(j.Caveat, "A prepaid block covers the job, which draws nothing if it runs inside the block.")
	}
}

func lessOrZero(amount, part job.Amount) job.Amount {
	if part.Cmp(amount) > 0 {
		return job.Amount{}
	}
	return amount.Sub(part)
}

// Jobs lists them with one row for each array. Running jobs come first, and then the oldest.
func (u Unended) Jobs() []Job {
	var jobs []Job
	ofServer := map[string][]entry{}
	for _, e := range u.entries {
		if e.array == "" {
			jobs = append(jobs, e.Job)
		} else {
			ofServer[e.Server] = append(ofServer[e.Server], e)
		}
	}
	// Each server numbers its own arrays.
	for _, tasks := range ofServer {
		for _, array := range arraysOf(tasks) {
			jobs = append(jobs, array.Job)
		}
	}
	for i := range jobs {
		jobs[i].Why = reason.Plain(jobs[i].Reason)
	}
	slices.SortFunc(jobs, func(a, b Job) int {
		return cmp.Or(cmp.Compare(a.stage(), b.stage()), a.Submitted.Compare(b.Submitted), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Server, b.Server))
	})
	return jobs
}

// Tally adds up live jobs. Each task of an array counts.
type Tally struct {
	usage.TallyKey
	Running, Waiting int
	// Caveats counts those whose price has one.
	Caveats int
	// AtMost is unset if some job has no time limit. A job that can never run adds nothing to it.
	SoFar  job.Amount
	AtMost job.Optional[job.Amount]
}

// Tallies adds them up for each unit, or for each name and unit, in order of key.
func (u Unended) Tallies(byName bool) []Tally {
	tallies := map[usage.TallyKey]Tally{}
	for i := range u.entries {
		j := &u.entries[i].Job
		key := usage.TallyKey{Unit: j.Unit}
		if byName {
			key.Name = j.Name
		}
		t, begun := tallies[key]
		if !begun {
			t = Tally{TallyKey: key, AtMost: job.Optional[job.Amount]{Set: j.Unit != ""}}
		}
		t.add(j)
		tallies[key] = t
	}
	return slices.SortedFunc(maps.Values(tallies), func(a, b Tally) int { return a.Compare(b.TallyKey) })
}

func (t *Tally) add(j *Job) {
	t.Running += j.Running
	t.Waiting += j.Waiting
	if j.CannotRun != nil {
		return
	}
	if j.Caveat != "" {
		t.Caveats += j.Running + j.Waiting
	}
	t.SoFar = t.SoFar.Add(j.SoFar)
	t.AtMost.Value = t.AtMost.Value.Add(j.AtMost.Value)
	t.AtMost.Set = t.AtMost.Set && j.AtMost.Set
}
