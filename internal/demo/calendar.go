package demo

import (
	"slices"
	"time"

	"gpuportal/internal/job"
)

// calendar has a page for each of a site's hosts. It says what is free, and leaves it to the engine's placer where a job goes.
type calendar []page

type page struct {
	shares []*share
	// empty is the host with no job. vacancy is written over for each question, of which a round asks millions.
	empty, vacancy job.Vacancy
}

func newCalendar(hosts []*host) calendar {
	return job.Each(hosts, func(h *host) page {
		p := page{empty: *h.model.Empty()}
		p.empty.Host, p.empty.Count = h.name, 1
		if len(h.model.GPUs) > 1 {
			p.empty.GPUs = h.model.GPUs
		}
		p.vacancy = p.empty
		p.vacancy.Vnodes, p.vacancy.GPUs = slices.Clone(p.empty.Vnodes), slices.Clone(p.empty.GPUs)
		return p
	})
}

func (c calendar) add(b *booking) {
	for _, s := range b.shares {
		p := &c[s.host.place]
		p.shares = append(p.shares, s)
	}
}

func (c calendar) remove(b *booking) {
	for _, s := range b.shares {
		p := &c[s.host.place]
		p.shares = slices.DeleteFunc(p.shares, func(other *share) bool { return other == s })
	}
}

// span is the time for which a job must be sure of its hosts.
type span struct {
	from, until time.Duration
	of          *turn
}

func (t *turn) spanFrom(start time.Duration) span { return span{start, start + t.limit(), t} }

func (sp span) meets(s *share) bool {
	return s.from < sp.until && sp.from < s.until && s.binds(sp.of)
}

// freeFor returns what a host has free throughout a span. The result holds until the next call.
func (p *page) freeFor(sp span) *job.Vacancy {
	copy(p.vacancy.Vnodes, p.empty.Vnodes)
	copy(p.vacancy.GPUs, p.empty.GPUs)
	p.lowerTo(sp.from, sp)
	for _, s := range p.shares {
		if s.from > sp.from && sp.meets(s) {
			p.lowerTo(s.from, sp)
		}
	}
	return &p.vacancy
}

// lowerTo leaves in the vacancy no more than is free at one moment of a span.
func (p *page) lowerTo(at time.Duration, sp span) {
	for i := range p.vacancy.Vnodes {
		v := &p.vacancy.Vnodes[i]
		left := v.Has
		for _, s := range p.shares {
			if s.holdsAt(at) && s.binds(sp.of) {
				left = left.Sub(s.takes[i])
			}
		}
		v.Free = v.Free.Min(left)
		v.Closed = v.Free.CPUs == 0
	}
	for i, left := range p.empty.GPUs {
		for _, s := range p.shares {
			if s.holdsAt(at) && s.binds(sp.of) {
				taken, _ := job.First(s.gpus, func(g job.GPUCount) bool { return g.Type == left.Type })
				left.Count -= taken.Count
			}
		}
		p.vacancy.GPUs[i].Count = min(p.vacancy.GPUs[i].Count, left.Count)
	}
}

// usable returns what a host has free throughout a job's span, or nil if that is of no use to the job.
func (c calendar) usable(h *host, sp span) *job.Vacancy {
	need, p := &sp.of.needs[h.place], &c[h.place]
	if !need.Set || slices.ContainsFunc(p.shares, func(s *share) bool { return s.whole && sp.meets(s) }) {
		return nil
	}
	v := p.freeFor(sp)
	if !need.Value.Within(v.Room()) || need.Value.Idle && !v.Idle() {
		return nil
	}
	return v
}

// place returns where the placer puts a job for a span, or nil if there is no room for it.
func (c calendar) place(sp span) *job.Placement {
	var vacancies []*job.Vacancy
	gpus := 0
	for _, h := range sp.of.hosts {
		if v := c.usable(h, sp); v != nil {
			vacancies, gpus = append(vacancies, v), gpus+v.Room().GPUs
		}
	}
	if vacancies == nil || gpus < sp.of.asked.GPUs {
		return nil
	}
	return sp.of.estimate.Placer.On(vacancies)
}

// firstRoom returns the first start after now for which a job has room, if every job runs to its limit.
// There is one for any job that its hosts would hold when they are empty.
func (c calendar) firstRoom(t *turn, now time.Duration) *booking {
	var starts []time.Duration
	for _, h := range t.hosts {
		for _, s := range c[h.place].shares {
			if s.until <= now || !s.binds(t) {
				continue
			}
			at, known := slices.BinarySearch(starts, s.until)
			if !known && c.usable(h, t.spanFrom(s.until)) != nil {
				starts = slices.Insert(starts, at, s.until)
			}
		}
	}
	for _, start := range starts {
		if p := c.place(t.spanFrom(start)); p != nil {
			return t.bookingOf(p, start)
		}
	}
	return nil
}
