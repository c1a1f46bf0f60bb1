package api

import (
	"context"
	"math"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/cluster"
	"gpuportal/internal/site"
)

type loadHistory struct {
	Series []loadSeries `json:"series" doc:"In order of server, queue and model."`
	Page
}

type loadSeries struct {
	Server string       `json:"server"`
	Queue  string       `json:"queue,omitempty" doc:"Left out for all queues."`
	Model  string       `json:"model,omitempty" doc:"Left out for all models."`
	Hours  []hourlyLoad `json:"hours" doc:"The means of each hour's listings, to two places. An hour without one is left out."`
}

type hourlyLoad struct {
	Start       time.Time     `json:"start"`
	GPUs        decimalString `json:"gpus"`
	BusyGPUs    decimalString `json:"busy_gpus" doc:"In use, or held idle."`
	DownGPUs    decimalString `json:"down_gpus"`
	Running     decimalString `json:"running"`
	Waiting     decimalString `json:"waiting"`
	WaitingGPUs decimalString `json:"waiting_gpus"`
}

func (a stored) addLoadHistory(read section) {
	serve(read, huma.Operation{
		OperationID: "list-load-history", Path: "/api/v1/sites/{site}/queues/history", Summary: "Read the past week's load, hour by hour",
	}, opening(a.inForce, a.listLoadHistory))
}

func (a stored) listLoadHistory(ctx context.Context, in *siteListInput, s *site.Site) (loadHistory, error) {
	all, err := a.Cluster.History(ctx, s.ID)
	if err != nil {
		return loadHistory{}, err
	}
	series, page, err := pageOf(all, in.Paging, func(s cluster.Series) string { return byNames(s.Server, byNames(s.Queue, s.Model)) })
	return loadHistory{each(series, func(s cluster.Series) loadSeries {
		return loadSeries{s.Server, s.Queue, s.Model, each(s.Hours, hourlyLoadOf)}
	}), page}, err
}

func hourlyLoadOf(h cluster.Hour) hourlyLoad {
	mean := func(value float64) decimalString {
		return decimalString(strconv.FormatFloat(math.Round(100*value)/100, 'f', -1, 64))
	}
	return hourlyLoad{h.Start, mean(h.GPUs), mean(h.BusyGPUs), mean(h.DownGPUs), mean(h.Running), mean(h.Waiting), mean(h.WaitingGPUs)}
}
