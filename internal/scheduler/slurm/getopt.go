package slurm

import (
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
)

// use is one occurrence of an option.
type use struct {
	*option
	value string
	// lead is the words before the value as they were written, such as {"--time="} or {"-t", ""}. The value ends the last.
	lead []string
	span job.Span
	// loose are the words on its line that follow it and are no option.
	loose []directive.Word
	// others are options that share its span, and variable is the one that set it, if any.
	others   []string
	variable string
}

// with returns the edit that gives the option another value and keeps its spelling.
func (u use) with(value string) job.Edit {
	words := slices.Clone(u.lead)
	words[len(words)-1] += value
	return directive.Replace(u.span, words...)
}

// freeText are the options whose values may hold any character.
var freeText = strings.Fields("--job-name --account --mail-user --comment --wrap --output --error --input --chdir --export -J -o -e -i -D")

// tidy reads past typographic faults in the words of one line.
func (r *reader) tidy(words []directive.Word) []directive.Word {
	var all []directive.Word
	from := 0
	flush := func(to int) {
		tidied, findings := directive.Tidy(words[from:to], true)
		all = append(all, tidied...)
		r.report(findings...)
	}
	for i := 0; i < len(words); i++ {
		name, value, attached := strings.Cut(words[i].Text, "=")
		if !slices.Contains(freeText, name) || attached && (value == "" || !strings.HasPrefix(name, "--")) {
			continue
		}
		if !attached && (i+1 == len(words) || strings.HasPrefix(words[i+1].Text, "=")) {
			continue
		}
		flush(i)
		from = i + 1
		if !attached {
			from++
		}
		all = append(all, words[i:from]...)
		i = from - 1
	}
	flush(len(words))
	return all
}

// getopt parts words into options and their values.
func (r *reader) getopt(words []directive.Word) []use {
	var uses []use
	for len(words) > 0 {
		word := words[0]
		switch {
		case word.Text == "--":
			if len(words) > 1 && isOption(words[1]) && word.Span.In == job.InDirective {
				r.report(job.Errorf(job.CodeStrayWord, "", "“--” ends the options, so sbatch refuses those after it.").
					OnLine(word.Span.Line).WithEdits("Remove it", directive.Remove(r.source.Script, word.Span)))
			}
			words = words[1:]
		case word.Text == ":" || word.Text == "hetjob" || word.Text == "packjob":
			r.report(job.Warnf(job.CodeUncertain, "", "This is a heterogeneous job, and only its first part is priced.").OnLine(word.Span.Line))
			r.Partial = append(r.Partial, directive.Texts(words))
			return uses
		case word.Span.In == job.InArgs && strings.HasPrefix(word.Text, withheld):
			r.doubtWithheld(word.Text[len(withheld):])
			words = words[1:]
		case isOption(word):
			var found []use
			found, words = r.option(words)
			uses = append(uses, found...)
		default:
			words = r.loose(words, uses)
		}
	}
	return uses
}

func isOption(word directive.Word) bool { return len(word.Text) > 1 && word.Text[0] == '-' }

// option takes the option, or the run of one-letter options, that the first word holds.
func (r *reader) option(words []directive.Word) (uses []use, rest []directive.Word) {
	word, rest := words[0], words[1:]
	if name, value, attached := strings.Cut(word.Text, "="); strings.HasPrefix(name, "--") || r.lostDash(name) {
		o := r.longOption(word, name)
		if o == nil {
			return nil, skipValue(word, attached, rest)
		}
		u := use{option: o, value: value, lead: []string{name + "="}, span: word.Span}
		if attached && o.takes == noValue {
			r.report(job.Errorf(job.CodeInvalidValue, "", "--%s takes no value.", o.name).OnLine(word.Span.Line).
				WithEdits("Remove the value", directive.Replace(word.Span, name)))
		}
		if attached || o.takes != requiredValue {
			return []use{u}, rest
		}
		return r.takeValue(nil, u, name, rest)
	}
	for at := 1; at < len(word.Text); at++ {
		i := slices.IndexFunc(r.options, func(o option) bool { return o.short == word.Text[at] && o.short != 0 })
		if i < 0 {
			r.unknown(word, word.Text, nil)
			return uses, skipValue(word, at+1 < len(word.Text), rest)
		}
		u := use{option: &r.options[i], lead: []string{word.Text[:at+1]}, span: word.Span}
		switch {
		case u.takes == noValue:
			uses = append(uses, u)
		case u.takes == requiredValue && at+1 == len(word.Text):
			return r.takeValue(uses, u, word.Text, rest)
		default:
			u.value = word.Text[at+1:]
			return append(uses, r.dropEquals(u)), rest
		}
	}
	return uses, rest
}

// takeValue gives an option the next word, wherever that stands.
func (r *reader) takeValue(uses []use, u use, spelt string, rest []directive.Word) ([]use, []directive.Word) {
	if len(rest) == 0 || isOption(rest[0]) && rest[0].Text != "-1" && (rest[0].Span.Line != u.span.Line || r.startsOption(rest[0].Text)) {
		f := job.Errorf(job.CodeInvalidValue, u.field, "%s has no value.", job.Quote(spelt)).OnLine(u.span.Line)
		if len(rest) > 0 {
			f.Message += " sbatch would take the next option for it."
		}
		r.Incomplete = r.Incomplete || u.priced()
		r.report(f.WithFix(job.Fix{Label: "Remove it", Edits: []job.Edit{directive.Remove(r.source.Script, u.span)}, Optional: u.priced()}))
		return uses, rest
	}
	u.value, u.lead, u.span = rest[0].Text, []string{spelt, ""}, u.span.Through(rest[0].Span)
	return append(uses, r.dropEquals(u)), rest[1:]
}

// startsOption reports a word such as --time=10 or -c, which is not meant as a value.
func (r *reader) startsOption(text string) bool {
	name, _, _ := strings.Cut(text, "=")
	return slices.ContainsFunc(r.options, func(o option) bool { return name == "--"+o.name || len(text) == 2 && text[1] == o.short })
}

// dropEquals reads past the "=" of -c=8, which sbatch takes as a part of the value.
func (r *reader) dropEquals(u use) use {
	value, found := strings.CutPrefix(u.value, "=")
	if !found || value == "" {
		return u
	}
	f := job.Errorf(job.CodeInvalidValue, u.field, "A one-letter option takes no “=”, so sbatch reads this value as %s.", job.Quote(u.value))
	if u.field == "" || u.field == job.FieldName {
		f.Severity = job.Warning
	}
	u.value, u.lead = value, []string{u.lead[0], ""}
	r.report(f.OnLine(u.span.Line).WithEdits("Remove the =", u.with(value)))
	return u
}

// skipValue drops what is probably an unknown option's value.
func skipValue(unknown directive.Word, attached bool, rest []directive.Word) []directive.Word {
	if !attached && len(rest) > 0 && !isOption(rest[0]) && rest[0].Span.Line == unknown.Span.Line {
		return rest[1:]
	}
	return rest
}
