package revise

import (
	"regexp"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// List is the key of a list of named parts in the site file.
type List string

// The lists whose parts a job may name.
const (
	Servers  List = "servers"
	GPUTypes List = "gpu_types"
	Models   List = "models"
	QoS      List = "qos"
	Queues   List = "queues"
	Flavours List = "flavours"
	Presets  List = "presets"
)

// Rename is one part's change of name.
type Rename struct {
	List List
	// Path has the new name, and so has Server, which is set for a queue.
	Path     site.Path
	Server   string
	From, To string
}

// Renames are in the order in which they were made.
type Renames []Rename

// FindRenames returns the renames that Compare shows.
func FindRenames(old, next *site.Site) Renames {
	_, renames := withNames(old, next, namedLists...)
	return renames
}

// Name returns what a part that is not a queue has come to be called in s, unless s has one of that name.
func (rs Renames) Name(s *site.Site, list List, name string) string {
	latest := rs.latest(list, name)
	if latest != name && slices.ContainsFunc(namedLists, func(l namedList) bool { return l.name == list && l.in(s).has(name) }) {
		return name
	}
	return latest
}

func (rs Renames) latest(list List, name string) string {
	for _, r := range rs {
		if r.List == list && r.From == name {
			name = r.To
		}
	}
	return name
}

// Queue is Name for a queue, on a server as s calls it. With no server, or one that s lacks, a queue of any server is meant.
func (rs Renames) Queue(s *site.Site, name, server string) string {
	isOn := func(other string) bool { return server == "" || s.Server(server) == nil || s.SameServer(server, other) }
	if slices.ContainsFunc(s.Queues, func(q site.Queue) bool { return q.Name == name && isOn(q.Server) }) {
		return name
	}
	for i, r := range rs {
		if r.List == Queues && r.From == name && isOn(rs[i:].latest(Servers, r.Server)) {
			name = r.To
		}
	}
	return name
}

// label follows a model's rename only where its model label changed too, since the label is what scripts name.
func (rs Renames) label(s *site.Site, l job.Label) job.Label {
	m := s.Model(rs.Name(s, Models, l.Value))
	if l.Name == "model" && m != nil && !m.Has(l) {
		l.Value = m.Name
	}
	return l
}

// Request returns a request in the names of s, to which the renames lead.
func (rs Renames) Request(s *site.Site, request job.Request) job.Request {
	return request.With(func(r *job.Request) {
		r.Server = rs.Name(s, Servers, r.Server)
		r.QoS = rs.Name(s, QoS, r.QoS)
		r.Queue = rs.Queue(s, r.Queue, r.Server)
		for _, gpus := range r.Slurm.GPUOptions() {
			gpus.Type = rs.Name(s, GPUTypes, gpus.Type)
		}
		r.Slurm.Shares.Type = rs.Name(s, GPUTypes, r.Slurm.Shares.Type)
		r.Slurm.SharesPerTask.Type = rs.Name(s, GPUTypes, r.Slurm.SharesPerTask.Type)
		for _, chunk := range r.PBS.Chunks {
			for i, l := range chunk.Labels {
				chunk.Labels[i] = rs.label(s, l)
			}
		}
	})
}

// NamedBy returns the renames that a script with that request would have to follow.
func (rs Renames) NamedBy(s *site.Site, r job.Request) Renames {
	var named Renames
	before := r
	for i, rename := range rs {
		after := rs[:i+1].Request(s, r)
		if !after.Same(&before) {
			named = append(named, rename)
		}
		before = after
	}
	return named
}

var selectedLabel = regexp.MustCompile(`[^:+=]+=[^:+]*`)

// recordedType follows the renames of a GPU type, whose name Slurm records in lower case.
func (rs Renames) recordedType(s *site.Site, name string) string {
	at := slices.IndexFunc(rs, func(rename Rename) bool { return rename.List == GPUTypes && strings.EqualFold(rename.From, name) })
	if at < 0 {
		return name
	}
	return rs.Name(s, GPUTypes, rs[at].From)
}

// Run is Request for the record of a run.
func (rs Renames) Run(s *site.Site, r job.Run) job.Run {
	if len(rs) == 0 {
		return r
	}
	r.Server = rs.Name(s, Servers, r.Server)
	r.QoS = rs.Name(s, QoS, r.QoS)
	r.Queue = rs.Queue(s, r.Queue, r.Server)
	r.Assigned.GPUTypes = slices.Clone(r.Assigned.GPUTypes)
	for i, gpus := range r.Assigned.GPUTypes {
		r.Assigned.GPUTypes[i].Type = rs.recordedType(s, gpus.Type)
	}
	r.Assigned.Shares = slices.Clone(r.Assigned.Shares)
	for i, shares := range r.Assigned.Shares {
		r.Assigned.Shares[i].Type = rs.recordedType(s, shares.Type)
	}
	r.Select = selectedLabel.ReplaceAllStringFunc(r.Select, func(resource string) string {
		name, value, _ := strings.Cut(resource, "=")
		return name + "=" + rs.label(s, job.Label{Name: name, Value: value}).Value
	})
	return r
}
