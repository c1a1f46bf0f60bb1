package backtest

import (
	"hash/maphash"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// These bound a tally's memory on a cluster where few jobs are alike.
const (
	mostCached = 400_000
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
	// judged holds the outcome of each run under the hash of its runKey.
	judged map[uint64]outcome
	groups map[string]*group
	order  []*group
	seed   maphash.Seed
	// seen holds a hash of each record's job and start.
	seen map[uint64]struct{}
}

// runKey holds all that a run's judgement depends on.
type runKey struct {
	request        usage.RequestKey
	walltime       time.Duration
	project, model string
	unpriced       usage.Cause
	inReservation  bool
	assigned       usage.AllotmentKey
	held           job.Resources
	billing        job.Optional[int]
}

// outcome is a verdict, and the groups that such a run counts in.
type outcome struct {
	verdict       Verdict
	miss, billing *group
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
	t := &Tally{site: s, judged: map[uint64]outcome{}, groups: map[string]*group{}, seed: maphash.MakeSeed(), seen: map[uint64]struct{}{}}
	t.byProject = slices.ContainsFunc(s.Queues, func(q site.Queue) bool { return len(q.Projects)+len(q.DeniedProjects) > 0 })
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

// entry is a run on its way into the tally. It has an outcome if one like it came earlier, and otherwise a judgement.
type entry struct {
	key uint64
	outcome
	given     usage.Working
	judgement Judgement
}

// Add counts those of some runs that started. It prices them afresh at the tally's site, in place.
func (t *Tally) Add(runs []usage.Run) {
	if len(t.judged) >= mostCached {
		clear(t.judged)
	}
	runs = slices.DeleteFunc(runs, func(r usage.Run) bool { return r.Facts.NeverStarted })
	entries := make([]entry, len(runs))
	var workers sync.WaitGroup
	for first, step := 0, runtime.GOMAXPROCS(0); first < step; first++ {
		workers.Go(func() {
			for i := first; i < len(runs); i += step {
				entries[i] = t.judge(&runs[i])
			}
		})
	}
	workers.Wait()
	for i := range runs {
		t.count(&runs[i], &entries[i])
	}
}

// judge changes nothing in the tally.
func (t *Tally) judge(run *usage.Run) entry {
	var e entry
	f := &run.Facts
	run.Charge, e.given = usage.Price(t.site, f)
	key := runKey{
		request: run.RequestKey(), walltime: run.Walltime(), model: run.Model, unpriced: run.Cause, inReservation: f.Reservation != "",
		assigned: usage.KeyOf(f.Assigned), held: Held(e.given.Holdings).Resources, billing: f.Billing,
	}
	if t.byProject {
		key.project = run.Project
	}
	e.key = maphash.Comparable(t.seed, key)
	e.outcome = t.judged[e.key]
	if e.verdict == "" {
		e.judgement = Judge(t.site, run, e.given)
	}
	return e
}

func (t *Tally) count(run *usage.Run, e *entry) {
	if e.verdict == "" {
		e.verdict = e.judgement.Verdict
		if e.verdict != Exact {
			e.miss = t.groupOf(e.verdict, e.judgement.Suspects)
		}
		if run.ExpectedBilling.Set && !t.unpriced {
			e.billing = t.groupOf("", []Suspect{billingDiffers(run, e.given)})
		}
		t.judged[e.key] = e.outcome
	}
	t.counts.add(e.verdict)
	for _, g := range [...]*group{e.miss, e.billing} {
		if g == nil {
			continue
		}
		g.runs++
		if len(g.examples) < mostExamples {
			g.examples = append(g.examples, t.exampleOf(run, e.given))
		}
	}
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
