package api

import (
	"context"
	"fmt"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/account"
	"gpuportal/internal/cluster"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// maxEstimateBody has room for the longest script even if JSON writes each of its bytes as six.
const maxEstimateBody = 8 * job.MaxScriptSize

// Report is the JSON that the estimate route and command share. Programs rely on its names.
type Report struct {
	estimate.Report
	Now   *cluster.NowReport `json:"now,omitempty" doc:"The job on the cluster as it is. Left out at a site with no collector, when at is given, and for a job that is refused for want of funds. All other fields are for an empty cluster."`
	Funds *Funds             `json:"funds,omitempty" doc:"With a token that may read the balance of the project that the job names. Left out when at is given."`
}

func (a API) addEstimate() {
	routes := section{a.gate.knowing(a.huma), tagEstimates}
	serve(routes, routes.posting(huma.Operation{
		OperationID: "estimate",
		Path:        "/api/v1/sites/{site}/estimate",
		Summary:     "Check and price a job, and say when it would start",
		Description: "A job with faults is answered with 200 too: `ok` is false, and `findings` says why. " +
			"With a personal token that has the scope `estimate`, `now` counts its owner's other jobs against the limits for each user. " +
			"With the scope `balances:read`, the job is weighed against its project's funds.",
		RequestBody: example(estimate.Query{Script: "#!/bin/bash\n#SBATCH --gpus=1 --time=2:00:00\npython train.py\n", Args: []string{"--time=4:00:00"}}),
	}, maxEstimateBody, fmt.Sprintf("A script may have %s.", job.MaxScriptSize)), opening(a.inForce, a.estimate))
	allowNull[Report](a.huma, "placement", "cost")
	allowNull[cluster.NowReport](a.huma, "placement", "cost")
}

func (a API) estimate(ctx context.Context, in *siteInput[estimate.Query], s *site.Site) (Report, error) {
	now := a.now()
	at, err := in.Body.Moment(s, now)
	if err != nil {
		return Report{}, invalid(err.Error())
	}
	if inForce, found := a.sites.Site(s.ID, at); found {
		s = inForce
	}
	var report Report
	report.Report, err = in.Body.Answer(s, now, func() []*site.Site { return a.sites.Listed(now) })
	// What is free or available now says nothing of another time.
	if err != nil || in.Body.At != "" {
		return report, err
	}
	collected := a.live != nil && a.live.View(s).Collected()
	weighs := allows(ctx, account.ReadBalances)
	if !collected && !weighs {
		return report, nil
	}
	c := in.Body.Check(s, now)
	if weighs && (c.Request.Project != "" || s.Awards.Refuses()) {
		a.gate.addFunds(ctx, &report, &c.Estimate)
	}
	if collected && (report.Funds == nil || !report.Funds.Refused) {
		var user string
		if allows(ctx, account.Estimate) {
			user = schedulerUser(ctx, s.ID)
		}
		report.Now = a.live.Report(&c, user)
	}
	return report, nil
}
