package cluster

import (
	"cmp"
	"slices"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/site"
)

// Fit says whether what is free would hold a job. Jobs that are waiting may still come first.
type Fit int

// FitUnknown is also the answer for a queue that is shut.
const (
	FitUnknown Fit = iota
	Fits
	NoRoom
)

// Fit tries one job, or one task of an array, on the free nodes in each way that the scheduler could place it.
func (f Feed) Fit(e *estimate.Estimate) Fit {
	if !f.Fresh || e.Placement == nil || e.Destination.Queue == nil || e.Has(job.CodeUncertain) || !Open(e.Site, e.Destination.Queue, e.At) {
		return FitUnknown
	}
	nodes := map[string][]*Node{}
	for i := range f.Nodes {
		if n := &f.Nodes[i]; n.Takes(e.Site, e.Destination.Queue) {
			nodes[n.Model] = append(nodes[n.Model], n)
		}
	}
	placements := []job.Placement{*e.Placement}
	for _, alternative := range scheduler.For(e.Site).Place(e.Request).Alternatives {
		placements = append(placements, alternative.Placement)
	}
	fit := FitUnknown
	for _, p := range placements {
		// A job that can be spread more thinly than it would be on an empty cluster can also be spread less.
		divisible := p.Totals().Nodes > e.Placement.Totals().Nodes && p.Sharing != job.ExclusiveNodes
		switch {
		case slices.ContainsFunc(p.Groups, func(g job.NodeGroup) bool { return nodes[g.Model] == nil }):
		case !hasRoom(e.Site, nodes, p, divisible):
			if mayHaveShares(nodes, p) {
				return FitUnknown
			}
			fit = NoRoom
		// A snapshot does not say which of a node's types of GPU are free.
		case slices.ContainsFunc(p.Groups, func(g job.NodeGroup) bool { return g.GPUType != "" && len(e.Site.Model(g.Model).GPUs) > 1 }):
			return FitUnknown
		default:
			return Fits
		}
	}
	if e.HasRivals() { // Another partition of its list may have room.
		return FitUnknown
	}
	return fit
}

// hasRoom seats the largest parts of a job first. Only a divisible job may have several on one node.
func hasRoom(s *site.Site, nodes map[string][]*Node, p job.Placement, divisible bool) bool {
	groups := slices.Clone(p.Groups)
	slices.SortStableFunc(groups, func(a, b job.NodeGroup) int {
		first, second := a.Node().Assigned, b.Node().Assigned
		return cmp.Or(cmp.Compare(second.GPUs, first.GPUs), cmp.Compare(second.CPUs, first.CPUs))
	})
	taken := map[*Node][]job.Resources{}
	for _, g := range groups {
		left := g.Count
		model := s.Model(g.Model)
		part, sharing := g.Node().Assigned, model.Sharing.Gives(p.Sharing)
		for _, n := range nodes[g.Model] {
			free, used := taken[n]
			need := needOn(n, model, part)
			if left == 0 || used && !divisible || !need.Within(n.Room()) || !n.hasShares(model, g.Shares) {
				continue
			}
			if !used {
				free = spaceOn(n, sharing)
			}
			for left > 0 && need.TakeFrom(free, sharing.Exclusive()) {
				taken[n] = free
				left--
				if !divisible {
					break
				}
			}
		}
		if left > 0 {
			return false
		}
	}
	return true
}

// needOn gives a job that takes all of a node's memory as much as the node really has, which is often less than the site says.
func needOn(n *Node, model *site.Model, assigned job.Resources) job.Resources {
	if assigned.Mem == model.Memory {
		assigned.Mem = 0
		for i := range n.Vnodes {
			assigned.Mem += n.Vnodes[i].Has.Mem
		}
	}
	return assigned
}

// spaceOn returns what a job could still be given of each vnode of a node.
func spaceOn(n *Node, sharing job.Sharing) []job.Resources {
	if sharing == job.ExclusiveNodes && !n.Idle() {
		return nil
	}
	var free []job.Resources
	for i := range n.Vnodes {
		if v := &n.Vnodes[i]; !sharing.Exclusive() || v.Assigned.IsZero() {
			free = append(free, v.Room())
		}
	}
	return free
}
