package queues

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"gpuportal/internal/builder"
	"gpuportal/internal/charge"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/web/drawing"
	"gpuportal/web/link"
	"gpuportal/web/policy/edit/parts"
	"gpuportal/web/ui"
)

// spec is one line of a node model's description.
type spec struct {
	name string
	ui.Fact
}

func specsOf(s *site.Site, m *site.Model) []spec {
	status := func(keys ...string) site.Status { return s.Statuses.Of(append([]string{"models", m.Name}, keys...)...) }
	specs := []spec{
		{"Nodes", ui.Fact{Text: job.Number(m.Nodes), Status: status("nodes")}},
		{"GPUs", ui.GPUsOf(s, m)},
		{"Shared GPUs", sharesOf(s, m)},
		{"Cores", ui.CoresOf(s, m)},
		{"Memory", ui.Fact{Text: m.Memory.Display(), Status: status("memory")}},
	}
	if m.VnodeCount() > 1 {
		text := job.Number(m.Vnodes) + " pieces that PBS hands out, each with " + drawing.Resources(s, m, m.Vnode())
		specs = append(specs, spec{"Vnodes", ui.Fact{Text: text, Status: status("vnodes")}})
	}
	specs = append(specs, rateSpecs(s, m)...)
	for _, own := range m.Specs {
		specs = append(specs, spec{own.Name, ui.Fact{Text: own.Value, Status: status("specs", own.Name)}})
	}
	for _, fitted := range m.GPUs {
		for _, own := range s.GPUType(fitted.Type).Specs {
			specs = append(specs, spec{own.Name, ui.Fact{Text: own.Value, Status: s.Statuses.Of("gpu_types", fitted.Type, "specs", own.Name)}})
		}
	}
	for _, said := range statements(s, "models", *m) {
		name, text, _ := strings.Cut(said.text, ": ")
		specs = append(specs, spec{name, ui.Fact{Text: text, Status: status(said.key)}})
	}
	server := s.Server(m.Server)
	specs = append(specs, spec{"Submit from", ui.Fact{Text: job.List(server.SubmitFrom, "or"), Status: s.Statuses.Of("servers", server.Name)}})
	return slices.DeleteFunc(specs, func(s spec) bool { return s.Text == "" })
}

// sharesOf says how much of a card a job gets with each of a model's MIG slices and shares.
func sharesOf(s *site.Site, m *site.Model) ui.Fact {
	var parts []string
	status := site.Weakest(s.Statuses.Within("models", m.Name, "shards"), s.Statuses.Within("models", m.Name, "mps"))
	for _, fitted := range m.GPUs {
		part, perCard := s.GPUType(fitted.Type).Fraction()
		if part < perCard {
			parts = append(parts, fitted.Type+" is "+job.Number(part)+"/"+job.Number(perCard)+" of a card")
			status = site.Weakest(status, s.Statuses.Of("gpu_types", fitted.Type, "slices_per_card"))
		}
	}
	for _, pool := range m.SharePools() {
		parts = append(parts, job.Count(pool.PerGPU(), pool.Kind.Noun())+" to each "+ui.GPUTitle(s, pool.Type))
	}
	return ui.Fact{Text: strings.Join(parts, ", "), Status: status}
}

// rateSpecs gives each rate that prices the model, and what a whole node comes to under it.
// The rate of a queue that is not listed is given only where there is no other.
func rateSpecs(s *site.Site, m *site.Model) []spec {
	var specs []spec
	for _, rate := range s.RatesOf(m) {
		queue := s.Queue(rate.Queue, m.Server)
		if rate.Queue != "" && queue != nil && !queue.Listed() && specs != nil {
			continue
		}
		where, status := rate.JobsText(), s.Statuses.Within("rates", rate.Key())
		if rate.Queue != "" {
			where += " in " + rate.Queue + restrictionOf(queue)
		}
		specs = append(specs, spec{"Rate" + where, ui.Fact{Text: parts.RateWords(s, rate), Status: status}})
		// The queue's factor is shown beside the queue.
		if price, err := charge.NodePriceAt(s, rate, m); err == nil {
			status = site.Weakest(status, ui.CoresOf(s, m).Status, ui.GPUsOf(s, m).Status)
			specs = append(specs, spec{"Whole node" + where, ui.Fact{Text: price.PerHour().RateIn(price.Unit) + " an hour", Status: status}})
		}
	}
	if specs == nil {
		return []spec{{"Rate", ui.Fact{Text: "none is set"}}}
	}
	return specs
}

// restrictionOf follows the name of a queue, which may be nil, if it is not open to all.
func restrictionOf(q *site.Queue) string {
	if q == nil || q.OpenTo("") {
		return ""
	}
	return " (" + q.Restriction() + ")"
}

// modelsOpenFirst puts last the models that no queue opens to all.
func modelsOpenFirst(s *site.Site) []*site.Model {
	open := func(m *site.Model) bool {
		return slices.ContainsFunc(s.Queues, func(q site.Queue) bool { return q.OpenTo("") && s.Serves(&q, m) })
	}
	return append(job.Where(s.Models, open), job.Where(s.Models, func(m *site.Model) bool { return !open(m) })...)
}

func modelTitle(m *site.Model) string { return cmp.Or(m.Title, m.Name) }

// buildOn is the builder on a model, or empty if no listed queue serves it.
func buildOn(s *site.Site, m *site.Model) string {
	for _, h := range builder.Choices(s) {
		if len(h.Models) == 1 && h.Models[0] == m && builder.MostOpenQueue(s, h).Listed() {
			return link.Builder(s.ID) + "?" + url.Values{string(builder.KeyHardware): {h.Name}}.Encode()
		}
	}
	return ""
}
