package live

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

// A page draws about mostTiles nodes, however many there are. Each model gets at least leastTiles of them.
const (
	mostTiles  = 500
	leastTiles = 20
)

// nodeKind is one of the tabs that narrow the map.
type nodeKind struct {
	key, title string
	holds      func(*cluster.Node) bool
}

var nodeKinds = [...]nodeKind{
	{"", "All", func(*cluster.Node) bool { return true }},
	{"free", "With free GPUs", func(n *cluster.Node) bool { return n.GPUs().Free > 0 }},
	{"idle", "Idle", (*cluster.Node).Idle},
	{"stranded", "With stranded GPUs", func(n *cluster.Node) bool { return n.GPUs().Stranded > 0 }},
	{"held", "With GPUs held idle", func(n *cluster.Node) bool { return n.GPUs().HeldIdle > 0 }},
	{"down", "Down", isDown},
}

func isDown(n *cluster.Node) bool {
	return slices.ContainsFunc(n.Vnodes, func(v cluster.Vnode) bool { return v.Down })
}

type nodeMap struct {
	scene
	asked link.NodeFilter
	fault error
	// counts has, for each kind, how many nodes match the rest of the filter.
	counts         [len(nodeKinds)]int
	groups         []*nodeGroup
	previous, next string
}

// nodeGroup is the matching nodes of one model, of which shown are drawn.
type nodeGroup struct {
	server, model string
	nodes, shown  []*cluster.Node
	// first counts those before shown.
	first int
	gpus  cluster.GPUUse
}

// Nodes draws the map of a site's nodes.
func (p *Pages) Nodes(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	m := &nodeMap{scene: p.sceneOf(r), asked: link.NodeFilter{Part: link.PartOf(query), Show: query.Get("show"), Search: strings.TrimSpace(query.Get("search"))}}
	m.asked.Page, m.fault = pageOf(query)
	if !slices.ContainsFunc(nodeKinds[:], func(k nodeKind) bool { return k.key == m.asked.Show }) {
		m.fault = fmt.Errorf("%s is not a kind of node to show", job.Quote(m.asked.Show))
	}
	for _, f := range m.Feeds {
		m.gather(f)
	}
	m.share()
	ui.Render(w, r, statusOf(m.fault), nodesPage(m))
}

func (m *nodeMap) matches(server string, n *cluster.Node) bool {
	asked := m.asked
	if asked.Queue != "" {
		if q := m.site.Queue(asked.Queue, server); q == nil || !n.Takes(m.site, q) {
			return false
		}
	}
	return (asked.Server == "" || asked.Server == server) && (asked.Model == "" || asked.Model == cmp.Or(n.Model, link.UndescribedModel)) &&
		strings.Contains(strings.ToLower(n.Name), strings.ToLower(asked.Search))
}

// gather adds a server's groups: those with GPUs first, and otherwise as the scheduler lists them.
func (m *nodeMap) gather(f cluster.Feed) {
	var groups []*nodeGroup
	byModel := map[string]*nodeGroup{}
	for i := range f.Nodes {
		n := &f.Nodes[i]
		if !m.matches(f.Server, n) {
			continue
		}
		for k, kind := range nodeKinds {
			if !kind.holds(n) {
				continue
			}
			m.counts[k]++
			if kind.key != m.asked.Show {
				continue
			}
			g := byModel[n.Model]
			if g == nil {
				g = &nodeGroup{server: f.Server, model: n.Model}
				byModel[n.Model], groups = g, append(groups, g)
			}
			g.nodes = append(g.nodes, n)
			g.gpus = g.gpus.Add(n.GPUs())
		}
	}
	slices.SortStableFunc(groups, func(a, b *nodeGroup) int { return min(1, b.gpus.Total()) - min(1, a.gpus.Total()) })
	m.groups = append(m.groups, groups...)
}

// share chooses the nodes to draw. One model goes on over pages, and several each get a part of this one.
func (m *nodeMap) share() {
	total := job.Sum(m.groups, func(g *nodeGroup) int { return len(g.nodes) })
	each := mostTiles
	if total > mostTiles {
		each = max(leastTiles, mostTiles/len(m.groups))
	}
	if len(m.groups) == 1 {
		page := min(m.asked.Page, (total+each-1)/each)
		m.groups[0].first = (page - 1) * each
		turned := m.asked
		turned.Page = page - 1
		if page > 1 {
			m.previous = link.Nodes(m.site.ID, turned)
		}
		turned.Page = page + 1
		if page*each < total {
			m.next = link.Nodes(m.site.ID, turned)
		}
	}
	for _, g := range m.groups {
		g.shown = g.nodes[g.first:min(len(g.nodes), g.first+each)]
	}
}

func (m *nodeMap) showing(kind nodeKind) string {
	return link.Nodes(m.site.ID, link.NodeFilter{Part: m.asked.Part, Search: m.asked.Search, Show: kind.key})
}

// alone is the map of just one group.
func (m *nodeMap) alone(g *nodeGroup) string {
	return link.Nodes(m.site.ID, link.NodeFilter{
		Part: m.part(g.server, m.asked.Queue, cmp.Or(g.model, link.UndescribedModel)), Search: m.asked.Search, Show: m.asked.Show,
	})
}

func (m *nodeMap) heading(g *nodeGroup) string {
	if model := m.site.Model(g.model); model != nil {
		return cmp.Or(model.Title, model.Name)
	}
	return "Nodes that the site does not describe"
}

// pattern is a number of nodes whose GPUs are used alike.
type pattern struct {
	gpus  cluster.GPUUse
	nodes int
}

// patterns sums up a group that is too large to draw, by its commonest nodes.
func (g *nodeGroup) patterns() []pattern {
	const most = 10
	var all []pattern
	index := map[cluster.GPUUse]int{}
	for _, n := range g.nodes {
		gpus := n.GPUs()
		if _, seen := index[gpus]; !seen {
			index[gpus] = len(all)
			all = append(all, pattern{gpus: gpus})
		}
		all[index[gpus]].nodes++
	}
	slices.SortStableFunc(all, func(a, b pattern) int { return b.nodes - a.nodes })
	return all[:min(len(all), most)]
}

// brief says of a node what its tile shows.
func brief(n *cluster.Node) string {
	switch {
	case n.GPUs().Total() > 0 && n.Vnodes[0].Shares.GPUs > 0:
		return useWords(n.GPUs()) + ". " + shareWords(n.Vnodes[0].Shares)
	case n.GPUs().Total() > 0:
		return useWords(n.GPUs())
	case isDown(n):
		return "down"
	case n.Idle():
		return "idle"
	}
	return job.Count(n.Room().CPUs, "CPU") + " free"
}
