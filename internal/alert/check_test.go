package alert

import (
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
)

func TestAThresholdIsToldOncePerCrossing(t *testing.T) {
	c := start(t, nil)
	c.set(Settings{Thresholds: []int{50, 75, 90, 100}})
	c.spend(499)
	c.expect()
	c.spend(1)
	c.expectBody(c.expect(reached(50))[0],
		"tc1 · Proteins has spent 500 of the 1,000 GPU-hours awarded for 1 Jan 2027 to 31 Dec 2027, and has 500 GPU-hours left.")
	c.spend(100)
	c.expect()

	c.spend(320) // 92%, past two at once
	c.expect(reached(90))
	c.grant(10) // 91%
	c.expect()
	c.grant(40) // 88%
	c.expect()
	c.spend(25) // 945 of 1,050
	c.expect(reached(90))
	c.spend(155)
	c.expectBody(c.expect(reached(100))[0],
		"tc1 · Proteins has spent 1,100 of the 1,050 GPU-hours awarded for 1 Jan 2027 to 31 Dec 2027, and has overspent by 50 GPU-hours.")

	c.setDay("2028-01-05")
	c.expect()
	c.addPeriod("2028-01-01", "2028-12-31", 0)
	c.spend(60)
	c.expect()
	c.grant(100)
	c.expect(reached(50))
}

func TestChangingThresholdsRepeatsNothing(t *testing.T) {
	c := start(t, nil)
	c.set(Settings{Thresholds: []int{75}})
	c.spend(780)
	c.expect(reached(75))
	for _, thresholds := range [][]int{{50, 70}, nil, {75}} {
		c.set(Settings{Thresholds: thresholds})
		c.expect()
	}
	c.set(Settings{Thresholds: []int{75, 77}})
	c.expect(reached(77))
}

func TestAThresholdClearsWhenAPeriodLosesItsRuns(t *testing.T) {
	c := start(t, nil)
	c.set(Settings{Thresholds: []int{50}})
	c.spend(500)
	c.expect(reached(50))
	c.setDay("2027-04-01")
	c.period.First = day("2027-03-15")
	c.ok(c.projects.MovePeriod(t.Context(), operator, c.project, c.period, "test"))
	c.expect()
	c.spend(500)
	c.expect(reached(50))
}

func TestOnlyThePIAndManagersOfTodayAreTold(t *testing.T) {
	c := start(t, nil)
	c.set(Settings{Thresholds: []int{50}})
	disabled := c.join("disabled", access.Manager)
	c.ok(c.people.SetDisabled(t.Context(), operator, disabled.ID, true, "test"))
	former := c.person("former")
	c.ok(c.projects.AddMember(t.Context(), operator, c.project, allocation.Newcomer{User: "former", Role: access.Manager, Left: day("2027-02-01")}, "test"))
	c.spend(500)
	c.expect(reached(50))
	c.expectOf(c.manager, reached(50))
	c.expectOf(c.member)
	c.expectOf(c.admin)
	c.expectOf(disabled)
	c.expectOf(former)
}

func TestNewsWaitsForSomeoneToHearIt(t *testing.T) {
	c := start(t, nil)
	c.project = must(c.projects.Create(t.Context(), operator, allocation.Project{Site: siteID, Code: "tc2"}, "test"))
	c.addPeriod("2027-01-01", "2027-12-31", 100)
	c.ok(c.projects.AddMember(t.Context(), operator, c.project, allocation.Newcomer{User: "late", Role: access.PI}, "test"))
	c.spend(100)
	c.expect()
	late := c.person("late")
	c.expect()
	c.expectOf(late, "tc2 at Cirrus has reached 100% of its award in GPU-hours")
}

func TestAForecastThatHoversIsToldOnce(t *testing.T) {
	c := start(t, nil)
	c.set(Settings{Shortfall: true})
	// 300 days follow 6 March, so each hour spent in the last 30 days takes 11 from the forecast.
	c.setDay("2027-03-06")
	c.spend(90)
	c.expect()
	c.spend(3) // 907 left at 3.1 a day last 293 days
	c.expectBody(c.expect("tc1 at Cirrus is on course to run out of GPU-hours on 24 Dec 2027")[0],
		"tc1 · Proteins spent 93 GPU-hours in the last 30 days, and has 907 GPU-hours left. "+
			"At that pace it would need about 23 GPU-hours more to last until 31 Dec 2027.")

	c.setDay("2027-03-16") // 290 days need 899, which leaves 8
	c.expect()
	c.spend(3) // and now 928, of 904
	c.expect()

	c.grant(10) // still short
	c.expect()
	c.grant(20) // 934 left
	c.expect()
	c.spend(3) // 931 left at 3.3 a day last 283 days
	c.expect("tc1 at Cirrus is on course to run out of GPU-hours on 24 Dec 2027")

	c.setDay("2027-06-01") // Nothing was spent lately, so all of it would be left.
	c.expect()
	c.spend(300) // 631 left at 10 a day
	c.expect("tc1 at Cirrus is on course to run out of GPU-hours on 4 Aug 2027")
}

