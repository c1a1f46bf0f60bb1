package usage

import (
	"cmp"
	"slices"
	"strings"

	"gpuportal/internal/job"
)

// Charged is an amount in each of some units, in order of unit. Units are never added to each other.
type Charged []UnitAmount

// UnitAmount is an amount with its unit.
type UnitAmount struct {
	Unit   string
	Amount job.Amount
}

// In returns the amount in one unit.
func (c Charged) In(unit string) job.Amount {
	if at, found := c.find(unit); found {
		return c[at].Amount
	}
	return job.Amount{}
}

func (c Charged) find(unit string) (int, bool) {
	return slices.BinarySearchFunc(c, unit, func(a UnitAmount, unit string) int { return strings.Compare(a.Unit, unit) })
}

func (c *Charged) add(unit string, amount job.Amount) {
	at, found := c.find(unit)
	if !found {
		*c = slices.Insert(*c, at, UnitAmount{Unit: unit})
	}
	(*c)[at].Amount = (*c)[at].Amount.Add(amount)
}

// AddAll adds some amounts, each in its unit.
func (c *Charged) AddAll(other Charged) {
	for _, a := range other {
		c.add(a.Unit, a.Amount)
	}
}

func (c Charged) negated() Charged {
	return job.Each(c, func(a UnitAmount) UnitAmount { return UnitAmount{a.Unit, a.Amount.Neg()} })
}

func (c Charged) isZero() bool {
	return !slices.ContainsFunc(c, func(a UnitAmount) bool { return !a.Amount.IsZero() })
}

// Exact reads "40 SBU and 2 USD", or "nothing".
func (c Charged) Exact() string {
	return cmp.Or(job.List(job.Each(c, func(a UnitAmount) string { return a.Amount.ExactIn(a.Unit) }), "and"), "nothing")
}
