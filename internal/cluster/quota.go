package cluster

import (
	"fmt"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// CodeUserLimit marks a job that the user's other jobs leave no room for under a limit for each user.
const CodeUserLimit job.Code = "user_limit"

// UserLimits warns of each limit for one user that the job would break together with the user's live jobs.
// The engine reports those that it breaks alone. Without a fresh snapshot there are no warnings.
func (f Feed) UserLimits(user string, e *estimate.Estimate) []job.Finding {
	queue, qos := e.Destination.Queue, e.Destination.QoS
	if !f.Fresh || user == "" || queue == nil {
		return nil
	}
	var inQueue, inQoS Use
	for _, u := range f.Users[user] {
		if u.Queue == queue.Name {
			inQueue = inQueue.plus(u)
		}
		if qos != nil && u.QoS == qos.Name {
			inQoS = inQoS.plus(u)
		}
	}
	found := userLimits(e, queue.Name, queue.Limits, inQueue, "queues", queue.Key())
	first, second := e.Site.QoSOrder(e.Destination)
	for _, each := range [...]*site.QoS{first, second} {
		switch each {
		case nil:
		case qos:
			found = append(found, userLimits(e, "QoS "+qos.Name, each.Behind(first), inQoS, "qos", qos.Name)...)
		default: // A partition's QoS counts the jobs of the partition.
			found = append(found, userLimits(e, queue.Name, each.Behind(first), inQueue, "qos", each.Name)...)
		}
	}
	return found
}

func (u Use) plus(other Use) Use {
	return Use{Running: u.Running + other.Running, Waiting: u.Waiting + other.Waiting, RunningGPUs: u.RunningGPUs + other.RunningGPUs}
}

// userLimits checks the limits of the queue or QoS that has that key in that list of the site file.
func userLimits(e *estimate.Estimate, owner string, limits site.Limits, own Use, list, key string) []job.Finding {
	var found []job.Finding
	warn := func(field, allowed string, have int, outcome string) {
		f := job.Warnf(CodeUserLimit, job.FieldQueue, "%s allows %s per user, and you have %s there now. %s", owner, allowed, job.Number(have), outcome)
		if status := e.Site.Statuses.Of(list, key, "limits", field); status != site.Documented {
			f.Message += fmt.Sprintf(" The limit is %s, not documented by the centre.", status)
		}
		f.Brief = "you have " + job.Number(have) + " of " + allowed
		found = append(found, f)
	}
	have := own.Running + own.Waiting
	jobs := e.Request.Jobs()
	if most := limits.MaxJobsPerUser; jobs <= most && have+jobs > most {
		warn("max_jobs_per_user", job.Count(most, "job"), have, "This one would be refused until you have fewer.")
	}
	if most := limits.MaxRunningPerUser; most > 0 && own.Running >= most {
		warn("max_running_per_user", job.Count(most, "running job"), own.Running, "This one would wait for one of yours to end.")
	}
	if e.Placement == nil {
		return found
	}
	more := e.Placement.Totals().Assigned.GPUs
	if most := limits.MaxGPUsPerUser; more > 0 && more <= most && own.RunningGPUs+more > most {
		warn("max_gpus_per_user", job.Count(most, "GPU"), own.RunningGPUs, "This job takes "+job.Number(more)+", so it would wait for yours to end.")
	}
	return found
}
