package revise

import (
	"maps"
	"reflect"
	"slices"

	"gpuportal/internal/site"
)

// Conflict is something that two revisions changed, each in its own way. A part that one removed is empty there.
type Conflict struct {
	Path         site.Path
	Ours, Theirs string
}

// Merge returns a site with the changes that both ours and theirs made to base. Where they conflict, it has ours.
// A part that one renamed and the other edited is one part, and the paths of conflicts have its new name.
// It shares memory with them, and may be invalid even if they are not.
func Merge(base, ours, theirs *site.Site) (*site.Site, []Conflict) {
	var m merger
	base, ours, theirs = m.alignNames(base, ours, theirs)
	merged := m.value("", reflect.ValueOf(*base), reflect.ValueOf(*ours), reflect.ValueOf(*theirs)).Interface().(site.Site)
	merged.Statuses = mergeStatuses(base.Statuses, ours.Statuses, theirs.Statuses)
	DropDanglingStatuses(&merged)
	return &merged, m.conflicts
}

type merger struct{ conflicts []Conflict }

func (m *merger) value(path site.Path, base, ours, theirs reflect.Value) reflect.Value {
	switch {
	case base.Type() == reflect.TypeFor[site.Statuses]():
	case same(base, ours):
		return theirs
	case same(base, theirs), same(ours, theirs):
	case site.IsGroup(base.Type()):
		merged := reflect.New(base.Type()).Elem()
		for i := range base.NumField() {
			key, _ := site.FileKey(base.Type().Field(i))
			merged.Field(i).Set(m.value(path.Child(key), base.Field(i), ours.Field(i), theirs.Field(i)))
		}
		return merged
	case holdsNamedParts(base, ours, theirs):
		return reflect.Append(reflect.Zero(base.Type()), m.parts(path, partsOf(base), partsOf(ours), partsOf(theirs))...)
	default:
		m.conflicts = append(m.conflicts, Conflict{path, describe(ours), describe(theirs)})
	}
	return ours
}

func (m *merger) parts(path site.Path, base, ours, theirs parts) []reflect.Value {
	leading, other := theirs, ours
	if reordered(base, ours) {
		leading, other = ours, theirs
	}
	var merged []reflect.Value
	for _, key := range interleaved(leading, other) {
		if part := m.part(path.Child(key), base.byKey[key], ours.byKey[key], theirs.byKey[key]); part.IsValid() {
			merged = append(merged, part)
		}
	}
	return merged
}

// interleaved lists the keys in leading's order. One that only other has stays before the key that follows it there.
func interleaved(leading, other parts) []string {
	keys := slices.Clone(leading.keys)
	at := len(keys)
	for _, key := range slices.Backward(other.keys) {
		if leading.has(key) {
			at = slices.Index(keys, key)
		} else {
			keys = slices.Insert(keys, at, key)
		}
	}
	return keys
}

// part takes and returns the zero Value for a part that is not there.
func (m *merger) part(path site.Path, base, ours, theirs reflect.Value) reflect.Value {
	equal := func(a, b reflect.Value) bool { return a.IsValid() == b.IsValid() && (!a.IsValid() || same(a, b)) }
	switch {
	case equal(base, ours):
		return theirs
	case equal(base, theirs), equal(ours, theirs):
		return ours
	case base.IsValid() && ours.IsValid() && theirs.IsValid():
		return m.value(path, base, ours, theirs)
	}
	m.clash(path, ours, theirs)
	return ours
}

// clash notes a conflict over a whole part, once.
func (m *merger) clash(path site.Path, ours, theirs reflect.Value) {
	if !slices.ContainsFunc(m.conflicts, func(c Conflict) bool { return c.Path == path }) {
		m.conflicts = append(m.conflicts, Conflict{path, describe(ours), describe(theirs)})
	}
}

func mergeStatuses(base, ours, theirs site.Statuses) site.Statuses {
	merged := site.Statuses{}
	maps.Copy(merged, theirs)
	maps.DeleteFunc(merged, func(path site.Path, _ site.Status) bool { return base[path] != "" && ours[path] == "" })
	for path, status := range ours {
		if base[path] != status {
			merged[path] = status
		}
	}
	return merged
}
