package site_test

import (
	"testing"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/builtin"
)

func TestAPriceNeedsACurrencyAndAUnitOfTheSite(t *testing.T) {
	prices := func(units ...string) []site.UnitPrice {
		return job.Each(units, func(unit string) site.UnitPrice { return site.UnitPrice{Unit: unit, Price: job.Whole(2)} })
	}
	for want, money := range map[string]site.Money{
		"": {Currency: "EUR", Prices: prices("SBU")},
		"money.currency: is needed for the prices: give a code such as EUR":             {Prices: prices("SBU")},
		"money.currency: “eur” is not a currency's code of three capitals, such as EUR": {Currency: "eur"},
		"money.prices.SU.unit: the site counts in SBU, and not in “SU”":                 {Currency: "EUR", Prices: prices("SU")},
		"money.prices.SBU from 1/2/27.from: “1/2/27” is not a date such as 2027-01-01":  {Currency: "EUR", Prices: []site.UnitPrice{{Unit: "SBU", From: "1/2/27"}}},
		"money.prices.#2: “SBU” is listed twice":                                        {Currency: "EUR", Prices: prices("SBU", "SBU")},
	} {
		loaded, err := builtin.Load("cabeus")
		if err != nil {
			t.Fatal(err)
		}
		s := *loaded
		s.Money = money
		if got := site.Validate(&s).Error(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestADayIsWorthThePriceThatBeganLastOrElseTheFirst(t *testing.T) {
	s := site.Site{Money: site.Money{Currency: "EUR", Prices: []site.UnitPrice{
		{Unit: "SU", Price: job.Whole(5), From: "2027-01-20"}, {Unit: "SU", Price: job.Whole(2), From: "2027-01-10"},
	}}}
	for _, c := range []struct {
		unit string
		day  int
		want string
	}{{"SU", 9, "6 EUR"}, {"SU", 19, "6 EUR"}, {"SU", 20, "15 EUR"}, {"USD", 20, "3 USD"}, {"GPU-hours", 20, "0 "}} {
		money, currency := s.InMoney(job.Whole(3), c.unit, time.Date(2027, time.January, c.day, 0, 0, 0, 0, time.UTC))
		if got := money.String() + " " + currency; got != c.want {
			t.Errorf("3 %s of day %d are worth %q, want %q", c.unit, c.day, got, c.want)
		}
	}
}
