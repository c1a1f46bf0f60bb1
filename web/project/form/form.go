// Package form adds to web/form the fields about projects: days, periods and amounts, each kept as typed beside its fault.
package form

import (
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/go-chi/chi/v5"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
	"gpuportal/web/form"
	"gpuportal/web/submit"
	"gpuportal/web/ui"
)

const largest = submit.LargestText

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
	edit   *form.Edit
	faults map[allocation.Field]string
}

// New returns a form as it first appears.
func New(name string, values Values) *Form {
	return &Form{name: name, edit: &form.Edit{Typed: values.plain()}, faults: map[allocation.Field]string{}}
}

// Of returns a form as it was sent.
func Of(name string, sent url.Values) *Form {
	f := New(name, nil)
	f.edit = form.Sent(sent)
	return f
}

// Read returns the form that a request carries, or answers the request.
func Read(w http.ResponseWriter, r *http.Request, name string) (*Form, bool) {
	if !form.Parse(w, r, largest) {
		return nil, false
	}
	return Of(name, r.PostForm), true
}

// PathID reads an id from the address. It is zero, which nothing has, if that is no number.
func PathID(r *http.Request, name string) int64 { return form.ID(chi.URLParam(r, name)) }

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
		chosen.edit = form.Open(stored.plain())
	}
	return chosen
}

// Merge sets the form beside what is stored now, as form.Edit does. Read its fields afterwards, and then ask Err.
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
func (f *Form) Fault(field allocation.Field, err error) { f.faults[field] = ui.Sentence(err) }

// Text returns a field without the blanks around it.
func (f *Form) Text(field allocation.Field) string {
	return strings.TrimSpace(f.edit.Typed.Get(string(field)))
}

// Reason returns why the change is made.
func (f *Form) Reason() string { return f.Text(allocation.FieldReason) }

// Token is the form's key. The ledger writes it with its entry, which holds even if the server dies before it has answered.
func (f *Form) Token() string { return f.Text(submit.KeyField) }

// ID reads a choice among things that have ids.
func (f *Form) ID(field allocation.Field) int64 { return form.ID(f.Text(field)) }

// OptionalDay reads a date, which is zero if it is left blank.
func (f *Form) OptionalDay(field allocation.Field) usage.Day {
	if f.Text(field) == "" {
		return 0
	}
	day, err := usage.ParseDay(f.Text(field))
	if err != nil {
		f.Fault(field, err)
	}
	return day
}

// Span reads a period's first and last day.
func (f *Form) Span() allocation.Span {
	for _, field := range [...]allocation.Field{allocation.FieldFirst, allocation.FieldLast} {
		if f.Text(field) == "" {
			f.Fault(field, errors.New("give a date"))
		}
	}
	return allocation.Span{First: f.OptionalDay(allocation.FieldFirst), Last: f.OptionalDay(allocation.FieldLast)}
}

// SpanValues writes what Span reads.
func SpanValues(span allocation.Span) Values {
	return Values{allocation.FieldFirst: span.First.String(), allocation.FieldLast: span.Last.String()}
}

// Amount reads what AmountField draws.
func (f *Form) Amount(field allocation.Field) job.Optional[job.Amount] {
	return f.AmountIn(field, f.Text(allocation.FieldUnit))
}

// AmountIn reads an amount of a unit, of either sign, which may be left blank.
func (f *Form) AmountIn(field allocation.Field, unit string) job.Optional[job.Amount] {
	if f.Text(field) == "" {
		return job.Optional[job.Amount]{}
	}
	amount, err := allocation.ParseAmountIn(f.Text(field), unit)
	if err != nil {
		f.Fault(field, err)
	}
	return job.Some(amount)
}

// Amounts reads those of the units that were filled in.
func (f *Form) Amounts(units []string) allocation.Amounts {
	amounts := allocation.Amounts{}
	for _, unit := range units {
		amount := f.AmountIn(allocation.AmountField(unit), unit)
		if amount.Set {
			amounts[unit] = amount.Value
		}
	}
	return amounts
}

// IDText writes what ID reads.
func IDText(id int64) string { return strconv.FormatInt(id, 10) }
