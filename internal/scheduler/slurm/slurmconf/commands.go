package slurmconf

import (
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

func (w *writer) qos() {
	for _, q := range w.next.QoS {
		r := setting.Revised{Old: &site.Queue{}, Next: setting.AsQueue(q), Path: site.Path("qos").Child(q.Name)}
		if was := w.old.QoSNamed(q.Name); was != nil {
			r.Old = setting.AsQueue(*was)
		} else if q.Name != "normal" { // Every Slurm has it.
			w.addedQoS = append(w.addedQoS, sacctmgr("add", "qos", q.Name))
			w.Remark("A job can ask for a new QoS only once its account or user has been given it.")
		}
		w.modifyQoS(q.Name, r, columns)
	}
}

// modifyQoS reports whether any of those columns changes.
func (w *writer) modifyQoS(name string, r setting.Revised, among []setting.Figure) bool {
	var options []string
	for _, c := range among {
		value, changed := r.Changed(c.Key)
		if !changed || value < 0 {
			continue
		}
		text := format(c.Key, value)
		if value == 0 && c.Key != setting.Priority {
			text = "-1"
		}
		if c.QoS.Resource != "" {
			text = c.QoS.Resource + "=" + text
		}
		at := slices.IndexFunc(options, func(option string) bool { return strings.HasPrefix(option, c.QoS.Option+"=") })
		if at >= 0 {
			options[at] += "," + text
		} else {
			options = append(options, c.QoS.Option+"="+text)
		}
		w.Make(r.Path.Child(string(c.Key)))
	}
	if options != nil {
		w.changedQoS = append(w.changedQoS, sacctmgr(append([]string{"modify", "qos", name, "set"}, options...)...))
	}
	return options != nil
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

// partitionQoS sees to the limits that a partition can hold only through a QoS of its own, and returns that if it is new.
func (w *writer) partitionQoS(q setting.Revised) (added string) {
	among := slices.DeleteFunc(slices.Clone(columns), func(c setting.Figure) bool { return c.Partition != "" })
	name := "part_" + strings.ToLower(q.Next.Name)
	if !w.modifyQoS(name, q, among) {
		return ""
	}
	if !q.New {
		w.Remark("Partition %s holds limits on GPUs, CPUs and users in a QoS, here called %s. If its line names another, change that one.", q.Next.Name, name)
	}
	if slices.ContainsFunc(among, func(c setting.Figure) bool { return c.Key.Of(q.Old) != 0 }) {
		return ""
	}
	w.addedQoS = append(w.addedQoS, sacctmgr("add", "qos", name))
	return name
}
