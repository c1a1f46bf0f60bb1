// Package setting holds what reading and writing a scheduler's configuration have in common between PBS and Slurm.
package setting

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Key is a figure of a queue or QoS that a scheduler holds too. It is the figure's path in the site file.
type Key string

// These are the keys that some code treats specially. The others are known only from their descriptions.
const (
	MaxWalltime Key = "limits.max_walltime"
	MinNodes    Key = "limits.min_nodes"
	MaxNodes    Key = "limits.max_nodes"
	MinChunks   Key = "limits.min_chunks"
	MaxChunks   Key = "limits.max_chunks"
	MaxGPUs     Key = "limits.max_gpus"
	// NoGPUs is a ceiling of 0 in the setting of MaxGPUs, where a site's 0 would mean no limit.
	NoGPUs            Key = "limits.no_gpus"
	DefaultMemPerCPU  Key = "defaults.memory_per_cpu"
	DefaultMemPerNode Key = "defaults.memory_per_node"
	Priority          Key = "priority"
	Closed            Key = "closed"
	Stopped           Key = "stopped"
	AdminsOnly        Key = "admins_only"
	Default           Key = "default"
)

var queueFields = site.Describe("queues").Leaves()

// Keys lists every key, in the order in which they are shown: each field whose description names a setting, and the flags.
var Keys = func() []Key {
	var keys []Key
	for _, d := range queueFields {
		if d.Setting != (site.Setting{}) && Key(d.Key) != Priority {
			keys = append(keys, Key(d.Key))
		}
	}
	return append(keys, NoGPUs, Priority, Closed, Stopped, AdminsOnly, NeedsReservation, Default)
}()

// Description returns what the site says of the figure. It is empty for a key that this portal does not know.
func (k Key) Description() site.Description {
	d, _ := job.First(queueFields, func(d site.Description) bool { return d.Key == string(k) })
	return d
}

// In returns the key under which a queue has the figure. PBS has no limit on hosts, so where a queue limits hosts and
// not chunks, PBS's limit on chunks stands in for that.
func (k Key) In(q *site.Queue) Key {
	switch l := &q.Limits; {
	case k == MinChunks && l.MinChunks == 0 && l.MinNodes > 0:
		return MinNodes
	case k == MaxChunks && l.MaxChunks == 0 && l.MaxNodes > 0:
		return MaxNodes
	}
	return k
}

// IsMinimum reports whether the key is a floor and not a ceiling.
func (k Key) IsMinimum() bool { return strings.HasPrefix(string(k), "limits.min_") }

// Of returns a queue's figure: seconds, bytes, a count, 1 for true, or which choice it is, from 1. Zero is not set.
func (k Key) Of(q *site.Queue) int64 {
	figure := k.Description().In(reflect.ValueOf(q).Elem())
	switch k.Kind() {
	case YesOrNo:
		return Flag(figure.Bool())
	case OneOf:
		return int64(1 + slices.IndexFunc(k.Description().Choices, func(c site.Choice) bool { return c.Value == figure.String() }))
	case Seconds:
		return figure.Int() / int64(time.Second)
	default:
		return figure.Int()
	}
}

// Set is the reverse of Of. It ignores a key that this portal does not know.
func (k Key) Set(q *site.Queue, value int64) {
	figure := k.Description().In(reflect.ValueOf(q).Elem())
	switch {
	case !slices.Contains(Keys, k):
	case k.Kind() == YesOrNo:
		figure.SetBool(value != 0)
	case k.Kind() == OneOf:
		figure.SetString(k.Choice(value))
	case k.Kind() == Seconds:
		figure.SetInt(value * int64(time.Second))
	default:
		figure.SetInt(value)
	}
}

// Choice returns the word that a value of a OneOf key stands for, which is empty for 0.
func (k Key) Choice(value int64) string {
	if value == 0 {
		return ""
	}
	return k.Description().Choices[value-1].Value
}

// Kind says what a key's values count.
type Kind int

// The kinds.
const (
	Count Kind = iota
	Seconds
	Bytes
	YesOrNo
	OneOf
)

// Kind returns what the key's values count.
func (k Key) Kind() Kind {
	d := k.Description()
	if d.Choices != nil {
		return OneOf
	}
	switch d.Type {
	case reflect.TypeFor[time.Duration]():
		return Seconds
	case reflect.TypeFor[job.Size]():
		return Bytes
	case reflect.TypeFor[bool]():
		return YesOrNo
	}
	return Count
}

// Holds reports whether a site can hold the value.
func (k Key) Holds(value int64) bool {
	switch kind := k.Kind(); {
	case kind == Count:
		least, most := k.Description().Bounds()
		return value >= int64(least) && value <= int64(most)
	case value <= 0:
		return value == 0
	case kind == OneOf:
		return value <= int64(len(k.Description().Choices))
	case kind == Seconds:
		return value <= int64(job.MaxWalltime/time.Second)
	case kind == Bytes:
		return value >= int64(job.MiB) && value <= int64(site.LargestSize)
	}
	return value == 1
}

// Describe words a value for people.
func (k Key) Describe(value int64) string {
	switch kind := k.Kind(); {
	case kind == YesOrNo:
		return [...]string{"no", "yes"}[Flag(value != 0)]
	case value == 0:
		return "none"
	case kind == OneOf:
		return k.Choice(value)
	case kind == Seconds:
		return job.FormatDuration(time.Duration(value) * time.Second)
	case kind == Bytes:
		return job.Size(value).String()
	}
	return job.Number(int(value))
}

// Flag is the value of a YesOrNo key.
func Flag(yes bool) int64 {
	if yes {
		return 1
	}
	return 0
}

// AsQueue lets keys read and set a QoS, whose figures are some of a queue's.
func AsQueue(qos site.QoS) *site.Queue {
	return &site.Queue{Name: qos.Name, Priority: qos.Priority, Limits: qos.Limits}
}

// Figure is a key, with the settings in which schedulers hold it.
type Figure struct {
	Key Key
	site.Setting
	// PerUser marks a limit on all the jobs of one user.
	PerUser bool
}

// Figures returns those whose settings pass a test, in the order of Keys.
func Figures(keep func(site.Setting) bool) []Figure {
	var figures []Figure
	for _, key := range Keys {
		if d := key.Description(); keep(d.Setting) {
			figures = append(figures, Figure{key, d.Setting, d.PerUser})
		}
	}
	return figures
}
