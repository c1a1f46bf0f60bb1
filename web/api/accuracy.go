package api

import (
	"context"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/policy"
	"gpuportal/internal/usage/backtest"
)

type siteAccuracy struct {
	Revision int       `json:"revision" doc:"The one in force, under which the runs were estimated and priced."`
	From     time.Time `json:"from,omitzero" doc:"When the earliest of the runs ended."`
	To       time.Time `json:"to,omitzero" doc:"When the latest ended."`
	backtest.Report
}

func (a stored) addAccuracy(read section) {
	serve(read, huma.Operation{
		OperationID: "get-accuracy", Path: "/api/v1/sites/{site}/accuracy", Summary: "Compare the estimates of the latest runs with what they were given",
	}, opening(a.publishedDraft, a.getAccuracy))
}

func (a stored) getAccuracy(ctx context.Context, in *AtSite, _ policy.Draft) (siteAccuracy, error) {
	r, err := a.Accuracy.Read(ctx, viewer(ctx), in.Site)
	if err != nil {
		return siteAccuracy{}, err
	}
	return siteAccuracy{r.Revision.Number, r.From.UTC(), r.To.UTC(), r.Report}, nil
}
