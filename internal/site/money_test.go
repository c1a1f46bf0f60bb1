package site_test

import (
	"testing"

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
