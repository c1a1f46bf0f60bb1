package cluster

import (
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// hasShares reports whether a node has so many shares free, on one GPU unless they may span several.
func (n *Node) hasShares(m *site.Model, wanted job.GPUShares) bool {
	return wanted.Count == 0 || slices.ContainsFunc(n.Vnodes, func(v Vnode) bool {
		return v.Shares.Kind == wanted.Kind && (wanted.Count <= v.Shares.MostFree || m.SharesSpanGPUs && wanted.Count <= v.Shares.Free)
	})
}

// mayHaveShares reports whether a placement wants shares of nodes whose listing does not say how many are free.
func mayHaveShares(nodes map[string][]*Node, p job.Placement) bool {
	untold := func(v Vnode) bool { return v.Shares.Kind == "" || v.Shares.Uncounted() }
	return slices.ContainsFunc(p.Groups, func(g job.NodeGroup) bool {
		return g.Shares.Count > 0 && slices.ContainsFunc(nodes[g.Model], func(n *Node) bool { return slices.ContainsFunc(n.Vnodes, untold) })
	})
}
