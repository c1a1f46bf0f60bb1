package usage

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gpuportal/internal/charge"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/site"
)

// Working is how a run comes to its charge.
type Working struct {
	// Price is nil for a run that has no price or never started. Price.Arithmetic writes it out line by line.
	Price    *charge.Price
	Holdings []charge.Holding
	// Waived says that the run is free, because a node failed.
	Waived bool
	// Stretches are the prices of the phases of a run that has several.
	Stretches []charge.Stretch

	// lean is the price without the GPUs that were held but not asked for.
	lean *charge.Price
	tariff
}

// priceHeld charges a run that held the same resources throughout.
func priceHeld(s *site.Site, r *job.Run) (Charge, Working) {
	if r.NeverStarted {
		return Charge{Unit: s.Unit, HeldGPUs: job.Some(0)}, Working{}
	}
	where, err := scheduler.For(s).Footprint(r)
	if r.Assigned.IsZero() || errors.Is(err, record.ErrNoFootprint) {
		return unpriced(Incomplete, "The record does not say what the job was given."), Working{}
	}
	destination, doubt := destinationOf(s, r)
	if !doubt.Priced() {
		return doubt, Working{}
	}
	if err != nil {
		return unpriced(Incomplete, "The record cannot be read: %v.", err), Working{}
	}
	layouts, doubt := layoutsOf(s, destination, r, where)
	if !doubt.Priced() {
		return doubt, Working{}
	}
	c, working := priceLayout(s, destination, r, layouts[0])
	for _, other := range layouts[1:] {
		d, _ := priceLayout(s, destination, r, other)
		if d.Cause != c.Cause || d.Unit != c.Unit || !d.Amount.Equal(c.Amount) {
			if c.Model == d.Model {
				return unpriced(NoModel, "The record does not say how the job was divided among %s, and the price depends on it.", c.Model), Working{}
			}
			return unpriced(NoModel, "No node model lists the job's hosts, and %s and %s differ in price.", c.Model, d.Model), Working{}
		}
		if d.Model != c.Model {
			c.Model = ""
		}
		// A record that does not say which slices the job had counts as the larger.
		if d.HeldCards().Cmp(c.HeldCards()) > 0 {
			c.Cards = d.Cards
		}
		if d.HeldGPUs != c.HeldGPUs {
			c.HeldGPUs, c.Cards = job.Optional[int]{}, job.Optional[job.Amount]{}
		}
	}
	return c, working
}

func unpriced(cause Cause, format string, args ...any) Charge {
	return Charge{Cause: cause, Reason: fmt.Sprintf(format, args...)}
}

// destinationOf finds the run's queue and QoS. One that the site does not describe matters only if the site charges them differently.
func destinationOf(s *site.Site, r *job.Run) (site.Destination, Charge) {
	destination := site.Destination{Queue: queueOf(s, r), QoS: s.QoSNamed(r.QoS)}
	for _, part := range [...]struct {
		noun, name string
		matters    bool
	}{
		{"queue", r.Queue, destination.Queue == nil && (slices.ContainsFunc(s.Rates, func(rate site.Rate) bool { return rate.Queue != "" }) ||
			slices.ContainsFunc(s.PriceFactors, func(f site.PriceFactor) bool { return len(f.Queues) > 0 }) ||
			slices.ContainsFunc(s.Queues, func(q site.Queue) bool { return q.Billing != site.Billing{} }))},
		{"QoS", r.QoS, destination.QoS == nil && slices.ContainsFunc(s.QoS, func(q site.QoS) bool { return q.Billing != site.Billing{} })},
	} {
		switch {
		case part.matters && part.name == "":
			return destination, unpriced(Incomplete, "The record does not name the job's %s.", part.noun)
		case part.matters:
			return destination, unpriced(NoRate, "The site has no %s %s.", part.noun, job.Quote(part.name))
		}
	}
	return destination, Charge{}
}

func queueOf(s *site.Site, r *job.Run) *site.Queue {
	if s.Server(r.Server) != nil {
		return s.Queue(r.Queue, r.Server)
	}
	return onlyQueue(s, r.Queue)
}

// onlyQueue returns the queue of that name if just one server has it.
func onlyQueue(s *site.Site, name string) *site.Queue {
	named := job.Where(s.Queues, func(q *site.Queue) bool { return q.Name == name })
	if len(named) != 1 {
		return nil
	}
	return named[0]
}

