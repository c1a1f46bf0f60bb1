package pbs

import (
	"regexp"
	"strings"
	"unicode"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
)

const (
	prefix = "#PBS"
	blanks = " \t\v\f\r"
)

var almostDirective = regexp.MustCompile(`^#([ \t]+|!)?(?i:pbs)[ \t]+-[A-Za-z]`)

// readHeader reads the directives above a script's first command, and reports those below it.
func (r *reader) readHeader() {
	r.report(directive.EncodingFaults(r.source.Script, "qsub")...)
	var open []directive.Line // the lines so far of a directive that goes on after a backslash
	firstCommand, directives := 0, 0
	for line := range directive.Lines(r.source.Script) {
		text := strings.TrimLeft(line.Text, blanks)
		isDirective := strings.HasPrefix(text, prefix)
		if isDirective || open != nil {
			directives++
			if directives > job.MaxDirectives {
				r.refuse(line.Span.Line, "lines of directives", job.MaxDirectives)
			}
		}
		switch {
		case r.refused:
			return
		case line.Span.Line == 1 && !isDirective && r.readShebang(line):
		case firstCommand > 0:
			if isDirective {
				r.report(directive.Late(line, firstCommand, r.End, "qsub"))
			}
		case isDirective && open != nil:
			r.readDirective(r.endEarly(open))
			open = nil
			fallthrough
		case isDirective || open != nil:
			r.End = job.Span{Start: line.Next, End: line.Next, Line: line.Span.Line + 1}
			open = append(open, line)
			if !continues(line) {
				r.readDirective(open)
				open = nil
			}
		case text == "" || text[0] == '#' || text[0] == ':':
			r.checkComment(line, text)
		default:
			firstCommand = line.Span.Line
			r.checkIndent(line)
		}
	}
	if open != nil {
		r.readDirective(open)
	}
}

// readShebang reports whether the first line names an interpreter, and makes new directives go below it.
func (r *reader) readShebang(first directive.Line) bool {
	r.End = job.Span{Start: first.Span.Start, End: first.Span.Start, Line: 1}
	fault, broken := directive.BrokenShebang(first, "qsub")
	if broken {
		r.report(fault)
	} else if !strings.HasPrefix(first.Text, "#!") {
		return false
	}
	r.End = job.Span{Start: first.Next, End: first.Next, Line: 2}
	return true
}

func continues(line directive.Line) bool {
	return (len(line.Text)-len(strings.TrimRight(line.Text, `\`)))%2 == 1
}

// endEarly reports a backslash that joins two directives, and returns the first without it.
func (r *reader) endEarly(lines []directive.Line) []directive.Line {
	last := &lines[len(lines)-1]
	last.Text = strings.TrimRight(strings.TrimSuffix(last.Text, `\`), blanks)
	backslash := job.Span{Start: last.Span.Start + len(last.Text), End: last.Span.End, Line: last.Span.Line}
	r.report(job.Errorf(job.CodeStrayWord, "", "The backslash joins the next line to this one, and qsub refuses a second %s in a directive.", prefix).
		OnLine(backslash.Line).WithEdits("Remove the backslash", job.Edit{Span: backslash}))
	return lines
}

// checkIndent points out a first command that looks like a blank line, a comment or a directive.
func (r *reader) checkIndent(line directive.Line) {
	if text := strings.TrimLeftFunc(line.Text, unicode.IsSpace); text == "" || text[0] == '#' {
		indent := job.Span{Start: line.Span.Start, End: line.Span.End - len(text), Line: line.Span.Line}
		r.report(job.Warnf(job.CodeTypography, "", "This line starts with a no-break space, so qsub takes it for a command and reads no directive from here on.").
			OnLine(indent.Line).WithEdits("Remove the space", job.Edit{Span: indent}))
	}
}

// checkComment points out a comment that is a slip away from a directive.
func (r *reader) checkComment(line directive.Line, text string) {
	if len(r.Findings) >= mostFindings {
		return
	}
	m := almostDirective.FindStringSubmatch(text)
	if m == nil {
		return
	}
	start := line.Span.End - len(text)
	marker := job.Span{Start: start, End: start + len(m[1]) + len(prefix), Line: line.Span.Line}
	// A blank or a ! after the # is also how people switch a directive off.
	deliberate := m[1] != ""
	f := job.Warnf(job.CodeIgnoredDirective, "", "qsub takes this line for a comment, since it does not start with exactly %s.", prefix).OnLine(marker.Line).
		WithFix(job.Fix{Label: "Make it a directive", Edits: []job.Edit{{Span: marker, Text: prefix}}, Optional: deliberate})
	if deliberate {
		f.Severity = job.Note
	}
	r.report(f)
}
