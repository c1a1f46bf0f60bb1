package cluster

import (
	"fmt"
	"slices"
	"time"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// CodeUserLimit marks a job that the user's other jobs leave no room for under a limit for each user.
const CodeUserLimit job.Code = "user_limit"

// quota is how a user's other jobs hold one more back.
type quota struct {
	// why is empty if they do not keep it from starting now. until is when they stop, and never if that is not known.
	why   string
	until moment
	// findings warn of the limits that the site describes.
	findings []job.Finding
}

// UserLimits warns of each limit for one user that the job would break together with the user's live jobs.
// The engine reports those that it breaks alone. Without a fresh snapshot there are no warnings.
func (f Feed) UserLimits(user string, e *estimate.Estimate) []job.Finding {
	return f.quotaOf(user, e, nil).findings
}

// quotaOf leaves out the job itself, if it is one that waits already.
func (f *Feed) quotaOf(user string, e *estimate.Estimate, waiting *Job) quota {
	var q quota
	queue, qos := e.Destination.Queue, e.Destination.QoS
	if !f.Fresh || user == "" || queue == nil {
		return q
	}
	var inQueue, inQoS Use
	for _, u := range f.Users[user] {
		if waiting != nil && u.Queue == waiting.Queue && u.QoS == waiting.QoS {
			u.Waiting, u.WaitingGPUs = u.Waiting-waiting.Waiting, u.WaitingGPUs-waiting.Waiting*waiting.AskedGPUs
		}
		if u.Queue == queue.Name {
			inQueue = inQueue.plus(u)
		}
		if qos != nil && u.QoS == qos.Name {
			inQoS = inQoS.plus(u)
		}
	}
	q.check(e, queue.Name, queue.Limits, inQueue, "queues", queue.Key())
	first, second := e.Site.QoSOrder(e.Destination)
	for _, each := range [...]*site.QoS{first, second} {
		switch each {
		case nil:
		case qos:
			q.check(e, "QoS "+qos.Name, each.Behind(first), inQoS, "qos", qos.Name)
		default: // A partition's QoS counts the jobs of the partition.
			q.check(e, queue.Name, each.Behind(first), inQueue, "qos", each.Name)
		}
	}
	known := e.Site.LimitsIn(e.Destination)
	if (inQueue.AtLimit || inQoS.AtLimit) && known.MaxRunningPerUser+known.MaxGPUsPerUser == 0 {
		q.why, q.until = "A job of yours there waits on a limit that the portal does not know, which may hold this one too.", never
	}
	return q
}

func (u Use) plus(other Use) Use {
	return Use{
		Running: u.Running + other.Running, Waiting: u.Waiting + other.Waiting, RunningGPUs: u.RunningGPUs + other.RunningGPUs,
		Ends: slices.Concat(u.Ends, other.Ends), AtLimit: u.AtLimit || other.AtLimit,
	}
}

// check adds the limits of the queue or QoS that has that key in that list of the site file.
func (q *quota) check(e *estimate.Estimate, owner string, limits site.Limits, own Use, list, key string) {
	warn := func(field, allowed string, have int, outcome string, until moment) {
		f := job.Warnf(CodeUserLimit, job.FieldQueue, "%s allows %s per user, and you have %s there now. %s", owner, allowed, job.Number(have), outcome)
		if status := e.Site.Statuses.Of(list, key, "limits", field); status != site.Documented {
			f.Message += fmt.Sprintf(" The limit is %s, not documented by the centre.", status)
		}
		f.Brief = "you have " + job.Number(have) + " of " + allowed
		q.findings = append(q.findings, f)
		if until >= q.until {
			q.why, q.until = f.Message, until
		}
	}
	have := own.Running + own.Waiting
	jobs := e.Request.Jobs()
	if most := limits.MaxJobsPerUser; jobs <= most && have+jobs > most {
		warn("max_jobs_per_user", job.Count(most, "job"), have, "This one would be refused until you have fewer.", never)
	}
	if most := limits.MaxRunningPerUser; most > 0 && own.Running >= most {
		until := own.freesBy(own.Running-most+1, func(End) int { return 1 })
		warn("max_running_per_user", job.Count(most, "running job"), own.Running, "This one would wait for one of yours to end.", until)
	}
	if e.Placement == nil {
		return
	}
	more := e.Placement.Totals().Assigned.GPUs
	if most := limits.MaxGPUsPerUser; more > 0 && more <= most && own.RunningGPUs+more > most {
		until := own.freesBy(own.RunningGPUs+more-most, func(end End) int { return end.GPUs })
		warn("max_gpus_per_user", job.Count(most, "GPU"), own.RunningGPUs, "This job takes "+job.Number(more)+", so it would wait for yours to end.", until)
	}
}

// freesBy returns when the user's running jobs will have given back so much. Their waiting ones would take it first.
func (u Use) freesBy(needed int, frees func(End) int) moment {
	if u.Waiting > 0 {
		return never
	}
	for _, end := range slices.SortedFunc(slices.Values(u.Ends), func(a, b End) int { return a.At.Compare(b.At) }) {
		needed -= frees(end)
		if needed <= 0 {
			return momentOf(end.At)
		}
	}
	return never
}

// Use is one user's live jobs in one queue and QoS. Each task of an array counts.
type Use struct {
	Queue, QoS               string
	Running, Waiting         int
	RunningGPUs, WaitingGPUs int
	// Ends are those of the running jobs that have a time limit.
	Ends []End `json:",omitempty"`
	// AtLimit says that the scheduler keeps one of the jobs waiting for a limit on several jobs together.
	AtLimit bool `json:",omitempty"`
}

// End is when a job will have ended, and the GPUs that it gives back.
type End struct {
	At   time.Time
	GPUs int `json:",omitempty"`
}
