package usage

import (
	"time"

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
		for _, worth := range InMoney(h, total.First, total.Amount, total.Unit) {
			money.add(worth.Unit, worth.Amount)
		}
	}
	return money
}
