package site

import (
	"path"
	"regexp"

	"gpuportal/internal/job"
)

// The portal's ceilings on one node. Pages draw every core and GPU.
const (
	mostCores   = 4_096
	mostThreads = 8
	mostGPUs    = 256
)

// hostRange matches Slurm's [01-16] and [1,3], which path.Match would silently take as one character.
var hostRange = regexp.MustCompile(`\[(\d{2,}-\d+\]|\d+-\d{2,}\]|[^\]]*,)`)

func (v *validator) hardware() {
	v.sharedGPUs()
	s := v.site
	nodes, owners := 0, make(map[string]*Model)
	for i := range s.Models {
		m := &s.Models[i]
		distinct(v, m.Labels, func(l job.Label) string { return l.Name + "=" + l.Value })
		v.node(m)
		v.hosts(m, owners)
		if m.Nodes <= job.MaxCount {
			nodes += m.Nodes
		}
	}
	if nodes > job.MaxCount {
		v.report(&s.Models, "%s nodes in all is over the portal's limit of %s", job.Number(nodes), job.Number(job.MaxCount))
	}
	for i := range s.Flavours {
		f := &s.Flavours[i]
		if s.Model(f.Name) != nil {
			v.report(&f.Name, "%s is already the name of a model", job.Quote(f.Name))
		}
	}
}

func (v *validator) node(m *Model) {
	v.atMost(&m.Cores, mostCores)
	v.atMost(&m.ThreadsPerCore, mostThreads)
	node := m.Node()
	if node.GPUs > mostGPUs {
		v.report(&m.GPUs, "%s in one node is over the portal's limit of %d", job.Count(node.GPUs, "GPU"), mostGPUs)
	}
	if m.Sockets > 0 && m.Cores%m.Sockets != 0 {
		v.report(&m.Sockets, "%d equal sockets do not add up to %s", m.Sockets, job.Count(m.Cores, "core"))
	}
	var uneven []string
	n := m.VnodeCount()
	if m.Cores%n != 0 {
		uneven = append(uneven, job.Count(m.Cores, "core"))
	}
	if node.GPUs%n != 0 {
		uneven = append(uneven, job.Count(node.GPUs, "GPU"))
	}
	if m.Memory%job.Size(n) != 0 {
		uneven = append(uneven, m.Memory.String())
	}
	if len(uneven) > 0 {
		v.report(&m.Vnodes, "%d equal vnodes do not add up to the node's %s", n, job.List(uneven, "and"))
	}
}

func (v *validator) hosts(m *Model, owners map[string]*Model) {
	for i, pattern := range m.Hosts {
		if _, err := path.Match(pattern, ""); err != nil {
			v.report(&m.Hosts[i], "%s is not a pattern such as gpu[0-9]*", job.Quote(pattern))
		} else if hostRange.MatchString(pattern) {
			v.report(&m.Hosts[i], "[ ] stands for one character, so %s is no range: write a pattern such as gpu[0-9]*", job.Quote(pattern))
		}
		key := v.site.serverOf(m.Server) + " " + pattern
		if owner := owners[key]; owner != nil && owner != m {
			v.report(&m.Hosts[i], "%s already names the hosts of %s", job.Quote(pattern), job.Quote(owner.Name))
		}
		owners[key] = m
	}
}

// serverOf fills in the server that an empty name stands for.
func (s *Site) serverOf(name string) string {
	if name == "" && len(s.Servers) > 0 {
		return s.Servers[0].Name
	}
	return name
}
