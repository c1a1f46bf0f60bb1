package spend

import (
	"context"
	"slices"
	"time"

	"gpuportal/internal/allocation"
	"gpuportal/internal/charge"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
	"gpuportal/web/ui"
)

// card is one of the figures at the top. It shows words if it has any, and otherwise its amount.
type card struct {
	id, title   string
	amount      job.Amount
	words, note string
	bad         bool
}

func (d *dashboard) cards() []card {
	b := d.balance
	spent := card{id: "spent", title: "Spent", amount: b.Spent, note: d.spentNote()}
	if d.money != "" {
		spent.note = d.money + " · " + spent.note
	}
	if !d.current() {
		left := card{id: "available", title: "Available", amount: b.Left(), note: "from " + allocation.Date(d.shown.Period.First)}
		if d.over() {
			left.title, left.note = "Expired unused", "when the period ended on "+allocation.Date(d.shown.Period.Last)
		}
		left.bad = b.Left().Sign() < 0
		if left.bad && d.over() {
			left.title, left.amount = "Overspent", b.Spent.Sub(b.Awarded)
		}
		return []card{{id: "awarded", title: "Awarded", amount: b.Awarded, note: "after transfers, corrections and carry-overs"}, spent, left}
	}
	committed := card{id: "committed", title: "Committed", amount: b.Committed.Value, note: "to running and waiting jobs, at most"}
	available := card{id: "available", title: "Available", amount: b.Available(), note: d.buys, bad: b.Available().Sign() < 0}
	if !b.Committed.Set {
		committed.words, committed.note = "Unknown", "there is no fresh view of the queues"
		available.title = "Available, at most"
	}
	if available.note == "" {
		available.note = "of " + b.Awarded.Figure(b.Unit) + " awarded"
	}
	return []card{spent, committed, available, d.outlook()}
}

func (d *dashboard) spentNote() string {
	if d.balance.Awarded.Sign() <= 0 {
		return "with nothing awarded"
	}
	note := job.Percent(d.balance.Spent, d.balance.Awarded) + " of the award"
	if period := d.shown.Period; d.current() {
		note += ", " + job.Percent(job.Whole(int64(soFar(*period, d.today).Days())), job.Whole(int64(period.Days()))) + " of the period gone"
	}
	return note
}

func (d *dashboard) outlook() card {
	f, last := d.forecast, d.shown.Period.Last
	c := card{id: "outlook", title: "At the last " + job.Count(d.pace.Days, "day") + "' pace"}
	if d.pace.Days == 1 {
		c.title = "At today's pace"
	}
	switch {
	case f.Exhausted:
		c.title = "Outlook"
		c.words = "Nothing left"
		c.bad = true
		c.note = "and the period ends on " + allocation.Date(last)
	case f.RunsOut != 0:
		c.words, c.bad = "Runs out "+d.date(f.RunsOut), true
		c.note = job.Count(int(last-f.RunsOut), "day") + " early, and " + rough(f.Shortfall).DisplayIn(d.balance.Unit) + " short"
	default:
		c.amount = rough(f.Unused)
		c.note = "will expire unused on " + allocation.Date(last)
	}
	if len(d.blocks) > 0 && !f.Exhausted {
		c.note += ", if no more blocks are bought"
	}
	return c
}

// rough drops the decimals of a forecast, which they would make look exact, unless it is small.
func rough(a job.Amount) job.Amount {
	if a.Cmp(job.Whole(10)) < 0 {
		return a
	}
	return a.Round(0)
}

// date leaves out the year if it is this one.
func (d *dashboard) date(day usage.Day) string {
	if day.Time().Year() == d.today.Time().Year() {
		return day.Time().Format("2 Jan")
	}
	return allocation.Date(day)
}

// readBuys prices a node of the hardware and in the queue that most was spent on.
func (p Pages) readBuys(ctx context.Context, d *dashboard) error {
	if !d.current() || d.balance.Available().Sign() <= 0 {
		return nil
	}
	largest := func(f usage.Filter, by usage.Grouping) (string, error) {
		totals, err := p.Ledger.TotalsIn(ctx, ui.Viewer(ctx), f, by, d.balance.Unit)
		if len(totals) == 0 {
			return "", err
		}
		return slices.MaxFunc(totals, func(a, b usage.Total) int { return a.Amount.Cmp(b.Amount) }).Key, err
	}
	name, err := largest(d.visible, usage.ByModel)
	model, onModel := d.site.Model(name), d.visible
	if model == nil {
		return err
	}
	onModel.Model = job.Some(name)
	queue, err := largest(onModel, usage.ByQueue)
	price, noRate := charge.NodePrice(d.site, site.Destination{Queue: d.site.Queue(queue, model.Server)}, model)
	if noRate == nil && price.Unit == d.balance.Unit && !price.PerHour().IsZero() {
		d.buys = "about " + d.balance.Available().Div(price.PerHour()).Round(0).Display() + " h of one " + name + " node"
	}
	return err
}

// Freshness says how current a site's ledger is.
func Freshness(f usage.Freshness, now time.Time) string {
	age := now.Sub(f.ImportedAt)
	switch {
	case f.ImportedAt.IsZero():
		return "no usage imported yet"
	case age < time.Minute:
		return "usage imported just now"
	case age < time.Hour:
		return "usage imported " + job.Count(int(age/time.Minute), "minute") + " ago"
	case age < 2*job.Day:
		return "usage imported " + job.Count(int(age/time.Hour), "hour") + " ago"
	}
	return "usage imported " + job.Count(int(age/job.Day), "day") + " ago"
}

// staleDays is how long a whole site may plausibly finish no job.
const staleDays = 3

// staleness warns that the ledger stops well short of the days shown.
func (d *dashboard) staleness() string {
	latest := usage.DayOf(d.site.Local(d.fresh.LatestEnd))
	if d.fresh.LatestEnd.IsZero() || d.shown.Period == nil || d.today < d.shown.Period.First || d.visible.To-latest < staleDays {
		return ""
	}
	return "The latest job imported for " + d.site.Name + " ended on " + allocation.Date(latest) + ". Anything spent since then is missing from these figures."
}
