package cluster

import (
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/scheduler/reason"
	"gpuportal/internal/site"
)

// Load is the totals of one server's queue and model. An empty name means all of them.
type Load struct {
	Queue, Model string
	// Nodes and GPUs are those that the queue may use, so queues that share nodes both count them.
	Nodes int
	GPUs  GPUUse
	// IdleNodes are wholly free. Roomiest is what is free on the node with the most free GPUs, and then cores.
	IdleNodes int
	Roomiest  job.Resources
	// Running and Waiting count each task of an array. WaitingGPUs leaves out jobs that are held, deferred or can never run.
	Running, Waiting int
	WaitingGPUs      int
	// CannotRun is the part of Waiting that will never start.
	CannotRun int
}

type loadKey struct{ queue, model string }

// loadsOf totals the queues and models that the site describes. Any others count only towards the wider totals.
func loadsOf(s *site.Site, server string, nodes []Node, entries []entry) []Load {
	loads, queues := []Load{{}}, []*site.Queue{}
	for i := range s.Models {
		if s.SameServer(s.Models[i].Server, server) {
			loads = append(loads, Load{Model: s.Models[i].Name})
		}
	}
	for i := range s.Queues {
		if q := &s.Queues[i]; s.SameServer(q.Server, server) {
			loads = append(loads, Load{Queue: q.Name})
			queues = append(queues, q)
			for _, m := range s.ModelsOf(q) {
				loads = append(loads, Load{Queue: q.Name, Model: m.Name})
			}
		}
	}
	byKey := make(map[loadKey]*Load, len(loads))
	for i := range loads {
		byKey[loadKey{loads[i].Queue, loads[i].Model}] = &loads[i]
	}
	// within visits a queue's total, and its totals for the models of a name such as "a+b".
	within := func(queue, models string, visit func(*Load)) {
		if all := byKey[loadKey{queue, ""}]; all != nil {
			visit(all)
		}
		for model := range strings.SplitSeq(models, "+") {
			if load := byKey[loadKey{queue, model}]; load != nil && model != "" {
				visit(load)
			}
		}
	}
	for i := range nodes {
		n := &nodes[i]
		within("", n.Model, n.countIn)
		for _, q := range queues {
			if n.Takes(s, q) {
				within(q.Name, n.Model, n.countIn)
			}
		}
	}
	for i := range entries {
		j := &entries[i].Job
		within("", j.Model, j.countIn)
		if j.Queue != "" {
			within(j.Queue, j.Model, j.countIn)
		}
	}
	return loads
}

func (n *Node) countIn(l *Load) {
	l.Nodes, l.GPUs = l.Nodes+1, l.GPUs.Add(n.GPUs())
	if n.Idle() {
		l.IdleNodes++
	}
	room := n.Room()
	room.GPUs = n.GPUs().Free
	if room.GPUs > l.Roomiest.GPUs || room.GPUs == l.Roomiest.GPUs && room.CPUs > l.Roomiest.CPUs {
		l.Roomiest = room
	}
}

func (j *Job) countIn(l *Load) {
	l.Running, l.Waiting = l.Running+j.Running, l.Waiting+j.Waiting
	if j.CannotRun != nil {
		l.CannotRun += j.Waiting
	} else if j.State == job.Queued {
		// Shares take a GPU from those who want it whole.
		l.WaitingGPUs += j.Waiting * max(j.GPUs, min(j.Shares.Count, j.Nodes))
	}
}

func usersOf(s *site.Site, snap *job.Snapshot, entries []entry) map[string][]Use {
	users := map[string][]Use{}
	for i := range entries {
		j := &entries[i].Job
		uses := users[j.User]
		at := slices.IndexFunc(uses, func(u Use) bool { return u.Queue == j.Queue && u.QoS == j.QoS })
		if at < 0 {
			at = len(uses)
			uses = append(uses, Use{Queue: j.Queue, QoS: j.QoS})
			users[j.User] = uses
		}
		u, gpus := &uses[at], j.GPUs
		if scheduler.TraitsOf(s.Scheduler).LimitsAskedGPUs {
			gpus = j.AskedGPUs
		}
		u.Running, u.RunningGPUs = u.Running+j.Running, u.RunningGPUs+j.Running*gpus
		u.Waiting, u.WaitingGPUs = u.Waiting+j.Waiting, u.WaitingGPUs+j.Waiting*gpus
		u.AtLimit = u.AtLimit || j.State == job.Queued && reason.KindOf(j.Reason) == reason.ForOwnLimit
		if end := endOf(&snap.Jobs[i], snap.Taken); !end.IsZero() {
			u.Ends = append(u.Ends, End{end, gpus})
		}
	}
	return users
}
