package allocation_test

import (
	"fmt"
	"testing"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/site"
	"gpuportal/internal/site/builtin"
	"gpuportal/internal/usage"
)

func TestARunCountsInThePeriodOfTheLocalDayOnWhichItEnded(t *testing.T) {
	f := open(t)
	f.run("s1", "ann", "2025-09-30 23:59:59")
	f.run("s1", "ann", "2026-09-30 23:59:59") // 1 October in UTC
	f.run("s1", "ann", "2026-10-01 00:00:00")
	f.run("s1", "stranger", "2027-02-28 10:00:00")
	f.run("s2", "ann", "2027-02-28 10:00:00")
	p, period := f.funded("s1", "100")
	last := must(f.AddPeriod(t.Context(), admin, p, span("2025-10-01", "2026-09-30"), "test"))

	same(t, allocation.Standing{
		Project: p, Day: today, Period: &period, Balances: []allocation.Balance{{Unit: "SBU", Awarded: amount("100"), Spent: amount("18.93")}},
	}, must(f.Standings(t.Context(), access.Operator(), []allocation.Project{p}))[0])
	same(t, amount("9.465"), f.balance(p, day("2027-02-27")).Spent)
	same(t, amount("-9.465"), f.balance(p, last.Last).Left())
	same(t, nil, must(f.Standing(t.Context(), access.Operator(), p, day("2025-09-30"))).Period)
	same(t, usage.Charged{{Unit: "SBU", Amount: amount("9.465")}}, must(f.Unfunded(t.Context(), access.Operator(), p)))

	last.First--
	f.ok(f.MovePeriod(t.Context(), admin, p, last, "test"))
	same(t, nil, must(f.Unfunded(t.Context(), access.Operator(), p)))
	f.ok(f.RemovePeriod(t.Context(), admin, p, last.ID, "test"))
	same(t, amount("18.93"), must(f.Unfunded(t.Context(), access.Operator(), p)).In("SBU"))

	f.ok(f.Rename(t.Context(), admin, p, "s2", "", "a slip"))
	p = must(f.ByCode(t.Context(), access.Operator(), "cabeus", "s2"))
	same(t, amount("28.395"), f.balance(p, today).Spent)
	f.ok(f.Disown(t.Context(), admin, p, "s1", "a slip"))
	same(t, amount("9.465"), f.balance(p, today).Spent)
	isProject := must(f.IsProject(t.Context(), access.Operator(), "cabeus"))
	same(t, []bool{false, true, false}, []bool{isProject("s1"), isProject("s2"), must(f.IsProject(t.Context(), access.Operator(), "cirrus"))("s2")})
}

func TestWhetherAProjectCanRunIsTheSitesRule(t *testing.T) {
	b := func(unit, awarded, spent string) allocation.Balance {
		return allocation.Balance{Unit: unit, Awarded: amount(awarded), Spent: amount(spent)}
	}
	for name, c := range map[string]struct {
		site     string
		balances []allocation.Balance
		want     []string
	}{
		"Cabeus needs an award":    {"cabeus", nil, []string{"Cabeus needs an award of SBU, and p has none for 1 Mar 2027."}},
		"which may be overspent":   {"cabeus", []allocation.Balance{b("SBU", "10", "11")}, nil},
		"Cirrus runs with both":    {"cirrus", []allocation.Balance{b("GPU-hours", "10", "9"), b("CPU core-hours", "1", "0")}, nil},
		"but not with GPUs alone":  {"cirrus", []allocation.Balance{b("GPU-hours", "10", "0")}, []string{"Cirrus needs an award of CPU core-hours, and p has none for 1 Mar 2027."}},
		"nor with exactly nothing": {"cirrus", []allocation.Balance{b("GPU-hours", "10", "10"), b("CPU core-hours", "1", "0")}, []string{"Cirrus needs a positive balance of GPU-hours, and p has 0."}},
		"Imperial needs nothing":   {"imperial", nil, nil},
	} {
		t.Run(name, func(t *testing.T) {
			s := allocation.Standing{Project: allocation.Project{Code: "p"}, Day: today, Balances: c.balances}
			same(t, c.want, s.Obstacles(must(builtin.Load(c.site))))
		})
	}
}

func TestAProjectIsExhaustedOnlyWithNothingLeftInAnyUnitThatIsCharged(t *testing.T) {
	at := &site.Site{Unit: "GPU-hours", Rates: []site.Rate{{Unit: "core-hours"}}}
	exhaustion := func(gpuSpent, coreSpent string) []string {
		return allocation.Standing{Project: allocation.Project{Code: "p"}, Period: &allocation.Period{}, Balances: []allocation.Balance{
			{Unit: "GPU-hours", Awarded: amount("10"), Spent: amount(gpuSpent)},
			{Unit: "core-hours", Awarded: amount("200"), Spent: amount(coreSpent)},
			{Unit: "TB", Awarded: amount("5")},
		}}.Exhaustion(at)
	}
	same(t, nil, exhaustion("10", "199"))
	same(t, []string{"p has spent 10 of its 10 GPU-hours.", "p has spent 200 of its 200 core-hours."}, exhaustion("10", "200"))
	at.Awards = site.Awards{Refuse: site.RefuseExhausted, OverdraftPercent: 5}
	same(t, nil, exhaustion("10.5", "209.99"))
	same(t, 2, len(exhaustion("10.5", "210")))
}

