package directive

import (
	"regexp"
	"strings"

	"gpuportal/internal/job"
)

// Word is one word of a directive or command line, with its quotes taken off.
type Word struct {
	Text string
	Span job.Span
}

// Args returns command-line arguments as words.
func Args(args []string) []Word {
	words := make([]Word, len(args))
	for i, arg := range args {
		words[i] = Word{arg, job.Span{In: job.InArgs, Start: i, End: i + 1}}
	}
	return words
}

// Texts returns the text of each word.
func Texts(words []Word) []string {
	return job.Each(words, func(word Word) string { return word.Text })
}

// Replace returns the edit that puts words in the place of a span.
func Replace(span job.Span, words ...string) job.Edit {
	if span.In == job.InArgs {
		return job.Edit{Span: span, Args: words}
	}
	return job.Edit{Span: span, Text: Join(span.In, words...)}
}

// Remove returns the edit that deletes a span and the blanks before it, or its whole line if only the prefix would be left.
func Remove(script string, span job.Span) job.Edit {
	if span.In == job.InArgs {
		return job.Edit{Span: span}
	}
	// The blank stays where the next word follows without one of its own.
	if next := script[span.End:]; next == "" || strings.IndexByte(" \t\r\n", next[0]) >= 0 {
		span.Start = len(strings.TrimRight(script[:span.Start], " \t"))
	}
	start := strings.LastIndexByte(script[:span.Start], '\n') + 1
	after, _, ended := strings.Cut(script[span.End:], "\n")
	before := strings.TrimSpace(script[start:span.Start])
	if rest := strings.TrimSpace(after); span.In == job.InDirective && bareDirective.MatchString(before) && (rest == "" || rest[0] == '#') {
		span.Start, span.End = start, span.End+len(after)
		if ended {
			span.End++
		}
	}
	return job.Edit{Span: span}
}

var bareDirective = regexp.MustCompile(`^#[A-Z]+$`)

var (
	variable    = regexp.MustCompile("\\$(\\{[^}]*\\}|\\([^)]*\\)|\\w+)|`[^`]*`")
	placeholder = regexp.MustCompile(`^(?:[\[<][A-Za-z][^=]*$|\{\{|(?i:x{2,}[kmgt]?b?|(?:your|my)[-_]?(?:account|project|budget|group)\w*)$)`)
)

// Unfilled reports a value that still holds a shell variable or a template's placeholder. Callers ask about
// values that decide the price or who pays, and about any that they could not read.
func Unfilled(value string, span job.Span, field job.Field) (job.Finding, bool) {
	var name string
	if strings.ContainsAny(value, "$`") { // Far quicker than the pattern, and nearly always false.
		name = variable.FindString(value)
	}
	switch {
	case name != "" && span.In == job.InCommand:
		return job.Errorf(job.CodeUnexpandedVariable, field,
			"Only your shell knows the value of %s. Write it out to have the job checked.", job.Quote(name)).OnLine(span.Line), true
	case name != "":
		return job.Errorf(job.CodeUnexpandedVariable, field,
			"The scheduler does not expand %s. Write the value out, or give this option on the command line.", job.Quote(name)).OnLine(span.Line), true
	case placeholder.MatchString(value):
		return job.Errorf(job.CodePlaceholder, field,
			"%s is a placeholder from a template. Put your own value in its place.", job.Quote(value)).OnLine(span.Line), true
	}
	return job.Finding{}, false
}
