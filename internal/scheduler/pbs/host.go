package pbs

import (
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// host is one node while a job's chunks are put on it.
type host struct {
	// capacity is what each vnode has, and free what each has left.
	capacity job.Resources
	free     []job.Resources
	// used counts the vnodes, from the first, that vscatter has given out.
	used int
}

func newHost(m *site.Model) host {
	capacity := m.Vnode()
	return host{capacity: capacity, free: slices.Repeat([]job.Resources{capacity}, m.VnodeCount())}
}

// take places up to most chunks of one term, and returns how many it placed.
// A chunk goes whole onto the first vnode with room, which closes the earlier ones to this term. Failing that it is split.
func (h *host) take(chunk job.Resources, most int) int {
	open, placed := h.free, 0
	for placed < most {
		if i := slices.IndexFunc(open, chunk.Within); i >= 0 {
			n := timesWithin(chunk, open[i], most-placed)
			open[i] = open[i].Sub(chunk.Times(n))
			open, placed = open[i:], placed+n
			continue
		}
		if !chunk.TakeFrom(open, false) {
			break
		}
		placed++
	}
	return placed
}

// takeVnodes places up to most chunks on a vnode each, and returns how many it placed.
func (h *host) takeVnodes(chunk job.Resources, most int) int {
	placed := 0
	for ; placed < most && h.used < len(h.free) && chunk.Within(h.free[h.used]); placed++ {
		h.free[h.used] = h.free[h.used].Sub(chunk)
		h.used++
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
