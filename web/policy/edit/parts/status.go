package parts

import (
	"maps"
	"slices"
	"strings"

	"gpuportal/internal/site"
)

// Statuses are those that a fact can be given.
var Statuses = []site.Status{site.Documented, site.Reported, site.Assumed}

// HasStatus is false for a rate's other fields: a rate is one fact, whose status stands beside its terms.
// Idle alerts are a choice and no fact, so they have a status only to be rid of one that a site file gave them.
func (p Part) HasStatus(f Field) bool {
	if p.Kind == &idleAlerts {
		return p.StatusOf(f) != site.Documented
	}
	return p.Kind != &rates || f.Control == Rows
}

// HasStatuses reports whether any of the part's fields has one.
func (p Part) HasStatuses() bool { return slices.ContainsFunc(p.Fields(), p.HasStatus) }

// StatusOf returns a field's status. That of a list is the weakest of its entries'.
func (p Part) StatusOf(f Field) site.Status {
	if p.IsNew() {
		return site.Documented
	}
	path := p.statusPath(f)
	return site.Weakest(p.site.Statuses.At(path), p.site.Statuses.Within(string(path)))
}

// Status is that of the part itself, which its fields have unless they have their own.
func (p Part) Status() site.Status { return p.site.Statuses.At(p.Path()) }

// Doubted names the entries of a list that give it its status, where that is weaker than the list's own.
func (p Part) Doubted(f Field) []string {
	list := p.statusPath(f)
	status := p.StatusOf(f)
	if p.IsNew() || p.site.Statuses.At(list) == status {
		return nil
	}
	var entries []string
	for _, path := range slices.Sorted(maps.Keys(p.site.Statuses)) {
		if p.PathOf(f).Covers(path) && p.site.Statuses[path] == status {
			entries = append(entries, strings.Join(f.entry(below(p.Path(), path)), " · "))
		}
	}
	return slices.DeleteFunc(entries, func(entry string) bool { return entry == "" })
}

func (p Part) statusPath(f Field) site.Path {
	if p.Kind == &rates && p.HasStatus(f) {
		return p.Path()
	}
	return p.PathOf(f)
}

// gatherStatuses gives the part, or a group in it, the status that all its fields have come to share.
// Without it, a queue would stay assumed after its last figure was confirmed.
func (p Part) gatherStatuses() {
	groups := []site.Path{p.Path()}
	for _, f := range p.Fields() {
		groups = append(groups, p.PathOf(f).Parent())
	}
	for _, group := range groups {
		var shared []site.Status
		for _, f := range p.Fields() {
			if group.Covers(p.PathOf(f)) {
				shared = append(shared, p.StatusOf(f))
			}
		}
		holdsOtherKind := slices.ContainsFunc(Kinds, func(k *Kind) bool { return k != p.Kind && group.Covers(k.path) })
		shared = slices.Compact(shared)
		if len(shared) == 1 && !holdsOtherKind && p.site.Statuses.At(group) != shared[0] {
			p.site.SetStatus(group, shared[0])
		}
	}
}
