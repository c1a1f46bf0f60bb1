package qmgr

import (
	"maps"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/pbs"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
)

// labels returns the site's own resources that a chunk matches, as against those that it consumes.
func (p *printout) labels(v *object) []job.Label {
	var labels []job.Label
	for _, attribute := range slices.Sorted(maps.Keys(v.attributes)) {
		name, isResource := strings.CutPrefix(attribute, available)
		if !isResource || !site.IsName(name) || pbs.IsSteering(name) && name != "aoe" && name != "vntype" {
			continue
		}
		if defined := p.resources.byName[name]; defined == nil && name != "aoe" && name != "vntype" ||
			defined != nil && !slices.Contains([]string{"string", "string_array", "boolean"}, defined.get("type")) {
			continue
		}
		for _, value := range slices.Compact(slices.Sorted(slices.Values(v.list(attribute)))) {
			if site.IsName(value) {
				labels = append(labels, p.spelt(job.Label{Name: name, Value: value}))
			}
		}
	}
	return labels
}

func labelled(labels []job.Label, name string) string {
	label, _ := job.First(labels, func(l job.Label) bool { return l.Name == name })
	return label.Value
}

// dropPlaceLabels takes off labels such as a rack or a switch, which would make a model of every few nodes.
// It keeps those that a queue gives its chunks.
func (m *importer) dropPlaceLabels(hosts []setting.Host) {
	const mostValues = 4
	type ofHardware struct {
		label string
		node  job.Resources
	}
	values, places := map[ofHardware]map[string]bool{}, map[string]bool{}
	for _, h := range hosts {
		node, all := h.Like.Node(), map[string]string{}
		node.Mem /= 16 * job.GiB
		for _, label := range h.Like.Labels {
			all[label.Name] += label.Value + ","
		}
		for name, value := range all {
			key := ofHardware{name, node}
			if values[key] == nil {
				values[key] = map[string]bool{}
			}
			values[key][value] = true
			if len(values[key]) > mostValues && !slices.Contains([]string{"model", "gpu_type", "gpu_model", "Qlist"}, name) {
				places[name] = true
			}
		}
	}
	for _, q := range append([]*object{&m.server}, m.queues.all...) {
		maps.DeleteFunc(places, func(name string, _ bool) bool { return q.get("default_chunk."+name) != "" })
	}
	for i := range hosts {
		hosts[i].Like.Labels = slices.DeleteFunc(hosts[i].Like.Labels, func(l job.Label) bool { return places[l.Name] })
	}
}

// defaultLabels returns the labels in a group of defaults. The server's stand in for those that the queue lacks.
func (m *importer) defaultLabels(q *object, group string) []job.Label {
	if q.routes() {
		return nil // They neither follow a job out nor count towards a limit.
	}
	var labels []job.Label
	for _, o := range [...]*object{q, &m.server} {
		for _, name := range o.names() {
			label := o.label(name)
			if strings.HasPrefix(name, group) && m.isLabel(label) && !job.HasLabel(labels, label.Name) {
				labels = append(labels, m.spelt(label))
			}
		}
	}
	return labels
}

// label returns an attribute such as default_chunk.Qlist as the label that it gives.
func (o *object) label(attribute string) job.Label {
	_, resource, _ := strings.Cut(attribute, ".")
	return job.Label{Name: resource, Value: o.get(attribute)}
}

// spelt writes a boolean label as PBS prints it.
func (p *printout) spelt(label job.Label) job.Label {
	if p.typeOf(label.Name) == "boolean" {
		label.Value = truth(isTrue(label.Value))
	}
	return label
}

func (m *importer) hasLabel(name string) bool {
	return job.Find(m.Site.Models, func(model *site.Model) bool { return job.HasLabel(model.Labels, name) }) != nil
}

func (m *importer) isLabel(label job.Label) bool {
	return m.hasLabel(label.Name) && site.IsName(label.Value)
}

// chooseQueueLabels finds the default labels that tie nodes to queues. One that leaves some nodes in no queue is
// instead the way in which jobs choose their hardware.
func (m *importer) chooseQueueLabels() {
	rules := &m.Site.Rules
	var names []string
	for _, q := range m.Site.Queues {
		for _, label := range q.Defaults.Chunk.Labels {
			names = job.AppendNew(names, label.Name)
		}
	}
	for _, name := range names {
		before := len(m.unservedModels())
		rules.QueueLabels = append(rules.QueueLabels, name)
		if len(m.unservedModels()) > before && !strings.EqualFold(name, "Qlist") {
			rules.QueueLabels = rules.QueueLabels[:len(rules.QueueLabels)-1]
		}
	}
}
