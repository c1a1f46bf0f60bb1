package revise

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gpuportal/internal/site"
)

// describe words a value as the site file would, on one line. It is empty for the zero Value, which is a part that is not there.
func describe(v reflect.Value) string {
	var words []string
	switch {
	case !v.IsValid():
		return ""
	case v.Type() == reflect.TypeFor[site.WeekTime]():
		return fmt.Sprint(v.Interface()) // Its zero is a time like any other.
	case v.IsZero() && !site.IsGroup(v.Type()):
		return ""
	case v.Kind() == reflect.Bool:
		return "yes"
	case site.IsGroup(v.Type()):
		for field, value := range v.Fields() {
			key, _ := site.FileKey(field)
			if text := describe(value); text != "" && (site.IsGroup(value.Type()) || holdsGroups(value.Type())) {
				words = append(words, strings.ReplaceAll(key, "_", " ")+" ("+text+")")
			} else if text != "" {
				words = append(words, strings.ReplaceAll(key, "_", " ")+" "+text)
			}
		}
	case v.Kind() == reflect.Slice:
		for _, item := range v.Seq2() {
			words = append(words, describe(item))
		}
		if holdsGroups(v.Type()) {
			return strings.Join(words, "; ")
		}
	default:
		return site.Words(v)
	}
	return strings.Join(words, ", ")
}

// same compares by meaning: an empty list is no list, and 1.50 is 1.5.
func same(a, b reflect.Value) bool {
	switch {
	case site.IsGroup(a.Type()):
		for i := range a.NumField() {
			if !same(a.Field(i), b.Field(i)) {
				return false
			}
		}
		return true
	case a.Kind() == reflect.Slice:
		for i := range min(a.Len(), b.Len()) {
			if !same(a.Index(i), b.Index(i)) {
				return false
			}
		}
		return a.Len() == b.Len()
	}
	return fmt.Sprint(a.Interface()) == fmt.Sprint(b.Interface())
}

func holdsGroups(t reflect.Type) bool { return t.Kind() == reflect.Slice && site.IsGroup(t.Elem()) }

// holdsNamedParts reports whether lists of one type can be matched item by item, wherever each item stands.
func holdsNamedParts(lists ...reflect.Value) bool {
	return holdsGroups(lists[0].Type()) && !slices.ContainsFunc(lists, func(list reflect.Value) bool {
		return slices.ContainsFunc(site.ItemKeys(list), func(key string) bool { return strings.HasPrefix(key, "#") })
	})
}

// parts is a list of named groups, such as a site's queues.
type parts struct {
	keys  []string
	byKey map[string]reflect.Value
}

func partsOf(list reflect.Value) parts {
	p := parts{site.ItemKeys(list), map[string]reflect.Value{}}
	for i, key := range p.keys {
		p.byKey[key] = list.Index(i)
	}
	return p
}

func (p parts) has(key string) bool { return p.byKey[key].IsValid() }

// without returns the keys that other lacks.
func (p parts) without(other parts) []string {
	return slices.DeleteFunc(slices.Clone(p.keys), other.has)
}

// place counts the parts before a key that other has too, so that it stays as parts come and go.
func (p parts) place(key string, other parts) int {
	before := parts{keys: p.keys[:slices.Index(p.keys, key)]}
	return len(before.keys) - len(before.without(other))
}

// reordered reports whether the parts that both lists have stand in another order.
func reordered(a, b parts) bool {
	shared := func(p, other parts) []string {
		return slices.DeleteFunc(slices.Clone(p.keys), func(key string) bool { return !other.has(key) })
	}
	return !slices.Equal(shared(a, b), shared(b, a))
}
