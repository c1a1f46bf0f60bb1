package site

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gpuportal/internal/job"
)

// MaxProblems is how many problems are reported before the rest are left for the next try.
const MaxProblems = 200

// FieldError is one thing wrong with a site.
type FieldError struct {
	Path    Path
	Message string
}

// String names the field and then its problem.
func (p FieldError) String() string {
	if p.Path == "" {
		return p.Message
	}
	return string(p.Path) + ": " + p.Message
}

// FieldErrors is all that is wrong with a site, in the order of its fields, with one problem at most for each.
type FieldErrors []FieldError

// Error gives each problem a line of its own.
func (p FieldErrors) Error() string {
	return strings.Join(job.Each(p, FieldError.String), "\n")
}

// Validate returns nothing for a site that is safe to store and to estimate with.
func Validate(s *Site) FieldErrors {
	v := &validator{site: s, fields: slices.Collect(s.Fields()), found: make(map[any]string)}
	v.values()
	v.hardware()
	v.queues()
	v.routes()
	v.rates()
	v.awards()
	v.money()
	v.idleAlerts()
	v.reservations()
	v.rules()
	v.hookRules()
	v.references()

	var problems FieldErrors
	for _, f := range v.fields {
		if message, found := v.found[f.Value.Addr().Interface()]; found {
			problems = append(problems, FieldError{f.Path, message})
		}
	}
	return append(problems, v.statuses(MaxProblems-len(problems))...)
}

type validator struct {
	site   *Site
	fields []Field
	// found is keyed by a pointer to the field at fault, which spares every rule from spelling out paths.
	found map[any]string
}

func (v *validator) full() bool { return len(v.found) >= MaxProblems }

func (v *validator) report(field any, format string, args ...any) {
	if _, reported := v.found[field]; !reported && !v.full() {
		v.found[field] = fmt.Sprintf(format, args...)
	}
}

// oneOf checks a value, unless it is empty, against a closed vocabulary.
func oneOf[T ~string](v *validator, value *T, allowed ...T) {
	if *value != "" && !slices.Contains(allowed, *value) {
		v.report(value, "%s", notOneOf(*value, allowed...))
	}
}

func notOneOf[T ~string](value T, allowed ...T) string {
	return job.Quote(string(value)) + " is not " + job.List(job.Each(allowed, func(word T) string { return string(word) }), "or")
}

// distinct reports each item whose key an earlier one has.
func distinct[T any](v *validator, items []T, key func(T) string) {
	v.listedTwice(reflect.ValueOf(items), job.Each(items, key))
}

func (v *validator) listedTwice(list reflect.Value, keys []string) {
	for i, key := range keys {
		if key != "" && slices.Contains(keys[:i], key) {
			v.report(list.Index(i).Addr().Interface(), "%s is listed twice", job.Quote(key))
		}
	}
}
