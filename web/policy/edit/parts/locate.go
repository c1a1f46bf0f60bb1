package parts

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"gpuportal/internal/site"
	"gpuportal/web/link"
)

// place is a path taken apart. Its part is a Blank if the path is that of a whole list, or of a part that the site lacks.
type place struct {
	part Part
	// inside is the rest of the path.
	inside string
}

func locate(s *site.Site, path site.Path) place {
	kind := &basics
	for _, k := range Kinds {
		if k.path.Covers(path) && len(k.path) > len(kind.path) {
			kind = k
		}
	}
	rest := below(kind.path, path)
	keys := kind.keys(s)
	if !kind.Many() {
		return place{kind.part(s, "", 0), rest}
	}
	// A name may hold dots, so the longest one that fits is meant.
	for key := site.Path(rest); key != ""; key = key.Parent() {
		if at := slices.Index(keys, string(key)); at >= 0 {
			return place{kind.part(s, string(key), at), below(key, site.Path(rest))}
		}
	}
	missing := kind.Blank(s)
	missing.Key = rest
	return place{part: missing}
}

func below(top, path site.Path) string {
	return strings.TrimPrefix(strings.TrimPrefix(string(path), string(top)), ".")
}

// field returns the field that holds the place, or else the first one in the group that it names.
func (at place) field() (Field, bool) {
	if f, found := at.part.Field(at.inside); found {
		return f, true
	}
	for _, f := range at.part.Fields() {
		if site.Path(at.inside).Covers(site.Path(f.Name)) {
			return f, true
		}
	}
	return Field{}, false
}

// Label words a path: "normal · longest wall time". For a part that has been removed, give the site that had it.
func Label(s *site.Site, path site.Path) string {
	at := locate(s, path)
	p := at.part
	switch {
	case p.Kind.Many() && p.Key == "":
		return p.Kind.Title
	case at.inside == "":
		return Capital(p.Title())
	}
	words := []string{Capital(p.Title())}
	if p.Kind == &queues || p.Kind == &models {
		words[0] = p.Name()
	}
	f, found := p.Field(at.inside)
	if !found {
		return words[0] + " · " + strings.ReplaceAll(at.inside, "_", " ")
	}
	rate, term := at.pricedTerm()
	if term != nil {
		return words[0] + " · price an hour" + pricedThing(rate, *term)
	}
	return strings.Join(append(append(words, f.Label), f.entry(at.inside)...), " · ")
}

// pricedTerm returns the term whose price the place is, with its rate, or nil.
func (at place) pricedTerm() (*site.Rate, *site.Term) {
	rate, isRate := at.part.item.(*site.Rate)
	for i := 0; isRate && i < len(rate.Terms); i++ {
		if at.inside == "terms.#"+strconv.Itoa(i+1)+".price" {
			return rate, &rate.Terms[i]
		}
	}
	return nil, nil
}

// entry words what a path names inside a list: an item, and perhaps one of its columns.
func (f Field) entry(inside string) []string {
	item := below(site.Path(f.Name), site.Path(inside))
	if item == "" {
		return nil
	}
	var column []string
	for _, c := range f.Columns {
		if rest, cut := strings.CutSuffix(item, "."+c.Name); cut {
			item, column = rest, []string{c.Label}
			break
		}
	}
	if place, unnamed := strings.CutPrefix(item, "#"); unnamed {
		item = "row " + strings.NewReplacer(".", " · ", "_", " ").Replace(place)
	}
	return append([]string{item}, column...)
}

// Address leads to the form and field for a path, such as a site.FieldError's, or else to its kind in the overview.
func Address(s *site.Site, path site.Path) string {
	at := locate(s, path)
	if at.part.IsNew() {
		return link.PolicyKind(s.ID, at.part.Kind.Slug)
	}
	address := link.EditPart(s.ID, at.part.Kind.Slug, at.part.Key)
	if f, found := at.field(); found {
		address += "#" + f.ID()
	}
	return address
}

// ID is that of the field's control in a page.
func (f Field) ID() string { return strings.ReplaceAll(f.Name, ".", "-") }

// Capital starts a label as a heading does. It is not for names, whose case matters.
func Capital(label string) string {
	_, size := utf8.DecodeRuneInString(label)
	return strings.ToUpper(label[:size]) + label[size:]
}
