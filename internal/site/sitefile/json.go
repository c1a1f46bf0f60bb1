package sitefile

import (
	"encoding/json"
	"math"
	"reflect"

	"go.yaml.in/yaml/v3"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// MarshalJSON writes a site as JSON, with the keys and values of its site file.
func MarshalJSON(s *site.Site) ([]byte, error) {
	return json.Marshal(jsonNode{encode(reflect.ValueOf(*s))})
}

// ParseJSON reads what MarshalJSON wrote. It applies neither validation nor the limits on a file's size, because a
// revision that was once published must always open.
func ParseJSON(data []byte) (*site.Site, error) {
	root, faults := parseYAML(data)
	if faults != nil {
		return nil, faults
	}
	s := &site.Site{}
	d := newDecoder(s, math.MaxInt)
	d.value(root.Line, root, reflect.ValueOf(s).Elem())
	if len(d.refusals) > 0 {
		return nil, d.faults(nil)
	}
	return s, nil
}

type jsonNode struct{ *yaml.Node }

// MarshalJSON writes a decimal as text, so that no reader takes it for a float and loses digits.
func (n jsonNode) MarshalJSON() ([]byte, error) {
	switch n.ShortTag() {
	case "!!map":
		object := make(map[string]jsonNode)
		for key, value := range entries(n.Node) {
			object[key.Value] = jsonNode{value}
		}
		return json.Marshal(object)
	case "!!seq":
		return json.Marshal(job.Each(n.Content, func(item *yaml.Node) jsonNode { return jsonNode{item} }))
	case "!!int", "!!bool":
		return []byte(n.Value), nil
	default:
		return json.Marshal(n.Value)
	}
}
