package sitefile

import (
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// group fills a struct from keys with values.
func (d *decoder) group(line int, n *yaml.Node, v reflect.Value) {
	keys := make([]string, v.NumField())
	optional := make([]bool, v.NumField())
	for i := range keys {
		keys[i], optional[i] = site.FileKey(v.Type().Field(i))
	}
	given := make([]bool, len(keys))
	fill := func(i int, e entry) {
		given[i] = true
		d.value(e.key.Line, e.value, v.Field(i))
		d.refuseZero(e, keys[i], v.Field(i))
	}

	group := v.Addr().Interface()
	var unknown []entry
	for _, e := range d.distinctEntries(n, group) {
		if i := slices.Index(keys, e.key.Value); i >= 0 {
			fill(i, e)
		} else {
			unknown = append(unknown, e)
		}
	}
	for _, e := range unknown {
		name := job.Quote(e.key.Value)
		meant, found := meantKey(e.key.Value, keys)
		switch {
		case n.Style == yaml.FlowStyle && isNull(e.value):
			d.remark(e.key.Line, group, "%s stands alone: inside { }, a comma ends a value and a colon needs a space after it", name)
		case found:
			d.remark(e.key.Line, group, "unknown key %s; did you mean “%s”?", name, meant)
			// Reading it as meant keeps one slip from causing a train of faults.
			if i := slices.Index(keys, meant); !given[i] {
				fill(i, e)
			}
		default:
			d.remark(e.key.Line, group, "unknown key %s; the keys here are %s", name, job.List(keys, "and"))
		}
	}
	for i := range keys {
		if !given[i] && !optional[i] {
			d.refuse(line, v.Field(i).Addr().Interface(), "is missing")
		}
	}
}

// meantKey also takes a key that lacks a word, as walltime does beside max_walltime, if only one key fits.
func meantKey(written string, keys []string) (string, bool) {
	if key, found := site.Nearest(written, keys); found {
		return key, true
	}
	longer := slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		return !strings.HasSuffix(key, "_"+written) && !strings.HasPrefix(key, written+"_")
	})
	if len(longer) != 1 {
		return "", false
	}
	return longer[0], true
}

// refuseZero catches a written 0 that the site would take as "left out", which is not what its writer means.
func (d *decoder) refuseZero(e entry, key string, v reflect.Value) {
	if !v.IsZero() || len(d.refusals) > 0 && d.refusals[len(d.refusals)-1].field == v.Addr().Interface() {
		return
	}
	switch {
	case strings.HasPrefix(key, "max_"):
		d.refuse(e.key.Line, v.Addr().Interface(), "cannot be zero; to set no limit, leave it out")
	case slices.Contains([]string{"per", "per_memory", "vnodes", "sockets", "threads_per_core"}, key):
		d.refuse(e.key.Line, v.Addr().Interface(), "cannot be zero")
	}
}
