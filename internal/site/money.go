package site

import (
	"slices"

	"gpuportal/internal/job"
)

// Money says what a site's units are worth. It changes no charge and no balance.
type Money struct {
	Currency string      `yaml:"currency,omitempty"`
	Prices   []UnitPrice `yaml:"prices,omitempty"`
}

var moneyFields = []Description{
	{Key: "currency", Blank: "none", Help: "Its code of three capitals, such as EUR, GBP or USD."},
	{
		Key: "prices", Row: "{price} per {unit}", Help: "What one of each unit costs in that currency. A unit that is itself a currency needs no price.",
		Fields: []Description{{Key: "unit", Refers: ToUnit}, {Key: "price", places: 12}},
	},
}

// Equal reports whether two say the same.
func (m Money) Equal(other Money) bool {
	same := func(a, b UnitPrice) bool { return a.Unit == b.Unit && a.Price.Equal(b.Price) }
	return m.Currency == other.Currency && slices.EqualFunc(m.Prices, other.Prices, same)
}

// UnitPrice is what one of a unit costs in the site's currency.
type UnitPrice struct {
	Unit  string     `yaml:"unit"`
	Price job.Amount `yaml:"price"`
}

// Key names the price in a path.
func (p *UnitPrice) Key() string { return p.Unit }

// InMoney returns what an amount of a unit is worth, with every digit. The currency is empty if the unit has no price and is no currency.
func (s *Site) InMoney(amount job.Amount, unit string) (money job.Amount, currency string) {
	priced := job.Find(s.Money.Prices, func(p *UnitPrice) bool { return p.Unit == unit })
	switch {
	case priced != nil:
		return amount.Mul(priced.Price), s.Money.Currency
	case job.IsCurrency(unit):
		return amount, unit
	}
	return job.Amount{}, ""
}

func (v *validator) money() {
	m := &v.site.Money
	switch {
	case m.Currency == "" && len(m.Prices) > 0:
		v.report(&m.Currency, "is needed for the prices: give a code such as EUR")
	case m.Currency != "" && !job.IsCurrency(m.Currency):
		v.report(&m.Currency, "%s is not a currency's code of three capitals, such as EUR", job.Quote(m.Currency))
	}
	units := v.site.Units()
	for i := range m.Prices {
		switch unit := &m.Prices[i].Unit; {
		case !slices.Contains(units, *unit):
			v.report(unit, "the site counts in %s, and not in %s", job.List(units, "and"), job.Quote(*unit))
		case *unit == m.Currency:
			v.report(unit, "%s is the currency itself, and needs no price", *unit)
		}
	}
}
