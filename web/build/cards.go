package build

import (
	"cmp"
	"slices"
	"strings"

	"gpuportal/internal/builder"
	"gpuportal/internal/charge"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/web/ui"
)

// card is one choice of hardware, queue or QoS.
type card struct {
	value, title string
	chosen       bool
	// corner is a price or, if the card is judged, a verdict with a tone.
	corner string
	judged bool
	tone   ui.Tone
	facts  ui.Fact
	// obstacle is why the job does not fit, where the corner has no room for it.
	obstacle string
}

// sent is what the card sends. The chosen one keeps its field's own text, which may be blank, or may name a server.
func (c card) sent(f ui.Field) string {
	if c.chosen {
		return f.Value
	}
	return c.value
}

func (v *view) hardwareCards() []card {
	var open, restricted []card
	for _, h := range v.Choices {
		c := card{value: h.Name, title: h.Title, chosen: h.Name == v.Form.Hardware}
		if m := h.Models[0]; m.Name == h.Name || h.Shares != "" || strings.HasPrefix(h.Name, m.Name+"/") {
			v.describeModel(&c, h, m)
		} else {
			names := job.Each(h.Models, func(m *site.Model) string { return m.Name })
			c.facts.Text = job.List(names, "or")
		}
		switch queue := builder.MostOpenQueue(v.Site, h); {
		case queue.OpenTo(""):
			open = append(open, c)
		case queue.Listed() || c.chosen:
			c.facts.Text += " · " + queue.Restriction()
			restricted = append(restricted, c)
		}
	}
	return toldApart(append(open, restricted...))
}

// toldApart adds its name to each choice of hardware whose title another has too.
func toldApart(cards []card) []card {
	titled := map[string]int{}
	for _, c := range cards {
		titled[c.title]++
	}
	for i, c := range cards {
		if titled[c.title] > 1 {
			cards[i].title += " (" + c.value + ")"
		}
	}
	return cards
}

func (v *view) describeModel(c *card, h site.Hardware, m *site.Model) {
	s := v.Site
	gpus := ui.GPUsOf(s, m)
	cores := ui.CoresOf(s, m)
	c.title = cmp.Or(gpus.Text, h.Title)
	if len(m.GPUs) > 1 && h.GPUType != "" {
		c.title = ui.GPUTitle(s, h.GPUType)
	}
	if h.Shares != "" {
		describeShares(c, s, h)
		return
	}
	c.facts = ui.Fact{
		Text:   m.Name + " · " + cores.Text + " · " + m.Memory.Display(),
		Status: site.Weakest(gpus.Status, cores.Status, s.Statuses.Of("models", m.Name, "memory")),
	}
	destination := v.Destination
	if !s.Serves(destination.Queue, m) {
		destinations := s.Destinations()
		slices.SortStableFunc(destinations, func(a, b site.Destination) int { return site.OpenFirst(a.Queue, b.Queue) })
		destination = destinations[max(0, slices.IndexFunc(destinations, func(l site.Destination) bool { return s.Serves(l.Queue, m) }))]
	}
	// A unit such as GPU-hours says what a node costs without a figure.
	if price, err := charge.NodePrice(s, destination, m); err == nil && !strings.HasSuffix(price.Unit, "-hours") {
		c.corner = price.PerHour().RateIn(price.Unit) + "/node-h"
		c.facts.Status = site.Weakest(c.facts.Status, s.Statuses.Within("rates", price.Parts[0].Rate.Key()))
	}
}

func describeShares(c *card, s *site.Site, h site.Hardware) {
	pool := builder.SharePool(h)
	c.title = "Part of one " + ui.GPUTitle(s, pool.Type)
	c.facts.Text = h.Models[0].Name + " · " + job.Count(pool.PerGPU(), pool.Kind.Noun()) + " to a GPU"
}

const preemptible = "can be pre-empted"

