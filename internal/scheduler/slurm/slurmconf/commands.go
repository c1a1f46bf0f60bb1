package slurmconf

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
)

// Commands writes what would take Slurm from one valid site to another. It deletes nothing.
// A partition's QoS must exist before slurm.conf names it, and a GPU must be in slurm.conf before a QoS limits it.
func Commands(old, next *site.Site) *setting.Plan {
	w := &writer{Plan: &setting.Plan{}, old: old, next: next}
	w.qos()
	edits := make([]confEdits, len(next.Servers))
	for i, server := range next.Servers {
		w.cluster(&edits[i], server.Name)
		w.nodes(&edits[i], server.Name)
		w.partitions(&edits[i], server.Name)
	}
	w.Add(setting.Run, "", w.addedQoS)
	for i, e := range edits {
		server := setting.ServerToName(next, next.Servers[i])
		w.Add(setting.AddLines, server, e.added)
		w.Add(setting.SetKeys, server, e.set)
		w.Add(setting.RemoveKeys, server, e.removed)
		if len(e.added)+len(e.set)+len(e.removed) > 0 {
			w.Add(setting.Run, server, []string{"scontrol reconfigure"})
		}
	}
	w.Add(setting.Run, "", w.changedQoS)
	return w.Plan
}

type writer struct {
	*setting.Plan
	old, next            *site.Site
	addedQoS, changedQoS []string
}

// enforcement writes how Slurm is to apply limits.
func (w *writer) enforcement(e *confEdits, first bool) {
	keys := func(r site.Rules) []keyValue {
		checks := "associations,limits,qos"
		if r.IgnoresUnknownQoS {
			checks = "associations,limits"
		}
		return []keyValue{{"EnforcePartLimits", strings.ToUpper(string(cmp.Or(r.EnforcePartLimits, site.AllPartitions)))}, {"AccountingStorageEnforce", checks}}
	}
	was := keys(w.old.Rules)
	for i, kv := range keys(w.next.Rules) {
		if first {
			e.revise("", nil, []keyValue{kv})
		} else {
			e.revise("", was[i:i+1], []keyValue{kv})
		}
	}
	if !first && w.old.Rules.IgnoresUnknownQoS != w.next.Rules.IgnoresUnknownQoS {
		w.Remark("Keep in AccountingStorageEnforce whatever else it lists, and restart slurmctld.")
	}
	w.Make("rules.enforce_part_limits")
	w.Make("rules.ignores_unknown_qos")
}

func (w *writer) qos() {
	for _, q := range w.next.QoS {
		r := setting.Revised{Old: &site.Queue{}, Next: setting.AsQueue(q), Path: site.Path("qos").Child(q.Name)}
		was := w.old.QoSNamed(q.Name)
		if was != nil {
			r.Old = setting.AsQueue(*was)
		} else if q.Name != "normal" { // Every Slurm has it.
			w.addedQoS = append(w.addedQoS, sacctmgr("add", "qos", q.Name))
			w.Remark("A job can ask for a new QoS only once its account or user has been given it.")
		}
		options := w.figures(r, columns)
		options.addWords(cmp.Or(was, &site.QoS{}), &q)
		w.modifyQoS(q.Name, options)
		for _, key := range setting.QoSWordKeys {
			w.Make(r.Path.Child(string(key)))
		}
	}
}

// qosOptions are the words that follow "set" in a command of sacctmgr's.
type qosOptions []string

// add joins an item to the option's list, if the option is there already.
func (o *qosOptions) add(option, item string) {
	at := slices.IndexFunc(*o, func(had string) bool { return strings.HasPrefix(had, option+"=") })
	if at >= 0 {
		(*o)[at] += "," + item
	} else {
		*o = append(*o, option+"="+item)
	}
}

// addWords changes the limits that have no field of their own, and the flags. It leaves alone the flags that a site does not hold.
func (o *qosOptions) addWords(was, is *site.QoS) {
	const noLimit = -1
	for _, l := range was.TRESLimits {
		if !l.SetBy(is) {
			o.add(l.Limit.Meaning().Option, setting.TRESItem(l, noLimit))
		}
	}
	for _, l := range is.TRESLimits {
		if !slices.Contains(was.TRESLimits, l) {
			o.add(l.Limit.Meaning().Option, setting.TRESItem(l, l.Amount))
		}
	}
	for _, flag := range setting.QoSFlags {
		if *flag.Of(is) != *flag.Of(was) {
			o.add([...]string{"Flags-", "Flags+"}[setting.Flag(*flag.Of(is))], flag.Name)
		}
	}
}

// figures returns the options for those of some columns that change.
func (w *writer) figures(r setting.Revised, among []setting.Figure) qosOptions {
	var options qosOptions
	for _, c := range among {
		value, changed := r.Ceiling(c.Key)
		if !changed || value.Value < 0 {
			continue
		}
		text := format(c.Key, value.Value)
		if !value.Set && c.Key != setting.Priority {
			text = "-1"
		}
		if c.QoS.Resource != "" {
			text = c.QoS.Resource + "=" + text
		}
		options.add(c.QoS.Option, text)
		w.Make(r.Path.Child(string(c.Key)))
	}
	w.Make(r.Path.Child(string(setting.NoGPUs)))
	return options
}

// modifyQoS takes flags off in a command of its own, since one command either adds flags or removes them.
func (w *writer) modifyQoS(name string, options qosOptions) {
	at := slices.IndexFunc(options, func(option string) bool { return strings.HasPrefix(option, "Flags-=") })
	if at >= 0 {
		w.changedQoS = append(w.changedQoS, sacctmgr("modify", "qos", name, "set", options[at]))
		options = slices.Delete(options, at, at+1)
	}
	if len(options) > 0 {
		w.changedQoS = append(w.changedQoS, sacctmgr(append([]string{"modify", "qos", name, "set"}, options...)...))
	}
}

func sacctmgr(words ...string) string { return "sacctmgr -i " + directive.Join(job.InArgs, words...) }

func format(key setting.Key, value int64) string {
	switch key.Kind() {
	case setting.Seconds:
		limit := time.Duration(value) * time.Second
		if limit < job.Day {
			return job.FormatClock(limit)
		}
		return strconv.Itoa(int(limit/job.Day)) + "-" + job.FormatClock(limit%job.Day)
	case setting.Bytes:
		return strconv.FormatInt(job.Size(value).In(job.MiB), 10)
	default:
		return strconv.FormatInt(value, 10)
	}
}

// partitionQoS returns the QoS for a partition's line. That is the one that the site names, or else a new one for the limits that only a QoS can hold.
func (w *writer) partitionQoS(q setting.Revised) string {
	w.Make(q.Path.Child(string(setting.PartitionQoS)))
	if q.Next.PartitionQoS != "" {
		return q.Next.PartitionQoS
	}
	among := slices.DeleteFunc(slices.Clone(columns), func(c setting.Figure) bool { return c.Partition != "" })
	name := "part_" + strings.ToLower(q.Next.Name)
	options := w.figures(q, among)
	if options == nil {
		return ""
	}
	w.modifyQoS(name, options)
	if !q.New {
		w.Remark("Partition %s holds limits on GPUs, CPUs and users in a QoS, here called %s. If its line names another, change that one.", q.Next.Name, name)
	}
	if q.Old.Limits.NoGPUs || slices.ContainsFunc(among, func(c setting.Figure) bool { return c.Key.Of(q.Old) != 0 }) {
		return ""
	}
	w.addedQoS = append(w.addedQoS, sacctmgr("add", "qos", name))
	return name
}
