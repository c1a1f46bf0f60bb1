package review_test

import (
	"strings"
	"testing"
	"time"

	"gpuportal/internal/builder"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/builtin"
	"gpuportal/internal/usage"
	"gpuportal/internal/usage/review"
)

// onSlurm is a failed hour on ScienceCluster with an H100 on each node and 1 GB for each CPU. A CPU-hour costs 1.
func onSlurm(t *testing.T, queue, hosts string, nodes, cpus int) *usage.Detail {
	t.Helper()
	s, err := builtin.Load("sciencecluster")
	if err != nil {
		t.Fatal(err)
	}
	given := job.Allotment{Nodes: nodes, Resources: job.Resources{CPUs: cpus, GPUs: nodes, Mem: job.Size(cpus) * job.GiB}}
	given.GPUTypes = []job.GPUCount{{Type: "H100", Count: nodes}}
	d := &usage.Detail{Policy: s, Run: usage.Run{Facts: job.Run{
		ID: "1", Queue: queue, QoS: "normal", Start: start, End: start.Add(time.Hour), EndState: job.Failed,
		Walltime: job.Some(2 * time.Hour), Asked: given, Assigned: given, NodeList: hosts,
	}}}
	d.Charge, d.Working = usage.Price(s, &d.Facts)
	return d
}

func TestARunsFactsAreEnoughToRunItAgain(t *testing.T) {
	for name, c := range map[string]struct {
		run          *usage.Detail
		hourly, each string
	}{
		"a name that the portal would refuse": {
			priced(t, func(_ *site.Site, r *job.Run) { r.Name, r.EndState = "run(2)", job.Failed }), "9.465", "24 GB",
		},
		"a reservation's queue":        {priced(t, func(_ *site.Site, r *job.Run) { r.Queue, r.EndState = "R123", job.Failed }), "9.465", "24 GB"},
		"a partition that has gone":    {onSlurm(t, "retired", "h100-1", 1, 6), "6", "6 GB"},
		"nodes that gave equal shares": {onSlurm(t, "standard", "h100-[1-2]", 2, 8), "8", "4 GB"},
	} {
		t.Run(name, func(t *testing.T) {
			s := c.run.Policy
			form, held := review.Again(s, &c.run.Run, start)
			e := builder.Build(s, form, start).Estimate
			if !held || e == nil || !e.OK() {
				t.Fatalf("the builder does not accept %+v", form)
			}
			if hourly := e.Cost.For(time.Hour).String(); hourly != c.hourly || form.Rows[0].Mem != c.each {
				t.Errorf("it costs %s an hour with %s a node, want %s and %s", hourly, form.Rows[0].Mem, c.hourly, c.each)
			}
			if review.FindCheaper(s, &c.run.Run, start) == nil {
				t.Error("no trial is offered after the failure")
			}
		})
	}
}

func TestASlurmJobIsComparedWithWhatItAskedFor(t *testing.T) {
	for name, c := range map[string]struct {
		options job.Options
		wholly  bool
		verdict review.Verdict
		reason  string
	}{
		"whole nodes and only totals":   {job.Options{}, true, review.NoRequest, "does not show whether that came from --exclusive"},
		"whole nodes and only a script": {job.Options{Text: "--gpus=H100:1"}, true, review.NoRequest, "1 CPU"},
		"whole nodes, unasked":          {job.Options{Text: "--gpus=H100:1", Whole: true}, true, review.Differs, "OverSubscribe=EXCLUSIVE would explain"},
		"whole nodes, as asked":         {job.Options{Text: "--gpus=H100:1 --mem=1G --exclusive", Whole: true}, true, review.Agrees, ""},
		"a core, as its totals say":     {job.Options{}, false, review.Agrees, ""},
	} {
		d := onSlurm(t, "standard", "h100-1", 1, 1)
		d.Facts.Options, d.Facts.Assigned.CPUs, d.Facts.Assigned.Mem = c.options, 2, 2*job.GiB
		if c.wholly {
			node := d.Policy.Model(d.Model).Node()
			d.Facts.Assigned = job.Allotment{Nodes: 1, Resources: job.Resources{CPUs: node.CPUs, GPUs: node.GPUs, Mem: job.GiB}}
		}
		d.Charge, d.Working = usage.Price(d.Policy, &d.Facts)
		if got := review.Compare(d); got.Verdict != c.verdict || !strings.Contains(strings.Join(got.Reasons, " "), c.reason) {
			t.Errorf("%s has the verdict %d: %q", name, got.Verdict, got.Reasons)
		}
	}
}
