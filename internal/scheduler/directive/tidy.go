package directive

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gpuportal/internal/job"
)

// Tidy reports and reads past the faults that word processors and habit put into one line's options:
// typographic dashes, no-break spaces and blanks round "=". With longOptions, a dash before a whole name stands for two.
func Tidy(words []Word, longOptions bool) ([]Word, []job.Finding) {
	if !slices.ContainsFunc(words, mayBeUntidy) {
		return words, nil
	}
	var findings []job.Finding
	retyped := make([]Word, 0, len(words))
	for _, word := range words {
		parts, edit, cause := retype(word, longOptions)
		retyped = append(retyped, parts...)
		if cause != "" {
			findings = append(findings, job.Errorf(job.CodeTypography, "", "%s holds %s, which the scheduler does not read as typed.", job.Quote(word.Text), cause).
				OnLine(word.Span.Line).WithEdits("Retype it", edit))
		}
	}
	tidy := make([]Word, 0, len(retyped))
	for i := 0; i < len(retyped); i++ {
		word := retyped[i]
		// An empty variable, as in qsub -v NAME=, is whole.
		if i == 0 || retyped[i-1].Text != "-v" || longOptions {
			if joined, taken := joinRoundEquals(word, retyped[i+1:]); taken > 0 {
				findings = append(findings, job.Errorf(job.CodeStraySpace, "", "Blanks round “=” split this option into separate words. Write %s.", job.Quote(joined.Text)).
					OnLine(word.Span.Line).WithEdits("Remove the blanks", Replace(joined.Span, joined.Text)))
				word, i = joined, i+taken
			}
		}
		tidy = append(tidy, word)
	}
	return tidy, findings
}

func mayBeUntidy(word Word) bool {
	return utf8.RuneCountInString(word.Text) != len(word.Text) || strings.HasPrefix(word.Text, "=") || strings.HasSuffix(word.Text, "=")
}

// retype returns the plain words that a typeset one stands for, the edit that writes them, and what was wrong, if anything.
func retype(word Word, longOptions bool) (parts []Word, edit job.Edit, cause string) {
	inArgs := word.Span.In == job.InArgs
	// What stands in quotes was meant as text.
	if quoted := !inArgs && word.Span.End-word.Span.Start != len(word.Text); quoted || utf8.RuneCountInString(word.Text) == len(word.Text) {
		return []Word{word}, edit, ""
	}
	texts, at := strings.FieldsFunc(word.Text, isTypesetSpace), 0
	if len(texts) != 1 || texts[0] != word.Text {
		cause = "a no-break space"
	}
	for i, text := range texts {
		at += strings.Index(word.Text[at:], text)
		span := word.Span
		if !inArgs {
			span.Start, span.End = span.Start+at, span.Start+at+len(text)
		}
		at += len(text)
		texts[i] = plainDashes(text, longOptions)
		if texts[i] != text {
			cause = "a typographic dash"
		}
		parts = append(parts, Word{texts[i], span})
	}
	if inArgs {
		return parts, Replace(word.Span, texts...), cause
	}
	// The space may be all that parts the word from the prefix of its directive.
	if first, _ := utf8.DecodeRuneInString(word.Text); isTypesetSpace(first) && texts != nil {
		texts = append([]string{""}, texts...)
	}
	return parts, job.Edit{Span: word.Span, Text: strings.Join(texts, " ")}, cause
}

var longName = regexp.MustCompile(`^[a-z][a-z-]+(=|$)`)

func plainDashes(text string, longOptions bool) string {
	name := strings.TrimLeftFunc(text, isDash)
	switch {
	case strings.Trim(text[:len(text)-len(name)], "-") == "":
		return text
	case longOptions && longName.MatchString(name):
		return "--" + name
	}
	return "-" + name
}

func isDash(r rune) bool { return unicode.Is(unicode.Pd, r) || r == '−' }

func isTypesetSpace(r rune) bool { return r > unicode.MaxASCII && unicode.IsSpace(r) || r == '\u200B' }

// joinRoundEquals joins "a = b", "a =b" or "a= b", as often as they follow each other, and says how many more words it took.
func joinRoundEquals(word Word, rest []Word) (joined Word, taken int) {
	if isShortOption := len(word.Text) == 2 && word.Text[0] == '-'; isShortOption {
		return word, 0
	}
	texts := []string{word.Text}
	for _, next := range rest {
		awaitsValue := strings.HasSuffix(texts[taken], "=") && !strings.HasPrefix(next.Text, "-")
		if !awaitsValue && !strings.HasPrefix(next.Text, "=") {
			break
		}
		texts = append(texts, next.Text)
		word.Span = word.Span.Through(next.Span)
		taken++
	}
	word.Text = strings.Join(texts, "")
	return word, taken
}
