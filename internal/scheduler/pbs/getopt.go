package pbs

import (
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
)

// Every option of qsub on Linux.
const (
	flagLetters  = "fhIVXz"
	valueLetters = "aAcCejJklmMNopPqrRSuvW"
)

func takesValue(letter byte) bool { return strings.IndexByte(valueLetters, letter) >= 0 }

// readWords gathers the options of one directive or command line.
func (r *reader) readWords(words []directive.Word) {
	if len(words) == 0 || !r.admit(words) {
		return
	}
	inDirective := words[0].Span.In == job.InDirective
	// What follows -- is a program to run in the place of a script.
	if end := slices.IndexFunc(words, func(w directive.Word) bool { return w.Text == "--" }); end >= 0 && !inDirective {
		r.Program = directive.Join(job.InCommand, directive.Texts(words[end+1:])...)
		words = words[:end]
	}
	words, faults := directive.Tidy(words, false)
	r.report(faults...)
	for len(words) > 0 && !r.refused {
		switch word := words[0]; {
		case len(word.Text) > 1 && word.Text[0] == '-':
			words = r.readFlags(word, words[1:])
		case setsOneOf(word.Text, keySelect, keyPlace, keyWalltime, "nodes", "ncpus", "ngpus", "mem"):
			r.report(job.Errorf(job.CodeStrayWord, "", "%s needs -l in front of it.", job.Quote(word.Text)).OnLine(word.Span.Line).
				WithEdits("Add -l", directive.Replace(word.Span, "-l", word.Text)))
			words = r.readValue(option{letter: 'l', span: word.Span, word: word, lead: []string{"-l"}}, words[1:])
		case inDirective:
			words = r.readStray(words)
		default:
			r.operands = append(r.operands, word)
			words = words[1:]
		}
	}
}

// setsOneOf reports whether text is name=value for one of the names, in any case.
func setsOneOf(text string, names ...string) bool {
	name, _, assigns := strings.Cut(text, "=")
	return assigns && containsFold(names, name)
}

// readFlags reads a word that starts with a dash, and returns the words that its value has not used up.
func (r *reader) readFlags(word directive.Word, rest []directive.Word) []directive.Word {
	for i := 1; i < len(word.Text); i++ {
		o := option{letter: word.Text[i], span: word.Span, word: word, valueAt: i + 1, flags: word.Text[1:i]}
		switch {
		case strings.IndexByte(flagLetters, o.letter) >= 0 && i <= len(flagLetters):
			o.flags += word.Text[i+1:]
			r.add(setting{option: o})
			continue
		case !takesValue(o.letter):
			return r.readUnknown(word, rest)
		case o.valueAt < len(word.Text):
		case len(rest) == 0:
			r.report(job.Errorf(job.CodeInvalidValue, "", "-%c needs a value.", o.letter).OnLine(word.Span.Line).
				WithEdits("Remove it", directive.Remove(r.source.Script, word.Span)))
			return nil
		default:
			o.span = word.Span.Through(rest[0].Span)
			o.word = rest[0]
			o.valueAt = 0
			rest = rest[1:]
			if o.word.Span == word.Span {
				o.lead = []string{word.Text}
			}
		}
		return r.readValue(o, rest)
	}
	return rest
}

func (r *reader) readValue(o option, rest []directive.Word) []directive.Word {
	o, rest = r.rejoin(o, rest)
	if o.letter == 'l' || o.letter == 'W' {
		r.addList(r.liftFromSelect(o))
	} else {
		r.add(setting{option: o, value: o.word.Text[o.valueAt:], start: o.valueAt, at: o.valueAt})
	}
	return rest
}

// readUnknown reports an option that qsub does not have. It reads past those that other schedulers' habits explain.
func (r *reader) readUnknown(word directive.Word, rest []directive.Word) []directive.Word {
	f := job.Errorf(job.CodeUnknownOption, "", "qsub has no option %s.", job.Quote(word.Text)).OnLine(word.Span.Line)
	meant := ""
	switch text := word.Text; {
	case text == "--version":
		f.Message = "With --version, qsub prints its version and submits nothing."
	case strings.HasPrefix(text, "-t"):
		meant, f.Message = "-J"+text[2:], "-t is Torque's option for an array. PBS uses -J."
	case strings.HasPrefix(text, "-L"):
		meant = "-l" + text[2:]
	case len(text) == 3 && text[1] == '-' && takesValue(text[2]):
		meant = text[1:]
	}
	if meant != "" {
		r.report(f.WithEdits("Use "+meant[:2], directive.Replace(word.Span, meant)))
		return r.readFlags(directive.Word{Text: meant, Span: word.Span}, rest)
	}
	span := word.Span
	// The last word of a command line is the script, unless it follows one of Torque's options that take a value.
	mayBeValue := len(rest) > 1 || span.In == job.InDirective || slices.Contains([]string{"-b", "-d", "-D", "-F", "-T", "-w"}, word.Text)
	if len(rest) > 0 && mayBeValue && !strings.HasPrefix(rest[0].Text, "-") && !strings.Contains(word.Text, "=") {
		span, rest = span.Through(rest[0].Span), rest[1:]
	}
	r.report(f.WithFix(job.Fix{Label: "Remove it", Edits: []job.Edit{directive.Remove(r.source.Script, span)}, Optional: true}))
	return rest
}

// readStray reports the words of a directive up to its next option, and returns the rest.
func (r *reader) readStray(words []directive.Word) []directive.Word {
	first := words[0]
	if len(words) > 1 && len(first.Text) == 1 && takesValue(first.Text[0]) {
		r.report(job.Errorf(job.CodeStrayWord, "", "The option -%s has lost its dash.", first.Text).OnLine(first.Span.Line).
			WithEdits("Put the dash back", directive.Replace(first.Span, "-"+first.Text)))
		return r.readFlags(directive.Word{Text: "-" + first.Text, Span: first.Span}, words[1:])
	}
	n := 1
	for n < len(words) && !strings.HasPrefix(words[n].Text, "-") {
		n++
	}
	span := first.Span.Through(words[n-1].Span)
	f := job.Errorf(job.CodeStrayWord, "", "%s belongs to no option, so qsub refuses the directive.", job.Quote(r.source.Script[span.Start:span.End])).OnLine(span.Line)
	if before := r.source.Script[:span.Start]; strings.HasSuffix(before, prefix) {
		f.Message = "qsub takes every line that starts with " + prefix + " for a directive, and this one holds no option."
		start := len(before) - len(prefix)
		r.report(f.WithEdits("Make it a comment", job.Edit{Span: job.Span{Start: start, End: start, Line: span.Line}, Text: "#"}))
		return nil
	}
	r.report(f.WithEdits("Remove it", directive.Remove(r.source.Script, span)))
	return words[n:]
}
