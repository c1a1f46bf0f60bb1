package cluster

import (
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/site"
)

// obstacleOf returns why a waiting job can never run, or nil. The scheduler has accepted the job, so an error that is
// only about submitting it does not count. Nor does one that rests on an assumed figure.
func obstacleOf(e *estimate.Estimate) *Obstacle {
	if e.Destination.Queue == nil {
		return nil
	}
	for _, f := range e.Findings {
		if f.Severity != job.Error || !lasting(e, f.Code) {
			continue
		}
		obstacle := &Obstacle{Code: f.Code, Message: f.Message}
		if f.Fix != nil {
			obstacle.Fix = f.Fix.Label
		}
		return obstacle
	}
	return nil
}

func lasting(e *estimate.Estimate, code job.Code) bool {
	s, destination := e.Site, e.Destination
	// The limit on a user's jobs is checked only when one is submitted.
	if key := e.BrokenLimit(code); key != "" && code != estimate.CodeJobLimit {
		return s.Statuses.Of("queues", destination.Queue.Key(), "limits", key) != site.Assumed &&
			(destination.QoS == nil || s.Statuses.Of("qos", destination.QoS.Name, "limits", key) != site.Assumed)
	}
	// Where the scheduler refuses hardware that it does not have, it is the site file that lacks the hardware.
	lacksHardware := code == job.CodeUnknownHardware || code == job.CodeWrongQueue
	if code != job.CodeDoesNotFit && (!lacksHardware || !scheduler.TraitsOf(s.Scheduler).AcceptsUnknownHardware) {
		return false
	}
	for _, m := range s.ModelsOf(destination.Queue) {
		for _, fact := range [...]string{"nodes", "cores", "memory", "gpus"} {
			if s.Statuses.Within("models", m.Name, fact) == site.Assumed {
				return false
			}
		}
	}
	return true
}
