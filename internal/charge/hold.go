// Package charge is the one charging rule: what a job holds × a rate × time, itemised.
package charge

import (
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Hold returns p with what the job is charged on filled in: what it was assigned, and what it keeps from others.
// The settings are the site's, unless the caller asks what other ones would give.
func Hold(s *site.Site, settings site.Charging, destination site.Destination, p job.Placement) job.Placement {
	billedWhole := BillsWholeNodes(destination)
	p.Groups = slices.Clone(p.Groups)
	for i, group := range p.Groups {
		model := s.Model(group.Model)
		capacity, sharing := model.Vnode(), model.Sharing.Gives(p.Sharing)
		wholeNodes := billedWhole || sharing == job.ExclusiveNodes || sharing == job.ExclusiveVnodes && settings.ExclHoldsNode
		vnodes := slices.Clone(group.Vnodes)
		for j := range vnodes {
			v := &vnodes[j]
			touched := !v.Assigned.IsZero()
			v.Held = v.Assigned
			switch {
			case wholeNodes, touched && sharing == job.ExclusiveVnodes:
				v.Held = capacity
			case touched && settings.SharedPaysForVnodes && len(vnodes) > 1:
				v.Held.GPUs = capacity.GPUs
			}
		}
		p.Groups[i].Vnodes = vnodes
	}
	return p
}

// BillsWholeNodes reports whether jobs in the destination pay for whole nodes whatever they ask for.
func BillsWholeNodes(destination site.Destination) bool {
	return slices.ContainsFunc(billings(destination), func(b site.Billing) bool { return b.WholeNodes })
}

func billings(destination site.Destination) []site.Billing {
	all := make([]site.Billing, 0, 2)
	if destination.Queue != nil {
		all = append(all, destination.Queue.Billing)
	}
	if destination.QoS != nil {
		all = append(all, destination.QoS.Billing)
	}
	return all
}

// Holding is all that a job holds on nodes of one model.
type Holding struct {
	Model  string
	Nodes  int
	CPUs   int
	Mem    job.Size
	GPUs   []job.GPUCount
	Shares []job.GPUShares
}

// Holdings adds up a placement that Hold has filled in.
func Holdings(s *site.Site, p job.Placement) []Holding {
	holdings := make([]Holding, len(p.Groups))
	for i, group := range p.Groups {
		held := group.Node().Held
		holdings[i] = Holding{Model: group.Model, Nodes: group.Count, CPUs: held.CPUs * group.Count, Mem: held.Mem * job.Size(group.Count)}
		// Where whole nodes are billed, the job holds the GPUs that its shares are parts of.
		if group.Shares.Count > 0 && held.GPUs == 0 {
			holdings[i].Shares = []job.GPUShares{group.Shares.Times(group.Count)}
		}
		order := group.GPUOrder
		if order == nil {
			order = s.Model(group.Model).GPUs
		}
		for _, askedFor := range [...]bool{true, false} {
			for _, fitted := range order {
				if taken := min(held.GPUs, fitted.Count); taken > 0 && askedFor == (fitted.Type == group.GPUType) {
					holdings[i].GPUs = append(holdings[i].GPUs, job.GPUCount{Type: fitted.Type, Count: taken * group.Count})
					held.GPUs -= taken
				}
			}
		}
	}
	return holdings
}

// amountOf returns how much of a term's resource is held. Memory is in bytes.
func (h Holding) amountOf(term site.Term) int64 {
	switch term.Resource {
	case site.Node:
		return int64(h.Nodes)
	case site.CPU:
		return int64(h.CPUs)
	case site.Memory:
		return int64(h.Mem)
	case site.Shard, site.MPS:
		return h.sharesOf(term)
	default:
		var gpus int64
		for _, g := range h.GPUs {
			if term.GPUType == "" || term.GPUType == g.Type {
				gpus += int64(g.Count)
			}
		}
		return gpus
	}
}
