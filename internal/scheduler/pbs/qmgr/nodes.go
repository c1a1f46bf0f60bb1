package qmgr

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/pbs"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
)

const available = "resources_available."

// hosts gathers the vnodes into their hosts, in the order in which the scheduler tries them.
func (m *importer) hosts() (vnodes map[string][]*object, hosts []setting.Host, err error) {
	var names, empty []string
	vnodes = map[string][]*object{}
	byPriority := func(a, b *object) int { return cmp.Compare(b.priority(), a.priority()) }
	for _, v := range slices.SortedStableFunc(slices.Values(m.vnodes.all), byPriority) {
		name := v.host()
		if vnodes[name] == nil {
			names = append(names, name)
		}
		vnodes[name] = append(vnodes[name], v)
	}
	booleans := m.booleansInUse()
	for _, name := range names {
		host, err := m.hostOf(name, withCPUs(vnodes[name]))
		switch {
		case err != nil:
			return nil, nil, err
		case host.Like.Memory < job.MiB:
			empty = append(empty, name)
		default:
			host.Like.Labels = booleans.WithLabels(host.Like.Labels)
			hosts = append(hosts, host)
		}
	}
	m.DropSome(empty, "Nodes that show no CPUs or no memory: %s.")
	m.dropPlaceLabels(hosts)
	keepOrderOfSharing(hosts)
	return vnodes, hosts, nil
}

// keepOrderOfSharing keeps like hosts in two models where hosts of another sharing lie between them, since a wide job
// gets them in that order. It leaves a thorough mix alone, whose price is a range anyway.
func keepOrderOfSharing(hosts []setting.Host) {
	const mostChanges = 8
	type stretch struct {
		sharing site.NodeSharing
		number  int
	}
	latest, numbers := map[[2]string]stretch{}, make([]int, len(hosts))
	for i, h := range hosts {
		now, seen := latest[[2]string(h.Queues)]
		if seen && now.sharing != h.Like.Sharing {
			now.number++
		}
		latest[[2]string(h.Queues)], numbers[i] = stretch{h.Like.Sharing, now.number}, now.number
		if now.number > mostChanges {
			return
		}
	}
	for i := range hosts {
		hosts[i].Queues = append(hosts[i].Queues, strconv.Itoa(numbers[i]))
	}
}

// withCPUs leaves out the parent of a host's vnodes, which has none.
func withCPUs(vnodes []*object) []*object {
	return slices.DeleteFunc(slices.Clone(vnodes), func(v *object) bool { return cmp.Or(v.get(available+"ncpus"), "0") == "0" })
}

// booleansInUse returns False for each boolean that some vnode has, since that is what PBS takes one to be where it is not set.
func (p *printout) booleansInUse() site.ResourceDefaults {
	var unset site.ResourceDefaults
	for _, r := range p.resources.all {
		isSet := func(v *object) bool { return v.get(available+r.name) != "" }
		if r.get("type") == "boolean" && site.IsName(r.name) && slices.ContainsFunc(p.vnodes.all, isSet) {
			unset.Labels = append(unset.Labels, job.Label{Name: r.name, Value: truth(false)})
		}
	}
	return unset
}

// hostOf gives a host two Queues: the one that it is tied to and its partition, either of which may be empty.
func (p *printout) hostOf(name string, vnodes []*object) (setting.Host, error) {
	host := setting.Host{Name: name}
	if len(vnodes) == 0 {
		return host, nil
	}
	var sum, least job.Resources
	for i, v := range vnodes {
		has, err := v.resources(available)
		if err != nil {
			return host, fmt.Errorf("node %s: %w", job.Quote(v.name), err)
		}
		sum = sum.Add(has)
		if i == 0 {
			least = has
		}
		least = least.Min(has)
	}
	first := vnodes[0]
	m := site.Model{Cores: sum.CPUs, Memory: sum.Mem / job.MiB * job.MiB, Labels: p.labels(first), Sharing: first.sharing()}
	// The kernel takes its memory from the first vnode, so they are never quite the same.
	equal := least.Times(len(vnodes))
	if len(vnodes) > 1 && equal.CPUs == sum.CPUs && equal.GPUs == sum.GPUs && sum.Mem-equal.Mem <= sum.Mem/20 {
		m.Vnodes = len(vnodes)
		m.Memory = least.Mem / job.MiB * job.MiB * job.Size(len(vnodes))
	}
	m.Name = labelled(m.Labels, "model")
	if sum.GPUs > 0 {
		gpuType := cmp.Or(labelled(m.Labels, "gpu_type"), labelled(m.Labels, "gpu_model"), setting.UnnamedGPU)
		m.GPUs = []job.GPUCount{{Type: gpuType, Count: sum.GPUs}}
	}
	host.Like, host.Queues = m, []string{first.get("queue"), first.get("partition")}
	return host, nil
}

// sharing is empty for default_shared, and for a value that the portal does not know.
func (o *object) sharing() site.NodeSharing {
	sharing := site.NodeSharing(o.get("sharing"))
	if !slices.Contains([]site.NodeSharing{site.DefaultExcl, site.DefaultExclHost, site.ForceExcl, site.ForceExclHost, site.IgnoreExcl}, sharing) {
		return ""
	}
	return sharing
}

// flagHost flags what a model does not say of one of its hosts.
func (m *importer) flagHost(model string, vnodes []*object) {
	flag := func(name string, jobs site.Jobs, effect string) {
		m.Flag(site.Unmodelled{Setting: name, Jobs: jobs, Effect: effect, Models: []string{model}})
	}
	working := withCPUs(vnodes)
	first := working[0]
	if len(working) > m.Site.Model(model).VnodeCount() {
		flag("vnodes", site.ExclusiveJobs, "The vnodes of a node are not alike, and the portal counts them as one.")
	}
	if len(vnodes) == 1 && first.is("in_multivnode_host") {
		flag("vnodes", site.ExclusiveJobs, "A node has vnodes that were not listed, and the portal counts it as one. Give pbsnodes its -v.")
	}
	for _, v := range vnodes {
		m.flagAttributes(v, ofNode, site.Unmodelled{Models: []string{model}})
		has, _ := v.resources(available)
		if has.CPUs == 0 {
			if has.GPUs > 0 || has.Mem >= job.GiB {
				flag("vnodes", site.AllJobs, "A vnode without CPUs has GPUs or memory, which the portal leaves out.")
			}
			continue
		}
		if v.get("queue") != first.get("queue") || v.sharing() != first.sharing() || !slices.Equal(m.modelLabels(v), m.modelLabels(first)) {
			flag("vnodes", site.AllJobs, "The vnodes of a node differ in their queue, sharing or labels, and the portal goes by the first.")
		}
		switch sharing := site.NodeSharing(v.get("sharing")); {
		case sharing == "":
			m.Assume("models", model, "sharing")
			m.Need("The nodes' sharing, which is taken to be default_shared. qmgr does not print it, and the output of %s would give it.", ListNodes)
		case sharing != site.DefaultShared && v.sharing() == "":
			flag("sharing", site.AllJobs, notKept)
		}
	}
}

// modelLabels returns those of a vnode's labels that the site keeps.
func (m *importer) modelLabels(v *object) []job.Label {
	return slices.DeleteFunc(m.labels(v), func(label job.Label) bool { return !m.hasLabel(label.Name) })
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

// priority reads a vnode's. The stock scheduler tries the highest first.
func (o *object) priority() int {
	n, _ := strconv.Atoi(o.get("priority"))
	return n
}
