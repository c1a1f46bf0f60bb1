package backtest

import (
	"hash/maphash"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// These bound a tally's memory on a cluster where few jobs are alike.
const (
	mostCached = 100_000
	mostGroups = 5000
)

// Tally judges runs at one site, and adds them up to a Report. It judges alike runs once.
type Tally struct {
	site *site.Site
	// unpriced says that the site has no rates, and was given a stand-in.
	unpriced bool
	// byProject says that a job's project can change its estimate.
	byProject bool
	counts    Counted
	judged    map[runKey]outcome
	groups    map[string]*group
	order     []*group
	seed      maphash.Seed
	// seen holds a hash of each record's job and start.
	seen map[uint64]struct{}
}

// runKey holds all that a run's judgement depends on.
type runKey struct {
	request                usage.RequestKey
	walltime               time.Duration
	project, model, reason string
	inReservation          bool
	assigned               usage.AllotmentKey
	held                   job.Resources
	billing                job.Optional[int]
}

// outcome is a verdict, and the groups that such a run counts in.
type outcome struct {
	verdict       Verdict
	miss, billing *group
	// estimated is the estimate's hourly price, in words.
	estimated string
}

// group is runs with one verdict that the same settings would explain.
type group struct {
	verdict  Verdict
	suspects []Suspect
	runs     int
	examples []Example
}

// NewTally returns a tally of nothing.
func NewTally(s *site.Site) *Tally {
	t := &Tally{site: s, judged: map[runKey]outcome{}, groups: map[string]*group{}, seed: maphash.MakeSeed(), seen: map[uint64]struct{}{}}
	t.byProject = slices.ContainsFunc(s.Queues, func(q site.Queue) bool { return len(q.Projects) > 0 })
	if len(s.Rates) == 0 {
		t.site, t.unpriced = withStandInRate(s), true
	}
	return t
}

// withStandInRate gives a site a rate under which two prices agree only if the jobs hold the same.
func withStandInRate(s *site.Site) *site.Site {
	priced := *s
	priced.Rates = []site.Rate{{Terms: []site.Term{
		{Resource: site.GPU, Price: job.Whole(1_000_003)},
		{Resource: site.CPU, Price: job.Whole(1009)},
		{Resource: site.Memory, Price: job.Whole(1), PerMemory: job.GiB},
	}}}
	return &priced
}

// Add counts a run if it started. It prices the run afresh, at the tally's site.
func (t *Tally) Add(run usage.Run) {
	f := &run.Facts
	if f.NeverStarted {
		return
	}
	var given usage.Working
	run.Charge, given = usage.Price(t.site, f)
	key := runKey{
		request: run.RequestKey(), walltime: run.Walltime(), model: run.Model, reason: string(run.Cause), inReservation: f.Reservation != "",
		assigned: usage.KeyOf(f.Assigned), held: Held(given.Holdings).Resources, billing: f.Billing,
	}
	if t.byProject {
		key.project = run.Project
	}
	o, known := t.judged[key]
	if !known {
		if len(t.judged) == mostCached {
			clear(t.judged)
		}
		o = t.judge(&run, given)
		t.judged[key] = o
	}
	t.counts.add(o.verdict)
	for _, g := range [...]*group{o.miss, o.billing} {
		if g == nil {
			continue
		}
		g.runs++
		if len(g.examples) < mostExamples {
			g.examples = append(g.examples, t.exampleOf(&run, given, o.estimated))
		}
	}
}

func (t *Tally) judge(run *usage.Run, given usage.Working) outcome {
	j := Judge(t.site, run, given)
	o := outcome{verdict: j.Verdict}
	if j.Verdict != Exact {
		o.miss = t.groupOf(j.Verdict, j.Suspects)
	}
	if run.ExpectedBilling.Set && !t.unpriced {
		o.billing = t.groupOf("", []Suspect{billingDiffers(run, given)})
	}
	switch {
	case o.miss == nil && o.billing == nil:
	case j.Refusal != nil:
		o.estimated = "refused: " + j.Refusal.Message
	case j.Estimate != nil && j.Estimate.Cost != nil:
		totals := j.Estimate.Placement.Totals()
		o.estimated = t.describe(job.Allotment{Nodes: totals.Nodes, Resources: totals.Held}, &j.Estimate.Cost.Price)
	}
	return o
}

func (t *Tally) groupOf(verdict Verdict, suspects []Suspect) *group {
	name := func() string {
		return string(verdict) + strings.Join(job.Each(suspects, func(s Suspect) string { return s.Summary + string(s.Path) }), "\n")
	}
	if t.groups[name()] == nil && len(t.groups) >= mostGroups {
		suspects = []Suspect{{Code: Unexplained, Summary: "These have too many different causes to list."}}
	}
	g := t.groups[name()]
	if g == nil {
		g = &group{verdict: verdict, suspects: suspects}
		t.groups[name()], t.order = g, append(t.order, g)
	}
	return g
}
