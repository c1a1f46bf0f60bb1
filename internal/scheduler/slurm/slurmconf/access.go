package slurmconf

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
)

// addAccess says who may use a partition, and with which QoS.
func (c *conf) addAccess(im *setting.Import, q *site.Queue, partition line) {
	q.Hidden = isYes(partition.get("Hidden"))
	q.Groups = namesIn(im, q, partition, "AllowGroups")
	q.Projects = namesIn(im, q, partition, "AllowAccounts")
	if q.Projects == nil {
		q.DeniedProjects = namesIn(im, q, partition, "DenyAccounts")
	}
	if q.Projects != nil {
		im.Assume("queues", q.Name, "projects")
		im.Need("The accounts beneath those in AllowAccounts, which Slurm admits too.")
	}
	if q.DeniedProjects != nil {
		im.Need("The accounts beneath those in DenyAccounts, which Slurm refuses too.")
	}
	addAllowedQoS(im, q, partition)
	name := partition.get("QOS")
	switch own := job.Find(im.Site.QoS, func(qos *site.QoS) bool { return strings.EqualFold(qos.Name, name) }); {
	case own != nil:
		q.PartitionQoS = own.Name
	case !isUnset(name) && enforcementOf(c.cluster).limits:
		im.Assume("queues", q.Name, "limits")
		im.Flag(site.Unmodelled{Setting: "QOS=" + name, Effect: "The portal was not given this QoS, whose limits can keep a job from running.", Queues: []string{q.Name}})
	}
}

func isYes(text string) bool {
	return slices.Contains([]string{"YES", "UP", "TRUE", "1"}, strings.ToUpper(text))
}

// namesIn returns the names in a list, or none for ALL. A partition whose list a site cannot hold is never suggested.
func namesIn(im *setting.Import, q *site.Queue, partition line, key string) []string {
	if partition.has(key, "ALL") {
		return nil
	}
	var names []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(partition.list(key)))) {
		if site.IsName(name) {
			names = append(names, name)
		} else {
			q.Hidden = true
			im.Flag(site.Unmodelled{Setting: key + "=" + name, Effect: "A site cannot hold this name, which says who may use the partition.", Queues: []string{q.Name}})
		}
	}
	return names
}

func addAllowedQoS(im *setting.Import, q *site.Queue, partition line) {
	key := "DenyQos"
	if partition.get("AllowQos") != "" && !partition.has("AllowQos", "ALL") {
		key = "AllowQos"
	}
	for _, qos := range im.Site.QoS {
		if partition.has(key, qos.Name) == (key == "AllowQos") {
			q.QoS = append(q.QoS, qos.Name)
		}
	}
	if len(q.QoS) == 0 && partition.get(key) != "" {
		im.Flag(site.Unmodelled{
			Setting: key + "=" + partition.get(key), Effect: "The portal knows of no QoS that the partition takes, and it may refuse the job's.", Queues: []string{q.Name},
		})
	}
	if len(q.QoS) == len(im.Site.QoS) {
		q.QoS = nil
	}
}

// addOrder gives the site's partitions their alternates, and their tiers if those differ.
func (c *conf) addOrder(im *setting.Import) {
	s := im.Site
	for _, partition := range c.partitions {
		q := s.Queue(partition.get("PartitionName"), "")
		if q == nil {
			continue
		}
		if s.Queue(partition.get("Alternate"), "") != nil {
			q.Alternate = partition.get("Alternate")
		}
		// Priority is the old name for both the tier and the factor.
		tier, _ := strconv.ParseUint(cmp.Or(partition.get("PriorityTier"), partition.get("Priority"), "1"), 10, 16)
		q.PriorityTier = int(tier)
	}
	if !slices.ContainsFunc(s.Queues, func(q site.Queue) bool { return q.PriorityTier != s.Queues[0].PriorityTier }) {
		for i := range s.Queues {
			s.Queues[i].PriorityTier = 0
		}
	}
}

// accessKeys are the keys of a partition's line for what addAccess and addOrder read.
func accessKeys(s *site.Site, q *site.Queue) []keyValue {
	yes := func(set bool) string { return [...]string{"", "YES"}[setting.Flag(set)] }
	tier := ""
	if slices.ContainsFunc(s.Queues, func(other site.Queue) bool { return other.PriorityTier > 0 }) {
		tier = strconv.Itoa(min(q.PriorityTier, mostPriority))
	}
	return []keyValue{
		{"AllowAccounts", strings.Join(q.Projects, ",")}, {"DenyAccounts", strings.Join(q.DeniedProjects, ",")}, {"AllowGroups", strings.Join(q.Groups, ",")},
		{"AllowQos", strings.Join(q.QoS, ",")}, {"Hidden", yes(q.Hidden)}, {"RootOnly", yes(q.AdminsOnly)}, {"ReqResv", yes(q.NeedsReservation)},
		{"Alternate", q.Alternate}, {"PriorityTier", tier},
	}
}

// accessFields are the fields of a queue that accessKeys and stateOf see to.
var accessFields = []string{
	"projects", "denied_projects", "groups", "qos", "hidden", "admins_only", "needs_reservation", "alternate", "priority_tier", "closed", "stopped",
}

func stateOf(q *site.Queue) string {
	return [...]string{"UP", "DRAIN", "DOWN", "INACTIVE"}[setting.Flag(q.Closed)+2*setting.Flag(q.Stopped)]
}
