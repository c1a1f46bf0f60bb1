package demo

import (
	"slices"
	"testing"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/job"
)

func TestTheDemosUserNearlyAlwaysHasAJobToBeAlertedOf(t *testing.T) {
	t.Parallel()
	s, _ := open(t, founded).sites.Site(pricedSite, founded)
	w, without := workloadOf(s, imperial, founded), 0
	longIdle := func(l job.Live) bool {
		return l.User == account.DemoUser && slices.ContainsFunc(l.GPUUse, func(g job.LiveGPU) bool { return g.IdleFor >= time.Hour })
	}
	const hours = 28 * 24
	for hour := range hours {
		if !slices.ContainsFunc(w.snapshot(s.Servers[0].Name, founded.Add(time.Duration(hour)*time.Hour)).Jobs, longIdle) {
			without++
		}
	}
	if without > hours/20 {
		t.Errorf("%d hours of %d have none", without, hours)
	}
}
