package site

import (
	"iter"
	"reflect"

	"gpuportal/internal/job"
)

// Reference is a kind of name that a field may hold. Its value is what messages call the thing that is named.
type Reference string

// The references. A unit may be one that the site does not have yet, an option is the scheduler's, and a finding the engine's.
const (
	ToServer  Reference = "server"
	ToGPUType Reference = "GPU type"
	ToModel   Reference = "model"
	ToQueue   Reference = "queue"
	ToQoS     Reference = "QoS"
	ToUnit    Reference = "unit"
	ToOption  Reference = "option"
	ToFinding Reference = "finding"
)

// Names returns the site's names of one kind.
func (s *Site) Names(kind Reference) []string {
	switch kind {
	case ToServer:
		return s.ServerNames()
	case ToGPUType:
		return job.Each(s.GPUTypes, func(g GPUType) string { return g.Name })
	case ToModel:
		return job.Each(s.Models, func(m Model) string { return m.Name })
	case ToQueue:
		return job.Each(s.Queues, func(q Queue) string { return q.Name })
	case ToQoS:
		return job.Each(s.QoS, func(q QoS) string { return q.Name })
	case ToUnit:
		return s.Units()
	case ToOption:
		return OptionNames(s.Scheduler)
	case ToFinding:
		return SwitchableFindings()
	}
	return nil
}

// ServerNames lists the names of its servers.
func (s *Site) ServerNames() []string {
	return job.Each(s.Servers, func(v Server) string { return v.Name })
}

// Mentions returns every field that could hold a name of one kind.
func (s *Site) Mentions(kind Reference) []*string { return mentions(s.Fields(), kind) }

func mentions(fields iter.Seq[Field], kind Reference) []*string {
	var names []*string
	for f := range fields {
		if f.Refers == kind && f.Value.Kind() == reflect.String {
			name, _ := reflect.TypeAssert[*string](f.Value.Addr())
			names = append(names, name)
		}
	}
	return names
}
