package parts

import (
	"reflect"
	"slices"

	"gpuportal/internal/site"
)

// Part is one queue, one model or the like, in the site that it was found in.
type Part struct {
	Kind *Kind
	Key  string

	site     *site.Site
	index    int
	item     any
	sections []Section
}

// newPart draws the fields of an item from their descriptions, but for those that are another kind's.
func newPart(k *Kind, s *site.Site, item reflect.Value, index int) Part {
	p := Part{Kind: k, site: s, index: index, item: item.Addr().Interface()}
	for _, d := range site.Describe(k.path).Leaves() {
		path := k.path.Child(d.Key)
		otherKinds := slices.ContainsFunc(Kinds, func(other *Kind) bool { return len(other.path) > len(k.path) && other.path.Covers(path) })
		if otherKinds || d.Type == reflect.TypeFor[site.Statuses]() {
			continue
		}
		if len(p.sections) == 0 || d.Section != "" && d.Section != p.sections[len(p.sections)-1].Title {
			p.sections = append(p.sections, Section{Title: d.Section})
		}
		section := &p.sections[len(p.sections)-1]
		section.Fields = append(section.Fields, p.fieldFor(d, d.In(item)))
	}
	return p
}

// IsNew reports whether the part is a Blank.
func (p Part) IsNew() bool { return p.index < 0 }

// Path is where the site file has the part.
func (p Part) Path() site.Path {
	if p.Key == "" {
		return p.Kind.path
	}
	return p.Kind.path.Child(p.Key)
}

// PathOf is where the site file has one of the part's fields.
func (p Part) PathOf(f Field) site.Path { return p.Path().Child(f.Name) }

// Sections returns the fields that the site's scheduler has, and any others that are set and so need clearing.
func (p Part) Sections() []Section {
	var shown []Section
	for _, s := range p.sections {
		s.Fields = slices.DeleteFunc(slices.Clone(s.Fields), func(f Field) bool {
			return f.scheduler != "" && f.scheduler != p.site.Scheduler && len(f.Value()) == 0
		})
		if len(s.Fields) > 0 {
			shown = append(shown, s)
		}
	}
	return shown
}

// Fields returns those of all the Sections.
func (p Part) Fields() []Field {
	var fields []Field
	for _, s := range p.Sections() {
		fields = append(fields, s.Fields...)
	}
	return fields
}

// Field returns the field with a name, or that holds a path inside the part, of whichever scheduler.
func (p Part) Field(name string) (Field, bool) {
	for _, s := range p.sections {
		if at := slices.IndexFunc(s.Fields, func(f Field) bool { return site.Path(f.Name).Covers(site.Path(name)) }); at >= 0 {
			return s.Fields[at], true
		}
	}
	return Field{}, false
}

// Name tells the part from others of its kind.
func (p Part) Name() string {
	switch item := p.item.(type) {
	case *site.Queue:
		if item.Server != "" && hasNamesake(p.site, item) {
			return item.Name + " on " + item.Server
		} else if item.Name != "" {
			return item.Name
		}
	case *site.Rate:
		if !p.IsNew() {
			return rateName(item)
		}
	}
	return p.Key
}

// Title names the part with its kind: "queue long".
func (p Part) Title() string {
	if !p.Kind.Many() {
		return p.Kind.Title
	}
	if p.Kind == &rates {
		return "rate for " + p.Name()
	}
	return p.Kind.Noun + " " + p.Name()
}

// Raise moves the part one place up its list.
func (p Part) Raise() { reflect.Swapper(p.Kind.in(p.site).Interface())(max(0, p.index-1), p.index) }

// Retire takes the part out of its site.
func (p Part) Retire() {
	list := p.Kind.in(p.site)
	list.Set(reflect.AppendSlice(list.Slice(0, p.index), list.Slice(p.index+1, list.Len())))
}

func hasNamesake(s *site.Site, q *site.Queue) bool {
	return slices.ContainsFunc(s.Queues, func(other site.Queue) bool { return other.Name == q.Name && other.Server != q.Server })
}
