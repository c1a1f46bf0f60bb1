package alert

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/allocation"
	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/internal/mail/mailtest"
	"gpuportal/internal/site"
)

const oneIdleGPU = "Your job 7 at Nimbus has 1 idle GPU"

func TestARunIsToldOfItsIdleGPUsOnce(t *testing.T) {
	smtp := mailtest.Start(t)
	c := startIdle(t, smtp.Sender)
	c.list(c.running("7", 59, 0, 0, 0))
	c.expect()

	l := c.running("7", 125, 70, 30, 0)
	l.Name = "a\nBcc: <b>"
	c.list(l)
	a := c.expect("Your job 7 at Nimbus has 2 idle GPUs")[0]
	c.expectBody(a, "Your job 7 (“a\\nBcc: <b>”) has left 2 GPUs idle for at least 1 h 10 min.\n"+
		"That idle time costs 4 credits an hour.\n"+
		"The portal will cancel nothing, and will not tell you of this run again. If it should be using its GPUs, check it or end it.")
	c.ok(c.deliver(t.Context(), c.log))
	if m := smtp.Next(); m.Recipients[0] != "ann@example.org" || m.Body != a.Body+"\n\nhttps://portal.example.org/idle_job\n" || smtp.Waiting() > 0 {
		t.Errorf("the mail is %+v, and %d more wait", m, smtp.Waiting())
	}

	unmeasured, allIdle := l, l
	unmeasured.GPUUse, allIdle.GPUUse = nil, c.running("7", 90, 90, 90, 90).GPUUse
	for _, jobs := range [][]job.Live{{l}, {unmeasured}, {l}, nil, {allIdle}} {
		c.list(jobs...)
		c.expect()
	}

	requeued := allIdle
	requeued.Start = c.clock
	c.list(requeued)
	c.expect()
	c.clock = c.clock.Add(time.Hour)
	c.list(requeued)
	c.expect("Your job 7 at Nimbus has 4 idle GPUs")
}

func TestAnArrayIsToldOfOnceForAllItsTasks(t *testing.T) {
	c := startIdle(t, nil)
	tasks := func(first int) (all []job.Live) {
		for i := range 500 {
			task := c.running(fmt.Sprintf("9_%d", first+i), 60+i%2, 0)
			task.Array = "9"
			all = append(all, task)
		}
		return all
	}
	c.list(tasks(0)...)
	a := c.expect("Your array 9 at Nimbus has 500 idle GPUs")[0]
	const want = "Your array 9 (“train”) has left 500 GPUs idle in 500 tasks for at least 1 h.\nThat idle time costs 1,000 credits an hour.\n"
	if !strings.HasPrefix(a.Body, want) || a.Job != "9" || a.Server != "cirrus" {
		t.Errorf("got %+v", a)
	}
	c.list(tasks(500)...)
	c.expect()
}

func TestManyIdleJobsFillTheInboxAndNotTheMailbox(t *testing.T) {
	smtp := mailtest.Start(t)
	c := startIdle(t, smtp.Sender)
	var jobs []job.Live
	for i := range 12 {
		jobs = append(jobs, c.running(strconv.Itoa(100+i), 60))
	}
	c.list(jobs...)
	c.centre.expect()
	c.ok(c.deliver(t.Context(), c.log))
	if alerts := c.news(c.ann); len(alerts) != 12 || smtp.Waiting() != 10 || !strings.Contains(alerts[9].Body, "the rest are only in the portal") {
		t.Fatalf("%d mails for %+v", smtp.Waiting(), alerts)
	}
	c.clock = c.clock.Add(job.Day)
	c.list(c.running("7", 60))
	c.expect(oneIdleGPU)
	if c.ok(c.deliver(t.Context(), c.log)); smtp.Waiting() != 11 {
		t.Errorf("a day later there are %d mails", smtp.Waiting())
	}
}

func TestNoAlertComesOfWhatMayNoLongerBeSo(t *testing.T) {
	c := startIdle(t, nil)
	l := c.running("7", 60)
	c.list(l)
	c.clock = c.clock.Add(4 * time.Minute)
	c.expect()

	suspended, shared, ended := c.running("8", 60), c.running("9", 60), c.running("10", 60)
	suspended.State, suspended.GPUUse = job.Suspended, nil
	shared.Assigned.Shares = []job.GPUShares{{Kind: job.Shard, Count: 2}}
	c.list(suspended, shared, ended)
	run := ended.RunFor("cirrus", c.clock.Sub(ended.Start))
	run.EndState = job.Completed
	c.record(run)
	c.expect()

	c.list(l)
	c.expect(oneIdleGPU)
}

