package usage

import (
	"cmp"
	"context"
	"slices"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
)

// InMoney returns what an amount that was spent on a day is worth, at the price in force when that day ended.
// Days before a unit had a price take its first one. The result is empty if there is none.
func InMoney(h catalog.History, day Day, amount job.Amount, unit string) Charged {
	year, month, date := day.Time().Date()
	end := time.Date(year, month, date+1, 0, 0, 0, -1, h[len(h)-1].Site.Zone.Location())
	for _, revision := range h.Since(end) {
		money, currency := revision.Site.InMoney(amount, unit)
		if currency != "" {
			return Charged{{Unit: currency, Amount: money}}
		}
	}
	return nil
}

// DaysInMoney adds up InMoney for totals of single days. It has several currencies only if the site has changed its own.
func DaysInMoney(h catalog.History, days []Total) (money Charged) {
	for _, total := range days {
		money.addAll(InMoney(h, total.First, total.Amount, total.Unit))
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
	order := func(a, b Valued) int {
		return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.SecondKey, b.SecondKey), cmp.Compare(a.Unit, b.Unit))
	}
	slices.SortStableFunc(parts, order)
	var merged []Valued
	for _, part := range parts {
		if len(merged) == 0 || order(merged[len(merged)-1], part) != 0 {
			merged = append(merged, part)
			continue
		}
		earlier := &merged[len(merged)-1]
		earlier.Last = part.Last
		earlier.Sums = earlier.Add(part.Sums)
		earlier.Money.addAll(part.Money)
	}
	return merged, nil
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
