package pbs

import (
	"regexp"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
)

var (
	sizeUnitWord = regexp.MustCompile(`^(?i:[kmgt]i?b?)($|[:,+])`)
	namedItem    = regexp.MustCompile(`^\w+=`)
	// A job-wide resource that was written as if it belonged to a chunk.
	insideSelect = regexp.MustCompile(`(?i)\bselect=[^,\s]*?(:(?:walltime=\d+(?::\d+){0,2}|place=\w+(?::(?:free|pack|v?scatter|shared|exclhost|excl)\b)?))([^,\s]*)`)
)

// rejoin reports and reads past blanks that have cut an option's value into several words.
func (r *reader) rejoin(o option, rest []directive.Word) (option, []directive.Word) {
	parts, taken := []string{o.word.Text}, 0
	inSelect := strings.Contains(strings.ToLower(o.word.Text), "select=")
	for before := o.word.Text; taken < len(rest); taken++ {
		glue, belongs := o.glue(before, rest[taken].Text, inSelect)
		if !belongs {
			break
		}
		before = rest[taken].Text
		parts = append(parts, glue, before)
	}
	if taken == 0 {
		return joinPlaceholder(o, rest)
	}
	o = o.through(rest[taken-1], strings.Join(parts, ""))
	r.report(job.Errorf(job.CodeStraySpace, "", "A blank ends the value of -%c, and qsub refuses what follows it. Write %s.", o.letter, job.Quote(o.word.Text[o.valueAt:])).
		OnLine(o.span.Line).WithEdits("Remove the blanks", o.rewritten(o.word.Text)))
	return o, rest[taken:]
}

// glue says whether a word carries on the value before it, and what belongs between the two.
func (o option) glue(before, next string, inSelect bool) (glue string, belongs bool) {
	if before == "" || next == "" || next[0] == '-' {
		return "", false
	}
	last := before[len(before)-1]
	switch {
	case o.letter == 'N':
		return "_", o.span.In == job.InDirective && !strings.ContainsAny(o.word.Text, "[<")
	case o.letter != 'l':
		return "", strings.IndexByte("WMv", o.letter) >= 0 && (last == ',' || next[0] == ',')
	case strings.IndexByte(":,+", last) >= 0, strings.IndexByte(":,+", next[0]) >= 0:
		return "", true
	case '0' <= last && last <= '9' && sizeUnitWord.MatchString(next):
		return "", true
	case inSelect && !setsOneOf(next, keySelect, keyPlace, keyWalltime):
		return ":", namedItem.MatchString(next)
	}
	return ",", namedItem.MatchString(next)
}

// joinPlaceholder makes one value of a template's "[budget code]".
func joinPlaceholder(o option, rest []directive.Word) (option, []directive.Word) {
	if !strings.ContainsAny(o.word.Text, "[<") || strings.ContainsAny(o.word.Text, "]>") {
		return o, rest
	}
	const longest = 8
	end := slices.IndexFunc(rest[:min(len(rest), longest)], func(w directive.Word) bool { return strings.ContainsAny(w.Text, "]>") })
	if end < 0 {
		return o, rest
	}
	o = o.through(rest[end], o.word.Text+" "+strings.Join(directive.Texts(rest[:end+1]), " "))
	o.unquotedBlanks = true
	return o, rest[end+1:]
}

// liftFromSelect reports and reads past a walltime or place inside a select statement.
func (r *reader) liftFromSelect(o option) option {
	if lower := strings.ToLower(o.word.Text); o.letter != 'l' || !strings.Contains(lower, ":walltime=") && !strings.Contains(lower, ":place=") {
		return o // The pattern is slow to fail.
	}
	for range 2 {
		text := o.word.Text
		m := insideSelect.FindStringSubmatchIndex(text[o.valueAt:])
		if m == nil {
			break
		}
		start, end, selectEnd := o.valueAt+m[2], o.valueAt+m[3], o.valueAt+m[5]
		item := text[start+1 : end]
		o.word.Text = text[:start] + text[end:selectEnd] + "," + item + text[selectEnd:]
		r.report(job.Errorf(job.CodeInvalidValue, "", "%s applies to the whole job, so PBS refuses it inside select.", job.Quote(item)).
			OnLine(o.span.Line).WithEdits("Move it out of select", o.rewritten(o.word.Text)))
	}
	return o
}
