package usage_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// Each seed makes 60 runs, and imports them in overlapping handfuls with columns left out, between revisions.
func TestTotalsAreTheSumOfTheirRunsAfterAnyMixOfImportsAndRevisions(t *testing.T) {
	f := open(t)
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 0))
		id := fmt.Sprintf("lab-%d", seed)
		revision := 0
		revise := func() {
			revision++
			f.publish(siteFile("slurm-lab", func(s *site.Site) {
				s.ID, s.Rates = id, s.Rates[:min(revision, len(s.Rates))]
				s.Rates[0].Terms[0].Price, s.Charging.WaiveNodeFailure = job.Whole(int64(revision)), revision%2 == 0
			}))
		}
		revise()
		rows := randomRows(random, 60)
		for range 25 {
			switch random.IntN(6) {
			case 0:
				revise()
			case 1:
				must(f.PriceUnpriced(t.Context(), id))
			default:
				f.importText(id, someOf(random, rows))
			}
			sameTotals(t, f, id)
		}

		// However it got there, the ledger ends as one import of the whole file would leave it.
		whole := sacctHeader + strings.Join(rows, "\n")
		same(t, 0, f.importText(id, whole).Disagreements)
		sameTotals(t, f, id)
		pieced := byJob(f.all(id))
		must(f.database.Pool.Exec(t.Context(), "DELETE FROM runs; DELETE FROM daily_totals"))
		same(t, len(rows), f.importText(id, whole).Imported)
		same(t, byJob(f.all(id)), pieced)
	}
}

func byJob(runs []usage.Run) map[string]usage.Run {
	jobs := map[string]usage.Run{}
	for _, run := range runs {
		run.ID = 0
		jobs[run.Facts.ID] = run
	}
	return jobs
}

func sameTotals(t *testing.T, f *fixture, siteID string) {
	t.Helper()
	f.verify()
	want, got := map[string]usage.Sums{}, map[string]usage.Sums{}
	for _, run := range f.all(siteID) {
		if run.Priced() {
			want[run.Project] = want[run.Project].Add(run.Sums())
		}
	}
	for _, total := range must(f.Totals(t.Context(), access.Operator(), usage.Filter{Site: siteID}, usage.ByProject)) {
		got[total.Key] = total.Sums
	}
	same(t, want, got)
}

func randomRows(random *rand.Rand, count int) []string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	rows := make([]string, count)
	for i := range rows {
		start, elapsed := monday.Unix()+random.Int64N(int64(3*job.Day/time.Second)), random.Int64N(20_000)
		rows[i] = fmt.Sprintf("%d|%s|%s|%s|%d|%d|%d|%s", i, pick("ann", "bob"), pick("physics", "biology"),
			pick("COMPLETED", "FAILED", "TIMEOUT", "NODE_FAIL"), start, start+elapsed+random.Int64N(2), elapsed, pick(
				"smt|normal|smt1|billing=8,cpu=6,mem=10G,node=1|cpu=5,node=1",
				"gpu|normal|a100-1|cpu=64,gres/gpu:a100=4,mem=62.50G,node=1|cpu=1,gres/gpu=1,node=1",
				"gpu|normal|l4-[1-2]|cpu=4,gres/gpu=2,mem=4000M,node=2|cpu=4,gres/gpu=2,node=2",
				"prorata|normal|v100-1|cpu=10,gres/gpu=1,node=1|cpu=1,gres/gpu=1,node=1",
				"retired|normal|old1|cpu=1,node=1|cpu=1,node=1"))
	}
	return rows
}

// someOf returns a few rows, some of them twice, and blanks at random the facts that a run can be read without.
func someOf(random *rand.Rand, rows []string) string {
	table := sacctHeader
	for range random.IntN(25) {
		fields := strings.Split(rows[random.IntN(len(rows))], "|")
		for _, optional := range []int{1, 2, 6, 7, 8, 9, 10, 11} {
			if random.IntN(4) == 0 {
				fields[optional] = ""
			}
		}
		table += strings.Join(fields, "|") + "\n"
	}
	return table
}
