package revise

import (
	"reflect"
	"slices"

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
func Compare(old, next *site.Site) Comparison { return compareRenaming(old, next, namedLists...) }

// WithModelNames returns old with its models called as next calls them, which is no change to a scheduler.
func WithModelNames(old, next *site.Site) *site.Site {
	return compareRenaming(old, next, modelList).Old
}

func compareRenaming(old, next *site.Site, lists ...namedList) Comparison {
	c := Comparison{old, next, Diff(old, next)}
	has := func(kind Kind) bool {
		return slices.ContainsFunc(c.Changes, func(change Change) bool { return change.Kind == kind })
	}
	if !has(Added) || !has(Removed) {
		return c
	}
	renamed, err := sitefile.Copy(old)
	if err != nil {
		return c // The plain differences are true too.
	}
	var renames []Change
	for _, list := range lists {
		renames = append(renames, list.rename(renamed, next)...)
	}
	return Comparison{renamed, next, append(renames, Diff(renamed, next)...)}
}

// namedList is where a site keeps parts that have names.
type namedList struct {
	path site.Path
	// mentions is nil where no other part refers to them.
	mentions func(*site.Site) []*string
}

var modelList = namedList{"models", ModelMentions}

// namedLists has each list before those that refer to it.
var namedLists = []namedList{
	{"servers", ServerMentions}, {"gpu_types", GPUTypeMentions}, modelList, {"qos", QoSMentions}, {"queues", QueueMentions},
	{"flavours", nil}, {"presets", nil}, {"notices", nil}, {"reservations.offers", nil},
}

func (l namedList) in(s *site.Site) parts {
	for f := range s.Fields() {
		if f.Path == l.path {
			return partsOf(f.Value)
		}
	}
	return parts{}
}

// rename gives each part of old that next has under another name that name.
func (l namedList) rename(old, next *site.Site) []Change {
	var changes []Change
	had, has := l.in(old), l.in(next)
	gone := slices.DeleteFunc(slices.Clone(had.keys), has.has)
	for place, key := range has.keys {
		if had.has(key) {
			continue
		}
		at := slices.IndexFunc(gone, func(was string) bool {
			return isRenamed(had.byKey[was], has.byKey[key], slices.Index(had.keys, was) == place)
		})
		if at < 0 {
			continue
		}
		name := nameOf(had.byKey[gone[at]])
		from, to := *name, *nameOf(has.byKey[key])
		KeepStatuses(old, func() {
			*name = to
			namesakeStays := slices.ContainsFunc(had.keys, func(other string) bool { return *nameOf(had.byKey[other]) == from })
			if l.mentions != nil && !namesakeStays {
				Follow(l.mentions(old), from, to)
			}
		})
		changes = append(changes, Change{l.path.Child(key), Renamed, from, to})
		gone = slices.Delete(gone, at, at+1)
	}
	return changes
}

func nameOf(part reflect.Value) *string {
	name, _ := reflect.TypeAssert[*string](part.FieldByName("Name").Addr())
	return name
}

// isRenamed holds for parts that differ in name alone and, if they stand in one place of their list, in under half their other facts.
func isRenamed(old, next reflect.Value, samePlace bool) bool {
	differences := compare("", old, next)
	movedServer := slices.ContainsFunc(differences, func(c Change) bool { return c.Path == "server" })
	if *nameOf(old) == *nameOf(next) || movedServer {
		return false
	}
	others, facts := len(differences)-1, len(compare("", reflect.New(old.Type()).Elem(), old))-1
	return others == 0 || samePlace && 2*others < facts
}

// Follow makes the mentions of a name into mentions of another.
func Follow(mentions []*string, from, to string) {
	for _, name := range mentions {
		if *name == from {
			*name = to
		}
	}
}

// KeepStatuses runs a change that may rename parts, and moves each status to its fact's new path.
func KeepStatuses(s *site.Site, change func()) {
	// A pointer to a fact outlasts a change of its path.
	held := map[any]site.Status{}
	for f := range s.Fields() {
		status, listed := s.Statuses[f.Path]
		if listed {
			held[f.Value.Addr().Interface()] = status
		}
	}
	change()
	s.Statuses = site.Statuses{}
	for f := range s.Fields() {
		status, listed := held[f.Value.Addr().Interface()]
		if listed {
			s.Statuses[f.Path] = status
		}
	}
}
