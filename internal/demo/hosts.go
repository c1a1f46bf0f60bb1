package demo

import (
	"fmt"
	"strings"

	"gpuportal/internal/site"
)

// host is one node.
type host struct {
	name  string
	model *site.Model
	// place is its index among the site's hosts.
	place int
	// fault is why it is down, if it is.
	fault string
}

// A model with at least firstDown nodes has that one down, and then one in every downEvery.
const firstDown, downEvery = 11, 47

var faults = [...]string{"GPU 2 has uncorrectable ECC errors", "InfiniBand link is down", "Awaiting a memory module"}

func hostsOf(s *site.Site) []*host {
	var hosts []*host
	for i := range s.Models {
		m := &s.Models[i]
		prefix := m.Name
		if len(m.Hosts) > 0 {
			prefix, _, _ = strings.Cut(m.Hosts[0], "[")
		}
		digits := max(2, len(fmt.Sprint(m.Nodes)))
		for number := 1; number <= m.Nodes; number++ {
			h := &host{name: fmt.Sprintf("%s%0*d", prefix, digits, number), model: m, place: len(hosts)}
			if number%downEvery == firstDown {
				h.fault = faults[(i+number)%len(faults)]
			}
			hosts = append(hosts, h)
		}
	}
	return hosts
}

func (h *host) vnodeName(i int) string {
	if h.model.VnodeCount() == 1 {
		return h.name
	}
	return fmt.Sprintf("%s[%d]", h.name, i)
}

// hostsOn returns the hosts of one server.
func (w workload) hostsOn(server string) []*host {
	var hosts []*host
	for _, h := range w.hosts {
		if w.site.SameServer(h.model.Server, server) {
			hosts = append(hosts, h)
		}
	}
	return hosts
}
