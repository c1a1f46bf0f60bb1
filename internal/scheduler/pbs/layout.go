package pbs

import (
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// layout is the rules by which chunks go onto the hosts of a cluster.
type layout struct {
	terms []term
	// models are those that the job may use, in the order in which an empty cluster tries them.
	models  []*site.Model
	sharing job.Sharing
	// pack wants every chunk on one host, and perHost, unless it is 0, at most that many on each.
	pack    bool
	perHost int
	// vscatter gives each chunk a vnode to itself, and splits none.
	vscatter bool
	// hostsByTerm keeps terms from sharing a host.
	hostsByTerm bool
}

func (p *placer) layout(models []*site.Model) layout {
	l := layout{terms: p.terms, models: models, sharing: p.sharing, pack: p.arrangement == job.Pack, vscatter: p.arrangement == job.VScatter}
	if p.arrangement == job.Scatter {
		l.perHost = 1
	}
	// On a server whose hosts are all single vnodes, PBS hands exclusive jobs whole hosts, term by term.
	l.hostsByTerm = p.sharing.Exclusive() && !l.pack && !slices.ContainsFunc(p.site.Models, func(m site.Model) bool {
		return m.VnodeCount() > 1 && p.site.SameServer(m.Server, models[0].Server)
	})
	return l
}

// On places the job on a cluster in any state.
func (l layout) On(vacancies []*job.Vacancy) *job.Placement {
	groups, left := l.placeOn(vacancies)
	if left != nil {
		return nil
	}
	return &job.Placement{Groups: groups, Sharing: l.sharing}
}

// Need returns what the smallest of the chunks that a model could take asks for.
func (l layout) Need(model string) (job.Need, bool) {
	m := l.model(model)
	if m == nil {
		return job.Need{}, false
	}
	need, usable := job.Need{Resources: m.Node(), Idle: takesWholeHosts(m, l.sharing)}, false
	for _, t := range l.terms {
		if t.matches(m) {
			need.Resources, usable = need.Min(t.needs), true
		}
	}
	return need, usable
}

func takesWholeHosts(m *site.Model, asked job.Sharing) bool {
	sharing := m.Sharing.Gives(asked)
	return sharing == job.ExclusiveNodes || sharing.Exclusive() && m.VnodeCount() == 1
}

func (l layout) model(name string) *site.Model {
	m, _ := job.First(l.models, func(m *site.Model) bool { return m.Name == name })
	return m
}

// place is placeOn for an empty cluster.
func (l layout) place() (groups []job.NodeGroup, left []int) {
	return l.placeOn(job.Each(l.models, (*site.Model).Empty))
}

// placeOn returns the nodes that the chunks go to. If some find no room, left says how many of each term.
// Hosts that would fill alike are filled once, so the work does not grow with their number.
func (l layout) placeOn(vacancies []*job.Vacancy) (groups []job.NodeGroup, left []int) {
	left = job.Each(l.terms, func(t term) int { return t.Count })
	for _, v := range vacancies {
		m := l.model(v.Model)
		for hosts := v.Count; hosts > 0 && m != nil; {
			group, placed := l.fill(m, v, left)
			if slices.Max(placed) == 0 || l.pack && !slices.Equal(placed, left) {
				break
			}
			group.Count = hosts
			for i, n := range placed {
				if n > 0 {
					group.Count = min(group.Count, left[i]/n)
				}
			}
			for i, n := range placed {
				left[i] -= n * group.Count
			}
			groups, hosts = job.AddGroup(groups, group), hosts-group.Count
			if slices.Max(left) == 0 {
				return groups, nil
			}
		}
	}
	return groups, left
}

// fill puts as many of the chunks that are left as it can on one host, and says how many of each term.
func (l layout) fill(m *site.Model, v *job.Vacancy, left []int) (group job.NodeGroup, placed []int) {
	group, placed = v.Group(), make([]int, len(left))
	h := newHost(v, m.Sharing.Gives(l.sharing))
	total := 0
	for i, t := range l.terms {
		most := left[i]
		if l.perHost > 0 {
			most = min(most, l.perHost-total)
		}
		switch {
		case most == 0 || !t.matches(m) || l.hostsByTerm && total > 0:
			continue
		case l.vscatter:
			placed[i] = h.takeVnodes(t.needs, most)
		default:
			placed[i] = h.take(t.needs, most)
		}
		total += placed[i]
		if placed[i] > 0 && group.GPUType == "" {
			group.GPUType = t.gpuType(m)
		}
	}
	if total > 0 {
		group.Vnodes = job.Each(h, func(v vnode) job.Vnode { return job.Vnode{Asked: v.taken, Assigned: v.taken} })
	}
	return group, placed
}

// gpuType returns the one of a model's GPU types that a label of the term names, or "".
func (t term) gpuType(m *site.Model) string {
	named, _ := job.First(m.GPUs, func(gpus job.GPUCount) bool {
		return slices.ContainsFunc(t.match, func(label job.Label) bool { return label.Value == gpus.Type })
	})
	return named.Type
}
