package collector

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"gpuportal/internal/collector/wire"
	"gpuportal/internal/job"
)

// roundsPerFigures spares the scheduler and Prometheus, since Slurm's records come again in each overlapping query.
const roundsPerFigures = 5

// errNoFigures ends a round in which Prometheus failed, which its health has logged.
var errNoFigures = errors.New("the GPUs' figures are not to be had")

// figuresSender returns a duty that reads the accounting a second time, from a cursor of its own, and sends again each run
// for which Prometheus has figures. No run waits for them, and after an outage or a restart it goes on from where it stopped.
func (r *reporter) figuresSender() func(context.Context) error {
	rounds, since := 0, r.Since
	return func(ctx context.Context) error {
		rounds++
		if rounds%roundsPerFigures != 1 {
			return nil
		}
		err := r.sendFigures(ctx, &since)
		if err != nil && !errors.Is(err, errNoFigures) && ctx.Err() == nil {
			r.Log.WarnContext(ctx, "the GPUs' figures will be sent later", "server", r.server, "error", err)
		}
		return nil
	}
}

func (r *reporter) sendFigures(ctx context.Context, since *time.Time) error {
	progress, err := r.progress(ctx)
	if err != nil {
		return err
	}
	t := r.newRound(figuresCursor.in(progress.Cursor), *since)
	t.log = slog.New(slog.DiscardHandler) // The first reading has said what is wrong with the records.
	t.skipsSteps = true
	t.send = func(ctx context.Context, runs []job.Run, cursor string) error {
		completed, err := r.withFigures(ctx, runs, t.rawIDs)
		if err != nil || len(completed) == 0 && cursor == t.cursor {
			return err
		}
		receipt, err := r.post(ctx, figuresCursor, wire.BatchOf(completed, cursor, t.own...))
		r.logReceipt(ctx, receipt)
		if err == nil && len(completed) > 0 {
			r.Log.DebugContext(ctx, "sent the figures of GPUs", "server", r.server, "runs", len(completed))
		}
		return err
	}
	err = r.follow(ctx, t)
	*since = t.since
	return err
}

func (r *reporter) withFigures(ctx context.Context, runs []job.Run, rawIDs map[string]string) ([]job.Run, error) {
	if len(runs) == 0 {
		return nil, nil
	}
	completed, doubts, err := r.Prometheus.Runs(ctx, runs, rawIDs)
	r.health.note(ctx, "runs of "+r.server, doubts, err)
	if err != nil {
		return nil, errNoFigures
	}
	return completed, nil
}
