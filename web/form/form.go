// Package form holds what all forms share: reading one, merging it with what is stored, and showing why one was refused.
package form

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/a-h/templ"

	"gpuportal/internal/account"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/web/ui"
)

const small = 64 * job.KiB

// Small reads a form of a few fields before its handler runs, and refuses a larger one.
func Small(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if Parse(w, r, small) {
			next.ServeHTTP(w, r)
		}
	})
}

// Parse reads a form of up to some size and reports true, or answers the request.
func Parse(w http.ResponseWriter, r *http.Request, largest job.Size) bool {
	r.Body = http.MaxBytesReader(w, r.Body, int64(largest))
	err := r.ParseForm()
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		ui.Refuse(w, r, http.StatusRequestEntityTooLarge, "Too much text", "This form takes up to "+largest.String()+", so nothing was changed.")
	} else if err != nil {
		ui.Refuse(w, r, http.StatusBadRequest, "Could not be read", "The form or its address did not arrive whole, so nothing was changed.")
	}
	return err == nil
}

// ID reads an id from an address or a form. Anything else gives one that no row has.
func ID(text string) int64 {
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0
	}
	return id
}

// Fault says why a form was refused. Its zero value is no fault.
type Fault struct{ field, message string }

// At returns the message if it is about the field.
func (f Fault) At(field string) string {
	if f.field == field {
		return f.message
	}
	return ""
}

// Refused draws a page again with the reason for a refusal. Any other error gets the portal's usual page.
func Refused(w http.ResponseWriter, r *http.Request, err error, page func(Fault) templ.Component) {
	refusal, refused := errors.AsType[*errcode.Error](err)
	if !refused {
		Fail(w, r, err)
		return
	}
	ui.Render(w, r, statusOf(refusal), page(Fault{refusal.Field, ui.Sentence(refusal)}))
}

// Fail answers for an error where there is no form to draw again.
func Fail(w http.ResponseWriter, r *http.Request, err error) {
	if refusal, refused := errors.AsType[*errcode.Error](err); refused {
		ui.Refuse(w, r, statusOf(refusal), "Nothing was changed", ui.Sentence(refusal))
	} else if errors.Is(err, errcode.ErrNotFound) {
		ui.NotFound(w, r)
	} else {
		ui.Fail(w, r, err)
	}
}

func statusOf(refusal *errcode.Error) int {
	switch {
	case errors.Is(refusal, ErrClash):
		return http.StatusConflict
	case refusal.Code == errcode.Forbidden:
		return http.StatusForbidden
	case refusal.Code == errcode.Throttled:
		return http.StatusTooManyRequests
	default:
		return http.StatusUnprocessableEntity
	}
}

// Chosen reads the fields that NewPassword draws.
func Chosen(r *http.Request) account.NewPassword {
	return account.NewPassword{Password: r.PostForm.Get("password"), Again: r.PostForm.Get("again")}
}

// When words a moment in UTC, since an account belongs to no site's zone.
func When(t time.Time) string {
	if t.IsZero() {
		return "never"
	}
	return t.UTC().Format("2 Jan 2006 15:04 MST")
}
