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
	live := j.listed(j.start)
	run := live.RunFor(j.server(), j.elapsed())
	run.EndState, run.ExitStatus = j.endState, job.Some(sample.For(j.estimate.Site).ExitStatus[j.endState])
	if j.id%unlistedEvery != 0 {
		run.Options = live.RunOptions()
	}
	if longest := j.estimate.Destination.Queue.Limits.MaxWalltime; longest > 0 && j.endState == job.Completed && j.id%extendedEvery == 0 {
		run.Walltime = job.Some(longest + time.Hour)
	}
	return run
}

// These give the Accuracy page something to explain. One Slurm job in unlistedEvery is a script that no snapshot caught, so its
// record has only totals. For one job in extendedEvery, an admin raised the time limit beyond the queue's.
const unlistedEvery, extendedEvery = 7, 397

// listedApart matches the options that a listing gives fields of their own.
var listedApart = regexp.MustCompile(`-q \S+|-l walltime=\S+|--(partition|qos|time)=\S+`)

// listed returns the job as its scheduler would list it at a moment of its life.
func (j sampleJob) listed(at time.Time) job.Live {
	e := j.estimate
	l := job.Live{
		ID: strconv.FormatInt(j.id, 10), Name: j.name, User: j.user, Queue: e.Destination.Queue.Name, Submitted: j.submitted, Walltime: e.Walltime,
		Options: strings.Fields(listedApart.ReplaceAllString(j.options, "")),
	}
	var totals job.Totals
	if e.Placement != nil {
		totals = e.Placement.Totals()
	} else {
		for _, chunk := range e.Request.PBS.Chunks {
			totals.Asked.GPUs += chunk.Count * chunk.GPUs.Value
		}
	}
	l.Asked = job.Allotment{Nodes: totals.Nodes, Resources: totals.Asked}
	dialect := sample.For(e.Site)
	dialect.Describe(&l, sample.Job{Site: e.Site, QoS: e.Destination.QoS, Options: j.options, Project: j.code})
	if j.tasks > 0 {
		l.Array, l.ID = l.ID, fmt.Sprintf(dialect.TaskID, l.ID, j.task)
	}
	if at.Before(j.start) {
		j.explainWait(&l, at)
		return l
	}
	l.State, l.Start, l.Assigned = job.Running, j.start, job.Allotment{Nodes: totals.Nodes, Resources: totals.Assigned}
	dialect.Locate(&l, j.nodes())
	return l
}

// nodes returns what the job has of each of its hosts.
func (r *routine) nodes() []job.Node {
	nodes := make([]job.Node, len(r.shares))
	for n, s := range r.shares {
		nodes[n].Name = s.name
		for i, assigned := range s.assigned {
			vnode := job.VnodeState{Name: s.vnodeName(i), Assigned: assigned, Exclusive: s.excludes(i, r.estimate.Placement.Sharing)}
			nodes[n].Vnodes = append(nodes[n].Vnodes, vnode)
		}
	}
	return nodes
}

// estimateHorizon is how far ahead the scheduler gives a start, which it rounds up.
const estimateHorizon, estimateStep = 4 * time.Hour, 15 * time.Minute

func (j sampleJob) explainWait(l *job.Live, at time.Time) {
	dialect := sample.For(j.estimate.Site)
	switch {
	case j.rhythm == held:
		l.State, l.Reason = job.Held, dialect.HeldByUser
	case j.rhythm == chained:
		l.State, l.Reason = job.Held, dialect.Dependent
	case j.rhythm == hopeless:
		l.State, l.Reason = job.Queued, dialect.NeverRuns
	case len(j.shares) > 1:
		l.State, l.Reason = job.Queued, dialect.NoRoom
	default:
		l.State, l.Reason = job.Queued, dialect.BehindOthers
	}
	if l.State == job.Queued && j.starts() && j.start.Sub(at) < estimateHorizon {
		l.EstimatedStart = j.start.Truncate(estimateStep).Add(estimateStep)
	}
}
