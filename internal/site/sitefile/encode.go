package sitefile

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"

	"gpuportal/internal/site"
)

// lineWidth is roughly how much text a group or list may hold and still be written on one line.
const lineWidth = 90

// Marshal writes the site file that Parse reads back as s. Sites that say the same give the same bytes.
func Marshal(s *site.Site) ([]byte, error) {
	out := bytes.NewBufferString(fmt.Sprintf("format: %d\n", format))
	for entry := range slices.Chunk(encode(reflect.ValueOf(*s)).Content, 2) {
		if section := entry[1]; section.Kind != yaml.ScalarNode {
			out.WriteByte('\n')
			for _, part := range section.Content {
				foldShort(part)
			}
		}
		encoder := yaml.NewEncoder(out)
		encoder.SetIndent(2)
		if err := encoder.Encode(&yaml.Node{Kind: yaml.MappingNode, Content: entry}); err != nil {
			return nil, err
		}
		if err := encoder.Close(); err != nil {
			return nil, err
		}
	}
	return out.Bytes(), nil
}

func encode(v reflect.Value) *yaml.Node {
	switch {
	case v.Type() == reflect.TypeFor[site.Statuses]():
		statuses, _ := reflect.TypeAssert[site.Statuses](v)
		n := &yaml.Node{Kind: yaml.MappingNode}
		for _, path := range slices.Sorted(maps.Keys(statuses)) {
			n.Content = append(n.Content, text(string(path)), text(string(statuses[path])))
		}
		return n
	case site.IsGroup(v.Type()):
		return encodeGroup(v)
	case v.Kind() == reflect.Slice:
		n := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range v.Seq2() {
			n.Content = append(n.Content, encode(item))
		}
		return n
	case v.Kind() == reflect.String:
		return text(v.String())
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: site.Words(v)}
}

func encodeGroup(v reflect.Value) *yaml.Node {
	n := &yaml.Node{Kind: yaml.MappingNode}
	for field, value := range v.Fields() {
		key, optional := site.FileKey(field)
		if optional && value.IsZero() {
			continue
		}
		if child := encode(value); !optional || child.Kind == yaml.ScalarNode || len(child.Content) > 0 {
			n.Content = append(n.Content, text(key), child)
		}
	}
	return n
}

// text is quoted where YAML would take it for something else, such as null.
func text(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
}

// foldShort puts each group or list that fits on one line there, and returns the width that n would take.
func foldShort(n *yaml.Node) int {
	width := len(n.Value) + len(", ")
	for _, child := range n.Content {
		width += foldShort(child)
	}
	if n.Kind != yaml.ScalarNode && width <= lineWidth {
		n.Style = yaml.FlowStyle
	}
	return width
}
