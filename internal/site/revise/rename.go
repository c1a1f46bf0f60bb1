package revise

import (
	"reflect"
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/sitefile"
)

// Comparison is two sites and their differences. The paths of the changes hold in both, but for parts that only one has.
type Comparison struct {
	Old, Next *site.Site
	Changes   []Change
}

// Compare is Diff for people: a part with a new name is one change, and what refers to it is none.
// The comparison's Old has the new names.
func Compare(old, next *site.Site) Comparison {
	renamed, renames := withNames(old, next, namedLists...)
	changes := job.Each(renames, func(r Rename) Change { return Change{r.Path, Renamed, r.From, r.To} })
	return Comparison{renamed, next, append(changes, Diff(renamed, next)...)}
}

// WithModelNames returns old with its models called as next calls them, which is no change to a scheduler.
func WithModelNames(old, next *site.Site) *site.Site {
	renamed, _ := withNames(old, next, modelList)
	return renamed
}

// withNames returns old with the parts of some lists called as next calls them.
func withNames(old, next *site.Site, lists ...namedList) (*site.Site, Renames) {
	if !mayRename(old, next) {
		return old, nil
	}
	renamed, err := sitefile.Copy(old)
	if err != nil {
		return old, nil // The plain differences are true too.
	}
	var renames Renames
	for _, l := range lists {
		for _, pair := range l.pairs(renamed, next) {
			part := l.in(next).byKey[pair.next]
			r := Rename{List: l.name, Path: l.pathOf(pair.next), From: *nameOf(l.in(renamed).byKey[pair.old]), To: *nameOf(part)}
			queue, isQueue := reflect.TypeAssert[*site.Queue](part.Addr())
			if isQueue && next.Server(queue.Server) != nil {
				r.Server = next.Server(queue.Server).Name
			}
			l.rename(renamed, pair.old, r.To)
			renames = append(renames, r)
		}
	}
	return renamed, renames
}

// mayRename is a quick test, which spares most comparisons the copy of a site.
func mayRename(old, next *site.Site) bool {
	return old != nil && slices.ContainsFunc(namedLists, func(l namedList) bool {
		had, has := l.in(old), l.in(next)
		return len(had.without(has)) > 0 && len(has.without(had)) > 0
	})
}

// namedList is where a site keeps parts that have names.
type namedList struct {
	name List
	// reference is how other parts name these, and is empty where none does.
	reference site.Reference
}

var modelList = namedList{Models, site.ToModel}

// namedLists has each list before those that refer to it.
var namedLists = []namedList{
	{Servers, site.ToServer}, {GPUTypes, site.ToGPUType}, modelList, {QoS, site.ToQoS}, {Queues, site.ToQueue},
	{name: Flavours}, {name: Presets}, {name: "notices"}, {name: "reservations.offers"},
}

func (l namedList) in(s *site.Site) parts {
	return partsOf(site.Describe(site.Path(l.name)).In(reflect.ValueOf(s).Elem()))
}

func (l namedList) pathOf(key string) site.Path { return site.Path(l.name).Child(key) }

// pair is the two keys of a part that was renamed.
type pair struct{ old, next string }

// pairs finds the parts of old that next has under another name. Those that differ in nothing else are paired first.
func (l namedList) pairs(old, next *site.Site) []pair {
	var found []pair
	had, has := l.in(old), l.in(next)
	gone, fresh := had.without(has), has.without(had)
	for _, edited := range []bool{false, true} {
		for _, key := range slices.Clone(fresh) {
			at := slices.IndexFunc(gone, func(was string) bool {
				return isRenamed(had.byKey[was], has.byKey[key], edited && had.place(was, has) == has.place(key, had))
			})
			if at >= 0 {
				found = append(found, pair{gone[at], key})
				gone = slices.Delete(gone, at, at+1)
				fresh = slices.DeleteFunc(fresh, func(other string) bool { return other == key })
			}
		}
	}
	return found
}

// rename gives a part of s another name, and makes its statuses and whatever refers to it follow.
func (l namedList) rename(s *site.Site, key, to string) {
	name := nameOf(l.in(s).byKey[key])
	Renaming(s, l.reference, *name, func() string {
		*name = to
		return to
	})
}

func nameOf(part reflect.Value) *string {
	name, _ := reflect.TypeAssert[*string](part.FieldByName("Name").Addr())
	return name
}

// isRenamed holds for parts that differ in name alone. If they stand in one place of their list, they may also differ
// in one of several facts, or in under half of them.
func isRenamed(old, next reflect.Value, samePlace bool) bool {
	differences := compare("", old, next)
	movedServer := slices.ContainsFunc(differences, func(c Change) bool { return c.Path == "server" })
	if *nameOf(old) == *nameOf(next) || movedServer {
		return false
	}
	blank := reflect.New(old.Type()).Elem()
	others := len(differences) - 1
	facts := max(len(compare("", blank, old)), len(compare("", blank, next))) - 1
	return others == 0 || samePlace && (others == 1 && facts > 1 || 2*others < facts)
}
