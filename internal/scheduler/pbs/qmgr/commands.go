package qmgr

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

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
		had := old.Server(server.Name)
		if had == nil && len(old.Servers) < len(next.Servers) {
			w.old = &site.Site{}
		}
		w.oldStyle = server.OldStyleLimits || had != nil && had.OldStyleLimits
		w.Make(site.Path("servers").Child(server.Name).Child("old_style_limits"))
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
	// oldStyle says that the server has limits such as max_user_run, and so refuses those such as max_run.
	oldStyle bool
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
	// A routing queue comes after the queues that it sends jobs to.
	slices.SortStableFunc(kept, func(a, b setting.Revised) int {
		return int(setting.Flag(a.Next.Routes()) - setting.Flag(b.Next.Routes()))
	})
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
