package site

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/job"
)

// Description says all that the portal needs to know of a field, beyond what its Go type says. Each struct of a site has
// a list of them beside it, in the order of its form. Validation, the admins' forms, the words of a diff, the comparison
// with the scheduler, the API and the queue page are all drawn from those lists.
type Description struct {
	// Key is the field's key in the site file.
	Key string
	// Fields describe what a group holds, or what each item of a list of groups holds.
	Fields []Description
	// Only is set for a field that one scheduler has and the other lacks.
	Only Scheduler

	// Refers is set for a field that names other parts of the site. Renaming a part then renames it here too.
	Refers Reference
	// Ordered marks a list of such names whose order matters.
	Ordered bool
	// Choices are the only values allowed. Where the field is optional and has no Blank, leaving it out means the first.
	Choices  []Choice
	spelling spelling
	// Large lifts the ceiling on a count from job.MaxCount to that of 32 bits. Signed also lets it be negative.
	Large, Signed bool
	// namesakes lets items of a list share a name, or leaves that to a rule of its own.
	namesakes bool
	// places is how many decimal places an amount may have, if not job.ChargePlaces.
	places uint8

	// Section starts a new heading in the form.
	Section string
	// Label left empty is the key in words. Help and Blank may hold {unit} and {zone}, which stand for the site's.
	Label, Help string
	// Blank says what an empty field means. A count may be typed as zero only if that is "0".
	Blank string
	// Row words one item of a list of groups, with its keys in braces: "{count} × {type}".
	// Words in square brackets are left out where their key is blank.
	Row string
	// A Listed field has a column in the admins' overview. A Paragraph is long text, and a Fixed field cannot be edited.
	Listed, Paragraph, Fixed bool

	// Says is what the queue page tells users when the field is set. In it, {value} stands for the value, which is
	// counted in Noun if there is one, and {and} or {or} for a list that is joined by that word. It is a badge on a queue
	// or QoS, a sentence among the rules, and "Name: text" on a model's card.
	Says, Noun string
	// PerUser marks a limit on all of a user's jobs together.
	PerUser bool
	// API puts a field of Model, Queue, QoS, Billing or Rate into the API's object for it. Every limit is there anyway.
	API *APIField
	// Setting is where the schedulers hold a count, time or size of a queue or QoS.
	Setting Setting

	// Type and Optional are taken from the struct's field.
	Type     reflect.Type
	Optional bool
	index    []int
}

// Choice is one of a field's allowed values.
type Choice struct{ Value, Label string }

// APIField is how the API shows a field. A Name left empty is the key, with _seconds after a time and _mib after a size.
type APIField struct{ Name, Doc, Example string }

// Setting names a field in each scheduler's configuration, from which it is imported, compared and applied.
type Setting struct {
	// PBS is a queue's attribute. OldPBS held a limit for each user before the form [u:PBS_GENERIC=N] did.
	PBS, OldPBS string
	// Partition is a parameter in slurm.conf. If Inherited, the cluster's value stands in for a partition's.
	Partition string
	Inherited bool
	QoS       QoSColumn
}

// QoSColumn is where sacctmgr shows a figure: under a Heading, and in a list of resources under one Resource. Option sets it.
type QoSColumn struct{ Heading, Resource, Option string }

var wholeSite = bind(Description{Fields: siteFields}, reflect.TypeFor[Site]())

// bind joins descriptions to the fields of a type. It panics unless they match, so that no field can go undescribed.
func bind(d Description, t reflect.Type) Description {
	d.Type = t
	d.Label = cmp.Or(d.Label, strings.ReplaceAll(d.Key, "_", " "))
	if t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if !IsGroup(t) {
		return d
	}
	d.Fields = slices.Clone(d.Fields)
	for member := range t.Fields() {
		key, optional := FileKey(member)
		field := d.Field(key)
		if field == nil {
			panic(fmt.Sprintf("%s.%s has no description with the key %q", t, member.Name, key))
		}
		*field = bind(*field, member.Type)
		field.Optional, field.index = optional, member.Index
	}
	if len(d.Fields) != t.NumField() {
		panic(fmt.Sprintf("%s has more descriptions than fields", t))
	}
	return d
}

// Describe returns the description at a path of keys, such as "queues.limits". The empty path is the whole site.
func Describe(path Path) Description {
	if path == "" {
		return wholeSite
	}
	group := Describe(path.Parent())
	key := strings.TrimPrefix(string(path), string(path.Parent())+".")
	return group.Field(key).within(group)
}

// Field returns the one of Fields that has a key, or nil.
func (d *Description) Field(key string) *Description {
	return job.Find(d.Fields, func(field *Description) bool { return field.Key == key })
}

// Leaves returns Fields with each group replaced by what it holds. Their keys are paths, such as "limits.max_nodes".
func (d Description) Leaves() []Description {
	var leaves []Description
	for _, field := range d.Fields {
		if !IsGroup(field.Type) {
			leaves = append(leaves, field)
			continue
		}
		for _, leaf := range field.Leaves() {
			leaves = append(leaves, leaf.within(field))
		}
	}
	return leaves
}

// within returns the description as it is seen from the struct that holds its group.
func (d Description) within(group Description) Description {
	d.Key = string(Path(group.Key).Child(d.Key))
	d.Only = cmp.Or(d.Only, group.Only)
	d.index = slices.Concat(group.index, d.index)
	return d
}

// In returns the field's value in the struct from which its Key leads.
func (d Description) In(group reflect.Value) reflect.Value { return group.FieldByIndex(d.index) }

// Bounds returns the least and the most that a count may be.
func (d Description) Bounds() (least, most int) {
	if d.Signed {
		return math.MinInt32, math.MaxInt32
	}
	least, most = 1, job.MaxCount
	if d.Optional {
		least = 0
	}
	if d.Large {
		most = math.MaxInt32
	}
	return least, most
}

// Words writes a value that is not a group or a list, as the site file does.
func Words(value reflect.Value) string {
	duration, isDuration := reflect.TypeAssert[time.Duration](value)
	if isDuration {
		return job.FormatDuration(duration)
	}
	return fmt.Sprint(value.Interface())
}
