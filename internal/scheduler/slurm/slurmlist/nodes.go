package slurmlist

import (
	"encoding/json"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
)

// listedNode is an entry of scontrol, or of sinfo in 22.05.
type listedNode struct {
	Name, Reason  string
	State         words
	StateFlags    words `json:"state_flags"`
	Partitions    []string
	CPUs          number
	EffectiveCPUs number `json:"effective_cpus"`
	AllocCPUs     number `json:"alloc_cpus"`
	RealMemory    number `json:"real_memory"`
	SystemMemory  number `json:"specialized_memory"`
	AllocMemory   number `json:"alloc_memory"`
	Gres          string
	GresUsed      string `json:"gres_used"`
}

func addNodes(l *record.Listing, entries []json.RawMessage) {
	for _, raw := range entries {
		n, err := decode[listedNode](raw)
		if n.EffectiveCPUs.Value > 0 {
			n.CPUs = n.EffectiveCPUs
		}
		node := nodeOf(n.Name, n.Partitions, append(n.State, n.StateFlags...), n.Reason,
			job.Resources{CPUs: n.CPUs.Value, GPUs: countIn(n.Gres), Mem: n.RealMemory.mebibytes() - n.SystemMemory.mebibytes()},
			job.Resources{CPUs: n.AllocCPUs.Value, GPUs: countIn(n.GresUsed), Mem: n.AllocMemory.mebibytes()})
		l.AddNode(withGres(node, n.Gres, n.GresUsed), err)
	}
}

// group is an entry of sinfo from 23.02: like nodes of one partition.
type group struct {
	Node      struct{ State words }
	Nodes     struct{ Nodes []string }
	CPUs      struct{ Allocated, Minimum number }
	Memory    struct{ Allocated, Minimum number }
	Gres      struct{ Total, Used string }
	Reason    struct{ Description string }
	Partition struct{ Name string }
}

// addGroups counts a node of several partitions once. A group's allocated CPUs are a sum, which is spread evenly.
func addGroups(l *record.Listing, entries []json.RawMessage) {
	index := map[string]int{}
	for _, raw := range entries {
		g, err := decode[group](raw)
		if err != nil {
			l.AddNode(job.Node{Name: strings.Join(g.Nodes.Nodes, ",")}, err)
			continue
		}
		has := job.Resources{CPUs: g.CPUs.Minimum.Value, GPUs: countIn(g.Gres.Total), Mem: g.Memory.Minimum.mebibytes()}
		gpus := countIn(g.Gres.Used)
		for i, name := range g.Nodes.Nodes {
			if at, seen := index[name]; seen {
				l.Nodes[at].Queues = job.AppendNew(l.Nodes[at].Queues, g.Partition.Name)
				continue
			}
			assigned := job.Resources{CPUs: (g.CPUs.Allocated.Value + i) / len(g.Nodes.Nodes), GPUs: gpus, Mem: g.Memory.Allocated.mebibytes()}
			before := len(l.Nodes)
			node := nodeOf(name, []string{g.Partition.Name}, g.Node.State, g.Reason.Description, has, assigned)
			l.AddNode(withGres(node, g.Gres.Total, g.Gres.Used), nil)
			if len(l.Nodes) > before {
				index[name] = before
			}
		}
	}
}

func nodeOf(name string, partitions []string, state words, note string, has, assigned job.Resources) job.Node {
	// A cloud node does not answer until it is started, and takes jobs all the same.
	silent := state.has("NOT_RESPONDING") && !state.has("POWERING_UP", "POWERED_DOWN", "POWERING_DOWN")
	return job.Node{Name: name, Queues: partitions, Vnodes: []job.VnodeState{{
		Name: name, State: strings.ToLower(strings.Join(state, ",")), Note: record.WithoutPaths(note), Has: has, Assigned: assigned,
		Down: silent || state.has("DOWN", "DRAIN", "FAIL", "ERROR", "UNKNOWN", "FUTURE", "INVALID_REG", "REBOOT_ISSUED"),
		// A node in maintenance comes back when its reservation ends. One that is completing takes no job until the last has gone.
		Exclusive: state.has("RESERVED", "MAINTENANCE", "COMPLETING", "BLOCKED"),
	}}}
}

// withGres adds a node's shares and its free GPUs by type. A GPU with a share in use counts as assigned, since no job can have it whole.
func withGres(n job.Node, gres, used string) job.Node {
	v := &n.Vnodes[0]
	v.Shares = shareState(gres, used)
	v.Assigned.GPUs += v.Shares.GPUs
	v.FreeGPUs = freeByType(typesIn(gres), typesIn(used), v.Assigned.GPUs)
	return n
}

// freeByType is nil unless there are several types. An assigned GPU whose type is not given could be any, and so counts against each.
func freeByType(has, used []job.GPUCount, assigned int) []job.GPUCount {
	if len(has) < 2 {
		return nil
	}
	untyped := assigned - job.CountGPUs(used)
	return job.Each(has, func(g job.GPUCount) job.GPUCount {
		taken, _ := job.First(used, func(u job.GPUCount) bool { return u.Type == g.Type })
		g.Count = max(0, g.Count-taken.Count-untyped)
		return g
	})
}
