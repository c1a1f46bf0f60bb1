package form

import (
	"errors"
	"net/http"

	"github.com/a-h/templ"

	"gpuportal/internal/allocation"
	"gpuportal/internal/errcode"
	"gpuportal/web/ui"
)

// Faults say why a form was refused, by field. The empty field stands for the whole form.
type Faults map[string]string

// At returns the message about a field, or nothing.
func (f Faults) At(field string) string { return f[field] }

// Refused draws a page again with the reason for a refusal. Any other error gets the portal's usual page.
func Refused(w http.ResponseWriter, r *http.Request, err error, page func(Faults) templ.Component) {
	refusal, refused := errors.AsType[*errcode.Error](err)
	if !refused {
		ui.Fail(w, r, err)
		return
	}
	ui.Render(w, r, ui.FailureOf(r.Context(), err).Status, page(Faults{refusal.Field: ui.Sentence(refusal)}))
}

// Show is Refused for a page that is also drawn when err is nil, and then has no faults.
func Show(w http.ResponseWriter, r *http.Request, err error, page func(Faults) templ.Component) {
	if err != nil {
		Refused(w, r, err, page)
		return
	}
	ui.Render(w, r, http.StatusOK, page(Faults{}))
}

// Redraw answers with the page that a form is on.
type Redraw func(http.ResponseWriter, *http.Request, *Form)

// Try makes a change unless a field is already at fault, and reports whether it was made.
// If it was not, the request has been answered: by redraw, where the fault lies in what was typed.
func (f *Form) Try(w http.ResponseWriter, r *http.Request, change func() error, redraw Redraw) bool {
	err := f.Err()
	if err == nil {
		err = change()
	}
	refusal, refused := errors.AsType[*errcode.Error](err)
	if refused && (refusal.Code == errcode.Invalid || refusal.Code == errcode.Conflict) {
		f.Fault(allocation.Field(refusal.Field), refusal)
	} else if !errors.Is(err, errFaulty) {
		return !ui.Failed(w, r, err)
	}
	redraw(w, r, f)
	return false
}

var errFaulty = errors.New("the form has a fault")

// Err is nil if the form is OK. A change that reads its fields inside a transaction returns it to Try.
func (f *Form) Err() error {
	if f.OK() {
		return nil
	}
	return errFaulty
}
