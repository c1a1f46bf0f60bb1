package alert

import (
	"strings"
	"testing"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

func leftIdle(hours, monday string) string {
	return "Your jobs at Nimbus left " + hours + " GPU-hours idle in the week of " + monday + " 2027"
}

func TestADigestComesOnceOnTheTuesdayAfterItsWeek(t *testing.T) {
	c := startIdle(t, nil)
	named := finished("2", "2027-02-28", 10, 0, 0, 80, -1)
	named.Name = "sweep"
	c.record(finished("1", "2027-02-22", 1, 0), named, finished("3", "2027-02-24", 3, 0), finished("4", "2027-02-25", 6, 0),
		finished("5", "2027-02-25", 10, -1), finished("6", "2027-03-01", 50, 0))
	c.expect()

	c.setDay("2027-03-02")
	a := c.expect(leftIdle("30", "22 Feb"))[0]
	// The jobs held 1 + 40 + 3 + 6 + 10 GPU-hours, of which 20 were not measured.
	c.expectBody(a, "4 of your jobs that ended from 22 Feb 2027 to 28 Feb 2027 asked for GPUs and left them idle, for 30 GPU-hours in all.\n"+
		"That idle time cost 60 credits.\n"+
		"Use was measured for 66% of the 60 GPU-hours that your jobs held.\n\n"+
		"These left the most idle:\nJob 2 (“sweep”): 20 GPU-hours\nJob 4: 6 GPU-hours\nJob 3: 3 GPU-hours")
	if a.Week != day("2027-02-22") || a.Avoidable != usage.UnusedGPUs {
		t.Errorf("it leads to %+v", a)
	}
	c.record(finished("7", "2027-02-26", 30, 0))
	c.expect()
	c.setDay("2027-03-09")
	c.expect(leftIdle("50", "1 Mar"))
}

func TestWeeksFollowTheSitesClocks(t *testing.T) {
	var s site.Site
	if err := s.Zone.UnmarshalText([]byte("America/Los_Angeles")); err != nil {
		t.Fatal(err)
	}
	// Its clocks go forward on Sunday 14 March.
	for now, want := range map[string]string{
		"2027-03-09T07:59:59Z": "2027-02-22", "2027-03-09T08:00:00Z": "2027-03-01",
		"2027-03-16T06:59:59Z": "2027-03-01", "2027-03-16T07:00:00Z": "2027-03-08",
	} {
		if got := digestWeek(&s, must(time.Parse(time.RFC3339, now))); got != day(want) {
			t.Errorf("at %s the week is that of %s, want %s", now, got, want)
		}
	}
}

func TestHistorySendsNoBacklogAndLateFiguresStillCount(t *testing.T) {
	c := startIdle(t, nil)
	c.setDay("2027-03-04")
	c.record(finished("1", "2027-01-12", 90, 0), finished("2", "2027-02-21", 90, 0), finished("3", "2027-02-23", 24, 0), finished("4", "2027-02-23", 1, -1))
	w := watcher{c.Store, map[string]siteWatch{}}
	watch := func() {
		for range 2 {
			c.clock = c.clock.Add(checkInterval)
			c.ok(w.step(t.Context()))
		}
	}
	watch()
	c.expectOf(c.ann)
	c.record(finished("4", "2027-02-23", 1, 0))
	watch()
	c.expectOf(c.ann, leftIdle("25", "22 Feb"))
}

func TestADigestLeavesOutGPUsThatWereNotAskedFor(t *testing.T) {
	c := startIdle(t, nil)
	c.setDay("2027-03-02")
	worked, idled := finished("1", "2027-02-26", 50, 90, 0, 0, 0), finished("2", "2027-02-26", 25, 0, 0, 0, 0)
	worked.Asked, idled.Asked = allotment(1), allotment(1)
	c.record(worked)
	var watch digestWatch
	check := func() error { return c.checkDigests(t.Context(), c.site, &watch) }
	c.ok(check())
	c.expect()
	if queries := c.queries(check); queries != 1 {
		t.Errorf("%d queries find that nothing has changed", queries)
	}
	c.record(idled)
	c.ok(check())
	if body := c.expectOf(c.ann, leftIdle("25", "22 Feb"))[0].Body; !strings.Contains(body, "cost 50 credits.\n") || strings.Contains(body, "Job 1") {
		t.Error(body)
	}
}

func TestAPersonWithTwoUserNamesGetsOneDigestInEachUnit(t *testing.T) {
	c := startIdle(t, nil, func(s *site.Site) {
		s.Rates = append(s.Rates, site.Rate{Model: "skylake", Unit: "USD", Terms: []site.Term{{Resource: site.GPU, Price: job.Whole(3)}}})
	})
	c.setDay("2027-02-24")
	c.name(c.ann, "ann2")
	later, timedOut := finished("2", "2027-02-26", 10, 0), finished("3", "2027-02-23", 5, 0)
	later.User, later.Queue, later.NodeList = "ann2", "gpu-skylake", "skylake01"
	timedOut.EndState = job.TimedOut
	c.setDay("2027-03-02")
	c.record(finished("1", "2027-02-23", 20, 0), later, timedOut)
	a := c.expect(leftIdle("35", "22 Feb"))[0]
	if !strings.Contains(a.Body, "That idle time cost 30.00 USD and 40 credits. This leaves out 1 of them,") || a.Avoidable != "" {
		t.Errorf("got %+v", a)
	}
}

func TestASiteThatSetsNothingTellsNobody(t *testing.T) {
	c := startIdle(t, nil, func(s *site.Site) { s.IdleAlerts = site.IdleAlerts{} })
	c.setDay("2027-03-02")
	c.record(finished("1", "2027-02-26", 90, 0))
	c.list(c.running("7", 170))
	c.expect()
}
