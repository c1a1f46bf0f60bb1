package alert

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

// BenchmarkIdleAlerts gives each user a running job and ten runs in the week. One user in twenty leaves all their GPUs idle.
func BenchmarkIdleAlerts(b *testing.B) {
	for _, users := range []int{2_000, 20_000} {
		c := startIdle(b, nil)
		c.setDay("2027-03-02")
		var live []job.Live
		var runs []job.Run
		for u := range users {
			user, minutes, mean := fmt.Sprintf("user%05d", u), 0, 80.0
			if u%20 == 0 {
				minutes, mean = 90, 0
				c.name(c.person(user), user)
			}
			l := c.running(strconv.Itoa(u), minutes)
			l.User, l.Account = user, fmt.Sprintf("p%d", u%(users*3/20))
			live = append(live, l)
			for i := range 10 {
				run := finished(strconv.Itoa(1e6+10*u+i), (day("2027-02-22") + usage.Day(i%7)).String(), 3, mean)
				run.User, run.Account = l.User, l.Account
				runs = append(runs, run)
			}
		}
		c.record(runs...)
		c.list(live...)
		must(c.database.Pool.Exec(b.Context(), "ANALYZE"))

		checked, watch := map[string]time.Time{}, &digestWatch{}
		for _, step := range []struct {
			name string
			// forget is what each round is not to remember of the one before.
			forget func()
			check  func() error
		}{
			{"alerts/all new", func() { clear(checked); c.forgetAll() }, func() error { return c.checkIdleJobs(b.Context(), c.site, checked) }},
			{"alerts/new snapshot", func() { clear(checked) }, func() error { return c.checkIdleJobs(b.Context(), c.site, checked) }},
			{"alerts/unchanged", func() {}, func() error { return c.checkIdleJobs(b.Context(), c.site, checked) }},
			{"digests/all new", func() { watch.version = 0; c.forgetAll() }, func() error { return c.checkDigests(b.Context(), c.site, watch) }},
			{"digests/new runs", func() { watch.version = 0 }, func() error { return c.checkDigests(b.Context(), c.site, watch) }},
			{"digests/unchanged", func() {}, func() error { return c.checkDigests(b.Context(), c.site, watch) }},
		} {
			b.Run(fmt.Sprintf("%d users/%s", users, step.name), func(b *testing.B) {
				for b.Loop() {
					step.forget()
					if err := step.check(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func (c *idleCentre) forgetAll() {
	must(c.database.Pool.Exec(c.t.Context(), "DELETE FROM told_idle_jobs; DELETE FROM alerts"))
}
