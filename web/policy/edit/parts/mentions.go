package parts

import (
	"reflect"
	"slices"

	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
)

// Referrers returns the path of each field that would name nothing, or something else, without the part.
func (p Part) Referrers() []site.Path {
	if p.mentions == nil || *p.name == "" {
		return nil
	}
	if q, isQueue := p.item.(*site.Queue); isQueue && hasNamesake(p.site, q) {
		return nil
	}
	if p.Key != *p.name && p.Kind != &queues {
		return nil // It is a second of that name, and the first stays.
	}
	firstServer := p.Kind == &servers && p.index == 0
	mentions := slices.DeleteFunc(p.mentions(p.site), func(name *string) bool { return *name != *p.name && (*name != "" || !firstServer) })
	var paths []site.Path
	for f := range p.site.Fields() {
		if name, isText := reflect.TypeAssert[*string](f.Value.Addr()); isText && slices.Contains(mentions, name) {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// Retire takes the part out of its site.
func (p Part) Retire() { p.Kind.shelf.remove(p.site, p.index) }

// renaming runs a change to the part. If that renames it, its statuses and whatever names it follow.
func (p Part) renaming(change func()) {
	if p.name == nil || *p.name == "" {
		revise.KeepStatuses(p.site, change)
		return
	}
	old := *p.name
	revise.KeepStatuses(p.site, func() {
		change()
		oldStays := p.Kind.Many() && slices.ContainsFunc(p.Kind.Parts(p.site), func(other Part) bool { return *other.name == old })
		if !oldStays {
			revise.Follow(p.mentions(p.site), old, *p.name)
		}
	})
	if p.Kind == &queues && old != *p.name {
		revise.KeepRates(p.site, old, *p.name)
	}
}
