package setting

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Host is one node.
type Host struct {
	Name string
	// Like is its hardware. Its Name, if it has one, is what the scheduler calls such nodes.
	Like site.Model
	// Queues are those that it is tied to, in an order that is the same for every host.
	Queues []string
}

// Group is the hosts of one model.
type Group struct {
	Model  string
	Hosts  []string
	Queues []string
}

type kind struct {
	Host
	hosts      []string
	mostMemory job.Size
}

// AddModels groups like hosts into the site's models, in the order of the hosts.
func (im *Import) AddModels(hosts []Host) ([]Group, error) {
	kinds, err := kindsOf(hosts)
	if err != nil {
		return nil, err
	}
	s, groups := im.Site, make([]Group, len(kinds))
	for i, k := range kinds {
		m := k.Like
		m.Name = im.freeName(k)
		m.Nodes = len(k.hosts)
		m.Hosts = patterns(k.hosts)
		if len(m.Hosts) > mostPatterns {
			m.Hosts = nil
			im.Need("Patterns for the host names of %s, which have too little in common.", m.Name)
		}
		if k.mostMemory > m.Memory {
			im.Assume("models", m.Name, "memory")
			im.Drop("Small differences in memory between the nodes of %s, which is given the least.", m.Name)
		}
		for _, g := range m.GPUs {
			if s.GPUType(g.Type) == nil {
				s.GPUTypes = append(s.GPUTypes, site.GPUType{Name: g.Type})
			}
		}
		s.Models = append(s.Models, m)
		groups[i] = Group{Model: m.Name, Hosts: k.hosts, Queues: k.Queues}
	}
	if len(s.GPUTypes) > 0 {
		im.Need("The title and memory of each GPU type, which pages show.")
	}
	if s.GPUType(UnnamedGPU) != nil {
		im.Assume("gpu_types", UnnamedGPU, "name")
		im.Need("The type of the GPUs, which the scheduler does not name.")
	}
	return groups, nil
}

// UnnamedGPU is the type of GPUs for which the scheduler has none.
const UnnamedGPU = "gpu"

// kindsOf takes hosts whose memory is within 1% as alike, since each reports what its firmware and kernel have left.
func kindsOf(hosts []Host) ([]*kind, error) {
	var kinds []*kind
	alike := map[string][]*kind{}
	for _, h := range hosts {
		m := &h.Like
		key := fmt.Sprint(m.Name, m.Sockets, m.Cores, m.ReservedCores, m.ReservedByList, m.ThreadsPerCore,
			m.GPUs, m.Shards, m.MPS, m.Vnodes, m.Labels, m.Sharing, m.Features, m.Weight, h.Queues)
		at := slices.IndexFunc(alike[key], func(k *kind) bool {
			least, most := min(k.Like.Memory, m.Memory), max(k.mostMemory, m.Memory)
			return most-least <= most/100
		})
		if at < 0 {
			if len(kinds) == site.LongestList {
				return nil, fmt.Errorf("the nodes are of more kinds than the portal's limit of %s", job.Number(site.LongestList))
			}
			at = len(alike[key])
			kinds = append(kinds, &kind{Host: h})
			alike[key] = append(alike[key], kinds[len(kinds)-1])
		}
		k := alike[key][at]
		k.hosts = append(k.hosts, h.Name)
		k.Like.Memory = min(k.Like.Memory, m.Memory)
		k.mostMemory = max(k.mostMemory, m.Memory)
	}
	return kinds, nil
}

// freeName prefers the scheduler's name for a model, then its GPU's, and then what its hosts are called.
func (im *Import) freeName(k *kind) string {
	const longest = 48
	names := []string{k.Like.Name}
	if gpus := k.Like.GPUs; len(gpus) == 1 && gpus[0].Type != UnnamedGPU {
		names = append(names, gpus[0].Type)
	}
	short, _, _ := strings.Cut(k.hosts[0], ".")
	names = append(names, strings.TrimRight(strings.TrimRight(short, digits), "-_"), "node")
	stem := names[slices.IndexFunc(names, func(name string) bool { return site.IsName(name) && len(name) <= longest })]
	name := stem
	for n := 2; im.Site.Model(name) != nil; n++ {
		name = stem + "-" + strconv.Itoa(n)
	}
	return name
}

const (
	digits       = "0123456789"
	mostPatterns = 200
)

// pattern is a start that is still plain text, and an end whose digits have been gathered into ranges.
type pattern struct{ start, end string }

var globEscapes = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

// patterns matches exactly the hosts, by gathering neighbouring digits from the right: gpu0[1-9], gpu[1-3][0-9].
func patterns(hosts []string) []string {
	const mostDigits = 12
	all := job.Each(hosts, func(host string) pattern { return pattern{start: host} })
	for range mostDigits {
		all = gatherLastDigit(all)
	}
	written := job.Each(all, func(p pattern) string { return globEscapes.Replace(p.start) + p.end })
	slices.SortFunc(written, func(a, b string) int {
		return cmp.Compare(strings.ReplaceAll(a, "[", ""), strings.ReplaceAll(b, "[", ""))
	})
	return written
}

func gatherLastDigit(all []pattern) []pattern {
	var gathered, order []pattern
	seen := map[pattern][]byte{}
	for _, p := range all {
		at := strings.LastIndexAny(p.start, digits)
		if at < 0 {
			gathered = append(gathered, p)
			continue
		}
		around := pattern{p.start[:at], globEscapes.Replace(p.start[at+1:]) + p.end}
		if seen[around] == nil {
			order = append(order, around)
		}
		seen[around] = append(seen[around], p.start[at])
	}
	for _, around := range order {
		found := seen[around]
		slices.Sort(found)
		for len(found) > 0 {
			run, text := 1, string(found[:1])
			for ; run < len(found) && found[run] == found[run-1]+1; run++ {
				text = fmt.Sprintf("[%c-%c]", found[0], found[run])
			}
			gathered = append(gathered, pattern{around.start, text + around.end})
			found = found[run:]
		}
	}
	return gathered
}
