// Package review sets a finished run beside the estimate for its request, and looks for a cheaper request.
package review

import (
	"fmt"
	"slices"
	"strings"

	"gpuportal/internal/charge"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
	"gpuportal/internal/usage/backtest"
)

// Verdict is how a charge stands to the estimate.
type Verdict int

// The verdicts.
const (
	// NoCharge is for a run that has no price yet, or never started.
	NoCharge Verdict = iota
	// NoRequest is for a record that does not show the request.
	NoRequest
	// NoEstimate is for a request that the engine cannot price.
	NoEstimate
	// Refused is for a request that has a price, and that the engine says could not have run.
	Refused
	Agrees
	Differs
)

// Side is what a job holds and costs over the time that it ran.
type Side struct {
	Models []string
	Nodes  int
	Held   job.Resources
	// Cards is its GPUs, MIG slices and Shares in whole cards.
	Shares job.GPUShares
	Cards  job.Amount
	Price  charge.Price
	Amount job.Amount
}

// Comparison is a run's charge beside the estimate for its request over the same time.
type Comparison struct {
	Verdict Verdict
	// Charged is nil under NoCharge, and Estimated under the two verdicts after it as well.
	Charged, Estimated *Side
	// Reasons are whole sentences that account for the verdict.
	Reasons []string
}

// Compare estimates a run's request under the revision that priced the run.
func Compare(d *usage.Detail) Comparison {
	switch {
	case !d.Priced():
		return Comparison{Reasons: []string{d.Reason}}
	case d.Price == nil:
		return Comparison{Reasons: []string{"The job ended before it started, so it held nothing and cost nothing."}}
	}
	c := Comparison{Charged: sideOf(d.Policy, d.Holdings, *d.Price, d.Amount)}
	j := backtest.Judge(d.Policy, &d.Run, d.Working)
	e := j.Estimate
	switch {
	case j.Unrecorded != "":
		c.Verdict, c.Reasons = NoRequest, []string{unrecorded(&d.Facts, j.Unrecorded)}
		return c
	case e == nil:
		c.Verdict, c.Reasons = NoRequest, []string{j.Suspects[0].Summary}
		return c
	case e.Cost == nil:
		c.Verdict = NoEstimate
		for _, f := range e.Findings {
			if f.Severity == job.Error || f.Code == estimate.CodeNoRate {
				c.Reasons = append(c.Reasons, f.Message)
			}
		}
		return c
	}
	c.Estimated = sideOf(e.Site, charge.Holdings(e.Site, *e.Placement), e.Cost.Price, e.Cost.For(d.Facts.Duration()))
	switch {
	case j.Refusal != nil:
		c.Verdict, c.Reasons = Refused, []string{j.Refusal.Message}
	case c.Estimated.Price.Unit == d.Unit && c.Estimated.Amount.Equal(d.Amount):
		c.Verdict = Agrees
	case d.Stretches != nil && j.Verdict == backtest.Exact && !d.Waived:
		c.Verdict, c.Reasons = Differs, []string{"It started with what the estimate gives it, and then released some of its nodes."}
	case d.Waived:
		c.Verdict, c.Reasons = Differs, []string{"A node failed, and " + d.Policy.Name + " does not charge for such a run."}
	default:
		c.Verdict, c.Reasons = Differs, append(c.differences(d, e), why(j)...)
	}
	return c
}

func unrecorded(f *job.Run, options string) string {
	return fmt.Sprintf("It asked for %s, and was given %s. The record does not show whether that came from %s, or from a setting of the cluster.",
		backtest.Asked(f), backtest.Describe(f.Assigned), options)
}

// why says how the estimate came to miss.
func why(j backtest.Judgement) []string {
	switch j.Verdict {
	case backtest.InRange:
		return []string{"The charge lies within the range that the estimate gives, which allows for a busy cluster."}
	case backtest.Declared:
		return []string{"The estimate warns that it cannot vouch for this request's placement."}
	case backtest.Wrong:
		if setting := j.Suspects[0].Setting; setting != "" {
			return []string{"The portal's description of the cluster may be out of date: " + setting + " would explain this."}
		}
	default:
	}
	return nil
}

func sideOf(s *site.Site, holdings []charge.Holding, price charge.Price, amount job.Amount) *Side {
	held := backtest.Held(holdings)
	side := &Side{Nodes: held.Nodes, Held: held.Resources, Shares: charge.Shares(holdings), Cards: charge.Cards(s, holdings), Price: price, Amount: amount}
	side.Models = job.Each(holdings, func(h charge.Holding) string { return h.Model })
	slices.Sort(side.Models)
	side.Models = slices.Compact(side.Models)
	return side
}

func (c Comparison) differences(d *usage.Detail, e *estimate.Estimate) []string {
	var reasons []string
	differ := func(format, ran, expected string) {
		if ran != expected {
			reasons = append(reasons, fmt.Sprintf(format, ran, expected))
		}
	}
	got, want := c.Charged, c.Estimated
	if e.Destination.Queue != nil {
		differ("It ran in the queue %s, and the estimate sends it to %s.", d.Facts.Queue, e.Destination.Queue.Name)
	}
	differ("It ran on %s nodes, and the estimate places it on %s.", strings.Join(got.Models, " and "), strings.Join(want.Models, " and "))
	differ("It ran on %s, and the estimate has %s.", job.Count(got.Nodes, "node"), job.Count(want.Nodes, "node"))
	if backtest.Counts(&got.Price, site.GPU) {
		differ("It held %s, and the estimate has %s.", job.Count(got.Held.GPUs, "GPU"), job.Count(want.Held.GPUs, "GPU"))
		if got.Held.GPUs == want.Held.GPUs && got.Shares.Count+want.Shares.Count == 0 {
			differ("In whole cards its GPUs came to %s, and those of the estimate come to %s.", got.Cards.Display(), want.Cards.Display())
		}
	}
	if got.Shares.Count > 0 && backtest.Counts(&got.Price, site.Resource(got.Shares.Kind)) {
		differ("It held %s, and the estimate has %s.", got.Shares.String(), want.Shares.String())
	}
	if backtest.Counts(&got.Price, site.CPU) {
		differ("It held %s, and the estimate has %s.", job.Count(got.Held.CPUs, "CPU"), job.Count(want.Held.CPUs, "CPU"))
	}
	if backtest.Counts(&got.Price, site.Memory) {
		differ("It held %s of memory, and the estimate has %s.", got.Held.Mem.String(), want.Held.Mem.String())
	}
	differ("It was charged at a factor of %s, and the estimate has %s.", got.Price.Factor.String(), want.Price.Factor.String())
	differ("It was billed for at least %s, and the estimate for at least %s.", job.FormatDuration(got.Price.MinTime), job.FormatDuration(want.Price.MinTime))
	if reasons == nil {
		differ("What it held costs %s an hour, and what the estimate holds costs %s.", got.hourly(), want.hourly())
	}
	return reasons
}

func (s *Side) hourly() string { return s.Price.PerHour().ExactIn(s.Price.Unit) }
