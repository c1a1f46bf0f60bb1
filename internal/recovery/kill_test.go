package recovery_test

import (
	"net/http"
	"net/url"
	"testing"

	"gpuportal/internal/allocation"
	"gpuportal/web/link"
)

// work is a change that an admin makes twice over: the first is acknowledged, and a kill interrupts the second.
type work struct {
	name string
	// lastWritten is a table that its transaction writes after others. A lock on it holds the change half made.
	lastWritten string
	// prepare returns what sends the first or second change, the same however often it is called.
	prepare      func(c *centre, admin browser, round int) func(*server) reply
	acknowledged int
	// check fails the test unless exactly so many of the changes are stored.
	check func(c *centre, s *server, rounds int)
}

const runsEachRound = 200

var works = []work{{
	name: "an import", lastWritten: "runs", acknowledged: http.StatusOK,
	prepare: func(_ *centre, admin browser, round int) func(*server) reply {
		// The second file holds the first one's runs too.
		file := recentRuns(1, round*runsEachRound)
		return func(s *server) reply { return admin.upload(s, link.UsageImport+"?site="+siteID, file) }
	},
	check: func(c *centre, _ *server, rounds int) {
		runs, spent := c.count("SELECT count(*) FROM runs"), c.balance().Spent.String()
		if want := map[int]string{1: "3786", 2: "7572"}[rounds]; runs != rounds*runsEachRound || spent != want {
			c.t.Errorf("%d runs cost %s, want %d for %s", runs, spent, rounds*runsEachRound, want)
		}
		expect(c.t, portal(c.settings(), "ledger", "verify"), 0, "Every total is the sum of its runs")
	},
}, {
	name: "an approval", lastWritten: "award_decisions", acknowledged: http.StatusSeeOther,
	prepare: func(c *centre, admin browser, _ int) func(*server) reply {
		path := link.AdminRequest(c.askForMore()) + "/approve"
		form := url.Values{
			string(allocation.FieldFirst): {c.period.First.String()}, string(allocation.FieldLast): {c.period.Last.String()},
			string(allocation.AmountField("SBU")): {"100"}, string(allocation.FieldReason): {"agreed"},
		}
		return func(s *server) reply { return admin.post(s, path, form) }
	},
	check: func(c *centre, _ *server, rounds int) {
		decisions, awarded := c.count("SELECT count(*) FROM award_decisions"), c.balance().Awarded.String()
		if want := map[int]string{1: "1100", 2: "1200"}[rounds]; decisions != rounds || awarded != want {
			c.t.Errorf("%d decisions make the award %s, want %d and %s", decisions, awarded, rounds, want)
		}
	},
}, {
	name: "publishing", lastWritten: "audit_events", acknowledged: http.StatusSeeOther,
	prepare: func(c *centre, admin browser, round int) func(*server) reply {
		form := url.Values{"mark": {c.draftPrice(int64(round) * 100)}, "reason": {"a new price"}}
		return func(s *server) reply { return admin.post(s, link.Policy(siteID)+"/publish", form) }
	},
	check: func(c *centre, s *server, rounds int) {
		revisions := c.count("SELECT count(*) FROM site_revisions WHERE site_id = $1", siteID)
		if drafts := c.count("SELECT count(*) FROM site_drafts"); revisions != 1+rounds || drafts != 2-rounds {
			c.t.Errorf("%d revisions and %d drafts, want %d and %d", revisions, drafts, 1+rounds, 2-rounds)
		}
		estimate(s).want(c.t, http.StatusOK, map[int]string{1: `"total":"200"`, 2: `"total":"400"`}[rounds])
	},
}}

func TestAKillLosesNothingAcknowledgedAndDoublesNothing(t *testing.T) {
	t.Parallel()
	t.Run("of the server", func(t *testing.T) {
		t.Parallel()
		c := newCentre(t)
		c.interruptEachWork(launch(t, c.settings()).ready(), func(s *server) *server {
			s.kill()
			return launch(t, c.settings()).ready()
		})
	})
	t.Run("of an outside PostgreSQL", func(t *testing.T) {
		t.Parallel()
		c := newCentre(t)
		c.interruptEachWork(launch(t, c.settings()).ready(), func(s *server) *server {
			c.killPostgres()
			c.restartPostgres()
			return s
		})
	})
	t.Run("of the private PostgreSQL, which the portal restarts", func(t *testing.T) {
		t.Parallel()
		c := newCentre(t)
		c.interruptEachWork(launch(t, nil, "--data", c.dir).ready(), func(s *server) *server {
			c.killPostgres()
			return s
		})
	})
}

// interruptEachWork calls crash in the middle of each work, and goes on with the server that it returns.
func (c *centre) interruptEachWork(s *server, crash func(*server) *server) {
	t, admin := c.t, signIn(s, "admin")
	for _, w := range works {
		t.Log(w.name)
		first := w.prepare(c, admin, 1)
		first(s).want(t, w.acknowledged)

		second := w.prepare(c, admin, 2)
		hold := must(c.db.Pool.Begin(t.Context()))
		must(hold.Exec(t.Context(), "LOCK "+w.lastWritten+" IN SHARE MODE"))
		interrupted, victim := make(chan reply, 1), s
		go func() { interrupted <- second(victim) }()
		waitUntil(t, w.name+" is half made", func() bool { return len(interrupted) > 0 || c.halfMade(w.lastWritten) })
		s = crash(s)
		_ = hold.Rollback(t.Context()) // It went with PostgreSQL, if that was killed.
		if answer := <-interrupted; answer.status != 0 {
			answer.want(t, http.StatusServiceUnavailable, "does not answer")
		}
		waitUntil(t, "the portal is ready", func() bool { return admin.get(s, "/readyz").status == http.StatusOK })
		w.check(c, s, 1)

		// Someone who saw no answer sends it again, and someone unsure of an answer does too.
		second(s).want(t, w.acknowledged)
		for _, again := range []reply{first(s), second(s)} {
			if again.status == 0 || again.status >= http.StatusInternalServerError {
				t.Errorf("%s, sent again, gives %d: %s", w.name, again.status, again)
			}
		}
		w.check(c, s, 2)
	}
}
