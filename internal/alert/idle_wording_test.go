package alert

import (
	"strings"
	"testing"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

func TestACostSuitsItsUnitAndIsGivenInMoney(t *testing.T) {
	const still = "Idle GPUs are still charged for, so every hour of this uses up "
	// The week has 10 idle GPU-hours while a unit is worth 2 GBP, and 20 after it has risen to 3.
	for name, want := range map[string]struct {
		unit            string
		rate            int64
		priced          bool
		running, weekly string
	}{
		"GPU-hours with no price": {"GPU-hours", 1, false, still + "1 GPU-hour.", "Those hours were charged in full."},
		"GPU-hours with a price":  {"GPU-hours", 1, true, still + "1 GPU-hour (worth 3.00 GBP).", "Those hours were charged in full (worth 80.00 GBP)."},
		"a GPU that counts twice": {"GPU-hours", 2, true, still + "2 GPU-hours (worth 6.00 GBP).", "Those hours were charged as 60 GPU-hours (worth 160.00 GBP)."},
		"another unit": {
			"credits", 2, true, "That idle time costs 2 credits an hour (worth 6.00 GBP).", "That idle time cost 60 credits (worth 160.00 GBP).",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := startIdle(t, nil, func(s *site.Site) {
				s.Unit, s.Rates[0].Terms[0].Price = want.unit, job.Whole(want.rate)
				if want.priced {
					s.Money = site.Money{Currency: "GBP", Prices: []site.UnitPrice{
						{Unit: want.unit, Price: job.Whole(2)}, {Unit: want.unit, Price: job.Whole(3), From: "2027-02-25"},
					}}
				}
			})
			expectCost := func(subject, cost string) {
				t.Helper()
				if got := strings.Split(c.expect(subject)[0].Body, "\n")[1]; got != cost {
					t.Errorf("got %s\nwant %s", got, cost)
				}
			}
			c.list(c.running("7", 60))
			expectCost(oneIdleGPU, want.running)
			c.setDay("2027-03-02")
			c.record(finished("1", "2027-02-23", 10, 0), finished("2", "2027-02-26", 20, 0))
			expectCost(leftIdle("30", "22 Feb"), want.weekly)
		})
	}
}
