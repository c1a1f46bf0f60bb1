package api

import (
	"context"

	"gpuportal/internal/account"
	"gpuportal/internal/collector/wire"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
)

func (a stored) addLimits() {
	routes := a.scoped(tagCollector, account.Collect)
	serve(routes, routes.reporting("limits", "Report the limits of a server's queues and QoS",
		"A report is whole or a failure, and never replaces a newer one."), opening(a.inForce, a.takeLimits))
}

func (a stored) takeLimits(ctx context.Context, in *reportInput[setting.LimitsReport], s *site.Site) (wire.SnapshotReceipt, error) {
	kept, err := a.Drift.Record(ctx, s, in.Server, in.Body)
	return wire.SnapshotReceipt{Stored: kept}, refusedReport(err)
}
