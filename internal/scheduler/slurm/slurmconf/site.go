package slurmconf

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
)

// Site makes a site from slurm.conf with the files that it includes, and from the output of ShowQoS. The version may be empty.
func Site(confs, qosLists []setting.File, version string) (*setting.Import, error) {
	c, err := parse(confs)
	switch {
	case err != nil:
		return nil, err
	case len(c.nodes) == 0:
		return nil, c.lacks("NodeName")
	case len(c.partitions) == 0:
		return nil, c.lacks("PartitionName")
	case len(qosLists) > 1:
		return nil, qosLists[1].Fault(1, "%s lists the QoS already", qosLists[0].Name)
	}
	var all []qos
	if len(qosLists) == 1 {
		if all, err = parseQoS(qosLists[0], enforcementOf(c.cluster)); err != nil {
			return nil, err
		}
	}
	im := setting.NewImport(site.Slurm)
	im.Site.Rules.SlurmVersion = version
	c.addCluster(im)
	hosts, err := c.hosts(im)
	if err != nil {
		return nil, err
	}
	if len(hosts) == 0 {
		return nil, errors.New("no partition has a node that a NodeName line defines")
	}
	groups, err := im.AddModels(hosts)
	if err != nil {
		return nil, err
	}
	for _, m := range im.Site.Models {
		if m.Memory == job.MiB {
			im.Assume("models", m.Name)
			im.Need("The cores and memory of %s. Its line has no RealMemory, which Slurm takes as 1 MB.", m.Name)
		}
	}
	c.addLimitRules(im)
	c.addQoS(im, all)
	for _, partition := range c.partitions {
		if err := c.addPartition(im, partition, groups); err != nil {
			return nil, err
		}
	}
	c.addOrder(im)
	c.flagKeys(im)
	c.flagSocketCPUs(im)
	c.addSharedGPUs(im)
	tracksGPUs := strings.Contains(strings.ToLower(c.cluster.get("AccountingStorageTRES")), "gres/gpu")
	im.Site.Charging.GPUsNotRecorded = len(im.Site.GPUTypes) > 0 && !tracksGPUs
	if im.Site.Charging.GPUsNotRecorded {
		im.Need("AccountingStorageTRES=gres/gpu in slurm.conf. Without it, Slurm's accounting does not say which jobs held GPUs.")
	}
	return im, nil
}

func (c *conf) addCluster(im *setting.Import) {
	name := c.cluster.get("ClusterName")
	if !site.IsName(name) {
		name = "cluster"
		im.Assume("servers")
		im.Need("The cluster's name, as sacct gives it.")
	}
	im.Name(name)
	im.Site.Unit = "billing-hours"
	im.Assume("unit")
	im.Need("What the centre calls its unit. An hour of a job is priced at Slurm's billing figure.")
	if len(c.missing) > 0 {
		im.Need("%s, which slurm.conf includes.", setting.Some(c.missing))
	}
	if size, err := strconv.ParseUint(c.cluster.get("MaxArraySize"), 10, 31); err == nil {
		im.Site.Rules.MaxArraySize = int(size)
	}
	c.addSelection(im)
}

var forms = map[setting.Kind]string{
	setting.Count: "a whole number", setting.Seconds: "minutes, HH:MM:SS or D-HH:MM:SS of up to ten years", setting.Bytes: "a number of megabytes",
}

func (c *conf) addPartition(im *setting.Import, partition line, groups []setting.Group) error {
	for _, p := range parameters {
		text := partition.get(p.Partition)
		if _, ok := readValue(p.Key, text); !ok {
			return partition.fault("%s is %s, which is not %s", p.Partition, job.Quote(text), forms[p.Key.Kind()])
		}
	}
	e, unread := entry(partition, c.cluster)
	if im.Site.Queue(e.Name, "") != nil {
		return partition.fault("partition %s is defined twice", job.Quote(e.Name))
	}
	var models []string
	for _, g := range groups {
		if slices.Contains(g.Queues, e.Name) {
			models = append(models, g.Model)
		}
	}
	q := im.AddQueue(e, models)
	if q == nil {
		return nil
	}
	for i := range len(im.Site.Queues) - 1 { // Of several defaults, Slurm takes the last.
		im.Site.Queues[i].Default = im.Site.Queues[i].Default && !q.Default
	}
	c.addAccess(im, q, partition)
	q.Preemptible = partition.get("PreemptMode") != "" && !partition.has("PreemptMode", "OFF")
	c.addAllocation(im, q, partition)
	for _, name := range unread {
		im.Flag(site.Unmodelled{Setting: name, Effect: "A site cannot hold this value, which may change or refuse a job.", Queues: []string{q.Name}})
	}
	if why := whyNoJobStarts(im.Site, q, partition); why != "" {
		q.Stopped = true
		im.Drop("Partition %s is marked as stopped, since %s.", q.Name, why)
	}
	return c.addRate(im, partition)
}

// whyNoJobStarts returns the reason why Slurm takes a partition's jobs and starts none, if there is one.
func whyNoJobStarts(s *site.Site, q *site.Queue, partition line) string {
	most := q.Allocation.MaxCPUsPerNode
	hasRoom := func(m *site.Model) bool { return m.Node().CPUs <= most }
	switch {
	case partition.get("MaxNodes") == "0":
		return "its MaxNodes is 0"
	case q.Allocation.Exclusive && most > 0 && !slices.ContainsFunc(s.ModelsOf(q), hasRoom):
		return "its jobs take whole nodes, which have more CPUs than its MaxCPUsPerNode"
	}
	return ""
}
