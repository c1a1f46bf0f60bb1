package demo

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/sample"
)

func (r *routine) server() string {
	return cmp.Or(r.estimate.Destination.Queue.Server, r.estimate.Site.Servers[0].Name)
}

// run returns the job as its scheduler would account for it.
func (j sampleJob) run() job.Run {
	live := j.running()
	run := live.RunFor(j.server(), j.elapsed())
	run.EndState, run.ExitStatus = j.endState, job.Some(sample.For(j.estimate.Site).ExitStatus[j.endState])
	if j.queued > j.submitted {
		run.Use = job.Use(job.AppendFigure(nil, "eligible", strconv.FormatInt(j.began.Add(j.queued).Unix(), 10)))
	}
	if j.id()%unlistedEvery != 0 {
		run.Options = live.RunOptions()
	}
	if longest := j.estimate.Destination.Queue.Limits.MaxWalltime; longest > 0 && j.endState == job.Completed && j.id()%extendedEvery == 0 {
		run.Walltime = job.Some(longest + time.Hour)
	}
	return run
}

// These give the Accuracy page something to explain. One Slurm job in unlistedEvery is a script that no snapshot caught, so its
// record has only totals. For one job in extendedEvery, an admin raised the time limit beyond the queue's.
const unlistedEvery, extendedEvery = 7, 397

// listedApart matches the options that a listing gives fields of their own.
var listedApart = regexp.MustCompile(`-q \S+|-l walltime=\S+|--(partition|qos|time)=\S+`)

// listed returns what its scheduler lists of the job all its life.
func (j sampleJob) listed() job.Live {
	e := j.estimate
	l := job.Live{
		ID: j.listedID(), Name: j.name, User: j.user, Queue: e.Destination.Queue.Name,
		Submitted: j.began.Add(j.submitted), Walltime: e.Walltime, Asked: j.asked,
		Options: strings.Fields(listedApart.ReplaceAllString(j.options, "")),
	}
	sample.For(e.Site).Describe(&l, sample.Job{Site: e.Site, QoS: e.Destination.QoS, Options: j.options, Project: j.code})
	if j.tasks > 0 {
		l.Array = strconv.FormatInt(j.id(), 10)
	}
	return l
}

func (j sampleJob) listedID() string {
	number := strconv.FormatInt(j.id(), 10)
	if j.tasks == 0 {
		return number
	}
	return fmt.Sprintf(sample.For(j.estimate.Site).TaskID, number, j.task)
}

func (j sampleJob) running() job.Live {
	l, totals := j.listed(), j.seat.placement.Totals()
	l.State, l.Start, l.Assigned = job.Running, j.began.Add(j.start), job.Allotment{Nodes: totals.Nodes, Resources: totals.Assigned}
	sample.For(j.estimate.Site).Locate(&l, j.seat.nodes())
	return l
}

// waiting returns the job with the reason why it waits at a moment of the round, when inUse holds the hosts.
func (j sampleJob) waiting(now time.Duration, inUse calendar) job.Live {
	l, dialect := j.listed(), sample.For(j.estimate.Site)
	switch {
	case j.rhythm == held:
		l.State, l.Reason = job.Held, dialect.HeldByUser
	case j.rhythm == hopeless:
		l.State, l.Reason = job.Queued, dialect.NeverRuns
	case now < j.queued:
		l.State, l.Reason = job.Held, dialect.Dependent
	default:
		l.State, l.Reason = job.Queued, dialect.NoRoom
		if inUse.place(j.spanFrom(now)) != nil {
			l.Reason = dialect.RoomIsKept
		}
		plan := j.planAt(now)
		l.EstimatedStart, l.PlannedNodes = j.began.Add(plan.from), dialect.Nodes(plan.nodes())
	}
	return l
}
