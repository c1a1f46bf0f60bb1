package reservation

import (
	"fmt"
	"slices"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// PlanReport is a plan in the JSON form that the command and the API share. Programs rely on its names.
type PlanReport struct {
	Site     string         `json:"site"`
	Unit     string         `json:"unit"`
	Start    time.Time      `json:"start" doc:"When the blocks begin."`
	TimeZone site.Zone      `json:"time_zone" doc:"That of the site's clocks."`
	Best     *OptionReport  `json:"best" doc:"The cheapest option that meets the deadline. Null when there is none."`
	Certain  bool           `json:"certain" doc:"False when a cheaper booking could be neither packed nor ruled out."`
	AtLeast  *job.Amount    `json:"at_least,omitempty" doc:"Present when the plan is not certain. No booking under this price holds the work."`
	Options  []OptionReport `json:"options" nullable:"false" doc:"The cheapest first."`
	Reasons  []string       `json:"reasons" nullable:"false" doc:"Why there is no best option, or why an offer is no option."`
	Saving   *SavingReport  `json:"saving,omitempty" doc:"Present when slightly less work would be cheaper."`
	Remarks  []string       `json:"remarks" nullable:"false" doc:"For people: what mixing saves, what less work would save, and any doubt."`
	Caveats  []string       `json:"caveats" nullable:"false" doc:"For people: how far the prices can be trusted."`
	// Layout, Timeline and Commands are for Best.
	Layout   []string     `json:"layout,omitempty" doc:"For people, when the best option is mixed: which jobs run on which blocks."`
	Timeline []SlotReport `json:"timeline,omitempty" doc:"The jobs of the best option, in order of start."`
	Commands []Step       `json:"commands,omitempty" doc:"What books the best option. The portal runs none of them."`
}

// BookingReport is some blocks and their price. A mixed one has no offer, count or days, so a program that reads only those cannot book a part for the whole.
type BookingReport struct {
	Offer   string      `json:"offer,omitempty" doc:"Left out of a mixed booking, as count and days are. Read blocks."`
	Count   int         `json:"count,omitempty"`
	Days    int         `json:"days,omitempty"`
	Price   job.Amount  `json:"price" doc:"Of all the blocks."`
	Blocks  []LotReport `json:"blocks" nullable:"false" doc:"An entry for each offer and length, the longest first. A booking with several is mixed."`
	Summary string      `json:"summary" doc:"The blocks, for people."`
}

// LotReport is the blocks of a booking that are alike.
type LotReport struct {
	Offer string     `json:"offer"`
	Count int        `json:"count"`
	Days  int        `json:"days"`
	Price job.Amount `json:"price"`
}

// OptionReport is a booking that holds the work.
type OptionReport struct {
	BookingReport
	Finish        time.Time  `json:"finish" doc:"When the last job ends, margin included."`
	End           time.Time  `json:"end" doc:"When the longest block ends."`
	MeetsDeadline bool       `json:"meets_deadline"`
	UsedPercent   job.Amount `json:"used_percent" doc:"The GPU-hours of the work, without its margin, over those paid for."`
	IdleCost      job.Amount `json:"idle_cost"`
	PerGPUHour    job.Amount `json:"per_gpu_hour_used"`
}

// SavingReport is a cheaper booking that slightly less work would fit.
type SavingReport struct {
	BookingReport
	CutPercent job.Amount `json:"cut_percent" doc:"How much shorter every job would have to be."`
	Saves      job.Amount `json:"saves"`
}

// SlotReport is where and when one job runs.
type SlotReport struct {
	Job    int       `json:"job" doc:"Its place in the work, from 1."`
	Start  time.Time `json:"start"`
	End    time.Time `json:"end"`
	Nodes  []int     `json:"nodes" doc:"Counted from 0, through one block after another."`
	Blocks []int     `json:"blocks" doc:"Those that hold its nodes, numbered from 1 as in the commands."`
}

// Report returns the plan for programs.
func (p *Plan) Report() PlanReport {
	r := PlanReport{
		Site: p.Site.ID, Unit: p.Site.Unit, Start: p.Start, TimeZone: p.Site.Zone, Certain: !p.Floor.Set,
		Options: []OptionReport{}, Reasons: append([]string{}, p.Reasons...), Caveats: p.caveats(),
		Remarks: slices.DeleteFunc([]string{p.Gain(), p.Advice(), p.Doubt()}, func(remark string) bool { return remark == "" }),
	}
	if p.Floor.Set {
		r.AtLeast = &p.Floor.Value
	}
	r.Options = append(r.Options, job.Each(p.Options, (*Option).report)...)
	if s := p.Saving; s != nil {
		r.Saving = &SavingReport{s.report(), s.CutPercent, s.Amount}
	}
	if p.Best != nil {
		r.Best = new(p.Best.report())
		r.Layout = p.Layout(p.Best)
		r.Commands = p.Steps(p.Best)
		for _, slot := range p.Best.Timeline() {
			numbers := job.Each(slot.Blocks, func(place int) int { return place + 1 })
			r.Timeline = append(r.Timeline, SlotReport{
				Job: slot.Row + 1, Start: p.Start.Add(slot.Start), End: p.Start.Add(slot.End), Nodes: slot.Nodes, Blocks: numbers,
			})
		}
	}
	return r
}

func (b Booking) report() BookingReport {
	r := BookingReport{Price: b.Price(), Summary: b.String()}
	for _, lot := range b.Lots() {
		r.Blocks = append(r.Blocks, LotReport{Offer: lot.Offer.Name, Count: lot.Count, Days: lot.Days, Price: lot.Price()})
	}
	if !b.Mixed() {
		r.Offer, r.Count, r.Days = b[0].Offer.Name, len(b), b[0].Days
	}
	return r
}

func (o *Option) report() OptionReport {
	return OptionReport{
		BookingReport: o.Booking.report(), Finish: o.Finish, End: o.End,
		MeetsDeadline: !o.Late, UsedPercent: o.UsedPercent(), IdleCost: o.IdleCost(), PerGPUHour: o.PerGPUHour(),
	}
}

// PriceStatus is that of the least sure price among some offers.
func PriceStatus(s *site.Site, offers ...*site.Offer) site.Status {
	statuses := job.Each(offers, func(o *site.Offer) site.Status {
		return s.Statuses.Of("reservations", "offers", o.Name, "price_per_hour")
	})
	return site.Weakest(statuses...)
}

func (p *Plan) caveats() []string {
	var caveats []string
	for _, o := range p.Site.Reservations.Offers {
		status := PriceStatus(p.Site, &o)
		if status != site.Documented {
			caveats = append(caveats, fmt.Sprintf("The price of %s is %s, not documented.", o.Name, status))
		}
	}
	return append(caveats, PriceCaveat)
}

// PriceCaveat goes with every plan that people read.
const PriceCaveat = "The portal books nothing and calls no provider. The real price and availability come with the offering."
