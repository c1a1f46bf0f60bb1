package review_test

import (
	"strings"
	"testing"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/builtin"
	"gpuportal/internal/usage"
	"gpuportal/internal/usage/review"
)

var start = time.Date(2027, 3, 1, 16, 0, 0, 0, time.UTC)

// priced is two hours on one A100 of Cabeus, at 9.465 an hour, once it has been changed.
func priced(t *testing.T, change func(*site.Site, *job.Run)) *usage.Detail {
	t.Helper()
	s, err := builtin.Load("cabeus")
	if err != nil {
		t.Fatal(err)
	}
	one := job.Allotment{Nodes: 1, Resources: job.Resources{CPUs: 4, GPUs: 1, Mem: 24 * job.GiB}}
	d := &usage.Detail{Policy: s, Run: usage.Run{Facts: job.Run{
		Server: "pbspl4", ID: "1", Queue: "gpu_normal", Start: start, End: start.Add(2 * time.Hour), EndState: job.Completed,
		Walltime: job.Some(8 * time.Hour), Asked: one, Assigned: one,
		Select: "1:ncpus=4:ngpus=1:mem=24gb:model=mil_a100", ExecVnode: "(cab01[0]:ncpus=4:ngpus=1:mem=25165824kb)",
	}}}
	change(s, &d.Facts)
	d.Charge, d.Working = usage.Price(s, &d.Facts)
	return d
}

func TestCompare(t *testing.T) {
	for name, c := range map[string]struct {
		change             func(*site.Site, *job.Run)
		verdict            review.Verdict
		estimated, reasons string
	}{
		"the estimate is for the time that it ran": {func(*site.Site, *job.Run) {}, review.Agrees, "18.93", ""},
		"even past its time limit":                 {func(_ *site.Site, r *job.Run) { r.Walltime.Value = time.Hour }, review.Agrees, "18.93", ""},
		"or with none recorded":                    {func(_ *site.Site, r *job.Run) { r.Walltime = job.Optional[time.Duration]{} }, review.Agrees, "18.93", ""},
		"a waived run": {
			func(s *site.Site, r *job.Run) { s.Charging.WaiveNodeFailure, r.EndState = true, job.NodeFailure }, review.Differs, "18.93", "A node failed",
		},
		"a chunk that a busy node spread over two vnodes": {
			func(_ *site.Site, r *job.Run) {
				r.Place, r.ExecVnode = "excl", "(cab01[0]:ncpus=2:ngpus=1:mem=25165824kb+cab01[1]:ncpus=2)"
			}, review.Differs, "18.93", "It held 2 GPUs, and the estimate has 1 GPU.",
		},
		"other hardware than it asked for": {
			func(_ *site.Site, r *job.Run) { r.ExecVnode = "(cgh01:ncpus=4:ngpus=1:mem=25165824kb)" },
			review.Differs, "18.93", "It ran on gh200 nodes, and the estimate places it on mil_a100.",
		},
		"no select statement": {func(_ *site.Site, r *job.Run) { r.Select = "" }, review.NoRequest, "", ""},
		"a request that fits no node": {
			func(_ *site.Site, r *job.Run) { r.Select = "1:ncpus=400:ngpus=1:model=mil_a100" }, review.NoEstimate, "", "400",
		},
		"a job that never started": {func(_ *site.Site, r *job.Run) { r.NeverStarted = true }, review.NoCharge, "", "before it started"},
		"a run with no price":      {func(s *site.Site, _ *job.Run) { s.Rates = nil }, review.NoCharge, "", "no rate"},
	} {
		t.Run(name, func(t *testing.T) {
			got, estimated := review.Compare(priced(t, c.change)), ""
			if got.Estimated != nil {
				estimated = got.Estimated.Amount.String()
			}
			if got.Verdict != c.verdict || estimated != c.estimated || !strings.Contains(strings.Join(got.Reasons, " "), c.reasons) {
				t.Errorf("verdict %d, estimate %q, reasons %q; want %d, %q, %q", got.Verdict, estimated, got.Reasons, c.verdict, c.estimated, c.reasons)
			}
		})
	}
}

func TestFindCheaper(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*site.Site, *job.Run)
		want   string
	}{
		"a whole node for one GPU": {func(_ *site.Site, r *job.Run) { r.Place, r.Walltime.Value = "exclhost", 3*time.Hour }, "Share the node: 18.93"},
		"that, and three times the time": {
			func(_ *site.Site, r *job.Run) { r.Place = "exclhost" }, "Ask for 3 h instead of 8 h and shared nodes instead of exclusive ones: 18.93",
		},
		"a late failure":                    {func(_ *site.Site, r *job.Run) { r.EndState = job.Failed }, "Try it for 15 min first: 2.36625"},
		"no trial after it ran out of time": {func(_ *site.Site, r *job.Run) { r.EndState = job.TimedOut }, "Try more time, or save checkpoints."},
		"or of memory":                      {func(_ *site.Site, r *job.Run) { r.EndState = job.OutOfMemory }, "Try more memory."},
		"nothing beats a failure that cost less than a trial": {
			func(_ *site.Site, r *job.Run) { r.EndState, r.End = job.Failed, start.Add(10*time.Minute) }, "",
		},
		"nor a lean job": {func(*site.Site, *job.Run) {}, ""},
		"nor sharing, where the queue bills whole nodes": {
			func(s *site.Site, r *job.Run) { s.Queues[0].Billing.WholeNodes, r.Place = true, "exclhost" }, "",
		},
		"a request that would not run is not offered": {
			func(s *site.Site, r *job.Run) { s.Queues[0].Limits.MinNodes, r.EndState = 2, job.Failed }, "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := priced(t, c.change)
			got := review.Remedy(&d.Run)
			if cheaper := review.FindCheaper(d.Policy, &d.Run, start); cheaper != nil {
				got = cheaper.Label + ": " + cheaper.Amount.String()
			}
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
