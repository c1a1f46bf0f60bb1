package api

import (
	"context"
	"fmt"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/job"
	"gpuportal/internal/reservation"
	"gpuportal/internal/site"
)

const maxPlanBody = 64 * job.KiB

func (a API) addPlan() {
	routes := a.public(tagEstimates)
	serve(routes, routes.posting(huma.Operation{
		OperationID: "plan",
		Path:        "/api/v1/sites/{site}/plan",
		Summary:     "Find the cheapest reservation that holds some work",
		Description: "A booking may mix offers and lengths, so read its `blocks`. " +
			"Work that cannot fit is answered with 200 too: `best` is null, and `reasons` says why. " + reservation.PriceCaveat,
		RequestBody: example(reservation.PlannedWork{Jobs: []reservation.PlannedJob{{Nodes: 18, Hours: 24}}}),
	}, maxPlanBody, fmt.Sprintf("A plan takes up to %d kinds of job.", reservation.MaxRows)), opening(a.inForce, a.plan))
	allowNull[reservation.PlanReport](a.huma, "best")
}

func (a API) plan(_ context.Context, in *siteInput[reservation.PlannedWork], s *site.Site) (report reservation.PlanReport, err error) {
	if !s.SellsBlocks() {
		return report, huma.Error404NotFound(s.Name + " lists no reservation offers.")
	}
	form, err := in.Body.Form()
	if err != nil {
		return report, invalid(err.Error())
	}
	work, faults := form.Read(s)
	if faults != nil {
		return report, invalid(faults.String())
	}
	return reservation.Make(s, work, a.now()).Report(), nil
}
