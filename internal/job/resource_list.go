package job

import (
	"slices"
	"strings"
)

// ResourceList is the resources of a site's own that PBS recorded for a whole job, in order of name: "gpu_type=a100,job_priority=premium".
type ResourceList string

// ResourceListOf joins entries that are each written name=value. It sorts them in place.
func ResourceListOf(entries []string) ResourceList {
	slices.Sort(entries)
	return ResourceList(strings.Join(entries, ","))
}

// Labels returns the resources one by one.
func (list ResourceList) Labels() []Label {
	var labels []Label
	for entry := range strings.SplitSeq(string(list), ",") {
		name, value, assigns := strings.Cut(entry, "=")
		if assigns {
			labels = append(labels, Label{Name: name, Value: value})
		}
	}
	return labels
}

// With adds a resource that is not there yet.
func (list ResourceList) With(label Label) ResourceList {
	return ResourceListOf(Each(append(list.Labels(), label), func(l Label) string { return l.Name + "=" + l.Value }))
}
