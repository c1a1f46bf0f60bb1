package site

import "gpuportal/internal/job"

// The portal's ceilings on reservations, which bound the planner's search.
const (
	mostOffers     = 20
	mostBlockDays  = 366
	mostBlockNodes = 1_024
)

func (v *validator) reservations() {
	r := &v.site.Reservations
	if len(r.Offers) > mostOffers {
		v.report(&r.Offers, "has %s entries, and the portal's limit is %d", job.Number(len(r.Offers)), mostOffers)
	}
	for i := range r.Offers {
		v.offer(&r.Offers[i])
	}
	if len(r.Offers) > 0 && len(r.Lengths) == 0 {
		v.report(&r.Lengths, "needs at least one entry, to say how long the offers can be booked for")
	}
	for i := range r.Lengths {
		l := &r.Lengths[i]
		v.atMost(&l.MaxDays, mostBlockDays)
		if l.StepDays > 0 && l.MaxDays%l.StepDays != 0 {
			v.report(&l.MaxDays, "%s is not a multiple of the step, %s", job.Number(l.MaxDays), job.Number(l.StepDays))
		}
	}
	if r.Changeover < 0 || r.Changeover >= MinutesPerDay {
		v.report(&r.Changeover, "is not a time of day")
	}
	if r.UnusableEnd >= job.Day {
		v.report(&r.UnusableEnd, "must be less than a day, not %s", job.FormatDuration(r.UnusableEnd))
	}
}

func (v *validator) offer(o *Offer) {
	if m := v.site.Model(o.Model); m != nil && m.Node().GPUs == 0 {
		v.report(&o.Model, "%s has no GPUs", job.Quote(o.Model))
	}
	if o.Hourly.IsZero() {
		v.report(&o.Hourly, "must be above zero")
	}
	v.atMost(&o.Nodes, mostBlockNodes)
	r := v.site.Reservations
	if r.MaxNodesPerBlock > 0 && o.Nodes > r.MaxNodesPerBlock {
		v.report(&o.Nodes, "%s is over the most nodes in a block, %s", job.Number(o.Nodes), job.Number(r.MaxNodesPerBlock))
	}
	if r.MaxNodes > 0 && o.Nodes > r.MaxNodes {
		v.report(&o.Nodes, "%s is over the most nodes at one time, %s", job.Number(o.Nodes), job.Number(r.MaxNodes))
	}
}
