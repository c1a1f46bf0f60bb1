package slurmconf

import (
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
)

// enforcement is what AccountingStorageEnforce makes Slurm check.
type enforcement struct{ qos, limits, safe bool }

func enforcementOf(cluster line) enforcement {
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return cluster.has("AccountingStorageEnforce", word) })
	}
	return enforcement{qos: has("qos", "all"), limits: has("limits", "2", "safe", "all"), safe: has("safe", "all")}
}

// addLimitRules says how Slurm applies the limits of partitions and QoS.
func (c *conf) addLimitRules(im *setting.Import) {
	rules := &im.Site.Rules
	rules.LimitsShapeJobs = true
	rules.IgnoresUnknownQoS = !enforcementOf(c.cluster).qos
	switch strings.ToUpper(c.cluster.get("EnforcePartLimits")) {
	case "ALL":
		rules.EnforcePartLimits = site.AllPartitions
	case "ANY", "YES", "UP", "TRUE", "1":
		rules.EnforcePartLimits = site.AnyPartition
	default:
		rules.EnforcePartLimits = site.NoPartition
	}
}

func (c *conf) addQoS(im *setting.Import, all []qos) {
	if all == nil {
		im.Need("The QoS, if the cluster has any: add the output of %s.", ShowQoS)
		return
	}
	s := im.Site
	for _, q := range all {
		var partitions []string
		for _, p := range c.partitions {
			if strings.EqualFold(p.get("QOS"), q.Name) {
				partitions = append(partitions, p.get("PartitionName"))
			}
		}
		if !site.IsName(q.Name) {
			im.Drop("QoS %s, whose name is not safe in an address or a script.", job.Quote(q.Name))
			continue
		}
		added := q.QoS(s)
		allowed := slices.ContainsFunc(c.partitions, func(p line) bool { return p.has("AllowQos", q.Name) })
		added.Hidden = partitions != nil && !allowed && q.Name != "normal"
		preempts := func(other qos) bool { return other.row.has("Preempt", q.Name) }
		added.Preemptible = c.cluster.has("PreemptType", "preempt/qos") && slices.ContainsFunc(all, preempts)
		s.QoS = append(s.QoS, added)
		q.flagBudgets(all)
		q.note(im, partitions)
	}
	if normal := s.QoSNamed("normal"); normal != nil {
		normal.Default = true
		im.Assume("qos", "normal", "default")
	}
	im.Need("The default QoS, taken to be normal, and which QoS users may ask for. Associations say that, and have limits of their own.")
}

// flagBudgets covers a budget that another QoS's DenyOnLimit makes Slurm check at submission, where it also sets a job's time.
func (q *qos) flagBudgets(all []qos) {
	denies := func(other qos) bool { return other.row.has("Flags", "DenyOnLimit") }
	if q.Values[setting.MaxWalltime] > 0 || !slices.ContainsFunc(all, denies) {
		return
	}
	for _, item := range q.uncarried {
		if strings.HasPrefix(item, string(site.GrpTRESMins)+"=") {
			q.flag(item, "Beside a QoS with DenyOnLimit, it can set the time of a job that names none, or refuse a long one.")
		}
	}
}

// note keeps what the site does not say of a QoS, for its own jobs and for those of the partitions that it belongs to.
func (q *qos) note(im *setting.Import, partitions []string) {
	if q.unenforced != nil {
		im.DropSome(q.unenforced, "QoS %s: %s. Slurm does not enforce these.", q.Name)
		im.Need("Whether the QoS limits are meant. Slurm ignores them, and so does the site, unless AccountingStorageEnforce has limits.")
	}
	im.DropSome(q.uncarried, "QoS %s: %s.", q.Name)
	for _, u := range q.unmodelled {
		ofJobs, ofPartitions := u, u
		ofJobs.QoS, ofPartitions.Queues = []string{q.Name}, partitions
		im.Flag(ofJobs)
		if partitions != nil {
			im.Flag(ofPartitions)
		}
	}
	factor, differs := q.usageFactor()
	if differs {
		im.UsageFactors = append(im.UsageFactors, setting.UsageFactor{QoS: q.Name, Factor: factor})
	}
}
