package reconcile

import (
	"cmp"
	"time"

	"gpuportal/internal/charge"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/slurm/sreport"
	"gpuportal/internal/usage"
)

// bridge leads from what Slurm counts of a run to what the ledger charges, so its steps always add up to the difference.
type bridge struct {
	account *accountTally
	job     ExampleJob
	figure  job.Amount
}

// step puts a change of the figure down to a cause.
func (b *bridge) step(cause Cause, to job.Amount) {
	if !b.figure.Equal(to) {
		b.job.Amount = b.figure.Sub(to)
		b.account.part(cause).add(b.job)
		b.figure = to
	}
}

func whole(d time.Duration) job.Amount { return job.Whole(int64(d / time.Second)) }

func hours(seconds job.Amount) job.Amount {
	return seconds.Div(whole(time.Hour)).Round(job.ChargePlaces)
}

// between is how long a run lay between two times.
func between(r *job.Run, from, to time.Time) time.Duration {
	return max(0, job.Earlier(r.End, to).Sub(r.Start)-max(0, from.Sub(r.Start)))
}

// counted is the seconds of the TRES that Slurm counts between two times. Only CPUs are given up while a job is suspended.
func (t *tally) counted(r *job.Run, count job.Amount, from, to time.Time) job.Amount {
	seconds := whole(between(r, from, to))
	if t.TRES == sreport.CPU && !seconds.IsZero() {
		seconds = seconds.Mul(whole(r.Duration())).Div(whole(r.End.Sub(r.Start))).Round(0)
	}
	return count.Mul(seconds)
}

// count is how much of the TRES a run held. The portal's own rate stands in for a billing that was not recorded.
func (t *tally) count(r *job.Run, price *charge.Price) job.Amount {
	switch {
	case t.TRES == sreport.GPU:
		return job.Whole(int64(r.Assigned.GPUs))
	case t.TRES == sreport.CPU:
		return job.Whole(int64(r.Assigned.CPUs))
	case !r.Billing.Set && price != nil:
		return price.Plain().PerHour().Floor()
	}
	return job.Whole(int64(r.Billing.Value))
}

// begin notes what the report should hold of a run.
func (t *tally) begin(r *job.Run, id int64, count job.Amount) *bridge {
	b := &bridge{account: t.account(r.Account), job: ExampleJob{Job: r.ID, Run: id}}
	b.job.Amount = t.counted(r, count, t.Start, t.rolledUp)
	b.figure = hours(b.job.Amount)
	u := b.account.user(r.User)
	u.expected = u.expected.Add(b.job.Amount)
	if !b.job.Amount.IsZero() {
		u.runs = append(u.runs, b.job)
	}
	if t.TRES == sreport.CPU {
		inside := between(r, t.Start, t.rolledUp)
		length := r.End.Sub(r.Start)
		u.leeway = u.leeway.Add(count.Mul(whole(max(0, min(length-r.Duration(), inside, length-inside)))))
	}
	return b
}

func (t *tally) addRunning(r *job.Run) {
	if between(r, t.Start, t.rolledUp) > 0 && t.covers(r) {
		t.begin(r, 0, t.count(r, nil)).step(StillRunning, job.Amount{})
	}
}

func (t *tally) addRun(r *usage.Run) {
	f := &r.Facts
	endsInside := !f.End.Before(t.Start) && f.End.Before(t.End)
	if f.NeverStarted || !endsInside && between(f, t.Start, t.End) == 0 || !t.covers(f) {
		return
	}
	var working usage.Working
	if t.TRES == sreport.Billing && r.Priced() {
		_, working = usage.Price(cmp.Or(t.revisions[r.Revision], t.site), f)
	}
	count := t.count(f, working.Price)
	b := t.begin(f, r.ID, count)
	if !endsInside {
		b.step(EndedAfter, job.Amount{})
		return
	}
	b.step(NotRolledUp, hours(t.counted(f, count, t.Start, f.End)))
	b.step(StartedBefore, hours(t.counted(f, count, f.Start, f.End)))
	b.step(Suspended, hours(count.Mul(whole(f.Duration()))))
	switch {
	case t.TRES != sreport.Billing:
	case !r.Priced():
		b.step(Unpriced, job.Amount{})
	case r.Unit != t.site.Unit:
		b.step(OtherUnit, job.Amount{})
	default:
		b.toCharge(r, count, working)
	}
	b.account.ledger = b.account.ledger.Add(b.figure)
}

// toCharge goes on from the run's billing times its elapsed time.
func (b *bridge) toCharge(r *usage.Run, billing job.Amount, working usage.Working) {
	if working.Price != nil {
		elapsed := r.Facts.Duration()
		price := working.Price.Plain()
		if price.PerHour().Floor().Equal(billing) {
			b.step(WholeBilling, price.For(elapsed))
		}
		b.step(OtherRate, price.For(elapsed))
		price.Factor = working.Price.Factor
		b.step(Factor, price.For(elapsed))
		b.step(MinimumTime, working.Price.For(elapsed))
	}
	if working.Waived {
		b.step(Waived, r.Amount)
	}
	b.step(OtherRate, r.Amount)
	if r.Prepaid {
		b.step(Prepaid, r.Drawn())
	}
	b.step(Refunded, r.Drawn())
}
