package slurmconf

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
)

// consumables are the words of SelectTypeParameters that say what jobs are given.
var consumables = map[site.Allocates]string{
	site.CPUs: "CR_CPU", site.CPUs.WithMemory(): "CR_CPU_Memory",
	site.Cores: "CR_Core", site.CoresAndMemory: "CR_Core_Memory",
	site.Sockets: "CR_Socket", site.Sockets.WithMemory(): "CR_Socket_Memory",
	site.Nodes.WithMemory(): "CR_Memory",
}

const (
	oneTaskPerCore    = "CR_ONE_TASK_PER_CORE"
	packsSockets      = "CR_CORE_DEFAULT_DIST_BLOCK"
	modelledSelection = oneTaskPerCore + " " + packsSockets + " CR_LLN MULTIPLE_SHARING_GRES_PJ"
	// These choose among a job's own CPUs and GPUs, or among free ones that are alike.
	harmlessSelection = "CR_Pack_Nodes CR_NO_DIST_TOPO_BLOCK LL_SHARED_GRES ONE_TASK_PER_SHARING_GRES"
)

// onlyWithConsTRES are the options that the other plugins refuse.
var onlyWithConsTRES = []string{"cpus-per-gpu", "gpus", "gpus-per-socket", "gpus-per-task", "mem-per-gpu"}

// ShowVersion prints the line that VersionIn reads.
const ShowVersion = "sacctmgr --version"

// VersionIn returns the release, such as 24.11, of a text that has the output of ShowVersion.
func VersionIn(text string) string {
	found := regexp.MustCompile(`(?m)^slurm(?:-wlm)? (\d\d\.\d\d)\.\S+$`).FindStringSubmatch(text)
	if found == nil {
		return ""
	}
	return found[1]
}

// consumableIn returns what a value of SelectTypeParameters hands out, or nothing if it does not say.
func consumableIn(parameters string) site.Allocates {
	for allocates, word := range consumables {
		if lists(strings.ReplaceAll(parameters, ",", " "), word) {
			return allocates
		}
	}
	return ""
}

// addSelection reads SelectType and SelectTypeParameters. The site must have its version, if that is known.
func (c *conf) addSelection(im *setting.Import) {
	rules := &im.Site.Rules
	allocates := consumableIn(c.cluster.get("SelectTypeParameters"))
	plugin := c.cluster.get("SelectType")
	if plugin == "" {
		plugin = defaultSelectType(im, allocates)
	}
	switch plugin {
	case "select/cons_tres":
	case "select/cons_res":
		rules.ForbiddenOptions = append(rules.ForbiddenOptions, onlyWithConsTRES...)
	case "select/linear":
		rules.ForbiddenOptions = append(rules.ForbiddenOptions, onlyWithConsTRES...)
		allocates = cmp.Or(allocates, site.Nodes)
		if c.cluster.get("GresTypes") != "" {
			im.Flag(site.Unmodelled{Setting: "SelectType=" + plugin, Effect: "Slurm may leave a job's GPUs out of what it bills.", Jobs: site.GPUJobs})
		}
		if allocates.Memory() && slices.ContainsFunc(c.nodes, func(l line) bool { return !isUnset(l.get("MemSpecLimit")) }) {
			im.Flag(site.Unmodelled{Setting: "MemSpecLimit", Effect: "Under select/linear, a job that takes all of a node's memory may then never start."})
		}
	default:
		im.Flag(site.Unmodelled{Setting: "SelectType=" + plugin, Effect: "It decides what every job is given."})
	}
	if allocates != site.CoresAndMemory {
		rules.Allocates = allocates
	}
	if rules.SlurmVersion == "" {
		im.Need("Slurm's version: add the output of %s. Without it, a job that versions treat differently gets a range of prices.", ShowVersion)
	}
	rules.OneTaskPerCore = c.cluster.has("SelectTypeParameters", oneTaskPerCore)
	rules.PacksSockets = c.cluster.has("SelectTypeParameters", packsSockets)
	for _, word := range c.cluster.list("SelectTypeParameters") {
		u := site.Unmodelled{Setting: "SelectTypeParameters=" + word, Effect: "It may change what any job is given."}
		switch {
		case consumableIn(word) != "", lists(modelledSelection, word), lists(harmlessSelection, word):
			continue
		case lists("ENFORCE_BINDING_GRES", word):
			u.Effect, u.Jobs = "A job gets only the cores that are next to its GPUs, so one that asks for more may not run.", site.GPUJobs
		}
		im.Flag(u)
	}
}

