package parts

import (
	"reflect"
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Kind is a sort of part: one that a site has a list of, such as queues, or has once, such as its rules.
type Kind struct {
	// Slug names the kind in addresses.
	Slug        string
	Title, Help string
	// Noun is what one part of a list is called, and is empty for a kind that a site has once.
	Noun string
	// Ordered parts may be moved, and Broad ones need the overview's whole width.
	Ordered, Broad bool

	// path is where the site file has the kind.
	path site.Path
	// reference is how other parts name one of these, and is empty if none does.
	reference site.Reference
}

// KindOf returns the kind with a slug, or nil.
func KindOf(slug string) *Kind {
	kind, _ := job.First(Kinds, func(k *Kind) bool { return k.Slug == slug })
	return kind
}

// Many reports whether a site has a list of the kind.
func (k *Kind) Many() bool { return k.Noun != "" }

// NeedsLiveFigures reports whether the kind has a setting that works only while running jobs' GPUs are measured.
func (k *Kind) NeedsLiveFigures() bool { return k == &idleAlerts }

// AppliesTo is false for a kind of the other scheduler, unless the site has some all the same.
func (k *Kind) AppliesTo(s *site.Site) bool {
	only := site.Describe(k.path).Only
	return only == "" || only == s.Scheduler || len(k.keys(s)) > 0
}

// Parts returns a site's parts of the kind.
func (k *Kind) Parts(s *site.Site) []Part {
	var all []Part
	for i, key := range k.keys(s) {
		all = append(all, k.part(s, key, i))
	}
	return all
}

// Find returns the part with a key, which is empty for a kind that a site has once.
func (k *Kind) Find(s *site.Site, key string) (Part, bool) {
	at := slices.Index(k.keys(s), key)
	if at < 0 {
		return Part{}, false
	}
	return k.part(s, key, at), true
}

// Blank returns an empty part that is not in the site.
func (k *Kind) Blank(s *site.Site) Part {
	t := k.in(s).Type()
	if k.Many() {
		t = t.Elem()
	}
	return newPart(k, s, reflect.New(t).Elem(), -1)
}

func (k *Kind) part(s *site.Site, key string, index int) Part {
	item := k.in(s)
	if k.Many() {
		item = item.Index(index)
	}
	p := newPart(k, s, item, index)
	p.Key = key
	return p
}

// in returns the site's list of the kind, or its only one.
func (k *Kind) in(s *site.Site) reflect.Value {
	return site.Describe(k.path).In(reflect.ValueOf(s).Elem())
}

func (k *Kind) keys(s *site.Site) []string {
	if !k.Many() {
		return []string{""}
	}
	return site.ItemKeys(k.in(s))
}

// add puts an empty part at the end of the site's list.
func (k *Kind) add(s *site.Site) Part {
	list := k.in(s)
	list.Set(reflect.Append(list, reflect.Zero(list.Type().Elem())))
	return k.part(s, "", list.Len()-1)
}
