package form

import (
	"errors"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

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
