package qmgr

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/pbs"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
)

const available = "resources_available."

// hosts gathers the vnodes that have CPUs into their hosts. The parent of several has none.
func (p *printout) hosts(im *setting.Import) ([]setting.Host, error) {
	var names []string
	vnodes := map[string][]*object{}
	for _, v := range p.vnodes.all {
		name := v.host()
		if _, seen := vnodes[name]; !seen {
			names, vnodes[name] = append(names, name), nil
		}
		if cmp.Or(v.get(available+"ncpus"), "0") != "0" {
			vnodes[name] = append(vnodes[name], v)
		}
	}
	var hosts []setting.Host
	var empty, uneven, exclusive []string
	for _, name := range names {
		host, even, err := p.hostOf(name, vnodes[name])
		switch {
		case err != nil:
			return nil, err
		case host.Like.Memory < job.MiB:
			empty = append(empty, name)
			continue
		case !even:
			uneven = append(uneven, name)
		}
		if strings.Contains(vnodes[name][0].get("sharing"), "_excl") && vnodes[name][0].get("sharing") != "ignore_excl" {
			exclusive = append(exclusive, name)
		}
		hosts = append(hosts, host)
	}
	im.DropSome(empty, "Nodes that show no CPUs or no memory: %s.")
	im.DropSome(uneven, "The vnodes of %s, which are not alike. Each of these nodes counts as one.")
	im.DropSome(exclusive, "The sharing of %s, which makes jobs exclusive unasked. To charge for that, bill their queues for whole nodes.")
	dropPlaceLabels(im, hosts)
	return hosts, nil
}

func (p *printout) hostOf(name string, vnodes []*object) (host setting.Host, even bool, err error) {
	host = setting.Host{Name: name}
	if len(vnodes) == 0 {
		return host, true, nil
	}
	var sum, least job.Resources
	for i, v := range vnodes {
		has, err := v.resources(available)
		if err != nil {
			return host, false, fmt.Errorf("node %s: %w", job.Quote(v.name), err)
		}
		sum = sum.Add(has)
		if i == 0 {
			least = has
		}
		least = least.Min(has)
	}
	// The kernel takes its memory from the first vnode, so they are never quite the same.
	equal := least.Times(len(vnodes))
	even = equal.CPUs == sum.CPUs && equal.GPUs == sum.GPUs && sum.Mem-equal.Mem <= sum.Mem/20
	m := site.Model{Cores: sum.CPUs, Memory: sum.Mem / job.MiB * job.MiB, Labels: p.labels(vnodes[0])}
	if even && len(vnodes) > 1 {
		m.Vnodes = len(vnodes)
		m.Memory = least.Mem / job.MiB * job.MiB * job.Size(len(vnodes))
	}
	m.Name = labelled(m.Labels, "model")
	if sum.GPUs > 0 {
		gpuType := cmp.Or(labelled(m.Labels, "gpu_type"), labelled(m.Labels, "gpu_model"), setting.UnnamedGPU)
		m.GPUs = []job.GPUCount{{Type: gpuType, Count: sum.GPUs}}
	}
	host.Like, host.Queues = m, vnodes[0].list("queue")
	return host, even, nil
}

// resources reads the CPUs, GPUs and memory of a group of attributes, such as "default_chunk.".
func (o *object) resources(group string) (job.Resources, error) {
	cpus, cpusErr := strconv.ParseUint(cmp.Or(o.get(group+"ncpus"), "0"), 10, 16)
	gpus, gpusErr := strconv.ParseUint(cmp.Or(o.get(group+"ngpus"), "0"), 10, 16)
	mem, ok := pbs.Size(cmp.Or(o.get(group+"mem"), "0"))
	var wrong string
	switch {
	case cpusErr != nil:
		wrong = group + "ncpus"
	case gpusErr != nil:
		wrong = group + "ngpus"
	case !ok || mem > site.LargestSize:
		wrong = group + "mem"
	default:
		return job.Resources{CPUs: int(cpus), GPUs: int(gpus), Mem: mem}, nil
	}
	return job.Resources{}, fmt.Errorf("%s is %s, which is not an amount that a node could have", wrong, job.Quote(o.get(wrong)))
}

// labels returns the site's own resources that a chunk matches, as against those that it consumes.
func (p *printout) labels(v *object) []job.Label {
	var labels []job.Label
	for _, attribute := range slices.Sorted(maps.Keys(v.attributes)) {
		name, isResource := strings.CutPrefix(attribute, available)
		if !isResource || !site.IsName(name) || pbs.IsSteering(name) && name != "aoe" && name != "vntype" {
			continue
		}
		if defined := p.resources.byName[name]; defined == nil && name != "aoe" && name != "vntype" ||
			defined != nil && !slices.Contains([]string{"string", "string_array", "boolean"}, defined.get("type")) {
			continue
		}
		for _, value := range slices.Compact(slices.Sorted(slices.Values(v.list(attribute)))) {
			if site.IsName(value) {
				labels = append(labels, job.Label{Name: name, Value: value})
			}
		}
	}
	return labels
}

func labelled(labels []job.Label, name string) string {
	label, _ := job.First(labels, func(l job.Label) bool { return l.Name == name })
	return label.Value
}

// dropPlaceLabels takes off labels such as a rack or a switch, which would make a model of every few nodes.
func dropPlaceLabels(im *setting.Import, hosts []setting.Host) {
	const mostValues = 4
	type ofHardware struct {
		label string
		node  job.Resources
	}
	values, places := map[ofHardware]map[string]bool{}, map[string]bool{}
	for _, h := range hosts {
		node, all := h.Like.Node(), map[string]string{}
		node.Mem /= 16 * job.GiB
		for _, label := range h.Like.Labels {
			all[label.Name] += label.Value + ","
		}
		for name, value := range all {
			key := ofHardware{name, node}
			if values[key] == nil {
				values[key] = map[string]bool{}
			}
			values[key][value] = true
			if len(values[key]) > mostValues && !slices.Contains([]string{"model", "gpu_type", "gpu_model", "Qlist"}, name) {
				places[name] = true
			}
		}
	}
	for i := range hosts {
		hosts[i].Like.Labels = slices.DeleteFunc(hosts[i].Like.Labels, func(l job.Label) bool { return places[l.Name] })
	}
	im.DropSome(slices.Sorted(maps.Keys(places)), "The values of %s, which vary widely among like nodes. Jobs may ask for any.")
}
