package audit

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"gpuportal/internal/errcode"
)

// LongestReason is the usual limit on a reason, in characters.
const LongestReason = 1000

// CleanReason makes one line of the reason that someone gave for a change, or refuses it as the field "reason".
// A caller for whom the reason is optional skips this when none was given.
func CleanReason(typed string, longest int) (string, error) {
	reason := strings.Join(strings.Fields(typed), " ")
	switch {
	case reason == "":
		return "", errcode.Refuse("reason", "give a reason, which is kept with the change")
	case utf8.RuneCountInString(reason) > longest:
		return "", errcode.Refuse("reason", "a reason has up to %d characters", longest)
	case !IsLine(reason):
		return "", errcode.Refuse("reason", "the reason holds a character that cannot be shown")
	}
	return reason, nil
}

// IsLine reports whether text is fit for the database and for one line of a page or a terminal.
func IsLine(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool {
		return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	})
}
