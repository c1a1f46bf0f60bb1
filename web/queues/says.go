package queues

import (
	"reflect"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/site"
	"gpuportal/web/drawing"
)

// statement is what users are told of the field with a key.
type statement struct{ key, text string }

// statements words those fields of a group, which is described at a path, that are set and have something to say.
func statements[T any](s *site.Site, path site.Path, group T) []statement {
	var all []statement
	for _, d := range site.Describe(path).Fields {
		if text := say(s, d, d.In(reflect.ValueOf(group))); text != "" {
			all = append(all, statement{d.Key, text})
		}
	}
	return all
}

// say puts a field's value into what its description Says. It is empty for a field that is not set.
func say(s *site.Site, d site.Description, value reflect.Value) string {
	if d.Says == "" || !site.IsSet(value) {
		return ""
	}
	words := []string{site.Words(value)}
	switch typed := value.Interface().(type) {
	case int:
		words[0] = job.Number(typed)
		if d.Noun != "" {
			words[0] = job.Count(typed, d.Noun)
		}
	case job.Resources:
		words[0] = drawing.Resources(s, &s.Models[0], typed)
	case []string:
		words = slices.Clone(typed)
	}
	if d.Refers == site.ToOption {
		for i, name := range words {
			words[i] = scheduler.TraitsOf(s.Scheduler).OptionPrefix + name
		}
	}
	fill := strings.NewReplacer("{value}", strings.Join(words, ", "), "{and}", job.List(words, "and"), "{or}", job.List(words, "or"))
	return fill.Replace(d.Says)
}