func (v *view) queueCards() []card {
	shown := slices.DeleteFunc(v.Queues(), func(q *site.Queue) bool { return !q.Listed() && q != v.Destination.Queue })
	slices.SortStableFunc(shown, site.OpenFirst)
	return job.Each(shown, func(q *site.Queue) card {
		facts := limitsText(v.Site.LimitsIn(site.Destination{Queue: q}))
		if q.Preemptible {
			facts = append(facts, preemptible)
		}
		if !q.OpenTo("") {
			facts = append(facts, q.Restriction())
		}
		for _, window := range q.Windows {
			facts = append(facts, "runs every "+window.Opens.String()+" to "+window.Closes.String())
		}
		if len(q.Windows) > 0 {
			facts = append(facts, ui.Opening(v.Site, q, v.now))
		}
		if q.Routes() {
			facts = append(facts, "routes to "+job.List(q.RoutesTo, "or"))
		}
		if len(facts) == 0 {
			facts = []string{q.Description}
		}
		c := card{value: q.Name, title: q.Name, chosen: q == v.Destination.Queue}
		c.facts = ui.Fact{Text: strings.Join(facts, " · "), Status: v.Site.Statuses.Of("queues", q.Key(), "models")}
		c = v.judged(c, v.DestinationIn(q), v.startIn)
		// The portal does not know a user's groups, so it cannot say that the job fits.
		if c.judged && (c.tone == ui.Good || c.tone == ui.Neutral) && (len(q.Groups) > 0 || !q.Hidden && !q.OpenTo(v.Request.Project)) {
			c.tone, c.corner = ui.Warn, "⚠ not open to all"
		}
		return c
	})
}

func (v *view) qosCards() []card {
	var cards []card
	for _, destination := range v.Site.DestinationsOf(v.Destination.Queue) {
		if qos := destination.QoS; qos != nil && (!qos.Hidden || qos == v.Destination.QoS) {
			c := card{value: qos.Name, title: qos.Name, chosen: qos == v.Destination.QoS}
			facts := limitsText(qos.Limits)
			if qos.Preemptible {
				facts = append(facts, preemptible)
			}
			if qos.FactorIsUndecided() {
				facts = append(facts, "price may be × "+qos.UndecidedFactor.String())
			}
			c.facts = ui.Fact{Text: cmp.Or(strings.Join(facts, " · "), qos.Description), Status: v.Site.Statuses.Of("qos", qos.Name)}
			cards = append(cards, v.judged(c, destination, fits))
		}
	}
	return cards
}

// judged adds whether the job would run in a destination and, if so, any difference in price. verdict words a job that would.
func (v *view) judged(c card, destination site.Destination, verdict func(*estimate.Estimate) (ui.Tone, string)) card {
	if v.Estimate == nil {
		return c
	}
	c.judged = true
	there := v.Estimate.In(destination)
	switch obstacle := there.DestinationObstacle(); {
	case obstacle == nil:
		if limits := v.userLimits(there); len(limits) > 0 {
			c.tone, c.corner = ui.Warn, "⚠ "+limits[0].Brief
		} else {
			c.tone, c.corner = verdict(there)
		}
		if destination.Queue.Routes() && there.Destination.Queue != nil {
			c.corner += " in " + there.Destination.Queue.Name
		}
		if there.Cost != nil && v.priced() && !there.Cost.Total.Equal(v.Estimate.Cost.Total) {
			c.corner += " · " + there.Cost.Total.DisplayIn(there.Cost.Unit)
		}
	case obstacle.Brief != "":
		c.tone, c.corner = ui.Bad, "✕ "+obstacle.Brief
	default:
		c.tone, c.corner, c.obstacle = ui.Bad, "✕ will not run", obstacle.Message
	}
	return c
}

func limitsText(limits site.Limits) []string {
	var parts []string
	if limits.MaxWalltime > 0 {
		parts = append(parts, job.FormatDuration(limits.MaxWalltime))
	}
	if nodes := ui.NodeRange(limits); nodes != "" {
		parts = append(parts, nodes)
	}
	if limits.MaxChunks > 0 {
		parts = append(parts, "up to "+job.Count(limits.MaxChunks, "chunk"))
	}
	if limits.MaxGPUs > 0 {
		parts = append(parts, "up to "+job.Count(limits.MaxGPUs, "GPU"))
	}
	if limits.MaxGPUsPerUser > 0 {
		parts = append(parts, job.Count(limits.MaxGPUsPerUser, "GPU")+" per user")
	}
	if limits.MaxJobsPerUser > 0 {
		parts = append(parts, job.Count(limits.MaxJobsPerUser, "job")+" per user")
	}
	return parts
}

// otherQueues names those that the list leaves out.
func (v *view) otherQueues() string {
	var names []string
	offered := v.Queues()
	for _, q := range v.Site.Queues {
		if q.TakesSubmissions() && q.Listed() && !slices.ContainsFunc(offered, func(o *site.Queue) bool { return o.Name == q.Name }) && !slices.Contains(names, q.Name) {
			names = append(names, q.Name)
		}
	}
	if names == nil {
		return ""
	}
	return "Only for other hardware: " + job.List(names, "and") + "."
}
