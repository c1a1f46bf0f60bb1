package pbs

import (
	"cmp"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
)

const (
	// mostWords leaves room for two options in each of the most directives that a script may have.
	mostWords = 4 * job.MaxDirectives
	// mostOptionText leaves room for the most terms that a select statement may have.
	mostOptionText = 64 * job.KiB
	// mostFindings keeps the report on a hopeless source short.
	mostFindings = 30
	// usualOptions is the room that lists of options start with.
	usualOptions = 6
)

// reader gathers the options of one source, and then makes a request of those in force.
type reader struct {
	Scheduler
	directive.Reading
	source   job.Source
	settings []setting
	// operands are the words of the command line that belong to no option.
	operands []directive.Word
	// oldStyle are the settings that ask for nodes without a select statement.
	oldStyle []setting
	// jobWide are those that the site applies to every chunk.
	jobWide []setting
	// needsSelect says that PBS takes the request only once those are written as one.
	needsSelect bool
	// words and size measure the options so far.
	words   int
	size    job.Size
	refused bool
}

// Read takes a script, a pasted command or arguments as qsub would.
func (s Scheduler) Read(source job.Source) directive.Reading { return s.read(source).Reading }

func (s Scheduler) read(source job.Source) *reader {
	r := &reader{Scheduler: s, source: source, settings: make([]setting, 0, usualOptions)}
	r.Given = make([]directive.Given, 0, usualOptions)
	switch command, pasted := directive.ParseCommand(source.Script); {
	case pasted:
		r.Command, r.End = cmp.Or(command.Name, "qsub"), command.End
		if r.Command != "qsub" {
			r.Incomplete = true
			return r
		}
		r.Findings, r.Incomplete = command.Findings, command.Incomplete
		r.readWords(command.Words)
	case source.Script == "":
		r.End = job.Span{In: job.InArgs}
	default:
		r.readHeader()
	}
	r.readWords(directive.Args(source.Args))
	if !r.refused {
		r.interpret(r.inForce())
		r.checkOperands()
	}
	return r
}

func (r *reader) interpret(settings []setting) {
	for _, s := range settings {
		if r.hopeless() {
			r.Incomplete = true
			return
		}
		held, found := r.held(), len(r.Findings)
		switch s.letter {
		case 'l':
			r.readResource(s)
		case 'W':
			r.readAttribute(s)
		default:
			r.readOption(s)
		}
		if r.held() == held && !job.HasError(r.Findings[found:]) {
			r.Others = append(r.Others, s.words())
		}
	}
	r.readChunks()
	r.checkCombinations(settings)
}

// held counts the settings that are part of the request so far.
func (r *reader) held() int { return len(r.Given) + len(r.oldStyle) + len(r.jobWide) }

// checkOperands allows the one word that names a script, whose own directives are then unknown.
func (r *reader) checkOperands() {
	if len(r.operands) == 0 {
		return
	}
	if hasScript := r.source.Script != "" && r.Command == ""; hasScript || len(r.operands) > 1 {
		stray := r.operands[len(r.operands)-1]
		r.report(job.Errorf(job.CodeStrayWord, "", "qsub takes options and one script, with no arguments for it, so it refuses %s.", job.Quote(stray.Text)).
			OnLine(stray.Span.Line))
		return
	}
	script := r.operands[0]
	r.Partial = append(r.Partial, []string{script.Text})
	if len(r.Request.PBS.Chunks) == 0 && !r.Incomplete {
		r.giveUp(job.Errorf(job.CodeMissingOption, "", "The job's resources must be in %s, which the portal cannot see. Give it that script's text.",
			job.Quote(script.Text)).OnLine(script.Span.Line))
		return
	}
	r.report(job.Warnf(job.CodeUncertain, "", "Only the command was read. Directives in %s could change the price.", job.Quote(script.Text)).
		OnLine(script.Span.Line))
}

func (r *reader) report(findings ...job.Finding) {
	for _, f := range findings {
		if len(r.Findings) < mostFindings || f.Severity == job.Error && !job.HasError(r.Findings) {
			r.Findings = append(r.Findings, f)
		}
	}
}

// hopeless reports that so much is wrong that reading on is of no use.
func (r *reader) hopeless() bool {
	return r.refused || len(r.Findings) >= mostFindings && job.HasError(r.Findings)
}

// giveUp reports a fault that leaves the price unknown.
func (r *reader) giveUp(f job.Finding) {
	r.Incomplete = true
	r.report(f)
}

// refuse ends the reading of a source that is past one of the portal's limits.
func (r *reader) refuse(line int, what string, limit int) {
	r.Findings, r.refused = nil, true
	r.giveUp(job.Errorf(job.CodeTooLarge, "", "There are more %s than the portal's limit of %s.", what, job.Number(limit)).OnLine(line))
}

// admit counts words against the portal's limits, and reports whether reading goes on.
func (r *reader) admit(words []directive.Word) bool {
	for _, word := range words {
		r.words++
		r.size += job.Size(len(word.Text))
		switch {
		case r.refused:
			return false
		case r.words > mostWords:
			r.refuse(word.Span.Line, "words among the options", mostWords)
		case r.size > mostOptionText && strings.Count(word.Text, "+") >= job.MaxTerms:
			r.refuse(word.Span.Line, "terms in select", job.MaxTerms)
		case r.size > mostOptionText:
			r.refuse(word.Span.Line, "bytes of options", int(mostOptionText))
		}
	}
	return !r.refused
}

// unreadable reports a value that has no plain meaning, naming a variable or placeholder in it if there is one.
func (r *reader) unreadable(s setting, value string, field job.Field, f job.Finding) {
	if unfilled, is := directive.Unfilled(value, s.span, field); is {
		f = unfilled
	}
	r.giveUp(f.OnLine(s.span.Line))
}

func (r *reader) uncertain(s setting, why string) {
	r.report(job.Warnf(job.CodeUncertain, "", "%s %s, which the portal does not model. The price may differ.", job.Quote(s.title()), why).OnLine(s.span.Line))
}

func (r *reader) given(key string, s setting, fields ...job.Field) {
	r.Given = append(r.Given, directive.Given{Key: key, Fields: fields, Span: s.span, Others: s.others()})
}

func (r *reader) has(key string) bool {
	return slices.ContainsFunc(r.Given, func(g directive.Given) bool { return g.Key == key })
}
