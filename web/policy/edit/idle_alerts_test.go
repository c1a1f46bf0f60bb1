package edit_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/site"
	"gpuportal/web/link"
)

func TestTurningOnIdleAlertsSaysWhatTheyNeedUntilItArrives(t *testing.T) {
	d := newDesk(t)
	const needs = "No running job's GPUs are being measured"
	expectWarning := func(want bool) {
		t.Helper()
		for _, page := range []string{link.Policy("cirrus"), link.EditPart("cirrus", "idle-alerts", "")} {
			if got := strings.Contains(d.client.Get(page).Want(http.StatusOK).Text("main"), needs); got != want {
				t.Errorf("%s warns: %t", page, got)
			}
		}
	}
	d.open("cirrus", "idle-alerts", "").Want(http.StatusOK, needs, "Leave a field empty to turn its alert off.")
	if strings.Contains(d.client.Get(link.Policy("cirrus")).Text("main"), needs) {
		t.Error("the overview warns while the alert is off")
	}
	d.open("cirrus", "idle-alerts", "").set("after", "5 min").send(http.StatusUnprocessableEntity, "at least 10 min")
	saved := d.open("cirrus", "idle-alerts", "").set("after", "1").set("weekly_gpu_hours", "24").save().Follow()
	if flash := saved.Text(".flash"); !strings.Contains(flash, needs) {
		t.Errorf("saving says %q", flash)
	}
	if got := d.draft("cirrus").Site.IdleAlerts; got != (site.IdleAlerts{After: time.Hour, WeeklyGPUHours: 24}) {
		t.Errorf("the draft has %+v", got)
	}
	expectWarning(true)
	d.ListIdleJob("7", "ann")
	expectWarning(false)
	d.Advance(time.Hour)
	expectWarning(true)
	d.open("cirrus", "idle-alerts", "").set("after", "").set("weekly_gpu_hours", "").save()
	d.wantChanges("cirrus")
}

func TestIdleAlertsAreNotAskedForAStatus(t *testing.T) {
	d := newDesk(t)
	for kind, want := range map[string]bool{"idle-alerts": false, "charging": true} {
		if got := strings.Contains(d.open("cirrus", kind, "").Text("#part"), "documented"); got != want {
			t.Errorf("the form of %s speaks of statuses: %t", kind, got)
		}
	}
}
