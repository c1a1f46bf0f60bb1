package slurmconf

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/scheduler/slurm/sacct"
	"gpuportal/internal/site"
)

// confEdits are the changes to one slurm.conf. A line that exists is never written whole, since it has keys that no site holds.
type confEdits struct{ added, set, removed []string }

// keyValue is a key of slurm.conf. An empty value leaves it out.
type keyValue struct{ key, value string }

// revise edits the line that starts with head. was and is have the same keys, but was is nil for a new line.
func (e *confEdits) revise(head string, was, is []keyValue) {
	var set, removed []string
	for i, kv := range is {
		switch {
		case was != nil && was[i] == kv, was == nil && kv.value == "":
		case kv.value != "":
			set = append(set, kv.key+"="+kv.value)
		case kv.key == "MaxTime" || kv.key == "MaxNodes": // Left out, they would come from a DEFAULT line.
			set = append(set, kv.key+"=UNLIMITED")
		default:
			removed = append(removed, kv.key)
		}
	}
	join := func(words []string) string { return strings.TrimSpace(head + " " + strings.Join(words, " ")) }
	if was == nil && set != nil {
		e.added = append(e.added, join(set))
	} else if set != nil {
		e.set = append(e.set, join(set))
	}
	if removed != nil {
		e.removed = append(e.removed, join(removed))
	}
}

func unlessZero(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}

func clusterKeys(s *site.Site) []keyValue {
	keys := []keyValue{{"MaxArraySize", unlessZero(s.Rules.MaxArraySize)}, {key: "GresTypes"}, {key: "AccountingStorageTRES"}}
	if len(s.GPUTypes) > 0 {
		keys[1].value = strings.Join(append([]string{"gpu"}, sharedKinds(s)...), ",")
	}
	if len(s.GPUTypes) > 0 && !s.Charging.GPUsNotRecorded {
		keys[2].value = "gres/gpu"
		names := job.Each(s.GPUTypes, func(g site.GPUType) string { return g.Name })
		for _, name := range slices.Sorted(slices.Values(names)) {
			if name != setting.UnnamedGPU {
				keys[2].value += ",gres/gpu:" + name
			}
		}
		keys[2].value = strings.Join(append([]string{keys[2].value}, sharesTRES(s)...), ",")
	}
	return keys
}

func (w *writer) cluster(e *confEdits, server string) {
	first := len(w.old.Servers) == 0
	if first {
		e.added = []string{"ClusterName=" + server}
	}
	w.selection(e, first)
	w.enforcement(e, first)
	was := clusterKeys(w.old)
	for i, kv := range clusterKeys(w.next) {
		if was[i].value == "" {
			e.revise("", nil, []keyValue{kv})
		} else {
			e.revise("", was[i:i+1], []keyValue{kv})
		}
		if !first && i > 0 && was[i] != kv {
			w.Remark("Keep in %s whatever it lists besides GPUs.", kv.key)
		}
	}
	w.Make("rules.max_array_size")
	w.Make("charging.gpus_not_recorded")
}

// hostList writes a model's nodes for Slurm, or a word to replace where its patterns do not say which they are.
func hostList(m *site.Model) (list string, exact bool) {
	list = strings.Join(m.Hosts, ",")
	hosts, err := sacct.Hosts(list)
	if err != nil || len(hosts) != m.Nodes || slices.ContainsFunc(hosts, func(host string) bool { return !site.IsName(host) }) {
		return "<" + m.Name + ">", false
	}
	return list, true
}

func nodeKeys(s *site.Site, m *site.Model) []keyValue {
	var gres []string
	for _, g := range m.GPUs {
		gres = append(gres, strings.Replace("gpu:"+g.Type+":", ":"+setting.UnnamedGPU+":", ":", 1)+strconv.Itoa(g.Count))
	}
	gres = append(gres, sharesGres(s, m)...)
	sockets, cores := max(1, m.Sockets), m.Cores+m.ReservedCores
	if cores%sockets != 0 {
		sockets = 1
	}
	return []keyValue{
		{"Sockets", strconv.Itoa(sockets)}, {"CoresPerSocket", strconv.Itoa(cores / sockets)}, {"ThreadsPerCore", strconv.Itoa(m.Threads())},
		{"RealMemory", strconv.FormatInt(m.Memory.In(job.MiB), 10)}, {"Gres", strings.Join(gres, ",")},
		{"Features", strings.Join(m.Features, ",")}, {"Weight", unlessZero(m.Weight)}, {"CoreSpecCount", unlessZero(m.CoreSpecCount())},
	}
}

