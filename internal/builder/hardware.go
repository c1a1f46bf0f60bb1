package builder

import (
	"cmp"
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/scheduler/directive"
	"gpuportal/internal/site"
)

// naming is the words in which a request asks for hardware.
type naming struct {
	site.Hardware
	wantsGPUs bool
}

// rulesOut reports a model that the words do not allow.
func (n naming) rulesOut(m *site.Model) bool {
	contradicts := func(label job.Label) bool { return !m.Has(label) && job.HasLabel(m.Labels, label.Name) }
	hasType := func(g job.GPUCount) bool { return n.GPUType == "" || g.Type == n.GPUType }
	return slices.ContainsFunc(n.Labels, contradicts) || n.wantsGPUs && !slices.ContainsFunc(m.GPUs, hasType)
}

// says reports whether the words include all those that ask for the hardware, so that choosing it narrows nothing.
func (n naming) says(h site.Hardware) bool {
	return !slices.ContainsFunc(h.Labels, func(label job.Label) bool { return !slices.Contains(n.Labels, label) }) &&
		(h.GPUType == "" || h.GPUType == n.GPUType || !n.wantsGPUs) && (h.Constraint == "" || h.Constraint == n.Constraint)
}

// match is higher for hardware that accounts for more of the words.
func (n naming) match(h site.Hardware) int {
	score := 2 * len(h.Labels)
	for _, holds := range [...]bool{n.wantsGPUs && h.GPUType != "", h.Constraint != ""} {
		if holds {
			score += 2
		}
	}
	if n.wantsGPUs == slices.ContainsFunc(h.Models, hasGPUs) {
		score++
	}
	return score
}

// hardwareOf returns the choice that a request asks for. One that names less than any choice is left to the scheduler,
// unless the site demands a label, and then gets the widest choice that suits it.
func hardwareOf(s *site.Site, r job.Request, choices []site.Hardware) site.Hardware {
	var n naming
	n.Hardware, n.wantsGPUs = scheduler.For(s).HardwareOf(r)
	suited := slices.DeleteFunc(slices.Clone(choices), func(h site.Hardware) bool {
		inQueue := slices.ContainsFunc(queuesFor(s, h), func(q *site.Queue) bool { return r.Queue == "" || q.Name == r.Queue })
		return !inQueue || h.Shares != n.Shares || slices.ContainsFunc(h.Models, n.rulesOut)
	})
	if said := slices.DeleteFunc(slices.Clone(suited), func(h site.Hardware) bool { return !n.says(h) }); len(said) > 0 {
		return slices.MaxFunc(said, func(a, b site.Hardware) int { return cmp.Compare(n.match(a), n.match(b)) })
	}
	required := func(label job.Label) bool { return slices.Contains(s.Rules.RequiredResources, label.Name) }
	if !slices.ContainsFunc(choices, func(h site.Hardware) bool { return slices.ContainsFunc(h.Labels, required) }) {
		return anyHardware(s)
	}
	// The hardware that the request names comes before its queue, which a mistake may have put on other hardware.
	if named := slices.IndexFunc(choices, func(h site.Hardware) bool { return len(h.Labels) > 0 && n.says(h) }); named >= 0 {
		return choices[named]
	}
	if len(suited) == 0 {
		return choices[0]
	}
	return directive.Widest(suited)
}
