package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/scheduler/slurm/sreport"
	"gpuportal/internal/site"
	"gpuportal/internal/usage/reconcile"
)

type reportToReconcile struct {
	Report string `json:"report" doc:"What sreport's AccountUtilizationByUser or UserUtilizationByAccount printed."`
	Start  string `json:"start,omitempty" doc:"As sreport was given it. This and the rest are for a report that does not say them."`
	End    string `json:"end,omitempty" doc:"As sreport was given it, so November ends on 2026-12-01."`
	Unit   string `json:"unit,omitempty" enum:"seconds,minutes,hours"`
	TRES   string `json:"tres,omitempty" enum:"billing,gres/gpu,cpu" doc:"It also chooses among those of a report that has several."`
}

func (a stored) addReconciling(read section) {
	op := read.posting(huma.Operation{
		OperationID: "reconcile",
		Path:        "/api/v1/sites/{site}/reconciliation",
		Summary:     "Explain each account's difference between Slurm's sreport and the ledger",
		Description: "For admins and the finance role, at a Slurm site. It changes nothing.",
		RequestBody: example(reportToReconcile{Report: "lab|ab123|user001||billing|432000\n", Start: "2026-11-01", End: "2026-12-01", Unit: "seconds"}),
	}, sreport.MaxSize, "Ask sreport for one TRES.")
	serve(read, a.overLedger(op), opening(a.wholeSite, a.reconcile))
}

func (a stored) reconcile(ctx context.Context, in *siteInput[reportToReconcile], s *site.Site) (reconcile.Reconciliation, error) {
	given := sreport.Given{Start: in.Body.Start, End: in.Body.End, Unit: in.Body.Unit, TRES: in.Body.TRES}
	return a.Reconciler.Compare(ctx, viewer(ctx), s, []byte(in.Body.Report), given)
}
