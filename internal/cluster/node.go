package cluster

import (
	"cmp"
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/slurm/sacct"
	"gpuportal/internal/site"
)

// Node is one host and the use of its GPUs.
type Node struct {
	// Model is empty for a host that the site does not describe.
	Name, Model string
	// Queues are the only ones that may use it. None means all that serve its model.
	Queues []string `json:",omitempty"`
	Vnodes []Vnode
	// Bookings are the jobs that run on it or are planned for it, and its reservations.
	Bookings []Booking `json:",omitempty"`
}

// Vnode is one vnode and the use of its GPUs. A Slurm node has one.
type Vnode struct {
	job.VnodeState
	GPUs GPUUse
}

// GPUUse puts each GPU under one head.
type GPUUse struct {
	// Stranded GPUs are given to no job, but cannot be used because the cores or the memory beside them are.
	Free, Stranded int `json:",omitempty"`
	// HeldIdle GPUs are kept from others by an exclusive job that did not ask for them, or by a reservation.
	InUse, HeldIdle int `json:",omitempty"`
	Down            int `json:",omitempty"`
}

// Total returns how many GPUs there are.
func (u GPUUse) Total() int { return u.Free + u.Stranded + u.InUse + u.HeldIdle + u.Down }

// Add returns u + other.
func (u GPUUse) Add(other GPUUse) GPUUse {
	return GPUUse{
		Free: u.Free + other.Free, Stranded: u.Stranded + other.Stranded,
		InUse: u.InUse + other.InUse, HeldIdle: u.HeldIdle + other.HeldIdle, Down: u.Down + other.Down,
	}
}

// Room returns what a new job could be given of the vnode.
func (v *Vnode) Room() job.Resources {
	// PBS passes over a vnode whose cores are all taken.
	if v.Down || v.Exclusive || v.Has.CPUs > 0 && v.Assigned.CPUs >= v.Has.CPUs {
		return job.Resources{}
	}
	return v.Has.Less(v.Assigned)
}

// Room returns what a new job could be given of the node.
func (n *Node) Room() job.Resources {
	var room job.Resources
	for i := range n.Vnodes {
		room = room.Add(n.Vnodes[i].Room())
	}
	return room
}

// Idle reports whether a new job could have the whole node.
func (n *Node) Idle() bool {
	return len(n.Vnodes) > 0 && !slices.ContainsFunc(n.Vnodes, func(v Vnode) bool { return v.Down || v.Exclusive || !v.Assigned.IsZero() })
}

// GPUs adds up the use of the node's GPUs.
func (n *Node) GPUs() GPUUse {
	var use GPUUse
	for _, v := range n.Vnodes {
		use = use.Add(v.GPUs)
	}
	return use
}

// Takes reports whether a queue sends jobs to the node.
func (n *Node) Takes(s *site.Site, q *site.Queue) bool {
	if len(n.Queues) > 0 {
		return slices.Contains(n.Queues, q.Name)
	}
	model := s.Model(n.Model)
	return model != nil && s.Serves(q, model)
}

// leastMemory is too little to start a job with, at a site that sets no minimum.
const leastMemory = 256 * job.MiB

func leastJob(s *site.Site) job.Resources {
	return job.Resources{CPUs: max(1, s.Rules.ChunkMinimum.CPUs), Mem: cmp.Or(s.Rules.ChunkMinimum.Mem, leastMemory)}
}

func nodesOf(s *site.Site, snap *job.Snapshot) []Node {
	unasked := unaskedGPUs(snap.Jobs)
	least := leastJob(s)
	nodes := make([]Node, len(snap.Nodes))
	for i := range snap.Nodes {
		listed, n := &snap.Nodes[i], &nodes[i]
		*n = Node{Name: listed.Name, Model: modelOf(s, snap.Server, listed), Queues: listed.Queues, Vnodes: make([]Vnode, len(listed.Vnodes))}
		for j, v := range listed.Vnodes {
			n.Vnodes[j].VnodeState = v
		}
		has, _ := listed.Sum()
		usable := least.Min(has).Within(n.Room())
		for j := range n.Vnodes {
			n.Vnodes[j].sortGPUs(usable, unasked[n.Name])
		}
	}
	return nodes
}

func (v *Vnode) sortGPUs(nodeUsable bool, unasked int) {
	assigned := min(v.Assigned.GPUs, v.Has.GPUs)
	v.GPUs.HeldIdle = min(unasked, assigned)
	v.GPUs.InUse = assigned - v.GPUs.HeldIdle
	switch rest := v.Has.GPUs - assigned; {
	case v.Down:
		v.GPUs.Down = rest
	case v.Exclusive:
		v.GPUs.HeldIdle += rest
	case !nodeUsable || v.Room().GPUs == 0:
		v.GPUs.Stranded = rest
	default:
		v.GPUs.Free = rest
	}
}

// unaskedGPUs counts, for each host, the GPUs that Slurm gave an exclusive job beyond those that it asked for.
// Slurm does not say on which of the job's hosts they are, so they are spread evenly.
func unaskedGPUs(jobs []job.Live) map[string]int {
	unasked := map[string]int{}
	for i := range jobs {
		l := &jobs[i]
		if extra := l.Assigned.GPUs - l.Asked.GPUs; l.Exclusive && l.State == job.Running && extra > 0 {
			hosts, _ := sacct.Hosts(l.NodeList) // Without hosts, they count as in use.
			for at, host := range hosts {
				unasked[host] += (extra + at) / len(hosts)
			}
		}
	}
	return unasked
}

// modelOf goes by the host's name, then its model resource, then the only model with no host names and the same CPUs and GPUs.
func modelOf(s *site.Site, server string, n *job.Node) string {
	if model := cmp.Or(s.ModelOfHost(n.Name), s.Model(n.Model)); model != nil {
		return model.Name
	}
	has, _ := n.Sum()
	alike := job.Where(s.Models, func(m *site.Model) bool {
		return len(m.Hosts) == 0 && s.SameServer(m.Server, server) && m.Node().CPUs == has.CPUs && m.Node().GPUs == has.GPUs
	})
	if len(alike) != 1 {
		return ""
	}
	return alike[0].Name
}
