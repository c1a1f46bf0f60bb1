package form

import (
	"maps"
	"net/url"
	"strings"

	"gpuportal/internal/errcode"
)

// openedField is the hidden field in which a form carries the values that it was drawn with.
const openedField = "opened"

// ErrClash stops a form that would replace a change which its user has not seen.
var ErrClash = errcode.New(errcode.Conflict, "someone else has changed what is marked below since you opened this form; save again to replace their change with yours")

// Edit is a form about stored values. It keeps what it was Opened on, which tells its user's changes from other people's.
type Edit struct {
	Typed, Opened url.Values
	// clashes holds what is now stored in each field that both have changed.
	clashes url.Values
}

// Open returns the form of some stored values, untouched.
func Open(stored url.Values) *Edit { return &Edit{Typed: maps.Clone(stored), Opened: stored} }

// Sent returns a form as it was sent. One that does not say what it was opened on counts as opened empty.
func Sent(typed url.Values) *Edit {
	opened, _ := url.ParseQuery(typed.Get(openedField))
	e := &Edit{Typed: url.Values{}, Opened: opened}
	maps.Copy(e.Typed, typed)
	return e
}

// Merge gives each field that the user left alone the value that is stored now, and returns ErrClash if both have changed a field.
// The form is then opened on stored, so it goes ahead when it is sent again. Read stored in the transaction that writes.
func (e *Edit) Merge(stored url.Values) error {
	fields := maps.Clone(stored)
	maps.Copy(fields, e.Opened)
	e.clashes = url.Values{}
	for field := range fields {
		typed := strings.TrimSpace(e.Typed.Get(field))
		was := e.Opened.Get(field)
		now := stored.Get(field)
		switch {
		case typed == was:
			e.Typed.Set(field, now)
		case now != was && now != typed:
			e.clashes.Set(field, now)
		}
	}
	e.Opened = stored
	if e.Clashed() {
		return ErrClash
	}
	return nil
}

// Changed reports whether a field differs from what the form is opened on.
func (e *Edit) Changed(field string) bool { return e.Typed.Get(field) != e.Opened.Get(field) }

// Clashed reports whether Merge found a field that both have changed.
func (e *Edit) Clashed() bool { return len(e.clashes) > 0 }

// Clash says what someone else has made of a field, if Merge found that both have changed it.
func (e *Edit) Clash(field string) string {
	switch {
	case !e.clashes.Has(field):
		return ""
	case e.clashes.Get(field) == "":
		return "Someone else has emptied this."
	}
	return "Someone else has changed this to “" + e.clashes.Get(field) + "”."
}
