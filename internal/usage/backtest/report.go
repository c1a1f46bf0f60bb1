package backtest

import (
	"cmp"
	"slices"

	"gpuportal/internal/charge"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

// Report is how right a site's estimates were. Programs rely on its names.
type Report struct {
	Counted
	Unpriced bool    `json:"site_has_no_rates,omitempty" doc:"The GPUs, CPUs and memory that jobs held were compared in place of prices."`
	Causes   []Cause `json:"causes" doc:"Those of wrong runs come first, and then the commonest."`
}

// Counted is how many runs had each verdict.
type Counted struct {
	Runs           int `json:"runs" doc:"Runs that started. The next five add up to it."`
	Exact          int `json:"exact" doc:"The estimate's hourly price was that of what the run was given."`
	InRange        int `json:"in_range" doc:"They differ, within the estimate's range."`
	Declared       int `json:"declared" doc:"They differ, and the estimate was uncertain."`
	Wrong          int `json:"wrong" doc:"They differ otherwise, or the estimate refuses a job that ran."`
	UnknownRequest int `json:"unknown_request" doc:"The record does not show what the job asked for."`
}

func (c *Counted) add(v Verdict) {
	c.Runs++
	switch v {
	case Exact:
		c.Exact++
	case InRange:
		c.InRange++
	case Declared:
		c.Declared++
	case Wrong:
		c.Wrong++
	case UnknownRequest:
		c.UnknownRequest++
	}
}

// Judged counts the runs whose request is known.
func (c Counted) Judged() int { return c.Runs - c.UnknownRequest }

// Percent is the share of the judged runs that was exact. It is rounded down, so that 100 means all.
func (c Counted) Percent() int { return 100 * c.Exact / max(1, c.Judged()) }

// Cause is runs that one setting would explain.
type Cause struct {
	Suspect
	Verdict  Verdict   `json:"verdict,omitempty" enum:"wrong,declared,unknown_request,in_range" doc:"Left out for the cause billing, whose runs may have any."`
	Runs     int       `json:"runs"`
	Examples []Example `json:"examples"`
}

// Example is one run of a cause, in words.
type Example struct {
	Job       string `json:"job"`
	Run       int64  `json:"run,omitempty" doc:"Its id, if it is in the ledger."`
	Asked     string `json:"asked,omitempty"`
	Estimated string `json:"estimated,omitempty"`
	Given     string `json:"given,omitempty"`
}

const (
	mostExamples = 3
	mostCauses   = 50
)

// Report returns the runs so far. Where several settings would explain a run, it counts under the one that explains the most.
func (t *Tally) Report() Report {
	r := Report{Counted: t.counts, Unpriced: t.unpriced, Causes: []Cause{}}
	for _, verdict := range [...]Verdict{Wrong, "", Declared, UnknownRequest, InRange} {
		left := slices.DeleteFunc(slices.Clone(t.order), func(g *group) bool { return g.verdict != verdict })
		for listed := 0; len(left) > 0 && listed < mostCauses; listed++ {
			c := Cause{Suspect: commonest(left), Verdict: verdict}
			left = slices.DeleteFunc(left, func(g *group) bool {
				if !slices.Contains(g.suspects, c.Suspect) {
					return false
				}
				c.Runs += g.runs
				c.Examples = append(c.Examples, g.examples[:min(len(g.examples), mostExamples-len(c.Examples))]...)
				return true
			})
			r.Causes = append(r.Causes, c)
		}
	}
	return r
}

// commonest returns the suspect of the most runs and, of several such, the one that they put first.
func commonest(groups []*group) Suspect {
	type score struct{ runs, rank int }
	scores := map[Suspect]score{}
	var all []Suspect
	for _, g := range groups {
		for rank, s := range g.suspects {
			before, seen := scores[s]
			if !seen {
				all = append(all, s)
			}
			scores[s] = score{before.runs + g.runs, before.rank + rank*g.runs}
		}
	}
	return slices.MaxFunc(all, func(a, b Suspect) int {
		return cmp.Or(scores[a].runs-scores[b].runs, scores[b].rank-scores[a].rank)
	})
}

func (t *Tally) exampleOf(run *usage.Run, given usage.Working) Example {
	f := &run.Facts
	e := Example{Job: f.ID, Run: run.ID, Asked: Asked(f), Given: Describe(f.Assigned)}
	var estimated []charge.Holding
	switch j := Judge(t.site, run, given); {
	case j.Refusal != nil:
		e.Estimated = "refused: " + j.Refusal.Message
	case j.Estimate != nil && j.Estimate.Cost != nil:
		estimated = charge.Holdings(t.site, *j.Estimate.Placement)
		e.Estimated = t.describe(estimated, given.Holdings, &j.Estimate.Cost.Price)
	}
	if given.Price != nil {
		e.Given = t.describe(given.Holdings, estimated, given.Price)
	}
	if run.ExpectedBilling.Set && !t.unpriced {
		e.Given += "; Slurm billed " + job.Number(f.Billing.Value)
	}
	return e
}

// describe words one side of a comparison.
func (t *Tally) describe(own, other []charge.Holding, price *charge.Price) string {
	text := Describe(Held(own)) + hardwareUnlike(own, other)
	if t.unpriced {
		return text
	}
	return text + ", at " + price.PerHour().ExactIn(price.Unit) + " an hour"
}
