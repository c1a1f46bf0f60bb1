package cluster

import (
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// limitKeys names, for each limit that keeps an accepted job waiting for ever, its field in the site file.
var limitKeys = map[job.Code]string{
	estimate.CodeWalltimeLimit: "max_walltime", estimate.CodeTooFewNodes: "min_nodes", estimate.CodeNodeLimit: "max_nodes",
	estimate.CodeGPULimit: "max_gpus", estimate.CodeCPULimit: "max_cpus", estimate.CodeMemoryLimit: "max_memory_per_node",
}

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
	if key, isLimit := limitKeys[code]; isLimit {
		return s.Statuses.Of("queues", destination.Queue.Key(), "limits", key) != site.Assumed &&
			(destination.QoS == nil || s.Statuses.Of("qos", destination.QoS.Name, "limits", key) != site.Assumed)
	}
	// Slurm refuses hardware that it does not have, so there it is the site file that lacks it.
	if code != job.CodeDoesNotFit && (s.Scheduler != site.PBS || code != job.CodeUnknownHardware && code != job.CodeWrongQueue) {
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
