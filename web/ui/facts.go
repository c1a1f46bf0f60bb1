package ui

import (
	"cmp"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Fact is a figure of a site, in words, with how far it can be trusted.
type Fact struct {
	Text   string
	Status site.Status
}

// GPUTitle names a type of GPU for people.
func GPUTitle(s *site.Site, name string) string { return cmp.Or(s.GPUType(name).Title, name) }

// GPUsOf words the GPUs of one node: "4 × A100 80 GB". It is empty for a node with none.
func GPUsOf(s *site.Site, m *site.Model) Fact {
	parts := make([]string, len(m.GPUs))
	status := s.Statuses.Within("models", m.Name, "gpus")
	for i, fitted := range m.GPUs {
		parts[i] = job.Number(fitted.Count) + " × " + GPUTitle(s, fitted.Type)
		status = site.Weakest(status, s.Statuses.Of("gpu_types", fitted.Type, "memory"))
	}
	return Fact{strings.Join(parts, " + "), status}
}

// CoresOf words the cores of one node, and their threads if they have several.
func CoresOf(s *site.Site, m *site.Model) Fact {
	text := job.Count(m.Cores, "core")
	if m.Threads() > 1 {
		text += " × " + job.Count(m.Threads(), "thread")
	}
	return Fact{text, site.Weakest(s.Statuses.Of("models", m.Name, "cores"), s.Statuses.Of("models", m.Name, "threads_per_core"))}
}

// NodeRange words a destination's bounds on nodes. It is empty if there are none.
func NodeRange(limits site.Limits) string {
	least, most := limits.MinNodes, limits.MaxNodes
	switch {
	case least > 1 && most > 0:
		return job.Number(least) + "–" + job.Count(most, "node")
	case least > 1:
		return job.Count(least, "node") + " or more"
	case most > 0:
		return "up to " + job.Count(most, "node")
	}
	return ""
}

// Opening says when a queue with weekly windows next opens or closes.
func Opening(s *site.Site, q *site.Queue, now time.Time) string {
	const layout = "Mon 2 Jan 15:04 MST"
	next := s.Openings(q, now)[0]
	if next.Opens.After(now) {
		return "next opens " + s.Local(next.Opens).Format(layout)
	}
	return "open until " + s.Local(next.Closes).Format(layout)
}
