package estimate

import (
	"cmp"
	"slices"
	"time"

	"gpuportal/internal/charge"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Cost is the price of a request that runs for its whole time limit on an empty cluster.
type Cost struct {
	charge.Price
	// Total covers every job of an array.
	Total job.Amount
	// Min and Max bound Total on a busy cluster.
	Min, Max job.Amount
}

// Varies reports whether a busy cluster could change the price.
func (c *Cost) Varies() bool { return !c.Min.Equal(c.Max) }

// CostFor returns the total if each job ends after elapsed, or at its time limit. The request must have a cost.
func (e *Estimate) CostFor(elapsed time.Duration) job.Amount {
	return e.total(e.Cost.Price, min(elapsed, e.Walltime.Value))
}

// JobsFor returns how many such jobs a budget pays for, each run to its time limit. It reports false if they are free.
func (e *Estimate) JobsFor(budget job.Amount) (job.Amount, bool) {
	each := e.Cost.For(e.Walltime.Value)
	if each.IsZero() {
		return job.Amount{}, false
	}
	return budget.Div(each).Floor(), true
}

// GPUHours returns the GPU time that the request holds in all, in whole cards. The request must have a cost.
func (e *Estimate) GPUHours() job.Amount {
	cards := charge.Cards(e.Site, charge.Holdings(e.Site, *e.Placement)).Mul(job.Whole(int64(e.Request.Jobs())))
	return job.GPUHours(cards.Mul(job.Whole(int64(e.Walltime.Value / time.Second))))
}

// Arithmetic writes out the total, one step a line. The request must have a cost.
func (e *Estimate) Arithmetic() []string {
	return e.Cost.Arithmetic(e.Walltime.Value, e.Request.Jobs())
}

func (e *Estimate) total(price charge.Price, elapsed time.Duration) job.Amount {
	return price.For(elapsed).Mul(job.Whole(int64(e.Request.Jobs())))
}

func (e *Estimate) asked() charge.Asked {
	hasGPUs := func(g job.NodeGroup) bool { return g.Node().Asked.GPUs > 0 }
	return charge.Asked{GPUs: slices.ContainsFunc(e.Placement.Groups, hasGPUs), JobWide: e.Request.PBS.Choices}
}

func (e *Estimate) price(alternatives []job.Alternative) {
	price, err := charge.PriceOf(e.Site, e.Destination, e.asked(), charge.Holdings(e.Site, *e.Placement))
	if err != nil {
		e.report(job.Warnf(CodeNoRate, job.FieldQueue, "%v, so the job has no price.", err))
		return
	}
	if !e.Walltime.Set {
		e.report(job.Warnf(CodeNoTimeLimit, job.FieldWalltime,
			"No time limit applies, so there is no total. Each hour costs %s.", price.PerHour().RateIn(price.Unit)).
			WithChoice("Ask for 1 h", e.Request, func(r *job.Request) { r.Walltime = job.Some(time.Hour) }))
		return
	}
	total := e.total(price, e.Walltime.Value)
	e.Cost = &Cost{Price: price, Total: total, Min: total, Max: total}
	if e.depth == forComparison {
		return
	}
	if !e.Request.Walltime.Set {
		e.report(job.Notef(CodeDefaultWalltime, job.FieldWalltime,
			"The job names no time limit, so it gets %s, and the price is for all of that.", job.FormatDuration(e.Walltime.Value)))
	}
	e.priceRange(alternatives)
	e.priceOpenRules()
	e.noteUndecidedFactor()
	e.noteUnknownSharing()
	e.noteUnconfirmedFigures()
}

// totalUnder prices another placement, or other settings, of the same job.
func (e *Estimate) totalUnder(settings site.Charging, p job.Placement) (job.Amount, bool) {
	price, err := charge.PriceOf(e.Site, e.Destination, e.asked(), charge.Holdings(e.Site, charge.Hold(e.Site, settings, e.Destination, p)))
	if err != nil || price.Unit != e.Cost.Unit {
		return job.Amount{}, false
	}
	return e.total(price, e.Walltime.Value), true
}

func (e *Estimate) priceRange(alternatives []job.Alternative) {
	var dearer, cheaper string
	var unpriced []string
	for _, alternative := range alternatives {
		total, priced := e.totalUnder(e.Site.Charging, alternative.Placement)
		switch {
		case !priced:
			unpriced = e.appendUnpriced(unpriced, alternative.Placement)
		case total.Cmp(e.Cost.Max) > 0:
			e.Cost.Max, dearer = total, alternative.Cause()
		case total.Cmp(e.Cost.Min) < 0:
			e.Cost.Min, cheaper = total, alternative.Cause()
		}
	}
	if unpriced != nil {
		e.report(job.Warnf(CodeNoRate, job.FieldHardware, "On a busy cluster it may run on %s nodes, where it has no price in %s.",
			job.List(unpriced, "or"), e.Cost.Unit))
	}
	dearer = cmp.Or(e.widenByRivals(), dearer)
	if e.Cost.Varies() {
		e.report(job.Notef(CodePriceRange, "", "%s, so it could cost from %s to %s %s.",
			cmp.Or(dearer, cheaper), e.Cost.Min.Figure(e.Cost.Unit), e.Cost.Max.Figure(e.Cost.Unit), e.Cost.Unit))
	}
}

// appendUnpriced adds those models of a placement that have no rate in the job's unit, so that one finding names them all.
func (e *Estimate) appendUnpriced(models []string, p job.Placement) []string {
	for _, holding := range charge.Holdings(e.Site, p) {
		price, err := charge.PriceOf(e.Site, e.Destination, e.asked(), []charge.Holding{holding})
		if err != nil || price.Unit != e.Cost.Unit {
			models = job.AppendNew(models, holding.Model)
		}
	}
	return models
}

// priceOpenRules gives the other figure for each unconfirmed setting that the price hangs on.
func (e *Estimate) priceOpenRules() {
	// Each flip starts again from the site's own settings, and turns over the one that it points to.
	var settings site.Charging
	flip := func(key string, setting *bool, on, off string) {
		if e.Site.Statuses.Of("charging", key) != site.Assumed {
			return
		}
		settings = e.Site.Charging
		*setting = !*setting
		other := off
		if *setting {
			other = on
		}
		if total, priced := e.totalUnder(settings, *e.Placement); priced && !total.Equal(e.Cost.Total) {
			e.report(job.Notef(CodeOpenChargingRule, job.FieldSharing,
				"It would cost %s if this site %s. Its admin has not confirmed which rule applies.", total.DisplayIn(e.Cost.Unit), other))
		}
	}
	flip("shared_pays_for_vnodes", &settings.SharedPaysForVnodes,
		"charges a shared job for the GPUs of every vnode that it touches", "charges a shared job only for the GPUs that it asks for")
	flip("excl_holds_node", &settings.ExclHoldsNode, "charges excl for whole nodes", "charges excl only for the vnodes that it touches")
}

// noteUndecidedFactor gives the other figure where the admin has not said whether bills follow the QoS's UsageFactor.
func (e *Estimate) noteUndecidedFactor() {
	qos := e.Destination.QoS
	if !qos.FactorIsUndecided() {
		return
	}
	price := e.Cost.Price
	price.Factor = price.Factor.Mul(*qos.UndecidedFactor)
	total := e.total(price, e.Walltime.Value)
	if !total.Equal(e.Cost.Total) {
		e.report(job.Notef(CodeOpenChargingRule, job.FieldQoS,
			"It would cost %s if this site's bills follow QoS %s's UsageFactor of %s. Its admin has not confirmed whether they do.",
			total.DisplayIn(e.Cost.Unit), qos.Name, qos.UndecidedFactor))
	}
}

func (e *Estimate) noteUnconfirmedFigures() {
	for _, part := range e.Cost.Parts {
		switch e.Site.Statuses.Within("rates", part.Rate.Key()) {
		case site.Assumed:
			e.report(job.Notef(CodeUnconfirmedRate, "", "The rate is assumed: it stands in until an admin sets the real one."))
		case site.Reported:
			e.report(job.Notef(CodeUnconfirmedRate, "", "The rate is as others have reported it, and the centre has not confirmed it."))
		case site.Documented:
		}
	}
	for _, model := range e.Models() {
		var assumed []string
		for _, fact := range [...]string{"cores", "memory"} {
			if e.Site.Statuses.Of("models", model, fact) == site.Assumed {
				assumed = append(assumed, fact)
			}
		}
		if e.Site.Statuses.Within("models", model, "gpus") == site.Assumed {
			assumed = append(assumed, "GPU count")
		}
		if assumed != nil {
			e.report(job.Notef(CodeAssumedHardware, job.FieldHardware,
				"The portal has to assume the %s of %s nodes. What fits on one, and the price of a whole one, may differ.", job.List(assumed, "and"), model))
		}
	}
}

func (e *Estimate) addNotices() {
	for _, notice := range e.Site.Notices {
		if notice.SiteWide() || !notice.When.Matches(*e.Placement) {
			continue
		}
		finding := job.Finding{Severity: job.Note, Code: CodeSiteNotice, Message: notice.Text}
		if notice.Warning {
			finding.Severity = job.Warning
		}
		e.report(finding)
	}
}
