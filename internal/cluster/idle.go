package cluster

import (
	"slices"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// Idle is those GPUs of a running job that it asked for and is not using.
type Idle struct {
	GPUs int
	// For is how long all of them have been idle.
	For time.Duration
	// PerHour is what they cost, in the job's Unit. It is zero if the job has no price, or one that does not go by its GPUs.
	PerHour     job.Amount
	RateAssumed bool `json:",omitempty"`
}

// IdleJob is a job whose GPUs have been idle for as long as its site allows before an alert, or all such tasks of an array.
type IdleJob struct {
	// ID and Start are those of one of the tasks.
	ID, Array           string
	Name, User, Project string
	Submitted, Start    time.Time
	Tasks               int
	Unit, Caveat        string
	Idle
}

// startedJob is a job of a snapshot with its charge.
type startedJob struct {
	live   *job.Live
	detail usage.Detail
	at     time.Time
}

// idleFor finds the GPUs that have been idle for some time at least.
func (j *startedJob) idleFor(least time.Duration) Idle {
	l, charged := j.live, &j.detail.Charge
	// The figures of a shared card are nobody's own, and those for more GPUs than it holds include other jobs'.
	if l.State != job.Running || l.Assigned.Shares != nil || charged.Cards.Set || len(l.GPUUse) > charged.HeldGPUs.Or(l.Assigned.GPUs) {
		return Idle{}
	}
	spells := slices.DeleteFunc(job.Each(l.GPUUse, j.whileRunning), func(spell time.Duration) bool { return spell < least })
	// A GPU that is not measured may be the one that the job works on.
	gpus := usage.Unused(&j.detail.Facts, len(spells), max(len(l.GPUUse), l.Assigned.GPUs))
	if gpus == 0 {
		return Idle{}
	}
	idle := Idle{GPUs: gpus, For: slices.Min(spells)}
	if j.detail.Price != nil {
		idle.PerHour = j.detail.UnusedPerHour(gpus, gpus)
		idle.RateAssumed = j.detail.RateAssumed()
	}
	return idle
}

// whileRunning leaves out of a GPU's idle time what may have been before a requeue, or while the job was suspended.
func (j *startedJob) whileRunning(g job.LiveGPU) time.Duration {
	if !j.live.Resumed.IsZero() {
		return min(g.IdleFor, j.at.Sub(j.live.Resumed))
	}
	whole := j.at.Sub(j.live.Start)
	suspended := whole - j.live.Elapsed(j.at)
	return min(g.IdleFor, whole) - suspended
}

// noteIdle gives an entry its idle GPUs.
func (p *pricer) noteIdle(e *entry, j *startedJob) {
	e.Idle = j.idleFor(site.ShortestIdle)
	if after := p.site.IdleAlerts.After; after > 0 && e.Idle.GPUs > 0 {
		e.longIdle = j.idleFor(after)
	}
}

// idleJobsOf lists the entries that have long been idle, with one for each array.
func idleJobsOf(entries []entry) []IdleJob {
	var jobs []IdleJob
	ofArray := map[string]int{}
	for i := range entries {
		e := &entries[i]
		if e.longIdle.GPUs == 0 {
			continue
		}
		if at, seen := ofArray[e.array]; seen {
			jobs[at].addTask(e)
			continue
		}
		if e.array != "" {
			ofArray[e.array] = len(jobs)
		}
		jobs = append(jobs, IdleJob{
			ID: e.ID, Array: e.array, Name: e.Name, User: e.User, Project: e.Project, Submitted: e.Submitted, Start: e.Start,
			Tasks: 1, Unit: e.Unit, Caveat: e.Caveat, Idle: e.longIdle,
		})
	}
	return jobs
}

func (j *IdleJob) addTask(e *entry) {
	j.Tasks++
	j.GPUs += e.longIdle.GPUs
	j.For = min(j.For, e.longIdle.For)
	j.PerHour = j.PerHour.Add(e.longIdle.PerHour)
	j.RateAssumed = j.RateAssumed || e.longIdle.RateAssumed
	if j.Unit == "" || j.Unit != e.Unit {
		j.PerHour = job.Amount{}
	}
	if j.Unit != e.Unit {
		j.Unit, j.Caveat = "", mixedUnits
	}
}

// Measured reports whether a fresh snapshot has figures for the GPUs of any running job.
func (v View) Measured() bool {
	return slices.ContainsFunc(v.Feeds, func(f Feed) bool { return f.Fresh && f.Measured })
}