func (w *writer) nodes(e *confEdits, server string) {
	for i := range w.next.Models {
		m := &w.next.Models[i]
		if !w.next.SameServer(m.Server, server) {
			continue
		}
		var was []keyValue
		if old := w.old.Model(m.Name); old != nil {
			was = nodeKeys(w.old, old)
		}
		if !slices.Equal(was, nodeKeys(w.next, m)) {
			list, exact := hostList(m)
			e.revise("NodeName="+list, was, nodeKeys(w.next, m))
			w.remarkOnHosts(exact)
			w.Remark("After a change to nodes, check gres.conf and restart slurmctld and slurmd.")
		}
		path := site.Path("models").Child(m.Name)
		for _, key := range [...]string{"sockets", "cores", "threads_per_core", "memory", "gpus", "shards", "mps", "features", "weight"} {
			w.Make(path.Child(key))
		}
		if !m.ReservedByList {
			w.Make(path.Child("reserved_cores"))
		}
		if was == nil {
			w.Make(path.Child("hosts"))
			w.Make(path.Child("nodes"))
		}
	}
}

func (w *writer) remarkOnHosts(exact bool) {
	if !exact {
		w.Remark("Write a model's nodes in place of its name in < >. Its host patterns do not say which they are.")
	}
}

// mostPriority is the largest PriorityJobFactor.
const mostPriority = 65533

func partitionKeys(s *site.Site, q *site.Queue, weights string) []keyValue {
	var nodes []string
	for _, m := range s.ModelsOf(q) {
		list, _ := hostList(m)
		nodes = append(nodes, list)
	}
	slices.Sort(nodes)
	keys := []keyValue{
		{"Nodes", strings.Join(nodes, ",")},
		{"Default", [...]string{"", "YES"}[setting.Default.Of(q)]},
		{"State", stateOf(q)},
	}
	for _, p := range parameters {
		kv := keyValue{key: p.Partition}
		if value := p.Key.Of(q); value > 0 && (p.Key != setting.Priority || value <= mostPriority) {
			kv.value = format(p.Key, value)
		}
		keys = append(keys, kv)
	}
	keys = slices.Concat(keys, allocationKeys(q), accessKeys(s, q))
	return append(keys, keyValue{"TRESBillingWeights", weights})
}

func (w *writer) partitions(e *confEdits, server string) {
	kept, retired := setting.Queues(w.old, w.next, server)
	for _, q := range kept {
		w.partition(e, q)
	}
	for _, q := range retired {
		e.set = append(e.set, "PartitionName="+q.Name+" State=DRAIN Default=NO")
		w.Remark("A retired partition is only closed. Take its line out once its jobs have ended.")
		w.Make(site.Path("queues").Child(q.Key()))
	}
	w.Make("rates")
}

func (w *writer) partition(e *confEdits, q setting.Revised) {
	oldWeights, _ := weightsOf(w.old, q.Old)
	weights, follow := weightsOf(w.next, q.Next)
	if ratesDiffer := !slices.Equal(ratesOf(w.old, q.Old), ratesOf(w.next, q.Next)); ratesDiffer && !follow {
		w.Remark("No TRESBillingWeights can follow the rates of %s, so Slurm's billing figure will differ from the portal's charge.", q.Next.Name)
	} else if ratesDiffer && slices.ContainsFunc(w.next.Rates, func(r site.Rate) bool { return r.Combine == site.Max }) {
		w.Remark("A rate that takes its largest term needs PriorityFlags=MAX_TRES, which holds for every partition.")
	} else if ratesDiffer && slices.ContainsFunc(w.next.Rates, func(r site.Rate) bool { return r.Combine == site.MaxPlusGPUs }) {
		w.Remark("A rate that adds GPUs to its largest other term needs PriorityFlags=MAX_TRES_GRES, which holds for every partition.")
	}
	if !follow {
		weights = oldWeights
	}
	is := append(partitionKeys(w.next, q.Next, weights), keyValue{"QOS", w.partitionQoS(q)})
	var was []keyValue
	if !q.New {
		was = append(partitionKeys(w.old, q.Old, oldWeights), keyValue{"QOS", q.Old.PartitionQoS})
	}
	e.revise("PartitionName="+q.Next.Name, was, is)
	if q.New || was[0] != is[0] {
		w.remarkOnHosts(!strings.Contains(is[0].value, "<"))
	}
	for _, p := range parameters {
		if value := p.Key.Of(q.Next); p.Key != setting.Priority || value >= 0 && value <= mostPriority {
			w.Make(q.Path.Child(string(p.Key)))
		}
	}
	for _, key := range accessFields {
		w.Make(q.Path.Child(key))
	}
	for _, key := range [...]string{"models", "default", "allocation.exclusive", "allocation.allocates"} {
		w.Make(q.Path.Child(key))
	}
}

// ratesOf words the rates of a queue's models, to tell whether they have changed.
func ratesOf(s *site.Site, q *site.Queue) []string {
	var words []string
	for _, m := range s.ModelsOf(q) {
		if r := s.Rate(q.Name, m.Name); r != nil && q.Name != "" {
			words = append(words, fmt.Sprint(r.Terms, cmp.Or(r.Combine, site.Sum), r.RoundUpShares))
		}
	}
	return slices.Compact(words)
}
