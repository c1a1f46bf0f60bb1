package cluster

import (
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
)

// Commands returns those with which a waiting job's owner takes the offer, in the order to run them.
// There are none if the scheduler would refuse the owner, or would not make the job what was offered.
func (o Offer) Commands(j *Job) []string {
	has, known := j.Request(o.Site)
	// A change to a whole array would also reach its running tasks.
	if !known || j.Running > 0 || o.Destination.Queue == nil {
		return nil
	}
	// A queue that the site's hook would choose for a new job is not chosen again for an altered one.
	if o.Request.Queue == has.Queue && o.Destination.Queue.Name != j.Queue {
		return nil
	}
	waiting := job.Waiting{ID: j.ID, WholeArray: j.IsArray, Server: j.Server, Queue: j.Queue, Request: has}
	return scheduler.For(o.Site).Alter(waiting, o.Request)
}
