package dcgm

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"gpuportal/internal/job"
)

// shortestRun is the least that is judged. The exporter's own value may be 30 seconds old.
const shortestRun = 2 * time.Minute

// tally adds up one GPU's stretches.
type tally struct {
	covered time.Duration
	// busy is the seconds of each stretch that were covered, times its mean.
	busy       float64
	peakMemory job.Optional[job.Size]
}

func (y tally) add(t *trace) tally {
	if t.measured() {
		y.covered += t.covered()
		y.busy += t.covered().Seconds() * t.mean()
	}
	if t.peakMemory.Set {
		y.peakMemory = job.Some(max(y.peakMemory.Value, t.peakMemory.Value))
	}
	return y
}

// Runs returns those of some runs to which it could add figures, with them. Slurm's raw ids are given by the runs' own.
func (p *Prometheus) Runs(ctx context.Context, runs []job.Run, rawIDs map[string]string) ([]job.Run, []Doubt, error) {
	var targets []*target
	runOf, tallies := map[*target]job.Run{}, map[*target]map[gpu]tally{}
	for _, r := range runs {
		if t := targetOf(&r, rawIDs[r.ID]); t != nil && canBeJudged(&r) {
			targets = append(targets, t)
			runOf[t], tallies[t] = r, map[gpu]tally{}
		}
	}
	count := func(t *target, g gpu, samples *trace) { tallies[t][g] = tallies[t][g].add(samples) }
	if err := (reading{p, utilisation + "|" + memoryUsed, count}).read(ctx, targets); err != nil {
		return nil, nil, err
	}
	var completed []job.Run
	for _, t := range targets {
		r := runOf[t]
		use := r.Use.With(figureOf(tallies[t], t.to.Sub(t.from)))
		if t.doubt == "" && use != r.Use {
			r.Use = use
			completed = append(completed, r)
		}
	}
	return completed, doubtsOf(targets), nil
}

// canBeJudged is false for a run that was suspended for long, since its samples do not say when.
func canBeJudged(r *job.Run) bool {
	span := r.End.Sub(r.Start)
	return r.Event.Kind == "" && span >= shortestRun && span-r.Duration() <= max(shortestRun, span/10)
}

func figureOf(tallies map[gpu]tally, span time.Duration) job.Use {
	var gpus []job.GPUUse
	for _, g := range slices.SortedFunc(maps.Keys(tallies), compareGPUs) {
		y := tallies[g]
		use := job.GPUUse{Node: g.node, Device: g.device, PeakMemory: y.peakMemory}
		use.Seen = int(math.Round(100 * y.covered.Seconds() / span.Seconds()))
		if use.Seen > 0 {
			use.Mean = job.Some(y.busy / y.covered.Seconds())
		}
		if use.Mean.Set || use.PeakMemory.Set {
			gpus = append(gpus, use)
		}
	}
	return job.GPUFigure(gpus)
}
