package job

import (
	"slices"
	"strings"
)

// JobWide is the resources of a site's own that PBS recorded for a whole job, in order of name: "gpu_type=a100,job_priority=premium".
type JobWide string

// JobWideOf joins entries that are each written name=value. It sorts them in place.
func JobWideOf(entries []string) JobWide {
	slices.Sort(entries)
	return JobWide(strings.Join(entries, ","))
}

// Labels returns the resources one by one.
func (w JobWide) Labels() []Label {
	var labels []Label
	for entry := range strings.SplitSeq(string(w), ",") {
		name, value, assigns := strings.Cut(entry, "=")
		if assigns {
			labels = append(labels, Label{Name: name, Value: value})
		}
	}
	return labels
}

// With adds a resource that is not there yet.
func (w JobWide) With(label Label) JobWide {
	return JobWideOf(Each(append(w.Labels(), label), func(l Label) string { return l.Name + "=" + l.Value }))
}
