// Package revise compares and merges revisions of a site.
package revise

import (
	"reflect"
	"slices"
	"strings"

	"gpuportal/internal/site"
)

// Change is one difference between two sites.
type Change struct {
	Path site.Path
	Kind Kind
	// Old and New are in the site file's words, and empty for what is not set.
	Old, New string
}

// Kind sorts changes.
type Kind string

// A part is Added or Removed whole. Reordered lists hold the same parts, and Restated facts differ only in status.
// Only Compare finds a part Renamed, and gives its two names as Old and New.
const (
	Changed   Kind = "changed"
	Added     Kind = "added"
	Removed   Kind = "removed"
	Reordered Kind = "reordered"
	Restated  Kind = "restated"
	Renamed   Kind = "renamed"
)

// Touches reports whether any of some other changes is to the same fact, or to one that holds it or lies within it.
func (c Change) Touches(others []Change) bool {
	aside := func(c Change) bool { return c.Kind == Reordered || c.Kind == Restated || c.Kind == Renamed }
	return slices.ContainsFunc(others, func(other Change) bool {
		alike := c.Kind == other.Kind || !aside(c) && !aside(other)
		return alike && (c.Path.Covers(other.Path) || other.Path.Covers(c.Path))
	})
}

// Diff lists the differences in the order of the site file, with statuses last. A nil site has nothing set.
func Diff(old, next *site.Site) []Change {
	if old == nil {
		return compare("", reflect.ValueOf(&site.Site{}).Elem(), reflect.ValueOf(next).Elem())
	}
	changes := compare("", reflect.ValueOf(old).Elem(), reflect.ValueOf(next).Elem())
	return append(changes, restated(old, next, changes)...)
}

func compare(path site.Path, old, next reflect.Value) []Change {
	var changes []Change
	switch {
	case old.Type() == reflect.TypeFor[site.Statuses]():
	case site.IsGroup(old.Type()):
		for i := range old.NumField() {
			key, _ := site.FileKey(old.Type().Field(i))
			changes = append(changes, compare(path.Child(key), old.Field(i), next.Field(i))...)
		}
	case holdsNamedParts(old, next):
		return compareParts(path, partsOf(old), partsOf(next))
	case holdsGroups(old.Type()) && old.Len() == next.Len():
		for i, key := range site.ItemKeys(next) {
			changes = append(changes, compare(path.Child(key), old.Index(i), next.Index(i))...)
		}
	case !same(old, next):
		return []Change{{path, Changed, describe(old), describe(next)}}
	}
	return changes
}

func compareParts(path site.Path, old, next parts) []Change {
	var changes []Change
	for _, key := range old.keys {
		if !next.has(key) {
			changes = append(changes, Change{Path: path.Child(key), Kind: Removed, Old: describe(old.byKey[key])})
		}
	}
	for _, key := range next.keys {
		if old.has(key) {
			changes = append(changes, compare(path.Child(key), old.byKey[key], next.byKey[key])...)
		} else {
			changes = append(changes, Change{Path: path.Child(key), Kind: Added, New: describe(next.byKey[key])})
		}
	}
	if reordered(old, next) {
		changes = append(changes, Change{path, Reordered, strings.Join(old.keys, ", "), strings.Join(next.keys, ", ")})
	}
	return changes
}

// restated leaves out a status that goes with a changed value, or that follows its group's.
func restated(old, next *site.Site, changed []Change) []Change {
	var changes []Change
	for f := range next.Fields() {
		was, is := old.Statuses.At(f.Path), next.Statuses.At(f.Path)
		if was == is || was == old.Statuses.At(f.Path.Parent()) && is == next.Statuses.At(f.Path.Parent()) {
			continue
		}
		if !slices.ContainsFunc(changed, func(c Change) bool { return c.Kind != Reordered && figureOf(c.Path).Covers(f.Path) }) {
			changes = append(changes, Change{f.Path, Restated, string(was), string(is)})
		}
	}
	return changes
}
