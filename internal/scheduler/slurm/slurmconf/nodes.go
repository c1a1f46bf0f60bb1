package slurmconf

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/scheduler/slurm/sacct"
	"gpuportal/internal/scheduler/slurm/slurmlist"
	"gpuportal/internal/site"
)

// hosts returns the nodes that are in some partition, lightest first, as Slurm tries them.
func (c *conf) hosts(im *setting.Import) ([]setting.Host, error) {
	var hosts []setting.Host
	var repeated []string
	places := map[string]int{}
	for _, l := range c.nodes {
		if l.has("State", "FUTURE") {
			im.Drop("Nodes %s, whose State is FUTURE.", setting.Word(l.get("NodeName")))
			continue
		}
		names, err := sacct.Hosts(l.get("NodeName"))
		if err != nil {
			return nil, l.fault("%v", err)
		}
		like, err := c.hardware(im, l)
		if err != nil {
			return nil, err
		}
		if len(hosts)+len(repeated)+len(names) > job.MaxCount {
			return nil, l.fault("there are more nodes than the portal's limit of %s", job.Number(job.MaxCount))
		}
		for _, name := range names {
			if _, twice := places[name]; twice {
				repeated = append(repeated, name)
			} else {
				places[name] = len(hosts)
				hosts = append(hosts, setting.Host{Name: name, Like: like})
			}
		}
	}
	im.DropSome(repeated, "The later definitions of %s. Slurm refuses a node that is defined twice.")
	if err := c.tieToPartitions(im, hosts, places); err != nil {
		return nil, err
	}
	var unused []string
	hosts = slices.DeleteFunc(hosts, func(h setting.Host) bool {
		if h.Queues == nil {
			unused = append(unused, h.Name)
		}
		return h.Queues == nil
	})
	im.DropSome(unused, "Nodes that are in no partition: %s.")
	slices.SortStableFunc(hosts, func(a, b setting.Host) int { return cmp.Compare(a.Like.Weight, b.Like.Weight) })
	return hosts, nil
}

func (c *conf) tieToPartitions(im *setting.Import, hosts []setting.Host, places map[string]int) error {
	for _, l := range c.partitions {
		name := l.get("PartitionName")
		members, err := c.members(l, hosts)
		if err != nil {
			return err
		}
		var unknown []string
		for _, member := range members {
			if at, found := places[member]; !found {
				unknown = append(unknown, member)
			} else if had := hosts[at].Queues; had == nil || had[len(had)-1] != name {
				hosts[at].Queues = append(hosts[at].Queues, name)
			}
		}
		im.DropSome(unknown, "Nodes of partition %s that are not defined, or are FUTURE: %s.", setting.Word(name))
	}
	return nil
}

// members writes out a partition's Nodes, among which may be ALL and node sets.
func (c *conf) members(partition line, hosts []setting.Host) ([]string, error) {
	listed, err := sacct.Hosts(strings.Join(strings.Fields(partition.get("Nodes")), ""))
	if err != nil {
		return nil, partition.fault("%v", err)
	}
	sets := map[string]line{}
	for _, set := range c.nodeSets {
		sets[set.get("NodeSet")] = set
	}
	var members []string
	for _, name := range listed {
		set, isSet := sets[name]
		if !isSet && !strings.EqualFold(name, "ALL") {
			members = append(members, name)
			continue
		}
		all := !isSet || strings.EqualFold(set.get("Nodes"), "ALL")
		if !all {
			named, err := sacct.Hosts(set.get("Nodes"))
			if err != nil {
				return nil, set.fault("%v", err)
			}
			members = append(members, named...)
		}
		for _, h := range hosts {
			if all || slices.Contains(h.Like.Features, set.get("Features")) {
				members = append(members, h.Name)
			}
		}
		if err := c.weigh(partition, len(hosts)+len(members)); err != nil {
			return nil, err
		}
	}
	return members, c.weigh(partition, len(listed))
}

func (c *conf) weigh(partition line, nodes int) error {
	const most = 100 * job.MaxCount
	c.weighed += nodes
	if c.weighed > most {
		return partition.fault("the partitions and their node sets cover more nodes in all than the portal's limit of %s", job.Number(most))
	}
	return nil
}

// hardware reads what one node of a line gives to jobs.
func (c *conf) hardware(im *setting.Import, l line) (m site.Model, err error) {
	number := func(key string, fallback int) int {
		n, parseErr := strconv.ParseUint(cmp.Or(l.get(key), strconv.Itoa(fallback)), 10, 31)
		if parseErr != nil && err == nil {
			err = l.fault("%s is %s, which is not a whole number", key, job.Quote(l.get(key)))
		}
		return int(n)
	}
	g := geometry{
		boards: number("Boards", 1), coresPerSocket: number("CoresPerSocket", 1), threads: number("ThreadsPerCore", 1),
		cpus: number("CPUs", number("Procs", 0)),
	}
	g.sockets = cmp.Or(g.boards*number("SocketsPerBoard", 0), number("Sockets", 0))
	// Where a line has no sockets, Slurm makes some up, which matter only if jobs are given them.
	hasSockets := g.sockets > 0 || c.allocatesSockets()
	g = g.settle()
	if g.countsSockets {
		c.countingSockets = append(c.countingSockets, l)
	}
	m.Cores = g.sockets * g.coresPerSocket
	// select/linear gives a job the reserved cores too.
	if im.Site.Rules.Allocates.Unit() != site.Nodes {
		g.reserve(&m, l.get("CpuSpecList"), number("CoreSpecCount", 0))
	}
	if hasSockets && m.Cores%g.sockets == 0 {
		m.Sockets = g.sockets
	}
	if g.threads > 1 {
		m.ThreadsPerCore = g.threads
	}
	m.Memory = job.Size(number("RealMemory", 1)-number("MemSpecLimit", 0)) * job.MiB
	m.Weight = number("Weight", 1)
	m.GPUs = gpusOf(im, l)
	readShares(im, l, &m)
	m.Features = featuresOf(im, l)
	return m, err
}

func gpusOf(im *setting.Import, l line) []job.GPUCount {
	var gpus []job.GPUCount
	for _, g := range slurmlist.GPUs(l.get("Gres")) {
		g.Type = cmp.Or(g.Type, setting.UnnamedGPU)
		if at := slices.IndexFunc(gpus, func(had job.GPUCount) bool { return had.Type == g.Type }); at >= 0 {
			gpus[at].Count += g.Count
		} else if len(gpus) < site.LongestList {
			gpus = append(gpus, g)
		}
	}
	for _, item := range l.list("Gres") {
		if name, _, _ := strings.Cut(item, ":"); name != "gpu" && !job.ShareKind(name).Valid() && site.IsName(name) {
			im.Drop("The generic resource %s.", name)
		}
	}
	return gpus
}

func featuresOf(im *setting.Import, l line) []string {
	var features []string
	for _, feature := range l.list("Features") {
		if !site.IsName(feature) {
			im.Drop("Feature %s, whose name is not safe in an address or a script.", job.Quote(feature))
		} else if len(features) < site.LongestList && !slices.Contains(features, feature) {
			features = append(features, feature)
		}
	}
	return features
}
