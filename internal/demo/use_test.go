package demo

import (
	"slices"
	"strings"
	"testing"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/builder"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
	"gpuportal/internal/usage/review"
)

func TestEachSiteShowsWhatItsSourceCanMeasure(t *testing.T) {
	t.Parallel()
	p := openDemo(t, founded).fill()
	type shown struct{ cpu, memory, means, idle, unmeasured, peaks bool }
	measured := shown{cpu: true, memory: true, means: true, idle: true, unmeasured: true}
	for id, want := range map[string]shown{
		"cabeus": measured, "imperial": measured, "sciencecluster": measured,
		"cirrus": {cpu: true, memory: true, unmeasured: true, peaks: true}, "aws-pcs": {unmeasured: true},
	} {
		var got shown
		for run, err := range p.ledger.Walk(t.Context(), access.Operator(), usage.Filter{Site: id}) {
			p.ok(err)
			used, gpus := run.Facts.Used(), run.GPUTime
			got.cpu = got.cpu || used.CPUTime.Set
			got.memory = got.memory || used.Memory.Set && !used.MemoryIsPartial
			got.means = got.means || gpus.Busy > 0
			got.idle = got.idle || gpus.Idle > 0
			got.unmeasured = got.unmeasured || run.Facts.Assigned.GPUs > 0 && gpus.Measured == 0
			got.peaks = got.peaks || used.PeakGPUPercent.Set
			if run.Facts.CPUPercent().Value > 100 || used.Memory.Value > run.Facts.Assigned.Mem {
				t.Fatalf("%s of %s used more than it had: %s", run.Facts.ID, id, run.Facts.Use)
			}
		}
		if got != want {
			t.Errorf("%s shows %+v, want %+v", id, got, want)
		}
	}
	t.Run("s1001 wastes a believable share, and has a month with no figures", func(t *testing.T) { checkWaste(t, p) })
	t.Run("the demo's user meets every case", func(t *testing.T) { checkUsersRuns(t, p) })
}

func checkWaste(t *testing.T, p *portal) {
	// The project's year began on 1 November.
	year := usage.Filter{Site: "cabeus", Project: job.Some("s1001"), From: usage.DayOf(founded.AddDate(0, -monthsIn, 0))}
	sums := must(p.ledger.Totals(t.Context(), access.Operator(), year, usage.Overall))[0]
	avoidable := sums.IdleGPUs.Add(sums.UnusedGPUs).Add(sums.Failed).Add(sums.TimedOut)
	if sums.UnusedGPUs.Sign() <= 0 || avoidable.Mul(job.Whole(3)).Cmp(sums.Amount) > 0 {
		t.Errorf("%s of %s was avoidable, with %s on idle GPUs", avoidable, sums.Amount, sums.UnusedGPUs)
	}
	year.To = year.From + 29
	if first := must(p.ledger.Totals(t.Context(), access.Operator(), year, usage.Overall))[0]; first.GPUTime.Measured > 0 {
		t.Errorf("the first month has %+v", first.GPUTime)
	}
}

func checkUsersRuns(t *testing.T, p *portal) {
	seen := map[string]bool{}
	see := func(what string, holds bool) { seen[what] = seen[what] || holds }
	for _, id := range []string{"cabeus", "cirrus"} {
		s, _ := p.sites.Site(id, founded)
		for run, err := range p.ledger.Walk(t.Context(), access.Operator(), usage.Filter{Site: id, User: job.Some(account.DemoUser)}) {
			p.ok(err)
			used := run.Facts.Used()
			see("a run out of memory", run.Facts.EndState == job.OutOfMemory)
			see("a run out of time", run.Facts.EndState == job.TimedOut)
			see("a peak of 0", used.PeakGPUPercent == job.Some(0))
			see("a gap", slices.ContainsFunc(used.GPUs, func(g job.GPUUse) bool { return g.Seen == seenAroundGap }))
			see("a GPU with no mean", slices.ContainsFunc(used.GPUs, func(g job.GPUUse) bool { return !g.Mean.Set }))
			var label string
			if id == "cabeus" && founded.Sub(run.Facts.End) < 2*job.Day {
				others := must(p.ledger.RunsNamedLike(t.Context(), access.Operator(), &run, usage.DayOf(founded)))
				if f := review.FindOffer(s, &run, founded, others...).Fitted; f != nil && review.LikelyCost(builder.Build(s, f.Form, founded).Estimate, others) != "" {
					label = f.Label()
				}
			}
			see("a recent offer of fewer GPUs", strings.Contains(label, "1 GPU instead of 2"))
			see("a recent offer of a shorter time", strings.Contains(label, "9 h instead of 16 h"))
		}
	}
	for what, holds := range seen {
		if !holds {
			t.Errorf("the demo lacks %s", what)
		}
	}
}
