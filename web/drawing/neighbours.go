package drawing

import (
	"slices"
	"strings"

	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
)

// neighbours is what a node's other jobs have, with all of any vnode that is down or kept. It is zero on an empty cluster.
type neighbours struct {
	// vnodes has an entry for each vnode that is drawn.
	vnodes [mostVnodes]job.Resources
	// shares counts the shards or MPS shares that are not free, for a job that asks for some.
	shares int
}

func neighboursOn(n *cluster.Node, group job.NodeGroup) neighbours {
	var others neighbours
	drawnApart := len(n.Vnodes) == len(group.Vnodes) && len(n.Vnodes) <= mostVnodes
	for i := range n.Vnodes {
		v, at := &n.Vnodes[i], 0
		if drawnApart {
			at = i
		}
		held := v.Assigned.Min(v.Has)
		if v.Down || v.Exclusive {
			held = v.Has
		}
		others.vnodes[at] = others.vnodes[at].Add(held)
		if group.Shares.Count > 0 {
			others.shares += v.Shares.Has - v.Shares.Free
		}
	}
	return others
}

func (others neighbours) node() job.Resources {
	var sum job.Resources
	for _, v := range others.vnodes {
		sum = sum.Add(v)
	}
	return sum
}

const (
	// mostLooks is how many unlike nodes of a real cluster are drawn. Few of its nodes look alike, so this is below mostGroups.
	mostLooks = 2
	// mostNamed is how many hosts a caption names.
	mostNamed = 3
)

// look is the nodes on which a job has the same part, beside the same neighbours. Its Hosts are only those that are named.
type look struct {
	job.NodeGroup
	others neighbours
}

// looksOf returns the first looks of a job's nodes, and how many nodes have another.
func looksOf(p *job.Placement, feed *cluster.Feed) (looks []look, rest int) {
	for _, group := range p.Groups {
		first := len(looks)
		for _, host := range group.Hosts {
			others := neighboursOn(feed.Node(host), group)
			at := slices.IndexFunc(looks[first:], func(l look) bool { return l.others == others })
			switch {
			case at >= 0:
				looks[first+at].add(host)
			case len(looks) < mostLooks:
				l := look{group, others}
				l.Count, l.Hosts = 1, []string{host}
				looks = append(looks, l)
			default:
				rest++
			}
		}
	}
	return looks, rest
}

func (l *look) add(host string) {
	l.Count++
	if len(l.Hosts) < mostNamed {
		l.Hosts = append(l.Hosts, host)
	}
}

func (l *look) caption() string {
	if unnamed := l.Count - len(l.Hosts); unnamed > 0 {
		return "Room now on " + strings.Join(l.Hosts, ", ") + " and " + job.Number(unnamed) + " more alike"
	}
	return "Room now on " + job.List(l.Hosts, "and")
}
