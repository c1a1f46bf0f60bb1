package usage

import (
	"context"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
)

// InMoney returns what an amount that was spent on a day is worth, at the price in force when that day ended.
// A day on which the unit had no price goes by the next day that ended with one. The result is empty if there is none.
func InMoney(h catalog.History, day Day, amount job.Amount, unit string) Charged {
	zone := h[len(h)-1].Site.Zone.Location()
	for {
		year, month, date := day.Time().Date()
		since := h.Since(time.Date(year, month, date+1, 0, 0, 0, -1, zone))
		money, currency := since[0].Site.InMoney(amount, unit)
		switch {
		case currency != "":
			return Charged{{Unit: currency, Amount: money}}
		case len(since) == 1:
			return nil
		}
		day = max(day+1, DayOf(since[1].From.In(zone)))
	}
}

// DaysInMoney adds up InMoney for totals of single days. It has several currencies only if the site has changed its own.
// It is empty if some day has no price, since a part would pass for the whole.
func DaysInMoney(h catalog.History, days []Total) (money Charged) {
	for _, total := range days {
		worth := InMoney(h, total.First, total.Amount, total.Unit)
		if worth == nil {
			return nil
		}
		money.addAll(worth)
	}
	return money
}

func (c *Charged) addAll(other Charged) {
	for _, a := range other {
		c.add(a.Unit, a.Amount)
	}
}

// Valued is a total with what it is worth, as DaysInMoney gives that.
type Valued struct {
	Total
	Money Charged
}

// TotalsByTwo is Totals with a second grouping, which may be Overall, and with money. It is in order of keys and unit.
func (l *Ledger) TotalsByTwo(ctx context.Context, v access.Viewer, f Filter, by, thenBy Grouping) ([]Valued, error) {
	history := l.sites.History(f.Site)
	var parts []Valued
	for _, days := range atOnePrice(history, f) {
		totals, err := l.totals(ctx, v, days, by, thenBy)
		if err != nil {
			return nil, err
		}
		for _, t := range totals {
			parts = append(parts, Valued{t, InMoney(history, t.First, t.Amount, t.Unit)})
		}
	}
	order := func(a, b Valued) int { return byKeys(a.Total, b.Total) }
	return combined(parts, order, func(sum *Valued, later Valued) {
		sum.Last = later.Last
		sum.Sums = sum.Add(later.Sums)
		sum.Money.addAll(later.Money)
		// The days that have no price are always the latest.
		if later.Money == nil {
			sum.Money = nil
		}
	}), nil
}

// atOnePrice cuts a filter's days wherever the site's prices in money changed.
func atOnePrice(h catalog.History, f Filter) (stretches []Filter) {
	for i := 1; i < len(h); i++ {
		day := DayOf(h[len(h)-1].Site.Local(h[i].From))
		if h[i].Site.Money.Equal(h[i-1].Site.Money) || day <= f.From || f.To != 0 && day > f.To {
			continue
		}
		before := f
		before.To = day - 1
		stretches = append(stretches, before)
		f.From = day
	}
	return append(stretches, f)
}
