package api

import (
	"context"
	"errors"
	"fmt"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/account"
	"gpuportal/internal/collector/wire"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

type reportInput[Report any] struct {
	AtSite
	Server string `path:"server" doc:"The site's name for the PBS server or Slurm cluster."`
	Body   Report
}

func (a stored) addCollector() {
	routes := a.scoped(tagCollector, account.Collect)
	// A report may be large, or wait for a re-pricing to let go of the ledger.
	routes.api.UseMiddleware(a.gate.longRunning)
	serve(routes, huma.Operation{
		OperationID: "collector-briefing",
		Path:        "/api/v1/sites/{site}/collector",
		Summary:     "Learn a site's scheduler, its servers and their cursors",
	}, opening(a.inForce, a.brief))
	serve(routes, routes.reporting("snapshot", "Report a server's nodes and live jobs",
		"A snapshot is whole or a failure, and never replaces a newer one."), a.takeSnapshot)
	serve(routes, routes.reporting("runs", "Add finished runs to the ledger",
		fmt.Sprintf("Up to %s runs go in together with the cursor, or none does. A run is charged once, however often it comes.", job.Number(wire.MaxRuns))), a.takeRuns)
}

// reporting leaves checking to the store, which lets a newer collector send fields that this portal does not know.
func (s section) reporting(kind, summary, description string) huma.Operation {
	return s.posting(huma.Operation{
		OperationID:      "collector-" + kind,
		Path:             "/api/v1/sites/{site}/servers/{server}/" + kind,
		Summary:          summary,
		Description:      description + " The body may be compressed with gzip. Unknown fields are ignored.",
		SkipValidateBody: true,
	}, wire.MaxBody, "That holds after it is uncompressed too.")
}

func (a stored) brief(ctx context.Context, _ *AtSite, s *site.Site) (wire.Briefing, error) {
	briefing := wire.Briefing{Scheduler: s.Scheduler, TokenExpires: tokenOf(ctx).ExpiresAt.UTC()}
	for _, server := range s.Servers {
		cursor, err := a.Cluster.Cursor(ctx, s.ID, server.Name)
		if err != nil {
			return briefing, err
		}
		failure, err := a.Cluster.AccountingFailure(ctx, viewer(ctx), s.ID, server.Name)
		if err != nil {
			return briefing, err
		}
		briefing.Servers = append(briefing.Servers, wire.Progress{Server: server.Name, Cursor: cursor, Failure: failure})
	}
	return briefing, nil
}

func (a stored) takeSnapshot(ctx context.Context, report *reportInput[wire.Snapshot]) (wire.SnapshotReceipt, error) {
	kept, err := a.Cluster.Ingest(ctx, report.Site, report.Body.Facts(report.Server))
	return wire.SnapshotReceipt{Stored: kept}, refusedReport(err)
}

func (a stored) takeRuns(ctx context.Context, report *reportInput[wire.Batch]) (wire.BatchReceipt, error) {
	batch := &report.Body
	if len(batch.Runs) > wire.MaxRuns {
		return wire.BatchReceipt{}, invalid(fmt.Sprintf("The batch is over the portal's limit of %s runs.", job.Number(wire.MaxRuns)))
	}
	receipt := wire.BatchReceipt{Cursor: batch.Cursor}
	switch {
	case batch.Failure != "" && len(batch.Runs) > 0:
		return wire.BatchReceipt{}, invalid("A batch has runs or a failure, and this one has both.")
	case batch.Failure != "":
		return receipt, refusedReport(a.Cluster.NoteAccountingFailure(ctx, report.Site, report.Server, batch.Failure))
	}
	note := func(p usage.Diagnostic) {
		if p.Kind == usage.RejectedRow {
			p.Message = fmt.Sprintf("job %s: %s", job.Quote(batch.Runs[p.Line-1].ID), p.Message)
		}
		receipt.Problems = append(receipt.Problems, p.Message)
	}
	done, err := a.Cluster.AddRuns(ctx, usage.Import{Site: report.Site, OwnServers: batch.OwnServers, Diagnostic: note}, report.Server, batch.Facts(), batch.Cursor)
	receipt.Imported, receipt.Duplicates = done.Imported, done.Duplicates
	for _, h := range done.Held {
		receipt.Problems = append(receipt.Problems, fmt.Sprintf("held back %s, such as job %s. %s", job.Count(h.Runs, "run"), job.Quote(h.Example), h.Why()))
	}
	return receipt, refusedReport(err)
}

// refusedReport keeps a refusal's first word as it is, since it may be a name.
func refusedReport(err error) error {
	if refusal, ok := errors.AsType[*errcode.Error](err); ok {
		return invalid("The report is refused: " + refusal.Error() + ".")
	}
	return err
}
