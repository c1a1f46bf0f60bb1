package slurm

import (
	"fmt"
	"slices"
	"strings"

	"gpuportal/internal/charge"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/scheduler/slurm/sacct"
	"gpuportal/internal/site"
)

// footprint knows only the job's totals, and not what it had on each node.
type footprint struct {
	names    []string
	assigned job.Allotment
}

// Footprint reads where a run was from its node list.
func (Scheduler) Footprint(r *job.Run) (record.Footprint, error) {
	hosts, err := sacct.Hosts(r.NodeList)
	if err != nil {
		return nil, err
	}
	if r.Assigned.Nodes > job.MaxCount {
		return nil, fmt.Errorf("it has over %s nodes", job.Number(job.MaxCount))
	}
	for len(hosts) < max(1, r.Assigned.Nodes) {
		hosts = append(hosts, "")
	}
	return footprint{hosts, r.Assigned}, nil
}

func (f footprint) Hosts() []string { return f.names }

// Layouts fills the models and their GPU types first to last and, where there are several, last to first as well.
// If both give one price, the division that the record leaves out does not matter.
func (f footprint) Layouts(s *site.Site, destination site.Destination, models []*site.Model) []record.Layout {
	var groups []job.NodeGroup
	for _, model := range models {
		at := slices.IndexFunc(groups, func(g job.NodeGroup) bool { return g.Model == model.Name })
		if at < 0 {
			at = len(groups)
			groups = append(groups, job.NodeGroup{Model: model.Name, Vnodes: make([]job.Vnode, model.VnodeCount())})
		}
		groups[at].Count++
	}
	whole := func() []charge.Holding {
		return charge.Holdings(s, charge.Hold(s, s.Charging, destination, job.Placement{Groups: groups, Sharing: job.ExclusiveNodes}))
	}
	first := f.layout(s, whole())
	if charge.BillsWholeNodes(destination) {
		return []record.Layout{{Holdings: whole(), ExcessGPUs: first.ExcessGPUs}}
	}
	if len(groups) == 1 && (len(models[0].GPUs) < 2 || f.namesEveryType()) {
		return []record.Layout{first}
	}
	backwards := whole()
	slices.Reverse(backwards)
	for _, h := range backwards {
		slices.Reverse(h.GPUs)
	}
	return []record.Layout{first, f.layout(s, backwards)}
}

// fill cuts the holdings of whole nodes down to what the job was assigned, and is most generous to the first.
func (f footprint) fill(holdings []charge.Holding) record.Layout {
	l := record.Layout{Holdings: holdings}
	left := f.assigned.Resources
	typed := slices.Clone(f.assigned.GPUTypes)
	untyped := f.assigned.GPUs - job.CountGPUs(typed)
	for i := range holdings {
		h := &holdings[i]
		if i < len(holdings)-1 {
			h.CPUs, h.Mem = min(h.CPUs, left.CPUs), min(h.Mem, left.Mem)
		} else {
			h.CPUs, h.Mem = left.CPUs, left.Mem
		}
		left.CPUs -= h.CPUs
		left.Mem -= h.Mem
		for j := range h.GPUs {
			fitted, named := &h.GPUs[j], 0
			if at := slices.IndexFunc(typed, func(g job.GPUCount) bool { return strings.EqualFold(g.Type, fitted.Type) }); at >= 0 {
				named = min(fitted.Count, typed[at].Count)
				typed[at].Count -= named
			}
			unnamed := min(fitted.Count-named, untyped)
			fitted.Count, untyped = named+unnamed, untyped-unnamed
		}
		h.GPUs = slices.DeleteFunc(h.GPUs, func(g job.GPUCount) bool { return g.Count == 0 })
	}
	if untyped > 0 {
		l.ExcessGPUs = "more GPUs"
	}
	if at := slices.IndexFunc(typed, func(g job.GPUCount) bool { return g.Count > 0 }); at >= 0 {
		l.ExcessGPUs = "more GPUs of the type " + job.Quote(typed[at].Type)
	}
	return l
}
