package dcgm

import (
	"context"
	"maps"
	"slices"
	"time"

	"gpuportal/internal/job"
)

const (
	// recent is the past that a running job's mean is over.
	recent = 15 * time.Minute
	// furthestBack is how far the start of an idle spell is sought, if it began before the job was first looked at.
	furthestBack = 24 * time.Hour
)

// Look is what running jobs' GPUs were doing at a moment. It does not change once it is made.
type Look struct {
	Taken time.Time
	jobs  map[start]map[gpu]watched
}

// start tells a job from an earlier one with the same id.
type start struct {
	id string
	at int64
}

func startOf(l *job.Live) start { return start{l.ID, l.Start.Unix()} }

// watched is one GPU of a running job.
type watched struct {
	// last is the time of its latest sample, and idleSince that of the first of the zeros that lead up to it, if it is one.
	last, idleSince time.Time
	// mean is set if its samples are fresh.
	mean job.Optional[float64]
}

// follow goes on through the samples that are new to it.
func (w watched) follow(t *trace) watched {
	for _, s := range t.samples {
		switch {
		case s.at.Before(w.last):
			continue
		case s.value > 0:
			w.idleSince = time.Time{}
		case s.at.Equal(w.last):
		case w.idleSince.IsZero() || t.isGap(s.at.Sub(w.last)):
			w.idleSince = s.at
		}
		w.last = s.at
	}
	return w
}

// Of returns a figure for each of a running job's GPUs whose samples are fresh.
func (k Look) Of(l *job.Live) []job.LiveGPU {
	if l.State != job.Running {
		return nil
	}
	var figures []job.LiveGPU
	gpus := k.jobs[startOf(l)]
	for _, g := range slices.SortedFunc(maps.Keys(gpus), compareGPUs) {
		w := gpus[g]
		figure := job.LiveGPU{Mean: w.mean.Value}
		if !w.idleSince.IsZero() {
			figure.IdleFor = k.Taken.Sub(w.idleSince).Truncate(time.Second)
		}
		if w.mean.Set {
			figures = append(figures, figure)
		}
	}
	return figures
}

// Running looks at the jobs that run now. It goes on from the look before, if that is recent, and so asks only once for an idle job's day.
func (p *Prometheus) Running(ctx context.Context, jobs []job.Live, now time.Time, before Look) (Look, []Doubt, error) {
	look := Look{Taken: now.Truncate(time.Second), jobs: map[start]map[gpu]watched{}}
	var targets []*target
	jobOf, lately := map[*target]*job.Live{}, map[*target]map[gpu]*trace{}
	for i := range jobs {
		if t := liveTarget(&jobs[i], look.Taken, recent); t != nil {
			targets = append(targets, t)
			jobOf[t], lately[t] = &jobs[i], map[gpu]*trace{}
		}
	}
	keep := func(t *target, g gpu, samples *trace) { lately[t][g] = samples }
	if err := (reading{p, utilisation, keep}).read(ctx, targets); err != nil {
		return Look{}, nil, err
	}

	var pasts []*target
	for _, t := range targets {
		l := jobOf[t]
		key := startOf(l)
		look.jobs[key] = before.jobs[key]
		if hasOlderSpell(lately[t], before.jobs[key]) {
			past := liveTarget(l, look.Taken, furthestBack)
			pasts = append(pasts, past)
			jobOf[past], look.jobs[key] = l, map[gpu]watched{}
		}
	}
	follow := func(t *target, g gpu, samples *trace) {
		gpus := look.jobs[startOf(jobOf[t])]
		gpus[g] = gpus[g].follow(samples)
	}
	if err := (reading{p, utilisation, follow}).read(ctx, pasts); err != nil {
		return Look{}, nil, err
	}

	for _, t := range targets {
		key := startOf(jobOf[t])
		look.jobs[key] = upToDate(look.jobs[key], lately[t])
		if t.doubt != "" {
			delete(look.jobs, key)
		}
	}
	return look, doubtsOf(targets), nil
}

// liveTarget asks about some of the past of a job that has run for long enough, and returns nil for any other.
func liveTarget(l *job.Live, now time.Time, past time.Duration) *target {
	began := job.Later(l.Start, l.Resumed)
	if l.State != job.Running || now.Sub(began) < shortestRun {
		return nil
	}
	t := targetOf(new(l.RunFor("", 0)), l.RawID)
	if t != nil {
		t.from, t.to = job.Later(began, now.Add(-past)), now
	}
	return t
}

// hasOlderSpell reports whether a GPU has been idle throughout the recent past, and was not watched up to its start.
func hasOlderSpell(lately map[gpu]*trace, known map[gpu]watched) bool {
	for g, t := range lately {
		if t.measured() && t.mean() == 0 && known[g].last.Before(t.samples[0].at) {
			return true
		}
	}
	return false
}

func upToDate(known map[gpu]watched, lately map[gpu]*trace) map[gpu]watched {
	gpus := map[gpu]watched{}
	for g, t := range lately {
		w := known[g].follow(t)
		w.mean = job.Optional[float64]{}
		if t.measured() && t.isEdge(t.to.Sub(w.last)) {
			w.mean = job.Some(t.mean())
		}
		gpus[g] = w
	}
	return gpus
}
