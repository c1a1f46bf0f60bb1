package api

import (
	"context"
	"fmt"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

type windowsInput struct {
	AtSite
	Queue string `query:"queue" doc:"Without it, the queues that are open to all."`
}

func (a stored) addWindows() {
	serve(a.public(tagQueues), huma.Operation{
		OperationID: "get-windows",
		Path:        "/api/v1/sites/{site}/queues/windows",
		Summary:     "Read how many GPUs are free, and for how long",
		Description: "A window is room for a job that starts now. The queue's limits on a job's size and on each user still apply.",
	}, opening(a.inForce, a.getWindows))
}

func (a stored) getWindows(_ context.Context, in *windowsInput, s *site.Site) (cluster.WindowsReport, error) {
	queues := cluster.QueuesNamed(s, in.Queue)
	if in.Queue != "" && len(queues) == 0 {
		return cluster.WindowsReport{}, huma.Error404NotFound(fmt.Sprintf("%s has no queue %s.", s.Name, job.Quote(in.Queue)))
	}
	return a.Cluster.View(s).WindowsReport(s, queues, a.now()), nil
}
