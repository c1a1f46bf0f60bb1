package api

import (
	"context"
	"fmt"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// maxEstimateBody has room for the longest script even if JSON writes each of its bytes as six.
const maxEstimateBody = 8 * job.MaxScriptSize

func (a API) addEstimate() {
	routes := a.public(tagEstimates)
	serve(routes, routes.posting(huma.Operation{
		OperationID: "estimate",
		Path:        "/api/v1/sites/{site}/estimate",
		Summary:     "Check and price a job",
		Description: "A job with faults is answered with 200 too: `ok` is false, and `findings` says why.",
		RequestBody: example(estimate.Query{Script: "#!/bin/bash\n#SBATCH --gpus=1 --time=2:00:00\npython train.py\n", Args: []string{"--time=4:00:00"}}),
	}, maxEstimateBody, fmt.Sprintf("A script may have %s.", job.MaxScriptSize)), opening(a.inForce, a.estimate))
	allowNull[estimate.Report](a.huma, "placement", "cost")
}

func (a API) estimate(_ context.Context, in *siteInput[estimate.Query], s *site.Site) (estimate.Report, error) {
	now := a.now()
	at, err := in.Body.Moment(s, now)
	if err != nil {
		return estimate.Report{}, invalid(err.Error())
	}
	if inForce, found := a.sites.Site(s.ID, at); found {
		s = inForce
	}
	return in.Body.Answer(s, now, func() []*site.Site { return a.sites.Listed(now) })
}
