package api

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// derived is an object for one part of a site. It holds the fields that the API works out for itself.
type derived interface {
	// described returns the part's other fields that the API shows, as they are.
	described() []site.Description
}

// shownIn returns those fields at a path whose descriptions ask to be in the API.
func shownIn(path site.Path) []site.Description {
	return slices.DeleteFunc(slices.Clone(site.Describe(path).Fields), func(d site.Description) bool { return d.API == nil })
}

// withFields is a derived object together with the described fields of its part. One that is not set is left out.
type withFields[T derived] struct {
	derived T
	part    reflect.Value
}

// flat returns one struct with all the fields, so that the JSON and its schema come from the same tags.
func (withFields[T]) flat() reflect.Type {
	var own T
	fields := slices.Collect(reflect.TypeOf(own).Fields())
	for i, d := range own.described() {
		name, value := apiValue(d, reflect.Zero(d.Type))
		api := cmp.Or(d.API, &site.APIField{})
		tag := fmt.Sprintf(`json:"%s,omitempty" doc:%q`, name, api.Doc)
		if api.Example != "" {
			tag += fmt.Sprintf(" example:%q", api.Example)
		}
		fields = append(fields, reflect.StructField{Name: fmt.Sprint("Described", i), Type: value.Type(), Tag: reflect.StructTag(tag)})
	}
	return reflect.StructOf(fields)
}

// MarshalJSON implements json.Marshaler.
func (w withFields[T]) MarshalJSON() ([]byte, error) {
	own := reflect.ValueOf(w.derived)
	flat := reflect.New(w.flat()).Elem()
	for i := range own.NumField() {
		flat.Field(i).Set(own.Field(i))
	}
	for i, d := range w.derived.described() {
		_, value := apiValue(d, d.In(w.part))
		flat.Field(own.NumField() + i).Set(value)
	}
	return json.Marshal(flat.Interface())
}

// Schema implements huma.SchemaProvider. The schema keeps the name of T.
func (w withFields[T]) Schema(registry huma.Registry) *huma.Schema {
	named := registry.Schema(reflect.TypeFor[T](), true, "")
	*registry.SchemaFromRef(named.Ref) = *huma.SchemaFromType(registry, w.flat())
	return named
}

// apiValue returns a field's name and value in the API, where a time is in seconds and a size in MiB.
func apiValue(d site.Description, value reflect.Value) (string, reflect.Value) {
	name := d.Key
	switch typed := value.Interface().(type) {
	case time.Duration:
		name += "_seconds"
		value = reflect.ValueOf(seconds(typed))
	case job.Size:
		name += "_mib"
		value = reflect.ValueOf(mebibytes(typed))
	}
	if d.API != nil {
		name = cmp.Or(d.API.Name, name)
	}
	return name, value
}

// statuses holds each of an object's fields that is not documented.
type statuses map[string]site.Status

// Schema implements huma.SchemaProvider.
func (statuses) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{
		Type: huma.TypeObject,
		Description: "The fields beside it that the centre has not documented: `reported` by its users, or `assumed` with no source. " +
			"One that is left out and assumed is unknown.",
		AdditionalProperties: &huma.Schema{Type: huma.TypeString, Enum: []any{string(site.Reported), string(site.Assumed)}},
	}
}

// fileKeys holds the site file's key for each of an object's fields that has a status.
type fileKeys map[string]string

// and adds an object's described fields, but for free text such as a title, which is not a fact that could be in doubt.
func (keys fileKeys) and(object derived) fileKeys {
	for _, d := range object.described() {
		if d.Type.Kind() != reflect.String || d.Choices != nil {
			name, _ := apiValue(d, reflect.Zero(d.Type))
			keys[name] = d.Key
		}
	}
	return keys
}

func (keys fileKeys) statuses(s *site.Site, path ...string) statuses {
	weak := statuses{}
	for field, key := range keys {
		if status := s.Statuses.Within(append(path, key)...); status != site.Documented {
			weak[field] = status
		}
	}
	return weak
}
