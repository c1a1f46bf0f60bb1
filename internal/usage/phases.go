package usage

import (
	"encoding/json"
	"time"

	"gpuportal/internal/charge"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Price charges a run under one description of its site, by the same rule as an estimate.
// A run with phases has the model, the GPUs and the working of its first.
func Price(s *site.Site, r *job.Run) (Charge, Working) {
	c, working := priceHeld(s, r.AtFirst())
	if len(r.Phases) < 2 || !c.Priced() {
		c.measure(r, working)
		return c, working
	}
	var held, lean []charge.Stretch
	var gpuSeconds job.Amount
	for _, phase := range r.Phases {
		part, partWorking := priceHeld(s, r.During(phase))
		if part.Priced() && part.Unit != c.Unit {
			part = unpriced(NoRate, "The job is charged in %s, and the nodes that it kept after a release in %s.", c.Unit, part.Unit)
		}
		if !part.Priced() {
			return part, Working{}
		}
		held = append(held, charge.Stretch{Price: *partWorking.Price, Elapsed: phase.Elapsed})
		lean = append(lean, charge.Stretch{Price: *partWorking.lean, Elapsed: phase.Elapsed})
		gpuSeconds = gpuSeconds.Add(part.HeldCards().Mul(job.Whole(int64(seconds(phase.Elapsed)))))
	}
	c.PhasedGPUSeconds, working.Stretches = job.Some(gpuSeconds), held
	if !working.Waived {
		c.Amount = charge.Total(held...)
		c.Idle = c.Amount.Sub(charge.Total(lean...))
	}
	return c, working
}

// Arithmetic writes out how the run comes to its charge, one step a line. It needs a Price.
func (d *Detail) Arithmetic() []string {
	if d.Stretches == nil {
		return d.Price.Arithmetic(d.Facts.Duration(), 1)
	}
	return charge.ArithmeticOf(d.Stretches...)
}

// GPUSeconds returns the whole cards that the run held, times the time for which it held them.
func (r *Run) GPUSeconds() job.Amount {
	if r.PhasedGPUSeconds.Set {
		return r.PhasedGPUSeconds.Value
	}
	return r.HeldCards().Mul(job.Whole(int64(seconds(r.Facts.Duration()))))
}

// storedPhases also keeps the scheduler's own count, since the run's seconds are those of its phases.
type storedPhases struct {
	Elapsed job.Optional[time.Duration]
	Phases  []job.Phase
}

func phasesJSON(f *job.Run) []byte {
	if f.Phases == nil {
		return nil
	}
	text, _ := json.Marshal(storedPhases{f.Elapsed, f.Phases}) //nolint:errchkjson // Nothing in it can fail.
	return text
}

func readPhases(f *job.Run, text []byte) {
	var stored storedPhases
	if text != nil && json.Unmarshal(text, &stored) == nil {
		f.Elapsed, f.Phases = stored.Elapsed, stored.Phases
	}
}
