package site

import (
	"slices"
	"strings"
	"time"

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
		Key: "prices", Row: "{price} per {unit}[ from {from}]",
		Help: "What one of each unit costs in that currency. For a new price, add a row with its first day, such as 2027-01-01. " +
			"Changing a row corrects every month that is still open.",
		Fields: []Description{{Key: "unit", Refers: ToUnit}, {Key: "price", places: 12}, {Key: "from", Label: "first day", Blank: "the start"}},
	},
}

// UnitPrice is what one of a unit costs in the site's currency.
type UnitPrice struct {
	Unit  string     `yaml:"unit"`
	Price job.Amount `yaml:"price"`
	// From is its first day, written 2027-01-01. A unit's earliest price also covers all days before.
	From string `yaml:"from,omitempty"`
}

// Key names the price in a path.
func (p *UnitPrice) Key() string {
	if p.From == "" {
		return p.Unit
	}
	return p.Unit + " from " + p.From
}

// InMoney returns what an amount that was spent on a day is worth, with every digit.
// The currency is empty if the unit has no price and is no currency.
func (s *Site) InMoney(amount job.Amount, unit string, day time.Time) (money job.Amount, currency string) {
	prices := job.Where(s.Money.Prices, func(p *UnitPrice) bool { return p.Unit == unit })
	if len(prices) == 0 {
		if job.IsCurrency(unit) {
			return amount, unit
		}
		return job.Amount{}, ""
	}
	slices.SortFunc(prices, func(a, b *UnitPrice) int { return strings.Compare(a.From, b.From) })
	date := day.Format(time.DateOnly)
	for len(prices) > 1 && prices[1].From <= date {
		prices = prices[1:]
	}
	return amount.Mul(prices[0].Price), s.Money.Currency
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
		from := &m.Prices[i].From
		if _, err := time.Parse(time.DateOnly, *from); err != nil && *from != "" {
			v.report(from, "%s is not a date such as 2027-01-01", job.Quote(*from))
		}
		switch unit := &m.Prices[i].Unit; {
		case !slices.Contains(units, *unit):
			v.report(unit, "the site counts in %s, and not in %s", job.List(units, "and"), job.Quote(*unit))
		case *unit == m.Currency:
			v.report(unit, "%s is the currency itself, and needs no price", *unit)
		}
	}
}
