package pbs

import (
	"slices"

	"gpuportal/internal/job"
)

// host is the vnodes of one node while a job's chunks are put on it.
type host []vnode

type vnode struct {
	free, taken job.Resources
	// barred says that the job may not use it, and given that vscatter has put a chunk on it.
	barred, given bool
}

func newHost(v *job.Vacancy, sharing job.Sharing) host {
	hostBarred := sharing == job.ExclusiveNodes && !v.Idle()
	return job.Each(v.Vnodes, func(has job.FreeVnode) vnode {
		return vnode{free: has.Free, barred: hostBarred || has.Closed || sharing.Exclusive() && !has.Idle()}
	})
}

func (v *vnode) take(r job.Resources) { v.free, v.taken = v.free.Sub(r), v.taken.Add(r) }

// take places up to most chunks of one term, and returns how many it placed.
// A chunk goes whole onto the first vnode with room, which closes the earlier ones to this term. Failing that it is
// split, unless it would fit whole on a vnode that it may not use.
func (h host) take(chunk job.Resources, most int) int {
	open, placed := h, 0
	for placed < most {
		if i := slices.IndexFunc(open, func(v vnode) bool { return !v.barred && chunk.Within(v.free) }); i >= 0 {
			n := timesWithin(chunk, open[i].free, most-placed)
			open[i].take(chunk.Times(n))
			open, placed = open[i:], placed+n
			continue
		}
		if slices.ContainsFunc(h, func(v vnode) bool { return v.barred && chunk.Within(v.free) }) || !open.split(chunk) {
			break
		}
		placed++
	}
	return placed
}

// split takes a chunk from one vnode after another, or takes nothing and reports false if they fall short.
func (h host) split(chunk job.Resources) bool {
	var room job.Resources
	for _, v := range h {
		if !v.barred {
			room = room.Add(v.free)
		}
	}
	if !chunk.Within(room) {
		return false
	}
	for i := range h {
		if v := &h[i]; !v.barred {
			part := chunk.Min(v.free)
			v.take(part)
			chunk = chunk.Sub(part)
		}
	}
	return true
}

// takeVnodes places up to most chunks on a vnode each, and returns how many it placed.
func (h host) takeVnodes(chunk job.Resources, most int) int {
	placed := 0
	for i := range h {
		if v := &h[i]; placed < most && !v.barred && !v.given && chunk.Within(v.free) {
			v.take(chunk)
			v.given = true
			placed++
		}
	}
	return placed
}

// timesWithin returns how many chunks, up to most, room holds.
func timesWithin(chunk, room job.Resources, most int) int {
	for _, d := range dimensions {
		if needed := d.of(chunk); needed > 0 {
			most = int(min(int64(most), d.of(room)/needed))
		}
	}
	return most
}
