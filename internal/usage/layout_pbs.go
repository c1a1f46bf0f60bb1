package usage

import (
	"strings"

	"gpuportal/internal/charge"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/pbs/acctlog"
	"gpuportal/internal/site"
)

// pbsFootprint knows what the job was given on each vnode, so it has one layout.
type pbsFootprint []pbsHost

type pbsHost struct {
	name    string
	shares  []job.Resources
	sharing job.Sharing
}

func pbsFootprintOf(r *job.Run) (footprint, error) {
	vnodes, err := acctlog.AppendVnodes(make([]acctlog.Vnode, 0, 1+strings.Count(r.ExecVnode, "+")), r.ExecVnode)
	if err != nil {
		return nil, err
	}
	asked := job.Shared
	for word := range strings.SplitSeq(r.Place, ":") {
		if sharing := job.Sharing(word); sharing.Exclusive() {
			asked = sharing
		}
	}
	var f pbsFootprint
	for _, v := range vnodes {
		if len(f) == 0 || f[len(f)-1].name != v.Host {
			f = append(f, pbsHost{name: v.Host, sharing: asked})
		}
		if host := &f[len(f)-1]; v.Bare {
			// A node's own sharing can make a job exclusive that did not ask to be.
			host.sharing = job.ExclusiveNodes
		} else {
			host.shares = append(host.shares, v.Resources)
		}
	}
	return f, nil
}

func (f pbsFootprint) hosts() []string {
	names := make([]string, len(f))
	for i, host := range f {
		names[i] = host.name
	}
	return names
}

func (f pbsFootprint) layouts(s *site.Site, destination site.Destination, models []*site.Model) []layout {
	var l layout
	for i, model := range models {
		node := job.NodeGroup{Model: model.Name, Count: 1, Vnodes: onVnodesOf(model, f[i].shares)}
		if node.Node().Assigned.GPUs > model.Node().GPUs {
			l.misfit = "more GPUs"
		}
		placement := job.Placement{Groups: []job.NodeGroup{node}, Sharing: f[i].sharing}
		l.holdings = append(l.holdings, charge.Holdings(s, charge.Hold(s, s.Charging, destination, placement))...)
	}
	return []layout{l}
}

// onVnodesOf puts each recorded share on the next vnode of a model. A cluster may divide a node more coarsely than the
// site does, so a share that is larger than a vnode runs over into the next. The last takes whatever is left.
func onVnodesOf(model *site.Model, shares []job.Resources) []job.Vnode {
	vnodes, room, next := make([]job.Vnode, model.VnodeCount()), model.Vnode(), 0
	for _, share := range shares {
		for !share.IsZero() {
			taken := share
			if next < len(vnodes)-1 && (share.CPUs > room.CPUs || share.GPUs > room.GPUs || share.Mem >= 2*room.Mem) {
				taken = share.Min(room)
			}
			vnodes[next].Assigned = vnodes[next].Assigned.Add(taken)
			share, next = share.Sub(taken), min(next+1, len(vnodes)-1)
		}
	}
	return vnodes
}
