package usage

import (
	"slices"

	"gpuportal/internal/charge"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// tariff is all but the holdings that a run's price depends on, and how many GPUs it held and asked for.
type tariff struct {
	site        *site.Site
	destination site.Destination
	chosen      charge.Asked
	held, asked int
}

func (t tariff) priceOf(holdings []charge.Holding) (charge.Price, error) {
	return charge.PriceOf(t.site, t.destination, t.chosen, holdings)
}

// measure adds what a run's figures say of its GPUs to a charge. It leaves the amount as it is.
func (c *Charge) measure(r *job.Run, w Working) {
	spent := r.GPUTime()
	if spent.Measured == 0 || w.Price == nil {
		return
	}
	idle, measured := job.CountMeasured(r.Use.GPUs())
	// Figures for more GPUs than it held include those of other jobs, and a slice of a card has none of its own.
	if measured > c.HeldGPUs.Value || c.Cards.Set {
		return
	}
	c.GPUTime = spent
	if busy := measured - idle; busy > w.asked && !c.Idle.IsZero() {
		// GPUs that it put to work were no waste, though it did not ask for them.
		if lean, err := w.priceOf(withGPUs(w.Holdings, busy, nil)); err == nil {
			c.Idle = lesser(c.Idle, c.Amount.Sub(lean.For(r.Duration())))
		}
	}
	if idle == 0 {
		return
	}
	// A gap in the samples is not idle time.
	whileSeen := w.gpusAlone().For(r.Duration()).Mul(job.Whole(spent.Idle)).Div(job.Whole(int64(idle * seconds(r.Duration()))))
	c.Unused = lesser(w.unusedPart(whileSeen, idle, measured), c.Amount.Sub(c.Idle))
}

// UnusedPerHour returns what an hour costs of the idle ones among a job's measured GPUs. It needs a Price.
func (w Working) UnusedPerHour(idle, measured int) job.Amount {
	return lesser(w.unusedPart(w.gpusAlone().PerHour(), idle, measured), w.lean.PerHour())
}

// ChargesForGPUs reports whether a rate of the job has a price for each GPU. It needs a Price.
func (w Working) ChargesForGPUs() bool { return countsGPUs(*w.Price) }

// Unused returns how many idle GPUs a job had asked for. Where it held more than it asked for, the busy ones count as those that it wanted.
func Unused(r *job.Run, idle, measured int) int {
	return unusedOf(r.AskedOrAssigned().GPUs, idle, measured)
}

func unusedOf(asked, idle, measured int) int { return max(0, min(idle, asked-(measured-idle))) }

// UnusedGPUs returns how many of the GPUs that the run asked for sat idle.
func (r *Run) UnusedGPUs() int {
	idle, measured := job.CountMeasured(r.Facts.Use.GPUs())
	return Unused(&r.Facts, idle, measured)
}

// UnusedSeconds returns the part of the run's idle GPU time that was of GPUs which it had asked for.
func (r *Run) UnusedSeconds() int64 {
	if r.GPUTime.Idle == 0 {
		return 0
	}
	idle, measured := job.CountMeasured(r.Facts.Use.GPUs())
	return r.GPUTime.Idle * int64(Unused(&r.Facts, idle, measured)) / int64(max(1, idle))
}

func (w Working) unusedPart(ofAll job.Amount, idle, measured int) job.Amount {
	held := max(1, w.held, measured)
	return ofAll.Mul(job.Whole(int64(unusedOf(w.asked, idle, measured)))).Div(job.Whole(int64(held))).Round(job.ChargePlaces)
}

// gpusAlone prices the job's GPUs without its cores and memory. A rate by the node is all for them, and one by the core not at all.
func (w Working) gpusAlone() charge.Price {
	holdings := slices.DeleteFunc(slices.Clone(w.Holdings), func(h charge.Holding) bool { return job.CountGPUs(h.GPUs) == 0 })
	for i := range holdings {
		holdings[i].CPUs, holdings[i].Mem = 0, 0
	}
	price, _ := w.priceOf(holdings) // These models had rates when the job was priced.
	return price
}

// remeasure takes in figures that came after a run was priced, under the revision that priced it.
func (p policy) remeasure(r *Run) {
	// This process may not yet have heard of a revision that another has just published.
	c, _ := PriceAs(p.history, min(r.Revision, p.current().Number), &r.Facts)
	if c.Priced() && c.Unit == r.Unit {
		r.GPUTime, r.Idle = c.GPUTime, lesser(c.Idle, r.Amount)
		r.Unused = lesser(c.Unused, r.Amount.Sub(r.Idle))
	}
}
