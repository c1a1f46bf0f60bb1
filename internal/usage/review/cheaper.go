package review

import (
	"time"

	"gpuportal/internal/builder"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// trialTime is long enough for most faults to show, and to measure a program's speed.
const trialTime = 15 * time.Minute

// Cheaper is a request that the builder prices below a run.
type Cheaper struct {
	Label string
	Form  builder.Form
	// Amount is its price for the time that the run took or, for a Trial, for all of its own shorter limit.
	Amount job.Amount
	Trial  bool
}

// Offer is what is offered beside running a job again as it was. At most one of Fitted and Cheaper is set.
type Offer struct {
	Fitted  *Fitted
	Cheaper *Cheaper
	// Withheld is whole sentences that say which cuts are not offered, if a run ran out of something or came close.
	Withheld string
}

// FindOffer returns the request fitted to a run and others of its user and name, unless the engine knows a cheaper one.
func FindOffer(s *site.Site, run *usage.Run, now time.Time, others ...usage.Run) Offer {
	r, known := rerunOf(s, run, others, now)
	if !known {
		return Offer{}
	}
	offer := Offer{Cheaper: r.advised(), Withheld: r.used.withheld()}
	if r.used.ranOut != "" {
		return offer
	}
	fitted := r.fit()
	if fitted != nil && (offer.Cheaper == nil || fitted.Amount.Cmp(offer.Cheaper.Amount) <= 0) {
		offer.Fitted, offer.Cheaper = fitted, nil
	}
	return offer
}

// FindCheaper returns the offer if it would cost less than both the run did and its request would now, or else nil.
// For a run that failed, that may be a short trial.
func FindCheaper(s *site.Site, run *usage.Run, now time.Time, others ...usage.Run) *Cheaper {
	offer := FindOffer(s, run, now, others...)
	if f := offer.Fitted; f != nil && f.Saves().Sign() > 0 && f.Amount.Cmp(run.Amount) < 0 {
		return &Cheaper{Label: f.Label(), Form: f.Form, Amount: f.Amount}
	}
	return offer.Cheaper
}

// advised returns the first of the engine's suggestions that saves something, or else a trial of a run that failed.
func (r rerun) advised() *Cheaper {
	saves := func(amount job.Amount) bool { return amount.Cmp(r.run.Amount) < 0 && amount.Cmp(r.price(r.same)) < 0 }
	for _, advice := range r.same.Advise() {
		built := r.check(*advice.Request)
		if built == nil || !r.used.mustKeep(given(r.same)).Within(given(built.Estimate)) {
			continue
		}
		if amount := r.price(built.Estimate); saves(amount) {
			return &Cheaper{Label: advice.Label, Form: built.Form, Amount: amount}
		}
	}
	if r.run.Sums().Failed.IsZero() || r.used.ranOut != "" {
		return nil
	}
	trial := r.check(r.same.Request.With(func(request *job.Request) { request.Walltime = job.Some(trialTime) }))
	if trial == nil || !saves(trial.Estimate.Cost.Total) {
		return nil
	}
	return &Cheaper{"Try it for " + job.FormatDuration(trialTime) + " first", trial.Form, trial.Estimate.Cost.Total, true}
}
