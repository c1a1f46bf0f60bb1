package qmgr

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
	"gpuportal/internal/scheduler/pbs"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
)

// Commands writes what would take PBS from one valid site to another. It deletes nothing.
func Commands(old, next *site.Site) *setting.Plan {
	plan := &setting.Plan{}
	for _, server := range next.Servers {
		w := writer{Plan: plan, old: old, next: next, server: server.Name, addressed: setting.ServerToName(next, server)}
		if old.Server(server.Name) == nil && len(old.Servers) < len(next.Servers) {
			w.old = &site.Site{}
		}
		w.resources()
		w.queues()
		w.rules()
		plan.Add(setting.Run, "", w.lines)
	}
	return plan
}

type writer struct {
	*setting.Plan
	old, next         *site.Site
	server, addressed string
	lines             []string
}

func (w *writer) qmgr(format string, args ...any) {
	line := "qmgr -c " + directive.QuoteForShell(fmt.Sprintf(format, args...)) + " " + w.addressed
	w.lines = append(w.lines, strings.TrimSpace(line))
}

// customResources returns the definition of each resource that a server's nodes have and a fresh PBS lacks.
func customResources(s *site.Site, server string) []string {
	var definitions []string
	for _, m := range s.Models {
		if !s.SameServer(m.Server, server) && len(s.Servers) > 1 {
			continue
		}
		if len(m.GPUs) > 0 {
			definitions = append(definitions, "ngpus type=long,flag=nh")
		}
		for _, label := range m.Labels {
			if !pbs.IsSteering(label.Name) {
				definitions = append(definitions, label.Name+" type=string_array,flag=h")
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(definitions)))
}

func (w *writer) resources() {
	had := customResources(w.old, w.server)
	for _, definition := range customResources(w.next, w.server) {
		if !slices.Contains(had, definition) {
			w.qmgr("create resource %s", definition)
			w.Remark("Add each new resource to the resources line of sched_config, or the scheduler ignores it.")
		}
	}
}

func (w *writer) queues() {
	kept, retired := setting.Queues(w.old, w.next, w.server)
	var was, is string
	for _, q := range kept {
		w.queue(q)
		w.Make(q.Path.Child(string(setting.Default)))
		if q.Old.Default {
			was = q.Next.Name
		}
		if q.Next.Default {
			is = q.Next.Name
		}
	}
	for _, q := range retired {
		w.qmgr("set queue %s enabled = False", q.Name)
		w.Remark("A retired queue is only closed. Delete it once its jobs have ended.")
		w.Make(site.Path("queues").Child(q.Key()))
		if q.Default {
			was = q.Name
		}
	}
	if is != was && is != "" {
		w.qmgr("set server default_queue = %s", is)
	} else if is != was {
		w.qmgr("unset server default_queue")
	}
}

func (w *writer) queue(q setting.Revised) {
	name := q.Next.Name
	if q.New {
		w.qmgr("create queue %s queue_type = Execution", name)
	}
	for _, a := range attributes {
		if value, changed := q.Changed(a.Key); changed {
			w.attribute(name, a, value)
			w.Make(q.Path.Child(string(a.Key)))
		}
	}
	if projects := q.Next.Projects; w.next.Rules.ProjectOption == site.GroupList && !slices.Equal(q.Old.Projects, projects) {
		if len(projects) > 0 {
			w.qmgr(`set queue %s acl_groups = "%s"`, name, strings.Join(projects, ","))
		}
		w.qmgr("set queue %s acl_group_enable = %s", name, truth(len(projects) > 0))
		w.Make(q.Path.Child("projects"))
	}
	// A new queue opens last, so that no job gets in before its limits do.
	if q.New {
		w.qmgr("set queue %s started = True", name)
	}
	if _, changed := q.Changed(setting.Closed); changed || q.New {
		w.qmgr("set queue %s enabled = %s", name, truth(!q.Next.Closed))
		w.Make(q.Path.Child(string(setting.Closed)))
	}
}

// attribute adds to a limit on users and takes from it, since it may also hold limits on single users and groups.
func (w *writer) attribute(queue string, a setting.Figure, value int64) {
	var text string
	switch a.Key.Kind() {
	case setting.Seconds:
		text = job.FormatClock(time.Duration(value) * time.Second)
	case setting.Bytes:
		text = pbs.FormatSize(job.Size(value))
	default:
		text = strconv.FormatInt(value, 10)
	}
	switch {
	case a.PerUser && value == 0:
		w.qmgr(`set queue %s %s -= "[u:PBS_GENERIC]"`, queue, a.PBS)
	case a.PerUser:
		w.qmgr(`set queue %s %s += "[u:PBS_GENERIC=%s]"`, queue, a.PBS, text)
	case value == 0:
		w.qmgr("unset queue %s %s", queue, a.PBS)
	default:
		w.qmgr("set queue %s %s = %s", queue, a.PBS, text)
		if a.Key == setting.MinNodes || a.Key == setting.MaxNodes {
			w.Remark("nodect counts chunks, where the portal counts hosts. They agree for jobs with one chunk on each host.")
		}
	}
}

func truth(yes bool) string {
	if yes {
		return "True"
	}
	return "False"
}

func (w *writer) rules() {
	texts := func(r site.Rules) [4]string {
		chunk := r.ChunkDefault
		return [...]string{strconv.Itoa(chunk.CPUs), strconv.Itoa(chunk.GPUs), pbs.FormatSize(chunk.Mem), strconv.Itoa(r.MaxArraySize)}
	}
	unset := texts(site.Rules{})
	was := texts(w.old.Rules)
	is := texts(w.next.Rules)
	for i, name := range [...]string{"default_chunk.ncpus", "default_chunk.ngpus", "default_chunk.mem", "max_array_size"} {
		switch is[i] {
		case was[i]:
		case unset[i]:
			w.qmgr("unset server %s", name)
		default:
			w.qmgr("set server %s = %s", name, is[i])
		}
	}
	w.Make("rules.chunk_default")
	w.Make("rules.max_array_size")
}
