package parts

import (
	"reflect"

	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
)

// calledBy returns the name by which other parts refer to this one, or "" if none can. That of the basics is the site's unit.
func (p Part) calledBy() string {
	switch {
	case p.Kind.reference == "":
		return ""
	case p.Kind == &basics:
		return p.site.Unit
	}
	name, _ := p.Field("name")
	return name.get().First()
}

// Referrers returns the path of each field that would name nothing, or something else, without the part.
func (p Part) Referrers() []site.Path {
	name := p.calledBy()
	q, isQueue := p.item.(*site.Queue)
	if name == "" || isQueue && hasNamesake(p.site, q) {
		return nil
	}
	if p.Key != name && !isQueue {
		return nil // It is a second of that name, and the first stays.
	}
	firstServer := p.Kind == &servers && p.index == 0
	var paths []site.Path
	for f := range p.site.Fields() {
		mention, isText := reflect.TypeAssert[string](f.Value)
		if isText && f.Refers == p.Kind.reference && (mention == name || mention == "" && firstServer) {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// renaming runs a change to the part. If that renames it, its statuses and whatever names it follow.
func (p Part) renaming(change func()) {
	old := p.calledBy()
	if old == "" {
		revise.KeepStatuses(p.site, change)
		return
	}
	revise.Renaming(p.site, p.Kind.reference, old, func() string {
		change()
		return p.calledBy()
	})
}
