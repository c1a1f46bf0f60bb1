package site

import (
	"cmp"
	"slices"

	"gpuportal/internal/job"
)

// ResourceDefaults are what a PBS queue gives a chunk, or a whole job, that does not say.
type ResourceDefaults struct {
	CPUs   int         `yaml:"cpus,omitempty"`
	GPUs   int         `yaml:"gpus,omitempty"`
	NoGPUs bool        `yaml:"no_gpus,omitempty"`
	Mem    job.Size    `yaml:"memory,omitempty"`
	Labels []job.Label `yaml:"labels,omitempty"`
}

// resourceDefaultFields describes one of PBS's groups of defaults, such as default_chunk.
func resourceDefaultFields(section, whose, group string) []Description {
	return []Description{
		{Section: section, Key: "cpus", Label: "default CPUs of " + whose, Help: group + ".ncpus.", Setting: Setting{PBS: group + ".ncpus"}},
		{Key: "gpus", Label: "default GPUs of " + whose, Help: group + ".ngpus.", Setting: Setting{PBS: group + ".ngpus"}},
		{
			Key: "no_gpus", Label: "0 GPUs by default for " + whose, Setting: Setting{PBS: group + ".ngpus"},
			Help: "Unlike no default, this beats any other and is held to the queue's fewest GPUs.",
		},
		{Key: "memory", Label: "default memory of " + whose, Help: group + ".mem.", Setting: Setting{PBS: group + ".mem"}},
		{
			Key: "labels", Label: "default labels of " + whose, Help: "The other resources in " + group + ", which nodes must match.",
			Fields: labelFields, Row: "{name}={value}",
		},
	}
}

// placeDefault describes one word of the default place statement.
func placeDefault[T ~string](key string, words ...T) Description {
	return Description{
		Key: key, Label: "default " + key, Only: PBS, Blank: "none", Setting: Setting{PBS: "resources_default.place"},
		Help:    "For a job with a select statement and no place statement.",
		Choices: job.Each(words, func(word T) Choice { return Choice{string(word), string(word)} }),
	}
}

var labelFields = []Description{{Key: "name", spelling: nameSpelling}, {Key: "value", spelling: gpuSpelling}}

// IsZero reports whether there is no default.
func (d *ResourceDefaults) IsZero() bool {
	return d.Amounts().IsZero() && !d.NoGPUs && len(d.Labels) == 0
}

// Amounts returns the defaults that are counted.
func (d *ResourceDefaults) Amounts() job.Resources {
	return job.Resources{CPUs: d.CPUs, GPUs: d.GPUs, Mem: d.Mem}
}

// Fill gives a chunk each amount that it lacks. It leaves the labels alone.
func (d *ResourceDefaults) Fill(c *job.Chunk) {
	c.CPUs = cmp.Or(c.CPUs, job.Optional[int]{Value: d.CPUs, Set: d.CPUs > 0})
	c.GPUs = cmp.Or(c.GPUs, job.Optional[int]{Value: d.GPUs, Set: d.GPUs > 0 || d.NoGPUs})
	c.Mem = cmp.Or(c.Mem, job.Optional[job.Size]{Value: d.Mem, Set: d.Mem > 0})
}

// WithLabels returns a chunk's labels together with each default that it does not name.
func (d *ResourceDefaults) WithLabels(labels []job.Label) []job.Label {
	for _, label := range d.Labels {
		if !job.HasLabel(labels, label.Name) {
			labels = append(slices.Clip(labels), label)
		}
	}
	return labels
}

// HasJobDefaults reports whether a job with no select statement can get something that the same chunk in one would not.
func (s *Site) HasJobDefaults() bool {
	return s.Rules.MaximumsAreDefaults || job.Find(s.Queues, func(q *Queue) bool { return !q.Defaults.Job.IsZero() }) != nil
}

func (v *validator) resourceDefaults(d *ResourceDefaults) {
	if d.NoGPUs && d.GPUs > 0 {
		v.report(&d.NoGPUs, "cannot stand beside a default of %s", job.Count(d.GPUs, "GPU"))
	}
}
