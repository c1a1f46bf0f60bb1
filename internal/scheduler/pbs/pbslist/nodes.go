package pbslist

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/pbs/acctlog"
	"gpuportal/internal/scheduler/record"
)

// nodeReader gathers vnodes by host.
type nodeReader struct {
	hosts []host
	index map[string]int
}

type host struct {
	job.Node
	fault error
}

var (
	downStates      = []string{"down", "offline", "stale", "state-unknown", "unresolvable", "maintenance", "initializing", "busy"}
	exclusiveStates = []string{"job-exclusive", "resv-exclusive", "provisioning", "wait-provisioning"}
)

func (r *nodeReader) add(name string, a attributes) {
	parent, _, _ := strings.Cut(name, "[")
	hostName := cmp.Or(a["resources_available.host"], parent)
	at, seen := r.index[hostName]
	if !seen {
		at = len(r.hosts)
		r.index[hostName] = at
		r.hosts = append(r.hosts, host{Node: job.Node{Name: hostName}})
	}
	h := &r.hosts[at]
	h.Model = cmp.Or(h.Model, a["resources_available.model"])
	if queue := a["queue"]; queue != "" && !slices.Contains(h.Queues, queue) {
		h.Queues = append(h.Queues, queue)
	}
	v := job.VnodeState{Name: name, State: a["state"], Note: a["comment"]}
	for state := range strings.SplitSeq(strings.ToLower(v.State), ",") {
		state = strings.TrimSpace(state)
		v.Down = v.Down || slices.Contains(downStates, state)
		v.Exclusive = v.Exclusive || slices.Contains(exclusiveStates, state)
	}
	var hasErr, assignedErr error
	v.Has, hasErr = a.resources("resources_available.")
	v.Assigned, assignedErr = a.resources("resources_assigned.")
	h.fault = cmp.Or(h.fault, hasErr, assignedErr)
	// A job that has nothing of a vnode still keeps exclusive jobs off it, and nothing else would show that.
	v.Exclusive = v.Exclusive || v.Assigned.IsZero() && a["jobs"] != "" && a["jobs"] != "[]"
	if !v.Has.IsZero() {
		v.Note = record.WithoutPaths(v.Note)
		h.Vnodes = append(h.Vnodes, v)
	}
}

func (a attributes) resources(group string) (job.Resources, error) {
	r := job.Resources{CPUs: a.count(group + "ncpus"), GPUs: a.count(group + "ngpus")}
	// "@name" says that the vnode shares another's, where it is counted.
	if text := a[group+"mem"]; text != "" && text[0] != '@' {
		mem, ok := acctlog.Memory(text)
		if !ok {
			return r, fmt.Errorf("%smem is %s, which is not a size", group, job.Quote(text))
		}
		r.Mem = mem
	}
	return r, nil
}

// EachVnode visits the vnodes of a listing with all their attributes, which last only for the visit.
func EachVnode(text []byte, visit func(name string, attributes map[string]string)) error {
	return scan(text, func(_, _ string) {}, func(section, name string, a attributes) {
		if section == "nodes" {
			visit(name, a)
		}
	})
}
