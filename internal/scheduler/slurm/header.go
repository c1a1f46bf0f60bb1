package slurm

import (
	"regexp"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
)

var (
	directiveStart = regexp.MustCompile(`^#(SBATCH|SLURM)`)
	// nearMiss is a line that looks like a directive and is none. Commenting one out with ## is meant.
	nearMiss = regexp.MustCompile(`^[\s\p{Zs}]*(?:#[ \t!$]*(?i:sbatch|sbacth|sbtach|sbath|batch)|SBATCH)([\s\p{Zs}]+[-–—]+[A-Za-z])`)
)

// directives returns the words of the directives that sbatch reads, and reports those that it skips.
func (r *reader) directives() []directive.Word {
	r.report(directive.EncodingFaults(r.source.Script, "sbatch")...)
	r.End = job.Span{Line: 1}
	var words []directive.Word
	var late []directive.Line
	firstCommand, seen, started := 0, 0, false
	for line := range directive.Lines(r.source.Script) {
		text := strings.TrimSpace(line.Text)
		if !started && text != "" {
			started = true
			if r.shebang(line) {
				r.End = job.Span{Start: line.Next, End: line.Next, Line: line.Span.Line + 1}
				continue
			}
		}
		start := directiveStart.FindString(line.Text)
		if start != "" {
			seen++
			if seen > job.MaxDirectives || len(words) > job.MaxDirectives*4 {
				r.refuse(tooManyDirectives(line))
				return nil
			}
		}
		switch {
		case start != "" && firstCommand == 0:
			words = append(words, r.tidy(r.split(line, len(start)))...)
			r.End = job.Span{Start: line.Next, End: line.Next, Line: line.Span.Line + 1}
		case start != "":
			late = append(late, line)
		case firstCommand == 0 && text != "":
			r.nearMiss(line)
			if text[0] != '#' {
				firstCommand = line.Span.Line
			}
		}
	}
	r.reportLate(late, firstCommand)
	return words
}

func tooManyDirectives(line directive.Line) job.Finding {
	return job.Errorf(job.CodeTooLarge, "", "The script has more directives than the portal's limit of %s.",
		job.Number(job.MaxDirectives)).OnLine(line.Span.Line)
}

// shebang checks the first line that is not blank, and reports whether it names the interpreter.
func (r *reader) shebang(line directive.Line) bool {
	if f, broken := directive.BrokenShebang(line, "sbatch"); broken {
		r.report(f)
		return true
	}
	top := job.Span{Start: len(r.source.Script) - len(strings.TrimPrefix(r.source.Script, "\uFEFF")), Line: 1}
	top.End = top.Start
	indented := strings.TrimLeft(line.Text, " \t")
	if !strings.HasPrefix(indented, "#!") || nearMiss.MatchString(indented) {
		r.End = top
		first := directive.FirstLine(r.site, job.Bash) + "\n"
		r.report(job.Errorf(job.CodeShebang, "", "sbatch refuses a script whose first line does not name its interpreter.").
			OnLine(1).WithEdits("Add "+strings.TrimSpace(first), job.Edit{Span: top, Text: first}))
		return false
	}
	top.End = line.Span.End - len(indented)
	if top.End > top.Start {
		r.report(job.Errorf(job.CodeShebang, "", "sbatch refuses a script unless #! are its very first characters.").
			OnLine(1).WithEdits("Remove the blanks before it", job.Edit{Span: top}))
	}
	return true
}

func (r *reader) nearMiss(line directive.Line) {
	m := nearMiss.FindStringSubmatchIndex(line.Text)
	if m == nil {
		return
	}
	start := line.Span
	start.End = start.Start + m[2]
	cause := "starts with exactly #SBATCH"
	// A blank after the # is also how people switch a directive off.
	indented := strings.TrimSpace(line.Text[:m[2]]) == prefix
	switchedOff := !indented && strings.HasSuffix(line.Text[:m[2]], "SBATCH") && strings.Contains(line.Text[:m[2]], "#")
	if indented {
		cause = "is not indented"
	}
	r.report(job.Warnf(job.CodeIgnoredDirective, "", "sbatch ignores this line: it reads a directive only if it %s.", cause).OnLine(start.Line).
		WithFix(job.Fix{Label: "Make it a directive", Edits: []job.Edit{{Span: start, Text: prefix}}, Optional: switchedOff}))
}

func (r *reader) reportLate(lines []directive.Line, firstCommand int) {
	for _, line := range lines {
		// Below a here-document's start, directives belong to a script that this one writes.
		if strings.Contains(r.source.Script[r.End.Start:line.Span.Start], "<<") {
			return
		}
		r.report(directive.Late(line, firstCommand, r.End, "sbatch"))
		if len(r.Findings) >= mostFindings {
			return
		}
	}
}

// split parts a directive into words as sbatch does: quotes protect blanks, a backslash protects all else, and # starts a comment.
func (r *reader) split(line directive.Line, from int) []directive.Word {
	var words []directive.Word
	var text []byte
	var quote byte
	start := -1
	span := func(start, end int) job.Span {
		return job.Span{Start: line.Span.Start + start, End: line.Span.Start + end, Line: line.Span.Line}
	}
	at := from
	for ; at < len(line.Text) && (quote != 0 || line.Text[at] != '#'); at++ {
		c := line.Text[at]
		if quote == 0 && strings.IndexByte(" \t\r\v\f", c) >= 0 {
			if start >= 0 {
				words = append(words, directive.Word{Text: string(text), Span: span(start, at)})
				text = text[:0]
				start = -1
			}
			continue
		}
		if start < 0 {
			start = at
		}
		switch {
		case c == '\\':
			if at+1 < len(line.Text) && (quote != 0 || line.Text[at+1] > ' ') {
				at++
				text = append(text, line.Text[at])
			}
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		default:
			text = append(text, c)
		}
	}
	if quote != 0 {
		r.report(job.Errorf(job.CodeUnmatchedQuote, "", "The %c on this line is never closed.", quote).
			OnLine(line.Span.Line).WithEdits("Close it", job.Edit{Span: span(at, at), Text: string(quote)}))
	}
	if start >= 0 {
		words = append(words, directive.Word{Text: string(text), Span: span(start, at)})
	}
	// sbatch sees no word in a pair of empty quotes, or in a backslash at the end of the line.
	words = slices.DeleteFunc(words, func(w directive.Word) bool { return w.Text == "" })
	if len(words) > job.MaxArgs {
		r.refuse(tooManyDirectives(line))
		return nil
	}
	return words
}