func TestAnAlertWaitsForWhoeverHasTheUserName(t *testing.T) {
	c := startIdle(t, nil)
	l := c.running("7", 60)
	l.User = "bob"
	c.list(l)
	// He has that name only at another site so far.
	bob := c.person("bob")
	c.expect()
	c.expectOf(bob)
	c.name(bob, "bob")
	c.expect()
	c.expectOf(bob, oneIdleGPU)
}

func TestAnAlertGivesOnlyACostThatItCanVouchFor(t *testing.T) {
	for want, change := range map[string]func(*site.Site){
		"That idle time costs 2 credits an hour. The rate is assumed: it stands in until an admin sets the real one.": func(s *site.Site) {
			s.SetStatus("rates", site.Assumed)
		},
		"The job's rate has no charge for GPUs as such, but nobody else can use them meanwhile.": func(s *site.Site) {
			s.Rates[0].Terms[0].Resource = site.CPU
		},
		"The portal cannot say what the idle time costs. Nimbus has no rate for cascade nodes in this queue.": func(s *site.Site) { s.Rates = nil },
	} {
		t.Run(want, func(t *testing.T) {
			c := startIdle(t, nil, change)
			c.list(c.running("7", 60))
			if got := strings.Split(c.expect(oneIdleGPU)[0].Body, "\n")[1]; got != want {
				t.Errorf("got %s", got)
			}
		})
	}
	priced := idleJob{site: &site.Site{}, IdleJob: cluster.IdleJob{Unit: "USD", Caveat: "The job has no time limit.", Idle: cluster.Idle{PerHour: job.Whole(3)}}}
	if got := priced.cost(false, time.Time{}); got != "That idle time costs 3.00 USD an hour. The job has no time limit." {
		t.Errorf("with a caveat: %s", got)
	}
}

func TestAJobIsForgottenAWeekAfterItWasLastListed(t *testing.T) {
	c := startIdle(t, nil)
	long, short := c.running("7", 60), c.running("8", 60)
	c.list(long, short)
	c.expect(oneIdleGPU, "Your job 8 at Nimbus has 1 idle GPU")
	for _, step := range []struct{ days, remembered int }{{6, 2}, {2, 1}, {30, 1}} {
		c.clock = c.clock.Add(time.Duration(step.days) * job.Day)
		c.list(long)
		c.ok(watcher{c.Store, map[string]siteWatch{}}.step(t.Context()))
		var rows int
		c.ok(c.database.Pool.QueryRow(t.Context(), "SELECT count(*) FROM told_idle_jobs").Scan(&rows))
		if rows != step.remembered {
			t.Errorf("%d days on, %d jobs are remembered", step.days, rows)
		}
		c.expect()
	}
}

func TestLookingForIdleJobsMakesNoQueryUnlessASnapshotIsNewAndHasSome(t *testing.T) {
	c := startIdle(t, nil)
	checked, off := map[string]time.Time{}, *c.site
	off.IdleAlerts = site.IdleAlerts{}
	expect := func(when string, at *site.Site, want int64) {
		t.Helper()
		if got := c.queries(func() error { return c.checkIdleJobs(t.Context(), at, checked) }); got != want {
			t.Errorf("%s: %d queries, want %d", when, got, want)
		}
	}
	c.list(c.running("7", 0))
	expect("with no idle job", c.site, 0)
	l := c.running("7", 60)
	c.list(l)
	expect("while it is off", &off, 0)
	expect("to find and tell", c.site, 2)
	expect("with the same snapshot", c.site, 0)
	c.list(l)
	expect("to find that it was told", c.site, 1)
}

func TestAJobInAPrepaidBlockIsNotSaidToCostMore(t *testing.T) {
	c := startIdle(t, nil, func(s *site.Site) {
		s.Reservations.Offers = []site.Offer{{Name: "week", Model: "cascade", Nodes: 1, Hourly: job.Whole(5)}}
		s.Reservations.Lengths = []site.Length{{Name: "days", StepDays: 1, MaxDays: 7}}
	})
	c.project = must(c.projects.Create(t.Context(), operator, allocation.Project{Site: c.site.ID, Code: "tc1", Title: "Proteins"}, "test"))
	c.addPeriod("2027-01-01", "2027-12-31", 0)
	block := allocation.Purchase{Offer: "week", Count: 1, Start: c.clock.Add(-job.Day), End: c.clock.Add(job.Day), Price: job.Whole(240), Reason: "test"}
	c.ok(c.projects.RecordBlock(t.Context(), operator, c.project, block))
	c.list(c.running("7", 60))
	if body := c.expect(oneIdleGPU)[0].Body; !strings.Contains(body, "A prepaid block covers the job") || strings.Contains(body, "credits") {
		t.Error(body)
	}
}
