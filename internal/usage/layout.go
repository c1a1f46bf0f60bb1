package usage

import (
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/site"
)

// maxMixedHosts bounds the search for how unlisted hosts divide between two models.
const maxMixedHosts = 64

// layoutsOf returns every layout that agrees with the record, or why there is none.
// A host that no model lists may be of any model that the queue, the job's labels and its GPUs allow.
func layoutsOf(s *site.Site, destination site.Destination, r *job.Run, where record.Footprint) ([]record.Layout, Charge) {
	hosts := where.Hosts()
	listed := job.Each(hosts, s.ModelOfHost)
	unlisted := slices.Index(listed, nil)
	if unlisted < 0 {
		return where.Layouts(s, destination, listed), Charge{}
	}
	var layouts []record.Layout
	// try gives the first so many unlisted hosts one model, and the rest another.
	try := func(count int, first, rest *site.Model) {
		models := slices.Clone(listed)
		for i, model := range models {
			if model == nil && count > 0 {
				models[i], count = first, count-1
			} else if model == nil {
				models[i] = rest
			}
		}
		layouts = append(layouts, slices.DeleteFunc(where.Layouts(s, destination, models), func(l record.Layout) bool { return l.ExcessGPUs != "" })...)
	}
	possible := candidates(s, destination, r)
	for _, model := range possible {
		try(0, nil, model)
	}
	// GPUs of two types that no one model has must have come from two.
	if layouts == nil && len(r.Assigned.GPUTypes) == 2 && len(hosts) <= maxMixedHosts {
		for i, first := range possible {
			for _, rest := range possible[i+1:] {
				for count := 1; count < len(hosts); count++ {
					try(count, first, rest)
				}
			}
		}
	}
	if layouts == nil && hosts[unlisted] == "" {
		return nil, unpriced(NoModel, "The record names no hosts, and no node model fits what the job was given.")
	} else if layouts == nil {
		return nil, unpriced(NoModel, "No node model lists the host %s or fits what the job was given.", job.Quote(hosts[unlisted]))
	}
	return layouts, Charge{}
}

func candidates(s *site.Site, destination site.Destination, r *job.Run) []*site.Model {
	statement := r.Select
	for _, name := range s.Rules.JobWideResources {
		label, given := job.First(r.JobWide.Labels(), func(l job.Label) bool { return l.Name == name })
		if given && !strings.Contains(statement, name+"=") {
			statement += ":" + name + "=" + label.Value
		}
	}
	return job.Where(s.Models, func(m *site.Model) bool {
		served := destination.Queue == nil || s.Serves(destination.Queue, m)
		return served && (s.Server(r.Server) == nil || s.SameServer(m.Server, r.Server)) && suitsSelect(s, m, statement)
	})
}

// suitsSelect reports whether a model has every label in a select statement that tells the site's models apart.
func suitsSelect(s *site.Site, m *site.Model, statement string) bool {
	for resource := range strings.FieldsFuncSeq(statement, func(c rune) bool { return c == ':' || c == '+' }) {
		name, value, _ := strings.Cut(resource, "=")
		described := name == "model" || slices.ContainsFunc(s.Models, func(other site.Model) bool { return job.HasLabel(other.Labels, name) })
		if described && !m.Has(job.Label{Name: name, Value: value}) && (name != "model" || value != m.Name) {
			return false
		}
	}
	return true
}
