package pricing

import (
	"slices"
	"strings"
	"time"

	"gpuportal/internal/cluster"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
)

// Outlook is what a job can expect of the cluster as it is. Its zero value says nothing.
type Outlook struct {
	cluster.Start
	Offers []cluster.Offer
	// stuck says that the job would wait, and that no change to it was found.
	stuck    bool
	estimate *estimate.Estimate
	feed     cluster.Feed
	waits    job.Optional[cluster.Waits]
}

// OutlookOf answers from memory.
func OutlookOf(store *cluster.Store, live cluster.View, sub cluster.Submission) Outlook {
	if sub.Estimate == nil || !sub.OK() || sub.Destination.Queue == nil {
		return Outlook{}
	}
	o := Outlook{Start: live.Start(sub), estimate: sub.Estimate, feed: live.Feed(sub.Destination.Queue.Server)}
	if o.When != cluster.StartsNow && live.Foresees(sub) {
		o.Offers = live.Offers(sub)
		o.stuck = len(o.Offers) == 0
	}
	o.waits.Value, o.waits.Set = store.WaitsOf(sub.Estimate)
	return o
}

// Advice returns the suggestions for a job. One that starts now needs none on how to start sooner.
func (o *Outlook) Advice(e *estimate.Estimate) []estimate.Suggestion {
	return slices.DeleteFunc(e.Advise(), func(s estimate.Suggestion) bool { return o.When == cluster.StartsNow && OnlySooner(s) })
}

// OnlySooner reports whether all that a suggestion gives is the hope of a sooner start in another queue.
func OnlySooner(s estimate.Suggestion) bool {
	return s.Saves.IsZero() && (s.Kind == estimate.HigherPriority || s.Kind == estimate.Preemptible)
}

// OfferLabel names an offer and its price.
func OfferLabel(offer cluster.Offer) string {
	if offer.Cost == nil {
		return offer.Label
	}
	return offer.Label + " · " + offer.Cost.Total.DisplayIn(offer.Cost.Unit)
}

// priceThere is the job's price on the nodes that have room for it now, if that is not the empty cluster's.
func (o *Outlook) priceThere() string {
	if o.Landing == nil || o.Landing.Cost == nil {
		return ""
	}
	there, usual := o.Landing.Cost, o.estimate.Cost
	if usual != nil && usual.Unit == there.Unit && usual.Total.Equal(there.Total) {
		return ""
	}
	return there.Total.DisplayIn(there.Unit)
}

// background says how old the answer is, and how long others waited.
func (o *Outlook) background() string {
	text := ""
	if !o.AsOf.IsZero() {
		layout := "15:04 MST"
		if !o.feed.Fresh {
			layout = "2 Jan 15:04 MST"
		}
		text = "As of " + o.estimate.Site.Local(o.AsOf).Format(layout) + "."
	}
	if waits := o.waits.Value; o.waits.Set {
		text += " Waits of " + job.Count(waits.Jobs, "similar job") + ": median " + roughly(waits.Median) + ", 90% within " + roughly(waits.Ninetieth) + "."
	}
	return strings.TrimSpace(text)
}

// roughly rounds a wait up: to a minute below an hour, to ten below four hours, and then to an hour.
func roughly(wait time.Duration) string {
	step := time.Hour
	if wait < time.Hour {
		step = time.Minute
	} else if wait < 4*time.Hour {
		step = 10 * time.Minute
	}
	return job.FormatDuration(max(step, (wait + step - 1).Truncate(step)))
}
