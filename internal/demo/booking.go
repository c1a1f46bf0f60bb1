package demo

import (
	"slices"
	"time"

	"gpuportal/internal/charge"
	"gpuportal/internal/job"
)

// booking is what a running job, a planned start or a maintenance has of some hosts. Its times are within the round.
type booking struct {
	from, until time.Duration
	// placement is nil for a maintenance.
	placement *job.Placement
	shares    []*share
	// keptFor is the job of a planned start, and made is when that was planned.
	keptFor *turn
	made    time.Duration
}

// share is a booking's part of one host.
type share struct {
	*booking
	host *host
	// whole says that it leaves others no room on the host, whatever it is assigned.
	whole bool
	// assigned has an entry for each vnode, and takes adds what the job keeps from others.
	assigned, takes []job.Resources
	// gpus are by type, on a host that has several.
	gpus []job.GPUCount
}

// bookingOf books what the placer gave a job, for as long as the job may run.
func (r *routine) bookingOf(p *job.Placement, from time.Duration) *booking {
	b := &booking{from: from, until: from + r.limit(), placement: p}
	for _, group := range p.Groups {
		for _, name := range group.Hosts {
			s := &share{booking: b}
			s.host, _ = job.First(r.hosts, func(h *host) bool { return h.name == name })
			s.assigned = job.Each(group.Vnodes, func(v job.Vnode) job.Resources { return v.Assigned })
			s.takes = slices.Clone(s.assigned)
			for i := range s.takes {
				if s.excludes(i) {
					s.takes[i] = s.host.model.Vnode()
				}
			}
			s.whole = !slices.ContainsFunc(s.takes, func(taken job.Resources) bool { return taken.CPUs < s.host.model.Vnode().CPUs })
			if len(s.host.model.GPUs) > 1 {
				s.gpus = r.gpusByType(group)
			}
			b.shares = append(b.shares, s)
		}
	}
	return b
}

// gpusByType returns the GPUs that a job is assigned on one host of a group.
func (r *routine) gpusByType(group job.NodeGroup) []job.GPUCount {
	group.Count, group.Vnodes = 1, []job.Vnode{{Held: group.Node().Assigned}}
	return charge.Holdings(r.estimate.Site, job.Placement{Groups: []job.NodeGroup{group}})[0].GPUs
}

// excludes reports whether the job keeps others from a vnode.
func (s *share) excludes(vnode int) bool {
	sharing := s.host.model.Sharing.Gives(s.placement.Sharing)
	return sharing == job.ExclusiveNodes || sharing.Exclusive() && !s.assigned[vnode].IsZero()
}

func (b *booking) holdsAt(at time.Duration) bool { return b.from <= at && at < b.until }

// binds is false for the plan of the job itself, or of one that comes after it.
func (b *booking) binds(t *turn) bool { return b.keptFor == nil || b.keptFor.before(t) }

// meetsAny reports whether the booking has a host at the same time as one of some shares.
func (b *booking) meetsAny(shares []*share) bool {
	return slices.ContainsFunc(shares, func(other *share) bool {
		return other.from < b.until && b.from < other.until && slices.ContainsFunc(b.shares, func(s *share) bool { return s.host == other.host })
	})
}

// nodes returns what a job's booking has of each of its hosts.
func (b *booking) nodes() []job.Node {
	return job.Each(b.shares, func(s *share) job.Node {
		node := job.Node{Name: s.host.name}
		for i, assigned := range s.assigned {
			node.Vnodes = append(node.Vnodes, job.VnodeState{Name: s.host.vnodeName(i), Assigned: assigned, Exclusive: s.excludes(i)})
		}
		return node
	})
}
