package allocation

import (
	"maps"
	"slices"

	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Amounts is an amount in each of some units.
type Amounts map[string]job.Amount

// Units lists them in order.
func (a Amounts) Units() []string { return slices.Sorted(maps.Keys(a)) }

// String reads "10 CPU core-hours and 5,000 GPU-hours".
func (a Amounts) String() string {
	return job.List(job.Each(a.Units(), func(unit string) string { return a[unit].ExactIn(unit) }), "and")
}

// plus adds to one unit's amount. Like append, it may change a, which may be nil.
func (a Amounts) plus(unit string, amount job.Amount) Amounts {
	if a == nil {
		a = Amounts{}
	}
	a[unit] = a[unit].Add(amount)
	return a
}

// toAward returns those that are not zero, of which there must be one.
func (a Amounts) toAward(s *site.Site) (Amounts, error) {
	kept := Amounts{}
	for _, unit := range a.Units() {
		if a[unit].Sign() < 0 {
			return nil, errcode.Refuse(AmountField(unit), "the amount cannot be below zero")
		}
		if err := checkUnit(s, unit); err != nil {
			return nil, err
		}
		if err := checkSize(AmountField(unit), a[unit]); err != nil {
			return nil, err
		}
		if !a[unit].IsZero() {
			kept[unit] = a[unit]
		}
	}
	if len(kept) == 0 {
		return nil, errcode.Refuse(AmountField(s.Unit), "give an amount above zero")
	}
	return kept, nil
}
