package queues

import (
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/web/drawing"
	"gpuportal/web/ui"
)

// rulesOf words what the site demands of every job, how it charges, and what else it tells its users.
func rulesOf(s *site.Site) []ui.Fact {
	var facts []ui.Fact
	add := func(applies bool, text string, path ...string) {
		if applies {
			facts = append(facts, ui.Fact{Text: text, Status: s.Statuses.Of(path...)})
		}
	}
	for _, rule := range statements(s, "rules", s.Rules) {
		add(true, rule.text, "rules", rule.key)
	}
	for _, q := range s.Queues {
		brought := job.Resources{CPUs: q.Defaults.CPUsPerGPU, Mem: q.Defaults.MemPerGPU}
		add(!brought.IsZero(), "In "+q.Name+", each GPU brings "+drawing.Resources(s, &s.Models[0], brought)+".", "queues", q.Key(), "defaults")
	}
	facts = append(facts, pbsDefaults(s)...)
	hasVnodes := slices.ContainsFunc(s.Models, func(m site.Model) bool { return m.VnodeCount() > 1 })
	c := s.Charging
	add(hasVnodes && !c.SharedPaysForVnodes, "A shared job pays only for the GPUs that it asks for.", "charging", "shared_pays_for_vnodes")
	add(hasVnodes && c.SharedPaysForVnodes, "A shared job pays for the GPUs of every vnode that it touches.", "charging", "shared_pays_for_vnodes")
	add(hasVnodes && !c.ExclHoldsNode, "A job with place=excl pays for every vnode that it touches.", "charging", "excl_holds_node")
	add(hasVnodes && c.ExclHoldsNode, "A job with place=excl pays for whole nodes.", "charging", "excl_holds_node")
	for _, rule := range statements(s, "charging", c) {
		add(true, rule.text, "charging", rule.key)
	}
	facts = append(facts, hookRules(s)...)
	for _, notice := range s.Notices {
		add(notice.SiteWide(), notice.Text, "notices", notice.Name)
	}
	return facts
}
