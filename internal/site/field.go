package site

import (
	"encoding"
	"iter"
	"reflect"
	"strconv"
	"strings"

	"gpuportal/internal/job"
)

// Field is one value of a site, or one group or list of values, whether or not it is set.
type Field struct {
	Path Path
	// Value can be addressed, so Value.Addr() tells one field from another.
	Value reflect.Value
	// An item of a list has the list's description, but is never Optional or for Only one scheduler.
	*Description
}

// Fields visits all of a site, each group before what it holds.
// A list item with no usable name of its own is called by its place: "#1".
func (s *Site) Fields() iter.Seq[Field] {
	return func(yield func(Field) bool) { visit(Field{"", reflect.ValueOf(s).Elem(), &wholeSite}, yield) }
}

// FileKey returns a struct field's key in the site file, and whether it is left out when it is empty.
func FileKey(f reflect.StructField) (key string, optional bool) {
	key, options, _ := strings.Cut(f.Tag.Get("yaml"), ",")
	return key, options == "omitempty"
}

// IsGroup reports whether the site file writes a type as keys and values, and not as one piece of text.
func IsGroup(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && !t.Implements(reflect.TypeFor[encoding.TextMarshaler]())
}

// IsSet reports whether a value is other than what leaving it out of the site file gives.
func IsSet(value reflect.Value) bool {
	return !value.IsZero() && (value.Kind() != reflect.Slice || value.Len() > 0)
}

func visit(f Field, yield func(Field) bool) bool {
	if !yield(f) {
		return false
	}
	switch v := f.Value; {
	case IsGroup(v.Type()):
		for i := range v.NumField() {
			member := job.Find(f.Fields, func(d *Description) bool { return d.index[0] == i })
			if !visit(Field{f.Path.Child(member.Key), v.Field(i), member}, yield) {
				return false
			}
		}
	case v.Kind() == reflect.Slice && v.Len() > 0:
		item := *f.Description
		item.Optional, item.Only = false, ""
		for i, key := range ItemKeys(v) {
			if !visit(Field{f.Path.Child(key), v.Index(i), &item}, yield) {
				return false
			}
		}
	}
	return true
}

// ItemKeys returns what each item of a list is called in a path.
func ItemKeys(list reflect.Value) []string {
	keys := itemNames(list)
	taken := make(map[string]bool, len(keys))
	for i, key := range keys {
		if key == "" || taken[key] || len(key) > 2*longestName+1 || !printable(key) {
			key = "#" + strconv.Itoa(i+1)
		}
		keys[i], taken[key] = key, true
	}
	return keys
}

func itemNames(list reflect.Value) []string {
	names := make([]string, list.Len())
	for i := range names {
		names[i] = itemName(list.Index(i))
	}
	return names
}

// itemName returns what a list item is called, or "" for a kind that has no names.
func itemName(item reflect.Value) string {
	switch v := item.Addr().Interface().(type) {
	case *string:
		return *v
	case interface{ Key() string }:
		return v.Key()
	case *job.GPUCount:
		return v.Type
	}
	if item.Kind() != reflect.Struct {
		return ""
	}
	if name := item.FieldByName("Name"); name.IsValid() {
		return name.String()
	}
	return ""
}

// Child returns the path of a key under p.
func (p Path) Child(key string) Path {
	if p == "" {
		return Path(key)
	}
	return p + "." + Path(key)
}

// Covers reports whether other is p, or lies under it.
func (p Path) Covers(other Path) bool {
	rest, found := strings.CutPrefix(string(other), string(p))
	return found && (rest == "" || rest[0] == '.')
}

// Parent returns p without its last key.
func (p Path) Parent() Path { return p[:max(0, strings.LastIndexByte(string(p), '.'))] }
