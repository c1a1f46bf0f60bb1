package queues

import (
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
	r, model := s.Rules, &s.Models[0]
	add(len(r.RequiredOptions) > 0, "Every job must give "+options(s, r.RequiredOptions, "and")+".", "rules", "required_options")
	add(len(r.ForbiddenOptions) > 0, "No job may give "+options(s, r.ForbiddenOptions, "or")+".", "rules", "forbidden_options")
	add(len(r.RequiredResources) > 0, "Every chunk must set "+job.List(r.RequiredResources, "and")+".", "rules", "required_resources")
	add(!r.ChunkDefault.IsZero(), "A chunk defaults to "+drawing.Resources(s, model, r.ChunkDefault)+".", "rules", "chunk_default")
	add(!r.ChunkMinimum.IsZero(), "A chunk needs at least "+drawing.Resources(s, model, r.ChunkMinimum)+".", "rules", "chunk_minimum")
	add(r.RequireExclusive, "Every job must be exclusive.", "rules", "require_exclusive")
	add(r.WholeNodesAboveOne, "A job on several nodes must be exclusive and ask for all their GPUs.", "rules", "whole_nodes_above_one")
	add(r.SetsVisibleDevices, "The scheduler sets CUDA_VISIBLE_DEVICES, so scripts must not.", "rules", "sets_visible_devices")
	add(r.ModulesNeedLoginShell, "A script that uses module must start with #!/bin/bash -l.", "rules", "modules_need_login_shell")
	for _, q := range s.Queues {
		brought := job.Resources{CPUs: q.Defaults.CPUsPerGPU, Mem: q.Defaults.MemPerGPU}
		add(!brought.IsZero(), "In "+q.Name+", each GPU brings "+drawing.Resources(s, model, brought)+".", "queues", q.Key(), "defaults")
	}
	hasVnodes := false
	for i := range s.Models {
		hasVnodes = hasVnodes || s.Models[i].VnodeCount() > 1
	}
	c := s.Charging
	add(hasVnodes && !c.SharedPaysForVnodes, "A shared job pays only for the GPUs that it asks for.", "charging", "shared_pays_for_vnodes")
	add(hasVnodes && c.SharedPaysForVnodes, "A shared job pays for the GPUs of every vnode that it touches.", "charging", "shared_pays_for_vnodes")
	add(hasVnodes && !c.ExclHoldsNode, "A job with place=excl pays for every vnode that it touches.", "charging", "excl_holds_node")
	add(hasVnodes && c.ExclHoldsNode, "A job with place=excl pays for whole nodes.", "charging", "excl_holds_node")
	add(c.WaiveNodeFailure, "A run that is lost to a node failure is free.", "charging", "waive_node_failure")
	for _, notice := range s.Notices {
		add(notice.SiteWide(), notice.Text, "notices", notice.Name)
	}
	return facts
}

// options spells option names as the site's users write them.
func options(s *site.Site, names []string, conjunction string) string {
	written := make([]string, len(names))
	for i, name := range names {
		written[i] = "its " + name
		if s.Scheduler == site.Slurm {
			written[i] = "--" + name
		}
	}
	return job.List(written, conjunction)
}