func TestACodeThatSlurmWouldLowerCaseIsRefused(t *testing.T) {
	f := open(t)
	_, err := f.Create(t.Context(), admin, allocation.Project{Site: "cirrus", Code: "ABC1"}, "test")
	refused(t, err, allocation.FieldCode, "write abc1")
	must(f.Create(t.Context(), admin, allocation.Project{Site: "cabeus", Code: "ABC1"}, "test"))
}

func TestPaceIsThirtyDaysOrAllThatAYoungProjectHasHad(t *testing.T) {
	f := open(t)
	old, _ := f.funded("old", "100")
	f.run("old", "ann", "2027-01-30 12:00:00")
	f.run("old", "ann", "2027-01-31 12:00:00") // The 30th day, counting back from 1 March.
	same(t, allocation.Pace{Spent: amount("9.465"), Days: 30}, must(f.Pace(t.Context(), access.Operator(), old, "SBU", today)))

	young := must(f.Create(t.Context(), admin, allocation.Project{Site: "cabeus", Code: "young"}, "test"))
	same(t, allocation.Pace{Days: 30}, must(f.Pace(t.Context(), access.Operator(), young, "SBU", today)))
	must(f.AddPeriod(t.Context(), admin, young, span("2027-02-25", "2027-09-30"), "test"))
	f.run("young", "ann", "2027-02-27 12:00:00")
	same(t, allocation.Pace{Spent: amount("9.465"), Days: 5}, must(f.Pace(t.Context(), access.Operator(), young, "SBU", today)))
}

func TestForecast(t *testing.T) {
	// After 1 March, 213 days of the period remain.
	tenADay := allocation.Pace{Spent: amount("300"), Days: 30}
	for name, c := range map[string]struct {
		left  string
		pace  allocation.Pace
		today usage.Day
		want  allocation.Forecast
	}{
		"runs out on the day that takes the last of it": {"100", tenADay, today, allocation.Forecast{RunsOut: day("2027-03-11"), Shortfall: amount("2030")}},
		"a little more lasts into the next day":         {"100.5", tenADay, today, allocation.Forecast{RunsOut: day("2027-03-12"), Shortfall: amount("2029.5")}},
		"just enough runs out on the last day":          {"2130", tenADay, today, allocation.Forecast{RunsOut: thisYear.Last}},
		"the rest expires":                              {"3000", tenADay, today, allocation.Forecast{Unused: amount("870")}},
		"an idle project uses nothing":                  {"3000", allocation.Pace{Days: 30}, today, allocation.Forecast{Unused: amount("3000")}},
		"overspent":                                     {"-5", tenADay, today, allocation.Forecast{Exhausted: true, Shortfall: amount("2135")}},
		"a period that is over":                         {"7", tenADay, nextYear.Last, allocation.Forecast{Unused: amount("7")}},
		"a period to come starts on its first day":      {"10", tenADay, day("2026-01-01"), allocation.Forecast{RunsOut: thisYear.First, Shortfall: amount("3640")}},
	} {
		t.Run(name, func(t *testing.T) {
			b := allocation.Balance{Awarded: amount(c.left).Add(amount("500")), Spent: amount("500")}
			same(t, c.want, b.Forecast(thisYear, c.today, c.pace))
		})
	}
}

func TestEvenPaceRisesFromNothingToTheAward(t *testing.T) {
	for on, want := range map[string]string{"2026-09-01": "0", "2026-10-01": "10", "2026-10-31": "310", "2027-09-30": "3650", "2028-01-01": "3650"} {
		same(t, amount(want), allocation.Balance{Awarded: amount("3650")}.EvenPace(thisYear, day(on)))
	}
}

func TestTheDatesOfferedFollowTheAwardYear(t *testing.T) {
	for _, c := range []struct {
		site       string
		last, want allocation.Span
	}{
		{"cabeus", allocation.Span{}, thisYear},
		{"cabeus", thisYear, nextYear},
		{"cabeus", span("2026-10-01", "2026-12-31"), span("2027-01-01", "2027-09-30")},
		{"cabeus", span("2020-10-01", "2021-09-30"), thisYear},
		{"cirrus", allocation.Span{}, span("2027-03-01", "2028-02-29")},
		{"cirrus", span("2026-06-15", "2027-06-14"), span("2027-06-15", "2028-06-14")},
	} {
		t.Run(fmt.Sprint(c.site, " after ", c.last.Last), func(t *testing.T) {
			var periods []allocation.Period
			if c.last.Last != 0 {
				periods = []allocation.Period{{Span: c.last}}
			}
			same(t, c.want, allocation.NextSpan(must(builtin.Load(c.site)), periods, today))
		})
	}
}
