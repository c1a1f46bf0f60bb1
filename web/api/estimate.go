package api

import (
	"context"
	"fmt"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/cluster"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// maxEstimateBody has room for the longest script even if JSON writes each of its bytes as six.
const maxEstimateBody = 8 * job.MaxScriptSize

func (a API) addEstimate() {
	routes := section{a.gate.knowing(a.huma), tagEstimates}
	serve(routes, routes.posting(huma.Operation{
		OperationID: "estimate",
		Path:        "/api/v1/sites/{site}/estimate",
		Summary:     "Check and price a job, and say when it would start",
		Description: "A job with faults is answered with 200 too: `ok` is false, and `findings` says why. " +
			"With a personal token that has the scope `estimate`, `now` counts its owner's other jobs against the limits for each user.",
		RequestBody: example(estimate.Query{Script: "#!/bin/bash\n#SBATCH --gpus=1 --time=2:00:00\npython train.py\n", Args: []string{"--time=4:00:00"}}),
	}, maxEstimateBody, fmt.Sprintf("A script may have %s.", job.MaxScriptSize)), opening(a.inForce, a.estimate))
	allowNull[cluster.Report](a.huma, "placement", "cost")
	allowNull[cluster.NowReport](a.huma, "placement", "cost")
}

func (a API) estimate(ctx context.Context, in *siteInput[estimate.Query], s *site.Site) (cluster.Report, error) {
	now := a.now()
	at, err := in.Body.Moment(s, now)
	if err != nil {
		return cluster.Report{}, invalid(err.Error())
	}
	if inForce, found := a.sites.Site(s.ID, at); found {
		s = inForce
	}
	var report cluster.Report
	report.Report, err = in.Body.Answer(s, now, func() []*site.Site { return a.sites.Listed(now) })
	// What is free now says nothing of another time.
	if a.live != nil && in.Body.At == "" {
		report.Now = a.live.Report(s, in.Body, schedulerUser(ctx, s.ID))
	}
	return report, err
}
