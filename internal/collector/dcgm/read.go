package dcgm

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/job"
)

// The size of one query. At a sample every 30 seconds, 250 GPU-hours are 30,000 samples of each metric.
const (
	mostJobs     = 500
	mostGPUHours = 250
	// shortestCut keeps a stretch long enough to show its scrape interval.
	shortestCut = 15 * time.Minute
)

// reading is a walk through the samples of some jobs.
type reading struct {
	*Prometheus
	metrics string
	// take is called for each GPU of a job, with one stretch of its samples after another.
	take func(*target, gpu, *trace)
}

// read asks about many jobs at a time, and about a long job in several stretches.
func (r reading) read(ctx context.Context, targets []*target) error {
	if len(targets) == 0 {
		return nil
	}
	from, to, gpuHours := targets[0].from, targets[0].to, 0.0
	for _, t := range targets {
		from, to = job.Earlier(from, t.from), job.Later(to, t.to)
		gpuHours += float64(t.gpus) * t.to.Sub(t.from).Hours()
	}
	switch {
	case len(targets) == 1:
		return r.readInStretches(ctx, targets[0])
	case len(targets) <= mostJobs && gpuHours <= mostGPUHours:
		return r.ask(ctx, targets, from, to)
	}
	half := len(targets) / 2
	if err := r.read(ctx, targets[:half]); err != nil {
		return err
	}
	return r.read(ctx, targets[half:])
}

func (r reading) readInStretches(ctx context.Context, t *target) error {
	length := max(shortestCut, mostGPUHours*time.Hour/time.Duration(t.gpus)).Truncate(time.Second)
	for from := t.from; from.Before(t.to); {
		to := from.Add(length)
		if t.to.Sub(to) < shortestCut {
			to = t.to
		}
		if err := r.ask(ctx, []*target{t}, from, to); err != nil {
			return err
		}
		from = to
	}
	return nil
}

func (r reading) ask(ctx context.Context, targets []*target, from, to time.Time) error {
	selector := r.Selector.wholeGPUs(r.metrics, strings.Join(job.Each(targets, (*target).pattern), "|"))
	found, err := r.query(ctx, fmt.Sprintf("%s[%ds]", selector, to.Sub(from)/time.Second+1), to)
	if err != nil {
		return err
	}
	byID := map[string][]series{}
	for _, s := range found {
		id, _, _ := strings.Cut(s.Labels[jobLabel], ".")
		byID[id] = append(byID[id], s)
	}
	for _, t := range targets {
		labelled := slices.Concat(job.Each(t.ids, func(id string) []series { return byID[id] })...)
		for g, samples := range t.tracesIn(labelled, job.Later(from, t.from), job.Earlier(to, t.to)) {
			r.take(t, g, samples)
		}
	}
	return nil
}

// tracesIn leaves out samples outside the stretch, which are those of another start or of an older job with the same id.
func (t *target) tracesIn(labelled []series, from, to time.Time) map[gpu]*trace {
	traces := map[gpu]*trace{}
	for _, s := range labelled {
		s.Samples = slices.DeleteFunc(slices.Clone(s.Samples), func(s sample) bool { return !s.at.After(from) || s.at.After(to) })
		if len(s.Samples) == 0 {
			continue
		}
		g, own := t.claim(&s)
		if !own {
			continue
		}
		if traces[g] == nil {
			traces[g] = &trace{from: from, to: to}
		}
		traces[g].add(&s)
	}
	return traces
}