func TestAProjectsFirstDaysAreNoPace(t *testing.T) {
	c := start(t, nil)
	c.set(Settings{Shortfall: true})
	c.setDay("2027-01-02")
	c.spend(70)
	c.expect()
	c.setDay("2027-01-07") // 930 left at 10 a day
	c.expect("tc1 at Cirrus is on course to run out of GPU-hours on 10 Apr 2027")
}

func TestExpiryIsToldOnceUnlessTheAwardIsExtended(t *testing.T) {
	c := start(t, nil)
	c.spend(40)
	c.setDay("2027-11-30")
	c.expect()
	c.setDay("2027-12-01")
	c.expectBody(c.expect("The award of tc1 at Cirrus ends on 31 Dec 2027")[0],
		"tc1 · Proteins has 960 GPU-hours left. Whatever is unused at the end expires, unless an admin carries it over.")
	for _, today := range []string{"2027-11-30", "2027-12-01", "2027-12-31"} { // The first is a server whose clock is behind.
		c.setDay(today)
		c.expect()
	}
	c.period.Last = day("2028-03-31")
	c.ok(c.projects.MovePeriod(t.Context(), operator, c.project, c.period, "test"))
	c.expect()
	c.setDay("2028-03-20")
	c.expect("The award of tc1 at Cirrus ends on 31 Mar 2028")
}

func TestAProjectWithAlertsOffHearsNothing(t *testing.T) {
	c := start(t, nil)
	c.set(Settings{})
	c.setDay("2027-12-20")
	c.spend(950)
	c.expect()
}

func TestAnImportInManyTransactionsGivesOneAlert(t *testing.T) {
	c := start(t, nil)
	c.set(Settings{Thresholds: []int{50, 75, 90}})
	w := watcher{c.Store, map[string]siteWatch{}}
	for _, hours := range []int{500, 250, 150} {
		c.spend(hours)
		c.clock = c.clock.Add(checkInterval)
		c.ok(w.step(t.Context()))
	}
	c.expectOf(c.pi)
	c.ok(w.step(t.Context()))
	c.expectOf(c.pi, reached(90))
}

func TestImportsThatNeverPauseDoNotSilenceAlerts(t *testing.T) {
	c := start(t, nil)
	c.set(Settings{Thresholds: []int{50}})
	w := watcher{c.Store, map[string]siteWatch{}}
	for range 11 {
		c.spend(60)
		c.ok(w.step(t.Context()))
		c.clock = c.clock.Add(time.Minute)
	}
	c.expectOf(c.pi, reached(50))
}

func (c *centre) askForMore() int64 {
	return must(c.projects.Apply(c.t.Context(), c.pi, allocation.Application{
		Kind: allocation.More, Project: c.project, Terms: c.terms(500), Justification: "A finer mesh",
	}, ""))
}

func (c *centre) terms(amount int64) allocation.Terms {
	return allocation.Terms{Span: c.period.Span, Amounts: allocation.Amounts{unit: job.Whole(amount)}}
}

func TestAdminsHearOfARequestAndItsSenderOfTheDecision(t *testing.T) {
	c := start(t, nil)
	elsewhere := c.adminOf("elsewhere", "cabeus")
	approved, altered, declined := c.askForMore(), c.askForMore(), c.askForMore()
	c.ok(c.projects.Withdraw(t.Context(), c.pi, c.askForMore(), "By mistake"))
	c.expect()
	const more = "more (tc1 · Proteins): 500 GPU-hours for 1 Jan 2027 to 31 Dec 2027."
	c.expectBody(c.expectOf(c.admin, "Request 1 at Cirrus is waiting for a decision", "Request 2 at Cirrus is waiting for a decision",
		"Request 3 at Cirrus is waiting for a decision")[0], "pi asks for "+more)

	c.ok(c.projects.Approve(t.Context(), c.admin, approved, "", c.terms(500), "Good case"))
	c.expect("Your request 1 at Cirrus was approved")
	c.ok(c.projects.Approve(t.Context(), c.admin, altered, "", c.terms(200), "All that is free"))
	c.expectBody(c.expect("Your request 2 at Cirrus was approved with changes")[0],
		"You asked for "+more+" admin awarded 200 GPU-hours for 1 Jan 2027 to 31 Dec 2027.\nReason: All that is free")
	c.ok(c.projects.Decline(t.Context(), c.admin, declined, "Enough"))
	c.expectBody(c.expect("Your request 3 at Cirrus was declined")[0], "You asked for "+more+" admin declined it.\nReason: Enough")
	c.expectOf(c.admin)
	c.expectOf(c.manager)
	c.expectOf(elsewhere)
}
