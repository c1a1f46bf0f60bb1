package allocation_test

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/policy/reprice"
	"gpuportal/internal/site/builtin"
	"gpuportal/internal/usage"
)

// modelRun is whole hours on one A100, and what the test expects of it. Its charge is zero until it is imported.
type modelRun struct {
	record          string
	project, period int
	day             usage.Day
	hours, charged  job.Amount
}

// modelRuns end at midday at Cabeus, in the ten days either side of 1 October 2020, which no later revision covers.
func modelRuns(random *rand.Rand, count int) []modelRun {
	runs := make([]modelRun, count)
	for i := range runs {
		project, offset, hours := random.IntN(2), random.IntN(20), 1+random.Int64N(8)
		ended := day("2020-09-21") + usage.Day(offset)
		end := ended.Time().Add(19 * time.Hour).Unix()
		runs[i] = modelRun{project: project, period: offset / 10, day: ended, hours: job.Whole(hours), record: fmt.Sprintf(
			"10/20/2020 00:00:00;E;%d.pbspl4;user=user01 group=p%d queue=gpu_normal start=%d end=%d Exit_status=0 exec_vnode=(cab01[0]:ngpus=1)\n",
			i, project, end-hours*3600, end)}
	}
	return runs
}

func TestBalancesAreTheSumOfTheirRunsAfterAnyMixOfImportsAndCorrections(t *testing.T) {
	f, ctx := open(t), t.Context()
	sites := must(catalog.Open(ctx, f.db, slog.New(slog.DiscardHandler)))
	// An hour on one A100 under revisions 1, 2 and 3.
	hourly := []job.Amount{amount("9.465"), amount("10"), amount("0.125")}
	for _, price := range hourly[1:] {
		s := must(builtin.Load("cabeus"))
		s.Rates[0].Terms[0].Price = price.Mul(job.Whole(4))
		must(sites.Publish(ctx, catalog.Publication{Site: s, By: "test", Reason: "test"}))
	}
	var projects [2]allocation.Project
	var periods [2][2]allocation.Period
	for i := range projects {
		projects[i] = must(f.Create(ctx, admin, allocation.Project{Site: "cabeus", Code: fmt.Sprint("p", i)}, "test"))
		for j, s := range []allocation.Span{span("2019-10-01", "2020-09-30"), span("2020-10-01", "2021-09-30")} {
			periods[i][j] = must(f.AddPeriod(ctx, admin, projects[i], s, "test"))
		}
	}

	random, repricer := rand.New(rand.NewPCG(4, 2020)), reprice.New(f.db, sites, f.ledger, f.Store, time.Now)
	runs, repricings := modelRuns(random, 80), 0
	var entered [2][2]job.Amount
	for range 60 {
		switch random.IntN(3) {
		case 0:
			var log strings.Builder
			for range 1 + random.IntN(12) {
				run := &runs[random.IntN(len(runs))]
				if log.WriteString(run.record); run.charged.IsZero() {
					run.charged = run.hours.Mul(hourly[0])
				}
			}
			must(f.ledger.ImportFile(ctx, usage.Import{Site: "cabeus"}, "test", strings.NewReader(log.String())))
		case 1:
			first := day("2020-09-21") + usage.Day(random.IntN(20))
			terms := reprice.Selection{Site: "cabeus", Span: allocation.Span{First: first, Last: first + 9}, Revision: 1 + random.IntN(3)}
			if preview := must(repricer.Preview(ctx, account.Operator(), terms)); preview.Changed > 0 {
				f.ok(repricer.Post(ctx, admin, terms, preview.ETag, "test"))
				repricings++
			}
			for i, run := range runs {
				if !run.charged.IsZero() && terms.Contains(run.day) {
					runs[i].charged = run.hours.Mul(hourly[terms.Revision-1])
				}
			}
		default:
			i, j, by := random.IntN(2), random.IntN(2), fmt.Sprint(random.IntN(100)-50, ".5")
			f.ok(f.post(projects[i], periods[i][j], allocation.Correction, by, ""))
			entered[i][j] = entered[i][j].Add(amount(by))
		}

		var spent [2][2]job.Amount
		left := entered
		for _, run := range runs {
			spent[run.project][run.period] = spent[run.project][run.period].Add(run.charged)
			left[run.project][run.period] = left[run.project][run.period].Sub(run.charged)
		}
		for i, p := range projects {
			for j, period := range periods[i] {
				b := f.balance(p, period.Last)
				same(t, [2]job.Amount{spent[i][j], left[i][j]}, [2]job.Amount{b.Spent, b.Left()})
			}
		}
	}
	same(t, nil, must(f.ledger.Verify(ctx)).Wrong)
	if repricings < 8 {
		t.Errorf("only %d re-pricings changed anything", repricings)
	}
}
