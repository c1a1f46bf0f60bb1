package revise

import (
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// each collects the fields that pick finds in every item.
func each[T any](items []T, pick func(*T) []*string) []*string {
	var all []*string
	for i := range items {
		all = append(all, pick(&items[i])...)
	}
	return all
}

func one(name *string) []*string { return []*string{name} }

// ServerMentions returns every field that could name a server.
func ServerMentions(s *site.Site) []*string {
	return slices.Concat(
		each(s.Models, func(m *site.Model) []*string { return one(&m.Server) }),
		each(s.Queues, func(q *site.Queue) []*string { return one(&q.Server) }),
	)
}

// GPUTypeMentions returns every field that could name a GPU type.
func GPUTypeMentions(s *site.Site) []*string {
	return slices.Concat(
		each(s.Models, func(m *site.Model) []*string {
			return each(m.GPUs, func(g *job.GPUCount) []*string { return one(&g.Type) })
		}),
		each(s.Rates, func(r *site.Rate) []*string {
			return each(r.Terms, func(t *site.Term) []*string { return one(&t.GPUType) })
		}),
	)
}

// ModelMentions returns every field that could name a model.
func ModelMentions(s *site.Site) []*string {
	return slices.Concat(
		each(s.Flavours, func(f *site.Flavour) []*string { return each(f.Models, one) }),
		each(s.Queues, func(q *site.Queue) []*string { return each(q.Models, one) }),
		each(s.Rates, func(r *site.Rate) []*string { return one(&r.Model) }),
		each(s.Presets, func(p *site.Preset) []*string { return each(p.Models, one) }),
		each(s.Notices, func(n *site.Notice) []*string { return one(&n.When.Model) }),
		each(s.Reservations.Offers, func(o *site.Offer) []*string { return one(&o.Model) }),
	)
}

// QueueMentions returns every field that could name a queue.
func QueueMentions(s *site.Site) []*string {
	return each(s.Rates, func(r *site.Rate) []*string { return one(&r.Queue) })
}

// QoSMentions returns every field that could name a QoS.
func QoSMentions(s *site.Site) []*string {
	return each(s.Queues, func(q *site.Queue) []*string { return each(q.QoS, one) })
}

// UnitMentions returns every field that could name a unit.
func UnitMentions(s *site.Site) []*string {
	return slices.Concat(
		each(s.Rates, func(r *site.Rate) []*string { return one(&r.Unit) }),
		each(s.Awards.NeedsAward, one), each(s.Awards.NeedsBalance, one),
	)
}
