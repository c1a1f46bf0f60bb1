package dcgm

import (
	"slices"
	"time"

	"gpuportal/internal/job"
)

// trace is one GPU's samples over a stretch of time. They may come from several series, as when a label changed or two servers scrape it.
type trace struct {
	from, to time.Time
	// samples are of utilisation, in order of time.
	samples []sample
	// interval is the longest of its series' scrape intervals, or zero if none shows one.
	interval   time.Duration
	peakMemory job.Optional[job.Size]
}

const (
	// fewestSamples is how many it takes to tell an interval from a gap.
	fewestSamples = 3
	// longestInterval is that after which Prometheus itself takes a series to have ended.
	longestInterval = 5 * time.Minute
	// firstBlank is the lowest of the numbers by which DCGM says that it has no value.
	firstBlank = 0x7ffffff0
)

// add takes the values of a series that are measurements. NaN fails each comparison.
func (t *trace) add(s *series) {
	if s.Labels["__name__"] == memoryUsed {
		for _, used := range s.Samples {
			if used.value >= 0 && used.value < firstBlank {
				t.peakMemory = job.Some(max(t.peakMemory.Value, job.Size(used.value)*job.MiB))
			}
		}
		return
	}
	t.interval = max(t.interval, intervalOf(s.Samples))
	for _, busy := range s.Samples {
		if busy.value >= 0 && busy.value <= 100 {
			t.samples = append(t.samples, busy)
		}
	}
	slices.SortFunc(t.samples, func(a, b sample) int { return a.at.Compare(b.at) })
}

// intervalOf returns the usual time between two samples.
func intervalOf(samples []sample) time.Duration {
	if len(samples) < fewestSamples {
		return 0
	}
	steps := make([]time.Duration, len(samples)-1)
	for i := range steps {
		steps[i] = samples[i+1].at.Sub(samples[i].at)
	}
	slices.Sort(steps)
	return min(steps[(len(steps)-1)/2], longestInterval)
}

func (t *trace) measured() bool { return t.interval > 0 && len(t.samples) >= fewestSamples }

// isGap reports whether a sample is missing between two that are so far apart.
func (t *trace) isGap(step time.Duration) bool { return step > t.interval*3/2 }

// isEdge reports whether so long without a sample is usual at the start or the end. A label waits for the prolog, the exporter and the scrape.
func (t *trace) isEdge(length time.Duration) bool { return length <= 2*t.interval+30*time.Second }

// covered returns how much of the stretch the samples speak for.
func (t *trace) covered() time.Duration {
	covered := t.to.Sub(t.from)
	for _, edge := range [...]time.Duration{t.samples[0].at.Sub(t.from), t.to.Sub(t.samples[len(t.samples)-1].at)} {
		if !t.isEdge(edge) {
			covered -= edge - t.interval/2
		}
	}
	for i := 1; i < len(t.samples); i++ {
		if step := t.samples[i].at.Sub(t.samples[i-1].at); t.isGap(step) {
			covered -= step - t.interval
		}
	}
	return covered
}

// mean weighs each sample by the time to the next, so that a stretch with two scrapers does not count twice.
func (t *trace) mean() float64 {
	var sum, weights float64
	for i, s := range t.samples {
		weight := t.interval
		if i+1 < len(t.samples) {
			// Each keeps some weight, since any work at all must show.
			weight = max(time.Millisecond, min(weight, t.samples[i+1].at.Sub(s.at)))
		}
		sum += s.value * weight.Seconds()
		weights += weight.Seconds()
	}
	return min(100, sum/weights)
}
