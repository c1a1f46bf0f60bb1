package usage

import (
	"context"
	"slices"

	"gpuportal/internal/access"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// InMoney returns what an amount that was spent on a day is worth. It is empty if the unit has no price.
func InMoney(s *site.Site, day Day, amount job.Amount, unit string) Charged {
	money, currency := s.InMoney(amount, unit, day.Time())
	if currency == "" {
		return nil
	}
	return Charged{{Unit: currency, Amount: money}}
}

// DaysInMoney adds up InMoney for totals of single days.
func DaysInMoney(s *site.Site, days []Total) (money Charged) {
	for _, total := range days {
		money.addAll(InMoney(s, total.First, total.Amount, total.Unit))
	}
	return money
}

func (c *Charged) addAll(other Charged) {
	for _, a := range other {
		c.add(a.Unit, a.Amount)
	}
}

// PriceDays returns the days on which a price in money begins, in order.
func PriceDays(s *site.Site) (days []Day) {
	for _, price := range s.Money.Prices {
		if day, err := ParseDay(price.From); err == nil {
			days = append(days, day)
		}
	}
	slices.Sort(days)
	return slices.Compact(days)
}

// Valued is a total with what it is worth.
type Valued struct {
	Total
	Money Charged
}

// TotalsByTwo is Totals with a second grouping, which may be Overall, and with money. It is in order of keys and unit.
func (l *Ledger) TotalsByTwo(ctx context.Context, v access.Viewer, f Filter, by, thenBy Grouping) ([]Valued, error) {
	s, found := l.sites.Site(f.Site, l.now())
	if !found {
		return nil, ErrNoSite
	}
	var parts []Valued
	for _, days := range atOnePrice(s, f) {
		totals, err := l.totals(ctx, v, days, by, thenBy)
		if err != nil {
			return nil, err
		}
		for _, t := range totals {
			parts = append(parts, Valued{t, InMoney(s, t.First, t.Amount, t.Unit)})
		}
	}
	order := func(a, b Valued) int { return byKeys(a.Total, b.Total) }
	return combined(parts, order, func(sum *Valued, later Valued) {
		sum.Last = later.Last
		sum.Sums = sum.Add(later.Sums)
		sum.Money.addAll(later.Money)
	}), nil
}

// atOnePrice cuts a filter's days wherever a price in money begins.
func atOnePrice(s *site.Site, f Filter) (stretches []Filter) {
	for _, day := range PriceDays(s) {
		if day <= f.From || f.To != 0 && day > f.To {
			continue
		}
		before := f
		before.To = day - 1
		stretches = append(stretches, before)
		f.From = day
	}
	return append(stretches, f)
}
