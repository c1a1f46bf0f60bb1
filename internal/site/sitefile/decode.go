package sitefile

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// maxValues bounds the work on a small file whose aliases multiply or refer to themselves.
const maxValues = 50_000

// decoder fills a site from YAML. It knows a field by a pointer to it, since a field's path hangs on names that may
// come later in the file.
type decoder struct {
	site         *site.Site
	lines        map[any]int
	statusLines  map[site.Path]int
	refusals     []refusal
	valuesLeft   int
	overflowLine int
}

type refusal struct {
	line    int
	field   any
	message string
	// unread means that the field was left empty, so validation has nothing to add about it.
	unread bool
}

func newDecoder(s *site.Site, mostValues int) *decoder {
	return &decoder{site: s, valuesLeft: mostValues, lines: make(map[any]int), statusLines: make(map[site.Path]int)}
}

func (d *decoder) remark(line int, field any, format string, args ...any) {
	d.refusals = append(d.refusals, refusal{line, field, fmt.Sprintf(format, args...), false})
}

func (d *decoder) refuse(line int, field any, format string, args ...any) {
	d.refusals = append(d.refusals, refusal{line, field, fmt.Sprintf(format, args...), true})
}

// follow resolves an alias, and returns nil once the file has had its share of values.
func (d *decoder) follow(n *yaml.Node) *yaml.Node {
	d.valuesLeft--
	if d.valuesLeft < 0 {
		d.overflowLine = cmp.Or(d.overflowLine, n.Line)
		return nil
	}
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func (d *decoder) value(line int, n *yaml.Node, v reflect.Value) {
	n = d.follow(n)
	if n == nil {
		return
	}
	field := v.Addr().Interface()
	d.lines[field] = line
	isList := v.Kind() == reflect.Slice
	isMap := v.Kind() == reflect.Map
	switch {
	case !isList && !isMap && !site.IsGroup(v.Type()):
		if err := readScalar(n, v); err != nil {
			d.refuse(line, field, "%s", err)
		}
	case isList && n.Kind == yaml.SequenceNode:
		d.list(line, n, v)
	case isList && !isNull(n):
		d.refuse(line, field, "must be a list: put it in [ ], or start each entry with “- ”")
	case isList:
	case n.Kind != yaml.MappingNode && !isNull(n):
		d.refuse(line, field, "must be keys with values, not %s", describe(n))
	case isMap:
		d.statuses(n)
	default:
		d.group(line, n, v)
	}
}

func (d *decoder) list(line int, n *yaml.Node, v reflect.Value) {
	switch count := len(n.Content); {
	case count > site.LongestList:
		d.refuse(line, v.Addr().Interface(), "has %s entries, and the portal's limit is %s", job.Number(count), job.Number(site.LongestList))
	case count > 0:
		v.Set(reflect.MakeSlice(v.Type(), count, count))
		for i, item := range n.Content {
			d.value(item.Line, item, v.Index(i))
		}
	}
}

func (d *decoder) statuses(n *yaml.Node) {
	for _, e := range d.distinctEntries(n, &d.site.Statuses) {
		if e.value.Kind != yaml.ScalarNode || len(e.key.Value)+len(e.value.Value) > site.LongestText {
			d.remark(e.key.Line, &d.site.Statuses, "each entry is a path and a word, such as “models.big.cores: assumed”")
			continue
		}
		if d.site.Statuses == nil {
			d.site.Statuses = make(site.Statuses)
		}
		path := site.Path(e.key.Value)
		d.site.Statuses[path] = site.Status(e.value.Value)
		d.statusLines[site.StatusPath(path)] = e.key.Line
	}
}

type entry struct{ key, value *yaml.Node }

// distinctEntries reports repeated keys, and adds what "<<" merges in without overriding any.
func (d *decoder) distinctEntries(n *yaml.Node, group any) []entry {
	all := make([]entry, 0, len(n.Content)/2)
	firstLines := make(map[string]int)
	var merged []*yaml.Node
	for key, value := range entries(n) {
		value = d.follow(value)
		if value == nil {
			return nil
		}
		if first, repeated := firstLines[key.Value]; repeated {
			d.remark(key.Line, group, "%s is given twice: first on line %d", job.Quote(key.Value), first)
			continue
		}
		firstLines[key.Value] = key.Line
		switch {
		case key.Value != "<<":
			all = append(all, entry{key, value})
		case value.Kind == yaml.SequenceNode:
			merged = value.Content
		default:
			merged = []*yaml.Node{value}
		}
	}
	for _, source := range merged {
		source = d.follow(source)
		if source == nil {
			return nil
		}
		if source.Kind != yaml.MappingNode {
			d.remark(firstLines["<<"], group, "<< merges keys with values, not %s", describe(source))
			continue
		}
		all = append(all, slices.DeleteFunc(d.distinctEntries(source, group), func(e entry) bool {
			_, given := firstLines[e.key.Value]
			firstLines[e.key.Value] = e.key.Line
			return given
		})...)
	}
	return all
}

func describe(n *yaml.Node) string {
	switch n.Kind {
	case yaml.SequenceNode:
		return "a list"
	case yaml.MappingNode:
		return "keys with values"
	default:
		return job.Quote(n.Value)
	}
}
