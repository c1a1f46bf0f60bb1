package site_test

import (
	"testing"
	"time"

	"gpuportal/internal/site"
	"gpuportal/internal/site/builtin"
)

func TestIdleAlertsAreOffUntilSetAndLeaveJobsTimeToPause(t *testing.T) {
	loaded, err := builtin.Load("cabeus")
	if err != nil || loaded.IdleAlerts != (site.IdleAlerts{}) {
		t.Fatalf("%+v: %v", loaded.IdleAlerts, err)
	}
	for want, alerts := range map[string]site.IdleAlerts{
		"": {After: 10 * time.Minute, WeeklyGPUHours: 1},
		"idle_alerts.after: must be at least 10 min, since jobs that work well also pause, not 9 min": {After: 9 * time.Minute},
		"idle_alerts.weekly_gpu_hours: must be at least 0, not -1":                                    {WeeklyGPUHours: -1},
	} {
		s := *loaded
		s.IdleAlerts = alerts
		if got := site.Validate(&s).Error(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
