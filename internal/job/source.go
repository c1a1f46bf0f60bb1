package job

import (
	"cmp"
	"slices"
)

// Source is a request as its user wrote it.
type Source struct {
	// Script is a job script, or a whole submit command as it was pasted.
	Script string
	// Args are options from the command line. They override the script.
	Args []string
	// Env and Modules are the submitting shell's variables, each as NAME=value, and what it has loaded. No edit changes them.
	Env, Modules []string
}

// Equal reports whether two sources have the same text and arguments.
func (s Source) Equal(other Source) bool {
	return s.Script == other.Script && slices.Equal(s.Args, other.Args)
}

// Origin says where in a Source something stands, and so how it must be quoted.
type Origin int

// The origins.
const (
	InDirective Origin = iota
	InCommand
	InArgs
)

// Span is a stretch of a Source: bytes of Script or, for InArgs, elements of Args.
type Span struct {
	In         Origin
	Start, End int
	// Line is where the span starts, from 1, or 0 for InArgs.
	Line int
}

// Through returns the span from the start of s to the end of last.
func (s Span) Through(last Span) Span {
	s.End = last.End
	return s
}

// Edit replaces a span: with Text in the script, or with Args among the arguments.
type Edit struct {
	Span Span
	Text string
	Args []string
}

// Apply returns the source after edits, whose spans must not overlap.
func (s Source) Apply(edits []Edit) Source {
	ordered := slices.SortedStableFunc(slices.Values(edits), func(a, b Edit) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	var script []byte
	var args []string
	scriptDone, argsDone := 0, 0
	for _, e := range ordered {
		if e.Span.In == InArgs {
			args = append(append(args, s.Args[argsDone:e.Span.Start]...), e.Args...)
			argsDone = e.Span.End
		} else {
			script = append(append(script, s.Script[scriptDone:e.Span.Start]...), e.Text...)
			scriptDone = e.Span.End
		}
	}
	s.Script, s.Args = string(script)+s.Script[scriptDone:], append(args, s.Args[argsDone:]...)
	return s
}
