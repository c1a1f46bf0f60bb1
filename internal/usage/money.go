package usage

import (
	"cmp"
	"context"
	"slices"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/site"
)

// Prices say what a site's units are worth on each day. A closed day keeps the prices that its month was closed with.
type Prices struct {
	// Revision has the prices of open days, and of units that had none at closing.
	Revision catalog.Revision
	closed   []closedPrices
}

// closedPrices hold for the days before one, back to the closedPrices before.
type closedPrices struct {
	before Day
	site   *site.Site
}

// ReadPrices reads those of the site that has a history.
func ReadPrices(ctx context.Context, q *db.Queries, history catalog.History, now time.Time) (Prices, error) {
	p := Prices{Revision: history.Current(now)}
	if p.Revision.Site == nil {
		return p, ErrNoSite
	}
	rows, err := q.ListClosedRevisions(ctx, p.Revision.Site.ID)
	for i, row := range rows {
		if i+1 < len(rows) && rows[i+1].Revision == row.Revision {
			continue
		}
		// This process may not yet have heard of a revision that another has just published.
		revision, _ := history.Numbered(row.Revision)
		p.closed = append(p.closed, closedPrices{DayOfSQL(row.NextMonth), cmp.Or(revision.Site, p.Revision.Site)})
	}
	return p, err
}

// Prices returns those of a site.
func (l *Ledger) Prices(ctx context.Context, siteID string) (Prices, error) {
	return ReadPrices(ctx, l.queries(), l.sites.History(siteID), l.now())
}

// InMoney returns what an amount that was spent on a day is worth. It is empty if the unit has no price.
func (p Prices) InMoney(day Day, amount job.Amount, unit string) Charged {
	s := p.Revision.Site
	closed := job.Find(p.closed, func(c *closedPrices) bool { return day < c.before })
	if closed != nil && slices.ContainsFunc(closed.site.Money.Prices, func(price site.UnitPrice) bool { return price.Unit == unit }) {
		s = closed.site
	}
	money, currency := s.InMoney(amount, unit, day.Time())
	if currency == "" {
		return nil
	}
	return Charged{{Unit: currency, Amount: money}}
}

// DaysInMoney adds up InMoney for totals of single days.
func (p Prices) DaysInMoney(days []Total) (money Charged) {
	for _, total := range days {
		money.AddAll(p.InMoney(total.First, total.Amount, total.Unit))
	}
	return money
}

// Days returns the days on which a price may change, in order.
func (p Prices) Days() []Day {
	days := priceDays(p.Revision.Site)
	for _, c := range p.closed {
		days = append(days, c.before)
		days = append(days, priceDays(c.site)...)
	}
	slices.Sort(days)
	return slices.Compact(days)
}

func priceDays(s *site.Site) (days []Day) {
	for _, price := range s.Money.Prices {
		if day, err := ParseDay(price.From); err == nil {
			days = append(days, day)
		}
	}
	return days
}

// Valued is a total with what it is worth.
type Valued struct {
	Total
	Money Charged
}

// TotalsByTwo is Totals with a second grouping, which may be Overall, and with money. It is in order of keys and unit.
func (l *Ledger) TotalsByTwo(ctx context.Context, v access.Viewer, f Filter, by, thenBy Grouping) ([]Valued, error) {
	prices, err := l.Prices(ctx, f.Site)
	if err != nil {
		return nil, err
	}
	var parts []Valued
	for _, days := range prices.atOnePrice(f) {
		totals, err := l.totals(ctx, v, days, by, thenBy)
		if err != nil {
			return nil, err
		}
		for _, t := range totals {
			parts = append(parts, Valued{t, prices.InMoney(t.First, t.Amount, t.Unit)})
		}
	}
	order := func(a, b Valued) int { return byKeys(a.Total, b.Total) }
	return combined(parts, order, func(sum *Valued, later Valued) {
		sum.Last = later.Last
		sum.Sums = sum.Add(later.Sums)
		sum.Money.AddAll(later.Money)
	}), nil
}

// atOnePrice cuts a filter's days wherever a price in money begins.
func (p Prices) atOnePrice(f Filter) (stretches []Filter) {
	for _, day := range p.Days() {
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
