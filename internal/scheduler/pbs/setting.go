package pbs

import (
	"regexp"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
)

// option is one occurrence of one of qsub's letters.
type option struct {
	letter byte
	// span covers the letter and the value.
	span job.Span
	// word holds the value from valueAt on. lead are the words in front of it that have no span of their own.
	word    directive.Word
	valueAt int
	lead    []string
	// flags are the other letters behind the same dash, such as the V of -Vq.
	flags string
	// unquotedBlanks marks a value of several words, which qsub refuses whatever they say.
	unquotedBlanks bool
}

// through returns the option with its value stretched to the end of a later word.
func (o option) through(last directive.Word, text string) option {
	o.span, o.word = o.span.Through(last.Span), directive.Word{Text: text, Span: o.word.Span.Through(last.Span)}
	return o
}

// rewritten returns the edit that changes the word that holds the value.
func (o option) rewritten(word string) job.Edit {
	return directive.Replace(o.word.Span, append(slices.Clip(o.lead), word)...)
}

// setting is one thing that an option sets. -l and -W can set several.
type setting struct {
	option
	// name is that of a resource or attribute, as written.
	name, value string
	// The name starts at start in the option's word, and the value at at.
	start, at int
}

func (s setting) id() string { return string(s.letter) + strings.ToLower(s.name) }

func (s setting) title() string { return strings.TrimSpace("-" + string(s.letter) + " " + s.name) }

// words returns the setting as an option of its own.
func (s setting) words() []string {
	flag := "-" + string(s.letter)
	switch {
	case s.letter == 'l' && s.at == s.start+len(s.name):
		return []string{flag, s.name}
	case s.name != "":
		return []string{flag, s.name + "=" + s.value}
	case !takesValue(s.letter):
		return []string{flag}
	}
	return []string{flag, s.value}
}

func (s setting) inScript() bool { return s.span.In == job.InDirective }

// withValue returns the edit that changes the value.
func (s setting) withValue(value string) job.Edit { return s.withPart(0, len(s.value), value) }

// withPart returns the edit that changes a stretch of the value.
func (s setting) withPart(from, to int, text string) job.Edit {
	return s.rewritten(s.word.Text[:s.at+from] + text + s.word.Text[s.at+to:])
}

// others returns, as options, all else that the setting's span holds.
func (s setting) others() []string {
	var words []string
	if s.flags != "" {
		words = append(words, "-"+s.flags)
	}
	if s.name == "" {
		return words
	}
	const separators = "," + blanks
	before := strings.Trim(s.word.Text[s.valueAt:s.start], separators)
	after := strings.Trim(s.word.Text[s.at+len(s.value):], separators)
	if list := strings.Trim(before+","+after, ","); list != "" {
		words = append(words, "-"+string(s.letter), list)
	}
	return words
}

func (r *reader) removal(s setting) job.Edit {
	if others := s.others(); others != nil {
		return directive.Replace(s.span, others...)
	}
	return directive.Remove(r.source.Script, s.span)
}

// choiceToRemove returns the fix that drops a setting, which only its author can choose.
func (r *reader) choiceToRemove(s setting) job.Fix {
	return job.Fix{Label: "Remove it", Edits: []job.Edit{r.removal(s)}, Optional: true}
}

func (r *reader) add(s setting) {
	if len(r.settings) >= job.MaxArgs {
		r.refuse(s.span.Line, "options", job.MaxArgs)
	}
	r.settings = append(r.settings, s)
}

var (
	// A blank ends the value of a resource, but not that of an attribute.
	resourceEntry  = regexp.MustCompile(`^[ \t]*([^=,\s]+)[ \t]*(?:=[ \t]*((?:"[^"]*"|'[^']*'|[\[<][^\]>,]*[\]>]|[^,\s])*))?[ \t]*`)
	attributeEntry = regexp.MustCompile(`^[ \t]*([^=,\s]+)[ \t]*=[ \t]*(.*)`)
	nextAttribute  = regexp.MustCompile(`,[ \t]*[\w.]+[ \t]*=`)
)

// addList adds each name=value of a -l or -W.
func (r *reader) addList(o option) {
	text := o.word.Text
	for at := o.valueAt; !r.refused; {
		name, value, length := nextEntry(o.letter, text[at:])
		if length == 0 {
			f := job.Errorf(job.CodeInvalidValue, "", "-%c takes a list such as name=value,name=value, and %s is not one.", o.letter, job.Quote(text[o.valueAt:])).OnLine(o.span.Line)
			if at == len(text) && at > o.valueAt {
				r.report(f.WithEdits("Remove the comma", o.rewritten(text[:at-1])))
			} else {
				r.giveUp(f)
			}
			return
		}
		r.add(setting{option: o, name: text[at+name[0] : at+name[1]], value: text[at+value[0] : at+value[1]], start: at + name[0], at: at + value[0]})
		at += length
		if at == len(text) {
			return
		}
		if text[at] == ',' {
			at++
		}
	}
}

// nextEntry returns where the first name and value of a list stand, and how long the two are. That is 0 if there are none.
func nextEntry(letter byte, list string) (name, value [2]int, length int) {
	entry := resourceEntry
	if letter != 'W' && !strings.ContainsAny(list, "\"'[< \t\n\f\r") {
		// Nearly every list is this plain, and the pattern would take a tenth of an estimate's time.
		first, _, _ := strings.Cut(list, ",")
		if equals := strings.IndexByte(first, '='); equals > 0 {
			return [2]int{0, equals}, [2]int{equals + 1, len(first)}, len(first)
		}
	} else if letter == 'W' {
		entry = attributeEntry
		if next := nextAttribute.FindStringIndex(list); next != nil {
			list = list[:next[0]]
		}
	}
	m := entry.FindStringSubmatchIndex(list)
	switch {
	case m == nil:
		return name, value, 0
	case m[4] < 0:
		m[4], m[5] = m[3], m[3]
	}
	return [2]int(m[2:4]), [2]int(m[4:6]), m[1]
}

// inForce returns the settings that qsub goes by, and reports those that it drops without a word.
// The command line beats the script. Within either the last wins, except that a script's first resource does.
func (r *reader) inForce() []setting {
	kept, index := make([]setting, 0, len(r.settings)), make(map[string]int, len(r.settings))
	for _, s := range r.settings {
		id := s.id()
		switch i, repeated := index[id]; {
		case !repeated:
			index[id] = len(kept)
			kept = append(kept, s)
		case !s.inScript():
			kept[i] = s
		case s.letter == 'l':
			r.reportRepeat(s, kept[i], "first")
		default:
			r.reportRepeat(kept[i], s, "last")
			kept[i] = s
		}
	}
	return kept
}

func (r *reader) reportRepeat(dropped, kept setting, which string) {
	switch {
	case dropped.value == kept.value || len(r.Findings) >= mostFindings:
	case dropped.name != kept.name:
		r.uncertain(dropped, "is also given in another case")
	default:
		r.report(job.Warnf(job.CodeRepeatedOption, "", "qsub goes by the %s %s in a script, on line %d, and ignores this one.", which, job.Quote(kept.title()), kept.span.Line).
			OnLine(dropped.span.Line).WithEdits("Remove the ignored one", r.removal(dropped)))
	}
}
