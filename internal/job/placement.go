package job

import (
	"cmp"
	"slices"
	"time"
)

// Outcome is what a scheduler makes of a request on an empty cluster.
type Outcome struct {
	// Queue, Server and QoS are the ones that the job goes to, defaults included. Queue is empty if it has none.
	Queue, Server, QoS string
	// Route is the routing queues that it passes through on its way there.
	Route []string
	// Walltime is the time limit that applies, if any does.
	Walltime Optional[time.Duration]
	// Placement is nil when the job cannot be placed. Breaking a queue's limit does not stop that.
	Placement *Placement
	// Placer places the job on a busy cluster. It is set with Placement.
	Placer Placer
	// Alternatives are other placements that a busy cluster could give.
	Alternatives []Alternative
	Findings     []Finding
	// Listed is the outcome in each partition of a list, in the order in which Slurm tries them.
	Listed []Outcome
}

// Alternative is a placement that a busy cluster could give.
type Alternative struct {
	Placement Placement
	// Reason completes "On a busy cluster …", as in "it may run on other nodes".
	Reason string
	// When, if set, takes the place of "On a busy cluster".
	When string
}

// Cause says when and why the job could be placed so.
func (a Alternative) Cause() string { return cmp.Or(a.When, "On a busy cluster") + " " + a.Reason }

// Placement is where one job runs and what it gets there.
type Placement struct {
	Groups []NodeGroup
	// Sharing is the exclusivity that holds more than was assigned. Slurm assigns all that it holds, and leaves it empty.
	Sharing Sharing
}

// NodeGroup is a number of nodes of one model on which the job gets the same.
type NodeGroup struct {
	Model string
	Count int
	// Hosts names the nodes, where the job was placed on a real cluster.
	Hosts []string
	// GPUType is the type that the job's GPUs are taken from first. Left empty, the model's order decides.
	GPUType string
	// GPUOrder, if set, is the node's GPUs in another order than the model's.
	GPUOrder []GPUCount
	// Shares are the job's shards or MPS shares on one such node, with the type of the GPU that gives them.
	Shares GPUShares
	// Vnodes lists every vnode of one such node, touched or not. A Slurm node is one vnode.
	Vnodes []Vnode
}

// AddGroup adds nodes to a placement, in the group that gets the same if it has one.
func AddGroup(groups []NodeGroup, more NodeGroup) []NodeGroup {
	alike := Find(groups, func(g *NodeGroup) bool {
		return g.Model == more.Model && g.GPUType == more.GPUType && g.Shares == more.Shares &&
			slices.Equal(g.Vnodes, more.Vnodes) && slices.Equal(g.GPUOrder, more.GPUOrder)
	})
	if alike == nil {
		return append(groups, more)
	}
	alike.Count += more.Count
	alike.Hosts = append(alike.Hosts, more.Hosts...)
	return groups
}

// Vnode is a job's part of one vnode.
type Vnode struct {
	// Asked is what the job can be expected to use. Slurm assigns more when it rounds up to cores or whole nodes.
	Asked    Resources
	Assigned Resources
	// Held is what the job is charged on. A scheduler leaves it for the charging rule to fill in.
	Held Resources
}

// Node adds up the vnodes of one node of the group.
func (g NodeGroup) Node() Vnode {
	var node Vnode
	for _, v := range g.Vnodes {
		node = Vnode{node.Asked.Add(v.Asked), node.Assigned.Add(v.Assigned), node.Held.Add(v.Held)}
	}
	return node
}

// Totals is a placement added up.
type Totals struct {
	Nodes                      int
	Asked, Assigned, Held      Resources
	AssignedVnodes, HeldVnodes int
}

// Memory is what limits count: what was assigned or, where the scheduler assigns no memory, what was asked for.
func (t Totals) Memory() Size { return cmp.Or(t.Assigned.Mem, t.Asked.Mem) }

// Totals adds up every node of the placement.
func (p Placement) Totals() Totals {
	var t Totals
	for _, g := range p.Groups {
		t.Nodes += g.Count
		for _, v := range g.Vnodes {
			t.Asked = t.Asked.Add(v.Asked.Times(g.Count))
			t.Assigned = t.Assigned.Add(v.Assigned.Times(g.Count))
			t.Held = t.Held.Add(v.Held.Times(g.Count))
			if !v.Assigned.IsZero() {
				t.AssignedVnodes += g.Count
			}
			if !v.Held.IsZero() {
				t.HeldVnodes += g.Count
			}
		}
	}
	return t
}

// Hosts names the nodes of a placement on a real cluster.
func (p Placement) Hosts() []string {
	var hosts []string
	for _, g := range p.Groups {
		hosts = append(hosts, g.Hosts...)
	}
	return hosts
}

// Shares adds up the shards or MPS shares of every node.
func (p Placement) Shares() GPUShares {
	if len(p.Groups) == 0 || p.Groups[0].Shares.Count == 0 {
		return GPUShares{}
	}
	return TotalShares(Each(p.Groups, func(g NodeGroup) GPUShares { return g.Shares.Times(g.Count) }))
}
