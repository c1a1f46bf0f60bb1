package demo

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

func (r *routine) server() string {
	return cmp.Or(r.estimate.Destination.Queue.Server, r.estimate.Site.Servers[0].Name)
}

func (r *routine) onSlurm() bool { return r.estimate.Site.Scheduler == site.Slurm }

var exitStatus = map[site.Scheduler]map[job.EndState]int{
	site.PBS:   {job.Failed: 1, job.TimedOut: -29, job.Cancelled: 271},
	site.Slurm: {job.Failed: 1},
}

// run returns the job as its scheduler would account for it.
func (j sampleJob) run() job.Run {
	live := j.listed(j.start)
	run := live.RunFor(j.server(), j.elapsed())
	run.EndState, run.ExitStatus = j.endState, job.Some(exitStatus[j.estimate.Site.Scheduler][j.endState])
	return run
}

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
	if j.onSlurm() {
		j.describeToSlurm(&l)
	} else {
		j.describeToPBS(&l)
	}
	if at.Before(j.start) {
		j.explainWait(&l, at)
		return l
	}
	l.State, l.Start, l.Assigned = job.Running, j.start, job.Allotment{Nodes: totals.Nodes, Resources: totals.Assigned}
	if j.onSlurm() {
		l.NodeList = j.nodeList()
	} else {
		l.ExecVnode = j.execVnode()
	}
	return l
}

func (r *routine) describeToSlurm(l *job.Live) {
	l.Account, l.QoS, l.Exclusive = r.code, "normal", strings.Contains(r.options, "--exclusive")
	if qos := r.estimate.Destination.QoS; qos != nil {
		l.QoS = qos.Name
	}
	if r.tasks > 0 {
		l.Array, l.ID = l.ID, fmt.Sprintf("%s_%d", l.ID, r.task)
	}
}

func (r *routine) describeToPBS(l *job.Live) {
	l.Group, l.Select, l.Place = "users", r.resource("select"), cmp.Or(r.resource("place"), string(job.Free))
	switch r.estimate.Site.Rules.ProjectOption {
	case site.GroupList:
		l.Group = r.code
	case site.Project:
		l.Project = r.code
	default:
		l.Account = r.code
	}
	if r.tasks > 0 {
		l.Array, l.ID = l.ID, fmt.Sprintf("%s[%d]", l.ID, r.task)
	}
}

// foresight is how far ahead the scheduler gives a start, which it rounds up.
const foresight, estimateStep = 4 * time.Hour, 15 * time.Minute

func (j sampleJob) explainWait(l *job.Live, at time.Time) {
	var pbs, slurm string
	l.State = job.Queued
	switch {
	case j.rhythm == held:
		l.State, slurm = job.Held, "JobHeldUser"
	case j.rhythm == chained:
		l.State, slurm = job.Held, "Dependency"
	case j.rhythm == hopeless:
		pbs, slurm = "Can Never Run: Insufficient amount of resource", "QOSMaxWallDurationPerJobLimit"
	case len(j.shares) > 1:
		pbs, slurm = "Not Running: Insufficient amount of resource: ngpus", "Resources"
	default:
		pbs, slurm = "Not Running: Job would conflict with reservation or top job", "Priority"
	}
	l.Reason = pbs
	if j.onSlurm() {
		l.Reason = slurm
	}
	if l.State == job.Queued && j.starts() && j.start.Sub(at) < foresight {
		l.EstimatedStart = j.start.Truncate(estimateStep).Add(estimateStep)
	}
}

// resource returns what the options give a PBS resource.
func (r *routine) resource(name string) string {
	_, rest, _ := strings.Cut(r.options, "-l "+name+"=")
	value, _, _ := strings.Cut(rest, " ")
	return value
}

func (r *routine) nodeList() string {
	names := make([]string, len(r.shares))
	for i, s := range r.shares {
		names[i] = s.name
	}
	return strings.Join(names, ",")
}

func (r *routine) execVnode() string {
	var chunks, keptIdle []string
	for _, s := range r.shares {
		var parts []string
		for i, assigned := range s.assigned {
			if !assigned.IsZero() {
				parts = append(parts, s.vnodeName(i)+pbsResources(assigned))
			} else if s.excludes(i, r.estimate.Placement.Sharing) {
				keptIdle = append(keptIdle, s.vnodeName(i))
			}
		}
		chunks = append(chunks, strings.Join(parts, "+"))
	}
	return "(" + strings.Join(append(chunks, keptIdle...), ")+(") + ")"
}

func pbsResources(r job.Resources) (text string) {
	if r.CPUs > 0 {
		text += fmt.Sprintf(":ncpus=%d", r.CPUs)
	}
	if r.GPUs > 0 {
		text += fmt.Sprintf(":ngpus=%d", r.GPUs)
	}
	if r.Mem > 0 {
		text += fmt.Sprintf(":mem=%dkb", r.Mem.In(job.KiB))
	}
	return text
}
