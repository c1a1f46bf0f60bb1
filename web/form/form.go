// Package form holds what all forms share: reading one, merging it with what is stored, and showing why one was refused.
package form

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/go-chi/chi/v5"

	"gpuportal/internal/allocation"
	"gpuportal/web/ui"
)

// KeyField is the hidden field that tells one drawing of a form from another.
const KeyField = "form-key"

// Values is the text of each field.
type Values map[allocation.Field]string

func (v Values) plain() url.Values {
	plain := url.Values{}
	for field, text := range v {
		plain.Set(string(field), text)
	}
	return plain
}

// Form is one form of a page.
type Form struct {
	// name tells it from the page's other forms.
	name   string
	edit   *Edit
	faults Faults
}

// New returns a form as it first appears.
func New(name string, values Values) *Form {
	return &Form{name: name, edit: &Edit{Typed: values.plain()}, faults: Faults{}}
}

// Of returns a form as it was sent.
func Of(name string, sent url.Values) *Form {
	f := New(name, nil)
	f.edit = Sent(sent)
	return f
}

// Read returns the form that a request carries, or answers the request.
func Read(w http.ResponseWriter, r *http.Request, name string) (*Form, bool) {
	if !Parse(w, r, LargestText) {
		return nil, false
	}
	return Of(name, r.PostForm), true
}

// PathID reads an id from the address. It is zero, which nothing has, if that is no number.
func PathID(r *http.Request, name string) int64 { return ID(chi.URLParam(r, name)) }

// Or returns f if it is the named form, and otherwise a new one. A nil f is a page on which nothing was sent.
func (f *Form) Or(name string, values Values) *Form {
	if f != nil && f.name == name {
		return f
	}
	return New(name, values)
}

// OrEdit is Or for a form that changes stored values. Its handler must Merge.
func (f *Form) OrEdit(name string, stored Values) *Form {
	chosen := f.Or(name, nil)
	if chosen != f {
		chosen.edit = Open(stored.plain())
	}
	return chosen
}

// Merge sets the form beside what is stored now, as Edit does. Read its fields afterwards, and then ask Err.
func (f *Form) Merge(stored Values) {
	if err := f.edit.Merge(stored.plain()); err != nil {
		f.Fault("", err)
	}
}

// Changed reports whether a field of a merged form differs from what is stored.
func (f *Form) Changed(field allocation.Field) bool { return f.edit.Changed(string(field)) }

// Status is that of a page which shows f.
func (f *Form) Status() int {
	switch {
	case f == nil || f.OK():
		return http.StatusOK
	case f.edit.Clashed():
		return http.StatusConflict
	}
	return http.StatusUnprocessableEntity
}

// OK reports whether nothing is wrong so far.
func (f *Form) OK() bool { return len(f.faults) == 0 }

// Set replaces a field's text.
func (f *Form) Set(field allocation.Field, text string) { f.edit.Typed.Set(string(field), text) }

// Fault notes what is wrong with a field, or with the whole form if field is empty.
func (f *Form) Fault(field allocation.Field, err error) { f.faults[string(field)] = ui.Sentence(err) }

// Text returns a field without the blanks around it.
func (f *Form) Text(field allocation.Field) string {
	return strings.TrimSpace(f.edit.Typed.Get(string(field)))
}

// Reason returns why the change is made.
func (f *Form) Reason() string { return f.Text(allocation.FieldReason) }

// Token is the form's key. The ledger writes it with its entry, which holds even if the server dies before it has answered.
func (f *Form) Token() string { return f.Text(KeyField) }

// ID reads a choice among things that have ids.
func (f *Form) ID(field allocation.Field) int64 { return ID(f.Text(field)) }

// IDText writes what ID reads.
func IDText(id int64) string { return strconv.FormatInt(id, 10) }
