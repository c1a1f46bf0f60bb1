package usage

import (
	"gpuportal/internal/job"
)

// Run is one run in the ledger: its facts, and what it is charged.
type Run struct {
	// ID names the run in addresses. The scheduler's id is Facts.ID.
	ID   int64
	Site string
	// Project is the code that the site charges by, and is empty if the run has none.
	Project string
	// Day is when it ended on the site's calendar, which decides the period that it counts in.
	Day   Day
	Facts job.Run
	// Revision is the revision of the site that priced it or, if none could, the latest that was tried.
	Revision int
	// Prepaid says that it lies inside its project's blocks, so it keeps its amount and draws nothing.
	Prepaid bool
	// Import is the number of the import that answers for it, or zero if it came before imports were recorded.
	Import int
	// Repriced says that an admin chose its revision.
	Repriced bool
	// Refunded is the part of its amount that was given back. A refund that is whole stays whole at any price.
	Refunded      job.Amount
	RefundedWhole bool
	Charge
}

// Charge is what a run costs, or why that is not known.
type Charge struct {
	// Model is empty if the record does not settle it, and reads "a+b" for a run that spans two.
	Model string
	// HeldGPUs is how many GPUs it is charged on. It is unset if that is not known.
	HeldGPUs job.Optional[int]
	// Cards is set where those come to another number of whole cards, as with MIG slices, shards and MPS. See HeldCards.
	Cards job.Optional[job.Amount]
	// PhasedGPUSeconds is set for a run that released nodes, whose HeldGPUs are those that it started with.
	PhasedGPUSeconds job.Optional[job.Amount]
	Unit             string
	Amount           job.Amount
	// Idle is the part of Amount that paid for GPUs held but not asked for, and Unused another part, that paid for
	// GPUs which were asked for and sat idle.
	Idle, Unused job.Amount
	// GPUTime is what was measured of its GPU-seconds.
	GPUTime job.GPUTime
	// ExpectedBilling is the portal's hourly figure, and is set only where Slurm's own billing disagrees with it.
	ExpectedBilling job.Optional[int]

	// Cause is set for a run without a price, and Reason is a sentence that says what to fix.
	Cause  Cause
	Reason string
}

// Priced reports whether the run has a price.
func (c *Charge) Priced() bool { return c.Cause == "" }

// Cause is why a run has no price.
type Cause string

// The causes. A fuller record fixes Incomplete, and a revision of the site fixes the rest.
const (
	Incomplete  Cause = "incomplete_record"
	NoModel     Cause = "no_model"
	NoRate      Cause = "no_rate"
	GPUsUnknown Cause = "gpus_unknown"
)

// Net is the run's amount less any refund.
func (r *Run) Net() job.Amount { return r.Amount.Sub(r.Refunded) }

// Drawn is what the run takes from its project's award: its net amount, unless a block has paid for it.
func (r *Run) Drawn() job.Amount {
	if r.Prepaid {
		return job.Amount{}
	}
	return r.Net()
}

// charge gives the run another price, which its refund never exceeds.
func (r *Run) charge(revision int, c Charge) {
	switch {
	case r.RefundedWhole:
		r.Refunded = c.Amount
	case r.Refunded.IsZero():
	case c.Unit != r.Unit:
		r.Refunded = r.Refunded.Mul(c.Amount).Div(r.Amount).Round(job.ChargePlaces)
	default:
		r.Refunded = lesser(r.Refunded, c.Amount)
	}
	r.Revision, r.Charge = revision, c
}

func lesser(a, b job.Amount) job.Amount {
	if a.Cmp(b) > 0 {
		return b
	}
	return a
}

// Sums returns what the run adds to a total.
func (r *Run) Sums() Sums {
	sums := Sums{Runs: 1, GPUSeconds: r.GPUSeconds(), GPUTime: r.GPUTime, Amount: r.Drawn()}
	switch r.Facts.EndState {
	case job.Failed, job.OutOfMemory:
		sums.Failed = sums.Amount
	case job.TimedOut:
		sums.TimedOut = sums.Amount
	default:
		if !r.Idle.IsZero() || !r.Unused.IsZero() {
			sums.IdleGPUs = lesser(r.Idle, sums.Amount)
			sums.UnusedGPUs = lesser(r.Unused, sums.Amount.Sub(sums.IdleGPUs))
		}
	}
	return sums
}
