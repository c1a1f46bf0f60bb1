package job

import (
	"fmt"
	"slices"
)

// Severity says how much a finding matters.
type Severity string

// An error means that the job is refused or never runs. A warning means that it runs, but maybe not as meant.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Compare puts errors first, then warnings, then notes.
func (s Severity) Compare(other Severity) int {
	order := []Severity{Error, Warning, Note}
	return slices.Index(order, s) - slices.Index(order, other)
}

// Field names the part of a request that a finding is about.
type Field string

// The fields. On PBS the first six all stand in the select statement.
const (
	FieldHardware    Field = "hardware"
	FieldNodes       Field = "nodes"
	FieldTasks       Field = "tasks"
	FieldCPUs        Field = "cpus"
	FieldGPUs        Field = "gpus"
	FieldMemory      Field = "memory"
	FieldArrangement Field = "arrangement"
	FieldSharing     Field = "sharing"
	FieldQueue       Field = "queue"
	FieldQoS         Field = "qos"
	FieldWalltime    Field = "walltime"
	FieldArray       Field = "array"
	FieldName        Field = "name"
	FieldProject     Field = "project"
	FieldMail        Field = "mail"
	FieldCommand     Field = "command"
)

// Finding is one thing that a user should know about a request.
type Finding struct {
	Severity Severity
	Code     Code
	// Message is whole sentences, with the numbers that clash and a way out.
	Message string
	// Brief is the message in three or four words, where a list needs it: "2 h at most".
	Brief string
	Field Field
	// Chunk is the index of the select term that Field belongs to.
	Chunk int
	// Line counts from 1, and is 0 when no line of a script is at fault.
	Line int
	// Fixes are in order of preference. An estimate keeps those that it finds to work, and puts any that shrink the job last.
	Fixes []Fix
}

// Fix removes a finding by edits of the text, by a changed request, or by both in that order.
type Fix struct {
	// Label is an order of a few words: "Use 16 cores".
	Label   string
	Request *Request
	Edits   []Edit
	// Optional marks a choice that only the user can make, which fixing everything leaves alone.
	Optional bool
}

// Errorf returns an error finding.
func Errorf(code Code, field Field, format string, args ...any) Finding {
	return Finding{Severity: Error, Code: code, Field: field, Message: fmt.Sprintf(format, args...)}
}

// Warnf returns a warning.
func Warnf(code Code, field Field, format string, args ...any) Finding {
	return Finding{Severity: Warning, Code: code, Field: field, Message: fmt.Sprintf(format, args...)}
}

// Notef returns a note.
func Notef(code Code, field Field, format string, args ...any) Finding {
	return Finding{Severity: Note, Code: code, Field: field, Message: fmt.Sprintf(format, args...)}
}

// OnLine returns f placed on a line of the script.
func (f Finding) OnLine(line int) Finding {
	f.Line = line
	return f
}

// OnChunk returns f placed on a select term.
func (f Finding) OnChunk(index int) Finding {
	f.Chunk = index
	return f
}

// WithChange returns f with one more fix, which changes the request.
func (f Finding) WithChange(label string, r Request, change func(*Request)) Finding {
	changed := r.With(change)
	return f.WithFix(Fix{Label: label, Request: &changed})
}

// WithChoice is WithChange for a fix that only the user can choose.
func (f Finding) WithChoice(label string, r Request, change func(*Request)) Finding {
	changed := r.With(change)
	return f.WithFix(Fix{Label: label, Request: &changed, Optional: true})
}

// WithEdits returns f with one more fix, which edits the text.
func (f Finding) WithEdits(label string, edits ...Edit) Finding {
	return f.WithFix(Fix{Label: label, Edits: edits})
}

// WithFix returns f with one more fix.
func (f Finding) WithFix(fix Fix) Finding {
	f.Fixes = append(slices.Clip(f.Fixes), fix)
	return f
}

// HasError reports whether any finding is an error.
func HasError(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Severity == Error })
}
