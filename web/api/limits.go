package api

import (
	"context"

	"gpuportal/internal/account"
	"gpuportal/internal/collector/wire"
	"gpuportal/internal/site"
)

func (a stored) addLimits() {
	routes := a.scoped(tagCollector, account.Collect)
	serve(routes, routes.reporting("limits", "Report the limits of a server's queues and QoS, and its accounts",
		"A report is whole or a failure, and never replaces a newer one."), opening(a.inForce, a.takeLimits))
}

func (a stored) takeLimits(ctx context.Context, in *reportInput[wire.Settings], s *site.Site) (wire.SnapshotReceipt, error) {
	kept, err := a.Drift.Record(ctx, s, in.Server, in.Body.LimitsReport)
	if kept && in.Body.Associations != "" {
		err = a.Drift.RecordAssociations(ctx, s, in.Body.Associations)
	}
	return wire.SnapshotReceipt{Stored: kept}, refusedReport(err)
}
