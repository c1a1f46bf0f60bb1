package slurmconf

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/scheduler/slurm/sacct"
	"gpuportal/internal/site"
)

// keyTable classes the keys of one kind of line. Its lists have blanks between their names.
type keyTable struct {
	modelled, harmless string
	flagged            []flaggedKey
}

// flaggedKey is a key that bears on jobs, and that the portal does not model.
type flaggedKey struct {
	name, effect string
	jobs         site.Jobs
	// harmless lists the values that change nothing.
	harmless string
	narrow   narrowValue
}

// narrowValue is one value of a list that touches fewer jobs than the others may.
type narrowValue struct {
	name, effect string
	jobs         site.Jobs
}

func (t keyTable) passes(key string) bool { return lists(t.modelled, key) || lists(t.harmless, key) }

// lists reports whether a list holds a name in any case, or a start of it that ends in _.
func lists(list, name string) bool {
	for listed := range strings.FieldsSeq(list) {
		if strings.EqualFold(listed, name) || strings.HasSuffix(listed, "_") && strings.HasPrefix(strings.ToLower(name), listed) {
			return true
		}
	}
	return false
}

// unmodelled returns what a line sets that is neither modelled nor harmless, with no scope yet.
func (t keyTable) unmodelled(l line) []site.Unmodelled {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(l.values)), maps.Keys(l.defaults))
	slices.Sort(keys)
	var found []site.Unmodelled
	for _, key := range slices.Compact(keys) {
		switch known := job.Find(t.flagged, func(k *flaggedKey) bool { return strings.EqualFold(k.name, key) }); {
		case known != nil:
			found = append(found, known.unmodelled(l.list(key))...)
		case !t.passes(key):
			// The value is left out, since it may be a password.
			found = append(found, site.Unmodelled{Setting: cmp.Or(l.spelt[key], key), Effect: "The portal does not know this key, so it may change any job."})
		}
	}
	return found
}

func (k *flaggedKey) unmodelled(values []string) []site.Unmodelled {
	var found []site.Unmodelled
	var others []string
	for _, value := range values {
		switch name, _, _ := strings.Cut(value, "="); {
		case lists(k.harmless, name):
		case lists(k.narrow.name, name):
			found = append(found, site.Unmodelled{Setting: k.name + "=" + value, Effect: k.narrow.effect, Jobs: k.narrow.jobs})
		default:
			others = append(others, value)
		}
	}
	if others != nil {
		found = append(found, site.Unmodelled{Setting: k.name + "=" + strings.Join(others, ","), Effect: k.effect, Jobs: k.jobs})
	}
	return found
}

// flagKeys keeps in the site all that the files set and the portal does not follow. The site must have its models.
func (c *conf) flagKeys(im *setting.Import) {
	for _, name := range c.missing {
		im.Flag(site.Unmodelled{Setting: "Include=" + name, Effect: "The portal was not given this file, so it may change any job."})
	}
	for _, u := range clusterTable.unmodelled(c.cluster) {
		im.Flag(u)
	}
	for _, l := range c.nodeSets {
		for _, u := range nodeSetTable.unmodelled(l) {
			im.Flag(u)
		}
	}
	for _, l := range c.nodes {
		for _, u := range nodeTable.unmodelled(l) {
			u.Models = modelsOf(im.Site, l)
			im.Flag(u)
		}
	}
	for _, l := range c.partitions {
		for _, u := range partitionTable.unmodelled(l) {
			u.Queues = []string{l.get("PartitionName")}
			im.Flag(u)
		}
	}
	if c.cluster.get("PlugStackConfig") != "" {
		im.Need("The options that SPANK plugins add to sbatch, under the site's rules. Any other is taken for a mistake.")
	}
}

// modelsOf returns the models that a line's nodes became.
func modelsOf(s *site.Site, nodes line) []string {
	hosts, _ := sacct.Hosts(nodes.get("NodeName"))
	var models []string
	for _, host := range hosts {
		if m := s.ModelOfHost(host); m != nil {
			models = job.AppendNew(models, m.Name)
		}
	}
	return models
}
