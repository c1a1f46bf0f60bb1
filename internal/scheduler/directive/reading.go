// Package directive holds what reading and writing job scripts has in common between PBS and Slurm.
package directive

import (
	"cmp"
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Reading is a source as its scheduler would take it, with each fault reported and, where its meaning is plain, read past.
type Reading struct {
	Request  job.Request
	Findings []job.Finding
	// Incomplete says that something the price depends on could not be read, so the request must not be priced.
	Incomplete bool
	// Given holds, for each option of Request, the occurrence that is in force.
	Given []Given
	// Others are the options in force that are no part of Request, and Partial those of which it holds only a part or
	// that a script cannot have. Each is in the words that a command line would give it.
	Others, Partial [][]string
	// Program is what a pasted command runs, as shell code.
	Program string
	// End is the empty span at which new options go. In a script it is the start of a line.
	End job.Span
	// Irregular says that some options are in an old or a foreign form, which a rewrite must replace first.
	Irregular bool
	// Command is the name of the pasted command, or empty for a script.
	Command string
	// Shell is the interpreter that an option chose over the script's first line, such as qsub's -S.
	Shell string
}

// Option is one option of a request, in the words that the portal writes it with.
type Option struct {
	// Key is the name that site rules know the option by.
	Key string
	// Words is the option as a command line would hold it: {"-l", "walltime=08:00:00"}.
	Words []string
}

// Given is where an option stands in a source.
type Given struct {
	Key string
	// Fields are the parts of the request that the option sets.
	Fields []job.Field
	// Span covers the option and its value.
	Span job.Span
	// Others are whole options that share the span and must outlive a change to this one, as in "-l a=1,b=2".
	Others []string
}

// Find returns where the option with that key stands.
func (r Reading) Find(key string) (Given, bool) {
	return job.First(r.Given, func(g Given) bool { return g.Key == key })
}

// LineOf returns the line that sets a field, or 0.
func (r Reading) LineOf(field job.Field) int {
	given, _ := job.First(r.Given, func(g Given) bool { return slices.Contains(g.Fields, field) })
	return given.Span.Line
}

// Howto is the commands that go with a script.
type Howto struct {
	// File is the name to save the script under.
	File                  string
	Submit, Watch, Cancel string
}

// Widest returns the first of the kinds of hardware that has the most models. Asking for it gives up the least.
func Widest(hardware []site.Hardware) site.Hardware {
	return slices.MaxFunc(hardware, func(a, b site.Hardware) int { return cmp.Compare(len(a.Models), len(b.Models)) })
}
