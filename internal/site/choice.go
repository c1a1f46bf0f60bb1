package site

import (
	"cmp"
	"slices"
	"strings"

	"gpuportal/internal/job"
)

// Hardware is one answer to "what should the job run on?", with the words that ask the scheduler for it.
type Hardware struct {
	// Name is a model's or a flavour's. A model with several GPU types has one Hardware for each: "model/type".
	Name, Title string
	Models      []*Model
	// Module asks for the same when it is loaded before sbatch.
	Module string

	// Labels go in a PBS chunk.
	Labels []job.Label
	// GPUType and Constraint are Slurm's. Each is empty unless it tells this hardware from other.
	GPUType, Constraint string
	// Shares is set for a choice of shards or MPS shares, in place of whole GPUs.
	Shares job.ShareKind
}

// Hardware lists the site's models and then its flavours.
func (s *Site) Hardware() []Hardware {
	var all []Hardware
	for i := range s.Models {
		m := &s.Models[i]
		whole := Hardware{Name: m.Name, Title: cmp.Or(m.Title, m.Name), Models: []*Model{m}, Module: m.Module}
		if s.Scheduler == PBS || len(m.GPUs) == 0 || len(s.GPUTypes) < 2 {
			all = append(all, s.toldApart(whole))
			continue
		}
		for _, fitted := range m.GPUs {
			typed := whole
			typed.GPUType = fitted.Type
			if len(m.GPUs) > 1 {
				typed.Name += "/" + fitted.Type
			}
			all = append(all, s.toldApart(typed))
		}
	}
	for _, f := range s.Flavours {
		h := Hardware{Name: f.Name, Title: f.Title, Models: job.Each(f.Models, s.Model), Module: f.Module, Constraint: f.Constraint}
		all = append(all, s.toldApart(h))
	}
	return all
}

// HasHardwareModules reports whether any hardware is chosen by loading a module.
func (s *Site) HasHardwareModules() bool {
	return job.Find(s.Models, func(m *Model) bool { return m.Module != "" }) != nil || job.Find(s.Flavours, func(f *Flavour) bool { return f.Module != "" }) != nil
}

// HardwareOfModule returns the hardware that a module stands for.
func (s *Site) HardwareOfModule(module string) (Hardware, bool) {
	for _, h := range s.Hardware() {
		if h.Module == module && module != "" {
			return h, true
		}
	}
	return Hardware{}, false
}

// toldApart adds the labels or the feature that keep a job off the other models of h's queues.
func (s *Site) toldApart(h Hardware) Hardware {
	rivals := s.rivals(h)
	for _, label := range narrowestFirst(h.Models[0].Labels, rivals) {
		lacks := func(m *Model) bool { return !m.Has(label) }
		needed := slices.Contains(s.Rules.RequiredResources, label.Name) || slices.ContainsFunc(rivals, lacks)
		// A chunk names a resource once, and naming one of a node's several queue labels would take the job out of its queue's nodes.
		another := func(other job.Label) bool { return other.Name == label.Name && other != label }
		leftToQueue := slices.Contains(s.Rules.QueueLabels, label.Name) && slices.ContainsFunc(h.Models[0].Labels, another)
		if needed && !slices.ContainsFunc(h.Models, lacks) && !leftToQueue && !job.HasLabel(h.Labels, label.Name) {
			h.Labels = append(h.Labels, label)
		}
	}
	if h.Constraint != "" {
		return h
	}
	var features []string
	for _, feature := range h.Models[0].Features {
		lacks := func(m *Model) bool { return !slices.Contains(m.Features, feature) }
		if slices.ContainsFunc(rivals, lacks) && !slices.ContainsFunc(h.Models, lacks) {
			features = append(features, feature)
			rivals = slices.DeleteFunc(rivals, lacks)
		}
	}
	h.Constraint = strings.Join(features, "&")
	return h
}

// narrowestFirst puts first, among a model's values of one label, the one that the fewest rivals have too.
func narrowestFirst(labels []job.Label, rivals []*Model) []job.Label {
	place := func(l job.Label) int {
		return slices.IndexFunc(labels, func(first job.Label) bool { return first.Name == l.Name })
	}
	sharedBy := func(l job.Label) int { return len(job.Where(rivals, func(m **Model) bool { return (*m).Has(l) })) }
	if len(labels) < 2 {
		return labels
	}
	return slices.SortedStableFunc(slices.Values(labels), func(a, b job.Label) int {
		if a.Name != b.Name {
			return cmp.Compare(place(a), place(b))
		}
		return cmp.Compare(sharedBy(a), sharedBy(b))
	})
}

// rivals returns the other models that share a queue with h and have its GPU type.
func (s *Site) rivals(h Hardware) []*Model {
	queues := job.Where(s.Queues, func(q *Queue) bool { return s.Offers(q, h) })
	return job.Where(s.Models, func(m *Model) bool {
		sameType := h.GPUType == "" || slices.ContainsFunc(m.GPUs, func(g job.GPUCount) bool { return g.Type == h.GPUType })
		shared := slices.ContainsFunc(queues, func(q *Queue) bool { return s.Serves(q, m) })
		shared = shared || s.Rules.RoutesByLabels && s.SameServer(m.Server, h.Models[0].Server)
		return sameType && shared && !slices.Contains(h.Models, m)
	})
}

// Offers reports whether a queue serves any of the hardware's models.
func (s *Site) Offers(q *Queue, h Hardware) bool {
	return slices.ContainsFunc(h.Models, func(m *Model) bool { return s.Serves(q, m) })
}

// AskSlurm narrows a request to the hardware.
func (h Hardware) AskSlurm(r *job.SlurmRequest) {
	if h.GPUType != "" {
		r.SetGPUType(h.GPUType)
	}
	switch {
	case r.Constraint == "":
		r.Constraint = h.Constraint
	case h.Constraint != "" && !slices.Contains(strings.Split(r.Constraint, "&"), h.Constraint):
		r.Constraint += "&" + h.Constraint
	}
}

// Share returns the part of a node that goes with some of its GPUs, in whole cores and MiB.
func (m *Model) Share(gpus int) job.Resources { return m.part(gpus, gpus, m.Node().GPUs) }

// part returns so many parts of a node's whole, with some GPUs.
func (m *Model) part(gpus, parts, whole int) job.Resources {
	node := m.Node()
	if parts >= whole {
		return node
	}
	return job.Resources{
		CPUs: max(1, m.Cores*parts/whole) * m.Threads(),
		GPUs: gpus,
		Mem:  node.Mem / job.MiB * job.Size(parts) / job.Size(whole) * job.MiB,
	}
}

// CPUNoun is what to call one of a model's CPUs: a core, unless the scheduler counts threads.
func (s *Site) CPUNoun(m *Model) string {
	if m.Threads() > 1 {
		return "CPU"
	}
	return "core"
}

// Priority adds the QoS's priority to the queue's.
func (d Destination) Priority() int {
	if d.QoS == nil {
		return d.Queue.Priority
	}
	return d.Queue.Priority + d.QoS.Priority
}
