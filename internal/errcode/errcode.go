// Package errcode says why a request was refused, in a few codes that each front end turns into a status of its own.
package errcode

import (
	"errors"
	"fmt"
)

// Code sorts refusals.
type Code int

// The codes. Conflict means that someone else has changed what the caller last saw.
const (
	Invalid Code = iota
	Forbidden
	Conflict
	Throttled
)

// Error is a refusal, whose words are meant for whoever asked.
type Error struct {
	Code Code
	// Field names the input at fault, if it is a single one.
	Field   string
	message string
}

func (e *Error) Error() string { return e.message }

// ErrNotFound means that there is no such thing, that it is no longer valid, or that it is not the caller's to know of.
var ErrNotFound = errors.New("not found")

// New returns a refusal that is about no single input.
func New(code Code, format string, args ...any) error {
	return &Error{Code: code, message: fmt.Sprintf(format, args...)}
}

// Refuse returns the refusal of an input. The field may be empty.
func Refuse[Field ~string](field Field, format string, args ...any) error {
	return &Error{Code: Invalid, Field: string(field), message: fmt.Sprintf(format, args...)}
}

// Forbid returns a refusal whose fault lies in who asked, and not in what they gave.
func Forbid(format string, args ...any) error { return New(Forbidden, format, args...) }