func priceLayout(s *site.Site, destination site.Destination, r *job.Run, l record.Layout) (Charge, Working) {
	var models []string
	held, fitted := 0, 0
	for _, h := range l.Holdings {
		models = append(models, h.Model)
		fitted += s.Model(h.Model).Node().GPUs
		for _, g := range h.GPUs {
			held += g.Count
		}
	}
	slices.Sort(models)
	model := strings.Join(slices.Compact(models), "+")
	unrecorded := r.Assigned.GPUs == 0 && r.Assigned.Shares == nil && fitted > 0 && (s.Charging.GPUsNotRecorded || r.Asked.GPUs > 0)

	chosen := charge.Asked{GPUs: r.Asked.GPUs > 0 || r.Assigned.GPUs > 0, JobWide: r.JobWide}
	price, err := charge.PriceOf(s, destination, chosen, l.Holdings)
	var c Charge
	switch {
	case err != nil:
		c = unpriced(NoRate, "%v.", err)
	case l.ExcessGPUs != "" && countsGPUs(price):
		c = unpriced(NoModel, "The job held %s than the site gives %s nodes.", l.ExcessGPUs, model)
	case unrecorded && held == 0 && countsGPUs(price):
		c = unpriced(GPUsUnknown, "The cluster did not record how many GPUs the job held.")
	}
	c.Model = model
	if !c.Priced() {
		return c, Working{}
	}

	c.Unit, c.ExpectedBilling = price.Unit, expectedBilling(price, r)
	if !unrecorded || held > 0 {
		c.HeldGPUs = job.Some(max(held, r.Assigned.GPUs))
		c.setCards(charge.Cards(s, l.Holdings).Add(job.Whole(int64(c.HeldGPUs.Value - held))))
	}
	working := Working{Price: &price, lean: &price, Holdings: l.Holdings, Waived: s.Charging.WaiveNodeFailure && r.EndState == job.NodeFailure}
	asked := r.AskedOrAssigned().GPUs
	working.tariff = tariff{s, destination, chosen, c.HeldGPUs.Value, asked}
	if working.Waived {
		return c, working
	}
	c.Amount = price.For(r.Duration())
	if held > asked && !unrecorded {
		if lean, err := working.priceOf(withGPUs(l.Holdings, asked, r.Asked.GPUTypes)); err == nil {
			c.Idle, working.lean = c.Amount.Sub(lean.For(r.Duration())), &lean
		}
	}
	return c, working
}

func countsGPUs(price charge.Price) bool {
	return slices.ContainsFunc(price.Parts, func(part charge.Part) bool {
		return slices.ContainsFunc(part.Rate.Terms, func(t site.Term) bool { return t.Resource == site.GPU })
	})
}

// withGPUs returns the holdings with no more than so many GPUs in all, of the types that the job named if it named all.
func withGPUs(holdings []charge.Holding, gpus int, named []job.GPUCount) []charge.Holding {
	typed := job.CountGPUs(named) == gpus
	lean := slices.Clone(holdings)
	for i := range lean {
		lean[i].GPUs = slices.Clone(lean[i].GPUs)
		for j := range lean[i].GPUs {
			kept := min(gpus, lean[i].GPUs[j].Count)
			isNamed := func(g job.GPUCount) bool { return strings.EqualFold(g.Type, lean[i].GPUs[j].Type) }
			if typed && len(lean[i].GPUs) > 1 && !slices.ContainsFunc(named, isNamed) {
				kept = 0
			}
			lean[i].GPUs[j].Count, gpus = kept, gpus-kept
		}
	}
	return lean
}

// expectedBilling returns the portal's hourly figure if Slurm's billing disagrees with it.
// Billing is cut to a whole number and knows no factor. On a cluster with no weights it is the CPU count, and no price.
func expectedBilling(price charge.Price, r *job.Run) job.Optional[int] {
	unweighted := r.Billing.Value == r.Assigned.CPUs && !price.Parts[0].Rate.FloorHourly
	if !r.Billing.Set || unweighted {
		return job.Optional[int]{}
	}
	price.Factor = job.Whole(1)
	expected, err := strconv.Atoi(price.PerHour().Floor().String())
	if err != nil || expected == r.Billing.Value {
		return job.Optional[int]{}
	}
	return job.Some(expected)
}
