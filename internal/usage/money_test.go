package usage_test

import (
	"fmt"
	"testing"
	"time"

	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

func TestADayIsWorthWhatItsUnitCostWhenItEnded(t *testing.T) {
	revision := func(day usage.Day, currency, price string) catalog.Revision {
		s := &site.Site{}
		if currency != "" {
			s.Money = site.Money{Currency: currency, Prices: []site.UnitPrice{{Unit: "SU", Price: must(job.ParseAmount(price))}}}
		}
		return catalog.Revision{Site: s, From: day.Time()}
	}
	history := catalog.History{
		revision(1, "", ""), revision(10, "EUR", "999"), revision(10, "EUR", "0.000000000003"), revision(20, "EUR", "2"), revision(30, "CHF", "5"),
		revision(40, "", ""),
	}
	// The first price was a slip, and was put right on the same day.
	history[2].From = history[2].From.Add(time.Hour)
	history[4].From = history[4].From.Add(23 * time.Hour)
	spent := func(unit string, days ...usage.Day) string {
		return fmt.Sprint(usage.DaysInMoney(history, job.Each(days, func(day usage.Day) usage.Total {
			return usage.Total{Unit: unit, First: day, Sums: usage.Sums{Amount: must(job.ParseAmount("1.000001"))}}
		})))
	}
	for want, got := range map[string]string{
		"[{EUR 0.000000000006000006}]":    spent("SU", 5, 19),
		"[{CHF 5.000005} {EUR 4.000004}]": spent("SU", 20, 29, 30),
		"[{USD 1.000001}]":                spent("USD", 20),
		"[]":                              spent("GPU-hours", 20),
		"[] once the price is gone":       spent("SU", 39, 40) + " once the price is gone",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
