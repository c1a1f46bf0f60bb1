package allocation

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// The longest texts, in characters.
const (
	longestName          = 100
	longestTitle         = 200
	longestJustification = 10_000
)

const largestAmount = 1_000_000_000_000

// isOneWord reports whether a name can stand as one word in a scheduler's option and in its accounting.
func isOneWord(name string) bool {
	const punctuation = `.@+/\:$-`
	other := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !strings.ContainsRune(punctuation+"_", r)
	}
	return !strings.ContainsFunc(name, other) && strings.IndexAny(name, punctuation) != 0
}

func showable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool {
		return unicode.IsControl(r) && !unicode.IsSpace(r) || unicode.Is(unicode.Bidi_Control, r)
	})
}

func checkText(field Field, noun, text string, longest int) error {
	if length := utf8.RuneCountInString(text); length > longest {
		return errcode.Refuse(field, "the %s has %s, and may have %s", noun, job.Count(length, "character"), job.Number(longest))
	}
	if !showable(text) {
		return errcode.Refuse(field, "the %s %s holds a character that cannot be shown", noun, job.Quote(text))
	}
	return nil
}

func cleanLine(field Field, noun, text string, longest int) (string, error) {
	text = strings.Join(strings.Fields(text), " ")
	return text, checkText(field, noun, text, longest)
}

// cleanName checks a project's code or a scheduler user name.
func cleanName(field Field, noun, text string) (string, error) {
	text, err := cleanLine(field, noun, text, longestName)
	switch {
	case err != nil:
		return "", err
	case text == "":
		return "", errcode.Refuse(field, "give a %s", noun)
	case !isOneWord(text):
		return "", errcode.Refuse(field, "%s cannot be a %s: write the one word that the scheduler knows, such as ab123", job.Quote(text), noun)
	}
	return text, nil
}

func checkUnit(s *site.Site, unit string) error {
	if units := s.Units(); !slices.Contains(units, unit) {
		return errcode.Refuse(FieldUnit, "%s counts in %s, and not in %s", s.Name, job.List(units, "and"), job.Quote(unit))
	}
	return nil
}

// checkSize bounds an amount of either sign.
func checkSize(field Field, amount job.Amount) error {
	if amount.Abs().Cmp(job.Whole(largestAmount)) > 0 {
		return errcode.Refuse(field, "the amount is over the portal's limit of %s", job.Number(largestAmount))
	}
	if !amount.Equal(amount.Round(job.ChargePlaces)) {
		return errcode.Refuse(field, "%s has more than %d decimal places", amount, job.ChargePlaces)
	}
	return nil
}

// onceKey is the same for a form that is sent twice, and differs if it was edited in between. It is nil without a token.
func onceKey(token string, contents ...any) []byte {
	if token == "" {
		return nil
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %v", token, contents))
	return sum[:]
}
