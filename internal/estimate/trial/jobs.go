package trial

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/site"
)

// refusal says why a queue runs not even the smallest job on some hardware, and is empty if it runs one.
func refusal(s *site.Site, h site.Hardware, q *site.Queue) string {
	var first string
	for _, destination := range s.DestinationsOf(q) {
		limits := s.LimitsIn(destination)
		nodes := max(1, limits.MinNodes, limits.MinChunks)
		alone := isolated(s, h, q, nodes)
		for _, size := range sizes(s, h, nodes) {
			why := obstacle(estimate.Unpriced(alone, request(s, h, destination, size), time.Time{}))
			if why == "" {
				return ""
			}
			first = cmp.Or(first, why)
		}
	}
	return first
}

// isolated is the site with one queue, which serves only the hardware. A job then lands where it would once other nodes were busy.
// Each model has enough nodes, since other models may make up a wide job's number.
func isolated(s *site.Site, h site.Hardware, q *site.Queue, nodes int) *site.Site {
	alone, queue := *s, *q
	queue.Models, queue.Windows, queue.Default = nil, nil, q.Default || q.Routed
	queue.RouteOnly = false
	alone.Models = slices.Clone(s.Models)
	for _, m := range h.Models {
		if s.Serves(q, m) {
			queue.Models = append(queue.Models, m.Name)
			alone.Model(m.Name).Nodes = max(m.Nodes, nodes)
		}
	}
	alone.Queues = []site.Queue{queue}
	return &alone
}

// noFlaws are minimums that a larger job meets, and a limit of no jobs, with which admins close a partition.
var noFlaws = []job.Code{estimate.CodeTooShort, estimate.CodeTooFewGPUs, estimate.CodeTooFewCPUs, estimate.CodeTooLittleMemory, estimate.CodeJobLimit}

// obstacle returns the first error, but for an option that a user has only to add, such as a job's name, and for noFlaws.
func obstacle(e estimate.Estimate) string {
	for _, f := range e.Findings {
		easilyAdded := f.Code == job.CodeMissingOption && f.Field != job.FieldHardware && f.Field != job.FieldQueue
		if f.Severity == job.Error && !easilyAdded && !slices.Contains(noFlaws, f.Code) {
			return strings.TrimSuffix(f.Message, ".")
		}
	}
	return ""
}

// size is what a trial job takes: its nodes, and the GPUs of each.
type size struct {
	nodes, gpus int
	exclusive   bool
}

// sizes returns the least that a job can ask for, and then what rules on whole nodes or on GPUs may make it take instead.
func sizes(s *site.Site, h site.Hardware, nodes int) []size {
	all := h.Models[0].Node().GPUs
	for _, fitted := range h.Models[0].GPUs {
		if fitted.Type == h.GPUType {
			all = fitted.Count
		}
	}
	least, exclusive := max(min(1, all), s.Rules.ChunkMinimum.GPUs), s.Rules.RequireExclusive
	return []size{{nodes, least, exclusive}, {nodes, all, true}, {nodes, 0, exclusive}}
}

// request uses no option that the site forbids, where another says the same or a default stands in.
func request(s *site.Site, h site.Hardware, destination site.Destination, size size) job.Request {
	var r job.Request
	allows := func(options ...string) bool { return !slices.ContainsFunc(options, s.Rules.Forbids) }
	if allows("queue", "partition") {
		r.Queue = destination.Queue.Name
	}
	if destination.QoS != nil && allows("qos") {
		r.QoS = destination.QoS.Name
	}
	if allows("walltime", "time") {
		r.Walltime = job.Some(min(time.Minute, cmp.Or(s.MaxWalltime(destination), time.Minute)))
	}
	if size.exclusive {
		r.Sharing = job.ExclusiveNodes
	}
	scheduler.For(s).Smallest(&r, h, size.nodes, size.gpus)
	return r
}

// missingLabels returns the resources that every chunk must name, that other models have a value for, and that the hardware lacks.
func missingLabels(s *site.Site, h site.Hardware) []string {
	return slices.DeleteFunc(slices.Clone(s.Rules.RequiredResources), func(name string) bool {
		isLabel := slices.ContainsFunc(s.Models, func(m site.Model) bool { return job.HasLabel(m.Labels, name) })
		return !isLabel || job.HasLabel(h.Labels, name)
	})
}
