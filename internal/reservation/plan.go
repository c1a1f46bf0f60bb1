package reservation

import (
	"cmp"
	"slices"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

const mostOptions = 8

// Plan is the bookings that hold some work.
type Plan struct {
	Site *site.Site
	Work Work
	// Start is when the blocks begin, and LatestStart the horizon, or zero.
	Start, LatestStart time.Time
	// Options are the cheapest first. One that costs more than another is here only if it ends sooner or is of other blocks.
	Options []*Option
	// Best is the cheapest option that meets the deadline, or nil. It is mixed only if that saves money.
	Best *Option
	// Floor is set unless every cheaper booking was ruled out. None that costs less than it holds the work.
	Floor job.Optional[job.Amount]
	// Saving is nil unless slightly less work would be cheaper.
	Saving *Saving
	// Reasons say why there is no Best, and otherwise why an offer is in no option.
	Reasons []string

	// lengths are the days that a block may last, shortest first.
	lengths []int
}

// Make plans work that Form.Read has accepted, at a site that sells blocks.
func Make(s *site.Site, w Work, now time.Time) *Plan {
	p := &Plan{Site: s, Work: w, Start: Changeover(s.Reservations, now), lengths: s.Reservations.Days()}
	if w.Earliest.After(now) {
		p.Start = Changeover(s.Reservations, w.Earliest)
	}
	if ahead := s.Reservations.HorizonDays; ahead > 0 {
		p.LatestStart = now.Add(time.Duration(ahead) * job.Day)
	}
	p.Reasons = p.timeObstacles()
	if p.Reasons != nil {
		return p
	}
	var fleets []*fleet
	for i := range s.Reservations.Offers {
		offer := &s.Reservations.Offers[i]
		if p.sizeObstacle(offer) == "" {
			fleets = append(fleets, p.fleetsOf(offer)...)
		}
	}
	p.tighten(fleets)
	var alike, known []schedule
	for _, f := range fleets {
		known = append(known, f.schedule(slices.Max(p.lengths)))
		days, holds := p.shortest(f.length, p.usable)
		if holds {
			alike = append(alike, f.schedule(days))
		}
	}
	p.choose(alike)
	mixed := p.mix(known)
	if mixed != nil {
		known = append(known, *mixed)
		p.choose(append(alike, *mixed))
	}
	p.Reasons = p.sizeObstacles()
	if p.Best != nil {
		p.Saving = p.saving(known)
	} else if len(fleets) > 0 {
		p.Reasons = slices.Insert(p.Reasons, 0, p.tooMuch(fleets))
	}
	return p
}

func (p *Plan) gpusPerNode(o *site.Offer) int { return p.Site.Model(o.Model).Node().GPUs }

func (p *Plan) mostBlocks(o *site.Offer) int {
	return min(maxBlocks, cmp.Or(p.Site.Reservations.MaxNodes/o.Nodes, maxBlocks))
}

// usable returns how long jobs can run in blocks of some length.
func (p *Plan) usable(days int) seconds {
	return seconds((time.Duration(days)*job.Day - p.Site.Reservations.UnusableEnd) / time.Second)
}

// inTime is usable, up to the deadline.
func (p *Plan) inTime(days int) seconds {
	if p.Work.Deadline.IsZero() {
		return p.usable(days)
	}
	return min(p.usable(days), seconds(p.Work.Deadline.Sub(p.Start)/time.Second))
}

// shortest returns the fewest days for which a block gives some time, as usable or inTime counts it.
func (p *Plan) shortest(needed seconds, gives func(days int) seconds) (days int, found bool) {
	at, _ := slices.BinarySearchFunc(p.lengths, needed, func(days int, needed seconds) int { return cmp.Compare(gives(days), needed) })
	if at == len(p.lengths) {
		return 0, false
	}
	return p.lengths[at], true
}

// choose keeps the options that are worth comparing.
func (p *Plan) choose(schedules []schedule) {
	all := job.Each(schedules, p.option)
	slices.SortStableFunc(all, func(a, b *Option) int {
		return cmp.Or(a.Price().Cmp(b.Price()), a.Finish.Compare(b.Finish), len(a.Booking)-len(b.Booking))
	})
	var worthwhile []*Option
	for _, o := range all {
		if !slices.ContainsFunc(worthwhile, func(cheaper *Option) bool { return cheaper.sameOffer(o) && !cheaper.Finish.After(o.Finish) }) {
			worthwhile = append(worthwhile, o)
		}
	}
	// Each offer's cheapest is shown, late and in time, however many others there are.
	p.Options, p.Best = nil, nil
	for _, o := range worthwhile {
		repeats := slices.ContainsFunc(p.Options, func(shown *Option) bool { return shown.sameOffer(o) && shown.Late == o.Late })
		if !repeats || !o.Late && len(p.Options) < mostOptions {
			p.Options = append(p.Options, o)
		}
		if p.Best == nil && !o.Late {
			p.Best = o
		}
	}
}

// sameOffer reports whether two options differ only in count and length. A mixed one is like no other.
func (o *Option) sameOffer(other *Option) bool {
	return !o.Mixed() && !other.Mixed() && o.Booking[0].Offer == other.Booking[0].Offer
}

func (s seconds) duration() time.Duration { return time.Duration(s) * time.Second }

func (p *Plan) at(s seconds) time.Time { return p.Start.Add(s.duration()) }
