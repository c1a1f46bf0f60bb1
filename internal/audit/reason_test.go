package audit_test

import (
	"errors"
	"strings"
	"testing"

	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
)

func TestAReasonBecomesOneLineOrIsRefused(t *testing.T) {
	for name, c := range map[string]struct{ typed, want, refusal string }{
		"white space is folded":             {typed: " new\r\n\trates ", want: "new rates"},
		"the limit counts characters":       {typed: "éééééééééé", want: "éééééééééé"},
		"one character more is refused":     {typed: "ééééééééééé", refusal: "up to 10 characters"},
		"white space alone is no reason":    {typed: " \n", refusal: "give a reason"},
		"an escape is refused":              {typed: "a\x1bb", refusal: "cannot be shown"},
		"a change of direction is refused":  {typed: "a\u202eb", refusal: "cannot be shown"},
		"a byte that is no text is refused": {typed: "a\xff", refusal: "cannot be shown"},
	} {
		got, err := audit.CleanReason(c.typed, 10)
		refusal, refused := errors.AsType[*errcode.Error](err)
		if got != c.want || refused != (c.refusal != "") {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
		if refused && (refusal.Field != "reason" || !strings.Contains(refusal.Error(), c.refusal)) {
			t.Errorf("%s: the field %q is refused with %q", name, refusal.Field, refusal)
		}
	}
}
