package cluster

import (
	"slices"
	"strings"
	"time"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/scheduler/directive"
	"gpuportal/internal/site"
)

// NowReport is where and when a job would start.
type NowReport struct {
	AsOf      time.Time                 `json:"as_of,omitzero" doc:"When the cluster was listed."`
	Room      *bool                     `json:"room" doc:"Whether what is free holds the job, or one task of an array. It may still have to wait. Null when that is not known."`
	Placement *estimate.PlacementReport `json:"placement" doc:"Where it would land. Null without room."`
	Cost      *estimate.CostReport      `json:"cost" doc:"Its price there. Null without room, or without a price."`

	Start    When      `json:"start,omitempty" enum:"now,by,unknown" doc:"Left out for a job that has an error, and where jobs were not listed."`
	StartBy  time.Time `json:"start_by,omitzero" doc:"With by: the latest start, if nothing overtakes the job."`
	Headline string    `json:"headline,omitempty" doc:"The start in words, on the site's clocks."`
	Reason   string    `json:"reason,omitempty" doc:"Why it would not start now, or why that is unknown. With now it is a caveat."`
	User     string    `json:"user,omitempty" doc:"The scheduler user name whose other jobs were counted against the limits for each user. Left out if nobody's were."`

	Offers []OfferReport `json:"offers,omitempty" doc:"At most three requests that would start now, the nearest first."`
	Waits  *WaitsReport  `json:"waits,omitempty" doc:"Of similar jobs in the last 14 days, if there were at least 10."`
}

// OfferReport is a changed request that would start now.
type OfferReport struct {
	Kind      estimate.ShapeKind        `json:"kind" enum:"queue,share,time,hardware,size"`
	Label     string                    `json:"label"`
	GivesUp   string                    `json:"gives_up"`
	Options   []string                  `json:"options" nullable:"false" doc:"Arguments of qsub or sbatch, one word each, that take the place of the job's own of the same kind."`
	Drop      []string                  `json:"drop,omitempty" doc:"Arguments that the job has and must go without."`
	Placement *estimate.PlacementReport `json:"placement" doc:"Where it would land."`
	Cost      *estimate.CostReport      `json:"cost,omitempty" doc:"Left out for a job with no price."`
}

// WaitsReport is how long some jobs waited.
type WaitsReport struct {
	Jobs             int   `json:"jobs"`
	MedianSeconds    int64 `json:"median_seconds"`
	NinetiethSeconds int64 `json:"ninetieth_seconds" doc:"Nine in ten waited no longer."`
}

// Report says where and when a user's job would start, and how long similar ones waited. Its site must have a collector.
func (st *Store) Report(c *estimate.Check, user string) *NowReport {
	r := st.View(c.Site).Report(c, user)
	if waits, enough := st.WaitsOf(&c.Estimate); enough {
		r.Waits = &WaitsReport{waits.Jobs, int64(waits.Median / time.Second), int64(waits.Ninetieth / time.Second)}
	}
	return r
}

// Report says where and when a job would start. The user is a scheduler user name, or empty.
func (v View) Report(c *estimate.Check, user string) *NowReport {
	queue := c.Destination.Queue
	if queue == nil {
		return &NowReport{}
	}
	feed := v.Feed(queue.Server)
	sub := Submission{Estimate: &c.Estimate, User: user, Options: slices.Concat(c.Reading.Others, c.Reading.Partial)}
	start := v.Start(sub)
	r := &NowReport{AsOf: onSiteClock(c.Site, feed.Taken)}
	switch {
	case start.Landing != nil:
		r.Room, r.Placement, r.Cost = new(true), landingReport(start.Landing), start.Landing.CostReport()
	case feed.Fresh && !c.Has(job.CodeUncertain):
		r.Room = new(false)
	}
	if start.When == "" || feed.NodesOnly {
		return r
	}
	r.Start, r.StartBy = start.When, onSiteClock(c.Site, start.By)
	r.Headline, r.Reason, r.User = start.Headline(c.Site), start.Reason, user
	r.Offers = job.Each(v.Offers(sub), func(o Offer) OfferReport { return o.Report(c.Request) })
	return r
}

// onSiteClock gives a time the site's offset, so that a reader needs no site to show it. The zero time stays zero.
func onSiteClock(s *site.Site, t time.Time) time.Time { return s.Local(t.Truncate(time.Second)) }

// Report writes the offer out as a change to a request.
func (o Offer) Report(from job.Request) OfferReport {
	r := OfferReport{Kind: o.Kind, Label: o.Label, GivesUp: strings.TrimSpace(o.GivesUp + " " + o.Caution()), Options: []string{}, Placement: landingReport(o.Estimate), Cost: o.CostReport()}
	had, wanted := scheduler.For(o.Site).Options(from), scheduler.For(o.Site).Options(o.Request)
	for _, option := range wanted {
		if !slices.ContainsFunc(had, func(own directive.Option) bool { return slices.Equal(own.Words, option.Words) }) {
			r.Options = append(r.Options, option.Words...)
		}
	}
	for _, own := range had {
		if !slices.ContainsFunc(wanted, func(option directive.Option) bool { return option.Key == own.Key }) {
			r.Drop = append(r.Drop, own.Words...)
		}
	}
	return r
}

func landingReport(e *estimate.Estimate) *estimate.PlacementReport {
	r := e.PlacementReport()
	r.Hosts = slices.Sorted(slices.Values(e.Placement.Hosts()))
	return r
}
