// Package review sets a finished run beside the estimate for its request, and looks for a cheaper request.
package review

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/charge"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// Verdict is how a charge stands to the estimate.
type Verdict int

// The verdicts.
const (
	// NoCharge is for a run that has no price yet, or never started.
	NoCharge Verdict = iota
	// NoRequest is for a record that does not hold the request.
	NoRequest
	// NoEstimate is for a request that the engine cannot price.
	NoEstimate
	Agrees
	Differs
)

// Side is what a job holds and costs over the time that it ran.
type Side struct {
	Models []string
	Nodes  int
	Held   job.Resources
	Price  charge.Price
	Amount job.Amount
}

// Comparison is a run's charge beside the estimate for its request over the same time.
type Comparison struct {
	Verdict Verdict
	// Charged is nil under NoCharge, and Estimated unless the verdict is Agrees or Differs.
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
	c := Comparison{Charged: sideOf(d.Holdings, *d.Price, d.Amount)}
	e := Estimate(d.Policy, &d.Run, d.Facts.Start)
	switch {
	case e == nil:
		c.Verdict = NoRequest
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
	c.Estimated = sideOf(charge.Holdings(e.Site, *e.Placement), e.Cost.Price, e.Cost.For(d.Facts.Duration()))
	c.Verdict = Agrees
	if c.Estimated.Price.Unit != d.Unit || !c.Estimated.Amount.Equal(d.Amount) {
		c.Verdict, c.Reasons = Differs, c.differences(d, e)
	}
	return c
}

// Estimate estimates a run's request at a site, or returns nil if the record does not hold it.
func Estimate(s *site.Site, run *usage.Run, at time.Time) *estimate.Estimate {
	request, held := run.Request(s)
	if !held {
		return nil
	}
	request.Walltime = job.Some(Walltime(&run.Facts))
	return estimateRecorded(s, request, at)
}

// Walltime returns a run's time limit or, if that was not recorded, the time that it ran in whole minutes.
func Walltime(f *job.Run) time.Duration {
	if f.Walltime.Value != 0 {
		return f.Walltime.Value
	}
	return max(time.Minute, (f.Duration() + time.Minute - 1).Truncate(time.Minute))
}

func sideOf(holdings []charge.Holding, price charge.Price, amount job.Amount) *Side {
	side := &Side{Price: price, Amount: amount}
	for _, h := range holdings {
		side.Models, side.Nodes = append(side.Models, h.Model), side.Nodes+h.Nodes
		side.Held = side.Held.Add(job.Resources{CPUs: h.CPUs, Mem: h.Mem})
		for _, g := range h.GPUs {
			side.Held.GPUs += g.Count
		}
	}
	slices.Sort(side.Models)
	side.Models = slices.Compact(side.Models)
	return side
}

func (c Comparison) differences(d *usage.Detail, e *estimate.Estimate) []string {
	if d.Waived {
		return []string{"A node failed, and " + d.Policy.Name + " does not charge for such a run."}
	}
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
	if got.paysFor(site.GPU) {
		differ("It held %s, and the estimate has %s.", job.Count(got.Held.GPUs, "GPU"), job.Count(want.Held.GPUs, "GPU"))
	}
	if got.paysFor(site.CPU) {
		differ("It held %s, and the estimate has %s.", job.Count(got.Held.CPUs, "CPU"), job.Count(want.Held.CPUs, "CPU"))
	}
	if got.paysFor(site.Memory) {
		differ("It held %s of memory, and the estimate has %s.", got.Held.Mem.String(), want.Held.Mem.String())
	}
	differ("It was charged at a factor of %s, and the estimate has %s.", got.Price.Factor.String(), want.Price.Factor.String())
	differ("It was billed for at least %s, and the estimate for at least %s.", job.FormatDuration(got.Price.MinTime), job.FormatDuration(want.Price.MinTime))
	if reasons == nil {
		differ("What it held costs %s an hour, and what the estimate holds costs %s.", got.hourly(), want.hourly())
	}
	if atLimit := got.Price.For(e.Walltime.Value); e.Cost.Varies() && atLimit.Cmp(e.Cost.Min) >= 0 && atLimit.Cmp(e.Cost.Max) <= 0 {
		reasons = append(reasons, "The estimate is for an empty cluster. The charge lies within the range that it gives for a busy one.")
	}
	if e.Has(job.CodeUncertain) {
		reasons = append(reasons, "The estimate warns that it cannot vouch for this request's placement.")
	}
	return reasons
}

func (s *Side) hourly() string { return s.Price.PerHour().ExactIn(s.Price.Unit) }

func (s *Side) paysFor(resource site.Resource) bool {
	return slices.ContainsFunc(s.Price.Parts, func(part charge.Part) bool {
		return slices.ContainsFunc(part.Items, func(item charge.Item) bool { return item.Term.Resource == resource })
	})
}
