package impact

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/policy"
	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
	"gpuportal/internal/usage"
	"gpuportal/internal/usage/backtest"
)

// mostCached bounds an evaluator's memory on a cluster where few requests are alike.
const mostCached = 50_000

// evaluator checks and prices jobs under two descriptions of a site, and estimates each distinct request once.
type evaluator struct {
	now, draft *site.Site
	// past leads to now from the names in older jobs, and renames from now to draft. A job is judged as if it had followed both.
	past, renames revise.Renames
	at            time.Time
	// byProject says that some queue is not open to all, so that a job's project can matter.
	byProject bool
	requests  map[requestKey]*cachedRequest
	cached    int
}

// cachedRequest is a request but for its time limit, which varies most, so that it is read only once.
type cachedRequest struct {
	request  job.Request
	held     bool
	named    revise.Renames
	refusals map[time.Duration][]Violation
}

// requestKey holds all that a cachedRequest is made from.
type requestKey struct {
	usage.RequestKey
	project string
}

func (st *Store) newEvaluator(d policy.Draft, at time.Time) *evaluator {
	reserved := func(q site.Queue) bool { return len(q.Projects) > 0 }
	return &evaluator{
		now: d.Base.Site, draft: d.Site, at: at, requests: map[requestKey]*cachedRequest{},
		past: st.sites.History(d.Site.ID).RenamesUpTo(d.Base.Number), renames: revise.FindRenames(d.Base.Site, d.Site),
		byProject: slices.ContainsFunc(d.Base.Site.Queues, reserved) || slices.ContainsFunc(d.Site.Queues, reserved),
	}
}

// inTodaysNames returns a run as the revision in force would have recorded it.
func (e *evaluator) inTodaysNames(run usage.Run) usage.Run {
	run.Facts = e.past.Run(e.now, run.Facts)
	run.Model = e.past.Name(e.now, revise.Models, run.Model)
	return run
}

// chargeOf prices a run, which draws nothing at any rate if a block has paid for it.
func chargeOf(s *site.Site, run *usage.Run) usage.Charge {
	priced := usage.Run{Prepaid: run.Prepaid}
	priced.Charge, _ = usage.Price(s, &run.Facts)
	priced.Amount = priced.Drawn()
	return priced.Charge
}

// evaluate takes what the run draws under the revision in force.
func (e *evaluator) evaluate(run *usage.Run, now usage.Charge) Verdict {
	f := &run.Facts
	v := e.evaluateRequest(run)
	v.Within = v.Refusals != nil && f.EndState == job.Completed &&
		!slices.ContainsFunc(v.Refusals, func(r Violation) bool { return r.Longest == 0 || f.Duration() > r.Longest })
	renamed := usage.Run{Prepaid: run.Prepaid, Facts: e.renames.Run(e.draft, *f)}
	v.Now, v.Draft = now, chargeOf(e.draft, &renamed)
	return v
}

func (e *evaluator) evaluateRequest(run *usage.Run) Verdict {
	key := requestKey{RequestKey: run.RequestKey()}
	if e.byProject {
		key.project = run.Project
	}
	if e.cached >= mostCached {
		clear(e.requests)
		e.cached = 0
	}
	s := e.requests[key]
	if s == nil {
		s = &cachedRequest{refusals: map[time.Duration][]Violation{}}
		s.request, s.held = run.Request(e.now)
		s.named = e.renames.NamedBy(e.draft, s.request)
		e.requests[key] = s
		e.cached++
	}
	if !s.held {
		return Verdict{Unread: true}
	}
	walltime := run.Walltime()
	refusals, known := s.refusals[walltime]
	if !known {
		s.request.Walltime = job.Some(walltime)
		refusals = e.refusals(s.request)
		s.refusals[walltime] = refusals
		e.cached++
	}
	return Verdict{Refusals: refusals, Named: s.named}
}

// refusals evaluates a request that was read back from a scheduler.
func (e *evaluator) refusals(r job.Request) []Violation {
	draft := estimate.Unpriced(e.draft, e.renames.Request(e.draft, r), e.at)
	draft.Findings = slices.DeleteFunc(draft.Findings, backtest.AboutWording)
	if draft.OK() {
		return nil
	}
	return newRefusals(new(estimate.Unpriced(e.now, r, e.at)), &draft)
}

// newRefusals returns the errors of a kind that only the draft finds, each rule once.
func newRefusals(now, draft *estimate.Estimate) []Violation {
	var found []Violation
	for _, f := range draft.Findings {
		already := func(g estimate.Finding) bool {
			return g.Severity == job.Error && g.Code == f.Code && g.Field == f.Field
		}
		if f.Severity != job.Error || slices.ContainsFunc(now.Findings, already) {
			continue
		}
		rule := Rule{Destination: destinationName(draft, now), Code: f.Code, Brief: cmp.Or(f.Brief, strings.ReplaceAll(string(f.Code), "_", " "))}
		if f.Code == estimate.CodeWalltimeLimit && draft.Destination.Queue != nil {
			rule.Longest = draft.Site.MaxWalltime(draft.Destination)
		}
		if !slices.ContainsFunc(found, func(r Violation) bool { return r.Rule == rule }) {
			found = append(found, Violation{rule, f.Message})
		}
	}
	return found
}

// destinationName names the destination that the draft sends a job to or, if it has none for it, the destination that the job goes to now.
func destinationName(draft, now *estimate.Estimate) string {
	destination := draft.Destination
	if destination.Queue == nil {
		destination = now.Destination
	}
	switch {
	case destination.Queue == nil:
		return draft.Request.Queue
	case destination.QoS == nil:
		return destination.Queue.Key()
	}
	return destination.Queue.Key() + ", QoS " + destination.QoS.Name
}
