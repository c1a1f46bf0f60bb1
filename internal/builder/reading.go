package builder

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gpuportal/internal/job"
)

// The longest texts that the form takes, in characters. They keep its address within what browsers and proxies pass on.
const (
	MaxText = 250
	MaxCode = 4_000
)

// Slot is one field of the form. Row counts from 0, and is 0 for a field that is not in a row.
type Slot struct {
	Key Key
	Row int
}

// Reading is what the builder made of a field.
type Reading struct {
	// Echo says how the text was understood, and Default what a blank stands for.
	Echo, Default string
	// Fault says why the text cannot be read, and Refusal why the site would not run what it asks for.
	Fault, Refusal string
}

// Reading returns what was made of a field.
func (j *Job) Reading(key Key, row int) Reading { return j.readings[Slot{key, row}] }

// Faults returns the fields that stand in the way of an estimate.
func (j *Job) Faults() []Slot {
	var slots []Slot
	for slot, reading := range j.readings {
		if reading.Fault != "" && slot.Key != KeyExpected && slot.Key != KeyBudget {
			slots = append(slots, slot)
		}
	}
	slices.SortFunc(slots, func(a, b Slot) int { return cmp.Or(cmp.Compare(a.Row, b.Row), cmp.Compare(a.Key, b.Key)) })
	return slots
}

func (j *Job) note(slot Slot, change func(*Reading)) {
	reading := j.readings[slot]
	change(&reading)
	j.readings[slot] = reading
}

func (j *Job) echo(slot Slot, text string) { j.note(slot, func(r *Reading) { r.Echo = text }) }

// fault keeps a field's first fault, as a sentence.
func (j *Job) fault(slot Slot, message string) {
	first, size := utf8.DecodeRuneInString(message)
	j.note(slot, func(r *Reading) { r.Fault = cmp.Or(r.Fault, string(unicode.ToUpper(first))+message[size:]+".") })
}

func (j *Job) checkLengths() {
	check := func(f field, row int) {
		longest := MaxText
		if f.key == KeySetup || f.key == KeyCommand || f.key == KeyOptions {
			longest = MaxCode
		}
		if n := utf8.RuneCountInString(*f.text); n > longest {
			j.fault(Slot{f.key, row}, fmt.Sprintf("this has %s characters, over the limit of %s", job.Number(n), job.Number(longest)))
		}
	}
	for _, f := range j.Form.fields() {
		check(f, 0)
	}
	for i := range j.Form.Rows {
		for _, f := range j.Form.Rows[i].fields() {
			check(f, i)
		}
	}
}

// parsed reads a field that is not blank, and records any fault.
func parsed[T any](j *Job, slot Slot, text string, parse func(string) (T, error)) (value T, ok bool) {
	if blank(text) || j.readings[slot].Fault != "" {
		return value, false
	}
	value, err := parse(text)
	if err != nil {
		j.fault(slot, err.Error())
	}
	return value, err == nil
}

// count reads a whole number, or gives fallback for a blank or a fault. Where blanks are omitted, it gives zero for them.
func (j *Job) count(slot Slot, text string, least, fallback int) int {
	if j.OmitsBlanks() {
		fallback = 0
	} else {
		j.note(slot, func(r *Reading) { r.Default = job.Number(fallback) })
	}
	n, ok := parsed(j, slot, text, func(text string) (int, error) { return job.ParseCount(text, least) })
	if !ok {
		return fallback
	}
	return n
}

// memory reads a size, in which a bare number is GB. A fallback of zero leaves a blank to the scheduler.
func (j *Job) memory(slot Slot, text string, fallback job.Size) job.Optional[job.Size] {
	if j.OmitsBlanks() {
		fallback = 0
	}
	if fallback > 0 {
		j.note(slot, func(r *Reading) { r.Default = fallback.String() })
	}
	size, ok := parsed(j, slot, text, func(text string) (job.Size, error) { return job.ParseSizeIn(text, job.GiB) })
	switch {
	case !ok:
		return job.Optional[job.Size]{Value: fallback, Set: fallback > 0}
	case size == 0:
		j.fault(slot, "a job needs some memory: leave this blank for a fair share")
	}
	return job.Some(size.RoundUp(job.MiB))
}

// choose reads a field that has fixed values, of which the first stands for a blank.
func choose[T ~string](j *Job, key Key, text string, values ...T) T {
	if slices.Contains(values, T(text)) {
		return T(text)
	}
	if text != "" {
		j.fault(Slot{Key: key}, job.Quote(text)+" is not one of the choices here")
	}
	return values[0]
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }

var keyOfField = map[job.Field]Key{
	job.FieldNodes: KeyNodes, job.FieldGPUs: KeyGPUs, job.FieldCPUs: KeyCPUs, job.FieldMemory: KeyMem, job.FieldTasks: KeyTasks,
	job.FieldArrangement: KeyLayout, job.FieldWalltime: KeyTime, job.FieldArray: KeyArray,
	job.FieldName: KeyName, job.FieldProject: KeyProject, job.FieldMail: KeyMail, job.FieldCommand: KeyCommand,
}

// SlotOf returns the field of the form that a finding is about, if it has one.
func (j *Job) SlotOf(f job.Finding) (Slot, bool) {
	key, known := keyOfField[f.Field]
	return Slot{key, f.Chunk}, known && j.Asks(key)
}

// attachFindings puts each error of the estimate beside the field that causes it.
func (j *Job) attachFindings() {
	for _, f := range j.Estimate.Findings {
		if slot, known := j.SlotOf(f.Finding); known && f.Severity == job.Error {
			j.note(slot, func(r *Reading) { r.Refusal = cmp.Or(r.Refusal, f.Message) })
		}
	}
}