// defaultSelectType returns the plugin of a slurm.conf that names none, which changed with Slurm 23.11.
func defaultSelectType(im *setting.Import, allocates site.Allocates) string {
	switch version := im.Site.Rules.SlurmVersion; {
	case allocates.Unit() == site.Nodes, version != "" && version < "23.11":
		return "select/linear"
	case version == "" && allocates == "":
		im.Flag(site.Unmodelled{Setting: "SelectType", Effect: "It is not set, and Slurm before 23.11 then gives every job whole nodes."})
	}
	return "select/cons_tres"
}

// addAllocation reads the settings of a partition that change what its jobs are given, besides its figures.
func (c *conf) addAllocation(im *setting.Import, q *site.Queue, partition line) {
	s := im.Site
	flag := func(name, effect string) {
		im.Flag(site.Unmodelled{Setting: name, Effect: effect, Queues: []string{q.Name}})
	}
	q.Allocation.Exclusive = isExclusive(partition)
	if partition.has("Exclusive", "TOPO") {
		flag("Exclusive=TOPO", "A job keeps a whole part of the network from others.")
	}
	// Slurm does not take this key from a DEFAULT line, and ignores it unless the cluster hands out cores or sockets.
	own := consumableIn(partition.values["selecttypeparameters"])
	if byCores(own) && byCores(s.Rules.Allocates) && own != cmp.Or(s.Rules.Allocates, site.CoresAndMemory) {
		q.Allocation.Allocates = own
	}
	models := s.ModelsOf(q)
	unlike := slices.ContainsFunc(models, func(m *site.Model) bool { return m.Node() != models[0].Node() })
	if unlike && (partition.has("LLN", "YES") || c.cluster.has("SelectTypeParameters", "CR_LLN")) {
		flag("LLN", "Jobs go to the least loaded nodes, which can change the kind and number that they get.")
	}
	reserves := slices.ContainsFunc(models, func(m *site.Model) bool { return m.ReservedCores > 0 })
	if reserves && s.Allocates(q).Unit() == site.Sockets && !q.Allocation.Exclusive {
		flag("CR_Socket", "A socket that has reserved cores may be given to no job.")
	}
}

func byCores(a site.Allocates) bool { return a.Unit() == site.Cores || a.Unit() == site.Sockets }

// isExclusive reads the spelling of Slurm 26.05, which has the last word, and the two older ones.
func isExclusive(partition line) bool {
	switch strings.ToUpper(partition.get("Exclusive")) {
	case "NODE", "TOPO":
		return true
	case "NO", "NONE":
		return false
	}
	return strings.EqualFold(cmp.Or(partition.get("OverSubscribe"), partition.get("Shared")), "EXCLUSIVE")
}

// allocatesSockets reports whether jobs are given sockets anywhere.
func (c *conf) allocatesSockets() bool {
	return slices.ContainsFunc(append(slices.Clone(c.partitions), c.cluster), func(l line) bool {
		return consumableIn(l.get("SelectTypeParameters")).Unit() == site.Sockets
	})
}

// selectionKeys are the reverse of addSelection.
func selectionKeys(rules site.Rules) []keyValue {
	plugin, words := "select/cons_tres", []string{consumables[cmp.Or(rules.Allocates, site.CoresAndMemory)]}
	if rules.Allocates.Unit() == site.Nodes {
		plugin = "select/linear"
	}
	if rules.OneTaskPerCore {
		words = append(words, oneTaskPerCore)
	}
	if rules.PacksSockets {
		words = append(words, packsSockets)
	}
	return []keyValue{{"SelectType", plugin}, {"SelectTypeParameters", strings.Trim(strings.Join(words, ","), ",")}}
}

// selection writes the cluster's lines for what jobs are given: all of them for a first revision, or else those that change.
func (w *writer) selection(e *confEdits, first bool) {
	was := selectionKeys(w.old.Rules)
	for i, kv := range selectionKeys(w.next.Rules) {
		if first {
			e.revise("", nil, []keyValue{kv})
		} else if was[i] != kv {
			e.revise("", was[i:i+1], []keyValue{kv})
			w.Remark("Keep in SelectTypeParameters whatever else it lists, and restart slurmctld.")
		}
	}
	for _, key := range [...]string{"allocates", "one_task_per_core", "packs_sockets"} {
		w.Make(site.Path("rules").Child(key))
	}
}

// allocationKeys are the reverse of addAllocation. Every version reads the older spelling of an exclusive partition.
func allocationKeys(q *site.Queue) []keyValue {
	keys := []keyValue{{key: "OverSubscribe"}, {"SelectTypeParameters", consumables[q.Allocation.Allocates]}}
	if q.Allocation.Exclusive {
		keys[0].value = "EXCLUSIVE"
	}
	return keys
}
