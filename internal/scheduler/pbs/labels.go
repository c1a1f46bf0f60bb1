package pbs

import (
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// labelNames returns the resources that tell the site's models apart, each once.
func (s Scheduler) labelNames() []string {
	var names []string
	for i := range s.site.Models {
		for _, label := range s.site.Models[i].Labels {
			names = job.AppendNew(names, label.Name)
		}
	}
	return names
}

// noModelNames reports a label whose name is none of labelNames.
func (s Scheduler) noModelNames(label job.Label) bool {
	return !s.anyModel(func(m *site.Model) bool { return job.HasLabel(m.Labels, label.Name) })
}

func (s Scheduler) anyModel(holds func(*site.Model) bool) bool {
	return job.Find(s.site.Models, holds) != nil
}

// labelValues returns the values that some models have for a label, each once.
func labelValues(models []*site.Model, name string) []string {
	var values []string
	for _, m := range models {
		for _, label := range m.Labels {
			if label.Name == name {
				values = job.AppendNew(values, label.Value)
			}
		}
	}
	return values
}

// setLabel gives a chunk's label a value, adding the label if the chunk lacks it.
func setLabel(label job.Label) func(*job.Chunk) {
	return func(c *job.Chunk) {
		if i := slices.IndexFunc(c.Labels, func(l job.Label) bool { return l.Name == label.Name }); i >= 0 {
			c.Labels[i] = label
		} else {
			c.Labels = append(c.Labels, label)
		}
	}
}

func removeLabel(name string) func(*job.Chunk) {
	return func(c *job.Chunk) {
		c.Labels = slices.DeleteFunc(c.Labels, func(l job.Label) bool { return l.Name == name })
	}
}

// checkLabels reports the labels that no node has, and whether every term still matches some model.
func (p *placer) checkLabels() (matched bool) {
	matched = true
	for i, t := range p.terms {
		reported := len(p.Findings)
		for _, label := range t.Labels {
			if len(p.Findings) < mostFindings {
				p.checkLabel(i, label)
			}
		}
		if p.anyModel(t.matches) {
			continue
		}
		matched = false
		if len(p.Findings) == reported && reported < mostFindings {
			f := job.Errorf(job.CodeUnknownHardware, job.FieldHardware, "No node at %s has all of %s, so the job would wait for ever.", p.site.Name, job.List(job.Each(t.match, formatLabel), "and"))
			last := t.match[len(t.match)-1]
			p.report(p.withChunk(f, "Leave out "+last.Name, i, removeLabel(last.Name)), "no such node")
		}
	}
	if group := p.request.PBS.Group; group != "" {
		p.report(job.Warnf(job.CodeUncertain, job.FieldArrangement,
			"The portal does not know how nodes are grouped by %s. The job may be placed otherwise, or never run.", job.Quote(group)), "grouping unknown")
	}
	return matched
}

func (p *placer) checkLabel(index int, label job.Label) {
	if p.anyModel(func(m *site.Model) bool { return m.Has(label) }) {
		return
	}
	values := labelValues(job.Where(p.site.Models, func(*site.Model) bool { return true }), label.Name)
	switch {
	case slices.Contains(p.site.Rules.OtherResources, label.Name), label == job.Label{Name: "arch", Value: "linux"}:
	case values != nil:
		f := job.Errorf(job.CodeUnknownHardware, job.FieldHardware, "No node at %s has %s, so the job would wait for ever. It has %s.",
			p.site.Name, job.Quote(formatLabel(label)), job.List(values, "and"))
		if i := slices.IndexFunc(values, func(v string) bool { return strings.EqualFold(v, label.Value) }); i >= 0 {
			values = values[i : i+1]
		}
		for _, value := range values {
			f = p.withChunk(f, "Use "+label.Name+"="+value, index, setLabel(job.Label{Name: label.Name, Value: value}))
		}
		p.report(f, "no such node")
	case slices.Contains(unmodelledChunkResources, label.Name):
		p.report(job.Warnf(job.CodeUncertain, job.FieldHardware, "The portal does not know which nodes have %s. The job may be placed otherwise, or never run.",
			job.Quote(formatLabel(label))).OnChunk(index), "nodes unknown")
	default:
		f := job.Errorf(job.CodeUnknownOption, job.FieldHardware, "A chunk at %s has no resource %s, so PBS refuses the job.", p.site.Name, job.Quote(label.Name))
		p.report(p.withChunk(f, "Remove it", index, removeLabel(label.Name)), "unknown resource")
	}
}

func formatLabel(label job.Label) string { return label.Name + "=" + label.Value }

func modelNames(models []*site.Model) string {
	names := job.Each(models, func(m *site.Model) string { return m.Name })
	return job.List(names, "or")
}
