package plan

import (
	"fmt"
	"net/url"
	"strconv"
	"time"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/reservation"
	"gpuportal/internal/site"
	"gpuportal/web/ui"
)

type view struct {
	site    *site.Site
	form    reservation.Form
	address string
	saved   []allocation.SavedJob
	// refusal says why a row was not added.
	refusal error
	faults  reservation.Faults
	// plan is nil while there are faults, and shown if there is no option to draw.
	plan  *reservation.Plan
	shown *reservation.Option
}

func (v *view) makePlan(now time.Time, show string) {
	var work reservation.Work
	work, v.faults = v.form.Read(v.site)
	if v.faults != nil {
		return
	}
	v.plan = reservation.Make(v.site, work, now)
	v.shown = v.plan.Best
	for _, o := range v.plan.Options {
		if optionKey(o) == show {
			v.shown = o
		}
	}
}

func (v *view) full() bool { return len(v.form.Rows) >= reservation.MaxRows }

func (v *view) show(o *reservation.Option) string {
	return v.address + "&" + keyShow + "=" + url.QueryEscape(optionKey(o)) + "#timeline"
}

// field is an input of a row, counted from 1, or of the whole form for row 0.
func (v *view) field(row int, name reservation.Field, label, value string) ui.Field {
	f := ui.Field{Name: string(name), Label: label, Value: value}
	if row > 0 {
		f.ID = rowID(row, string(name))
	}
	if err := v.faults.Of(row, name); err != nil {
		f.Fault = ui.Sentence(err)
	}
	return f
}

func rowID(row int, key string) string { return key + "-" + strconv.Itoa(row) }

func hinted(f ui.Field, placeholder, hint string) ui.Field {
	f.Placeholder, f.Hint = placeholder, hint
	return f
}

// terms words the site's offers and rules.
func (v *view) terms() []ui.Fact {
	r := v.site.Reservations
	var facts []ui.Fact
	for i := range r.Offers {
		o := &r.Offers[i]
		facts = append(facts, ui.Fact{
			Text: fmt.Sprintf("A block of %s has %s in one NVLink domain, and costs %s an hour.",
				o.Name, job.Count(o.Nodes, "node"), o.Hourly.RateIn(v.site.Unit)),
			Status: v.site.Statuses.Within("reservations", "offers", o.Name),
		})
	}
	add := func(applies bool, key, format, value string) {
		if applies {
			facts = append(facts, ui.Fact{Text: fmt.Sprintf(format, value), Status: v.site.Statuses.Within("reservations", key)})
		}
	}
	add(true, "lengths", "A block lasts %s.", reservation.Lengths(r))
	add(r.HorizonDays > 0, "max_days_ahead", "It starts within %s.", job.Count(r.HorizonDays, "day"))
	add(true, "changeover_utc", "A plan has it start and end at %s UTC.", r.Changeover.String())
	add(r.UnusableEnd > 0, "unusable_end", "Its last %s is paid for and runs no job.", job.FormatDuration(r.UnusableEnd))
	add(r.MaxNodes > 0, "max_nodes", "All blocks together may hold %s at once. A plan does not count those that you hold already.", job.Count(r.MaxNodes, "node"))
	for _, notice := range v.site.SiteWideNotices() {
		facts = append(facts, ui.Fact{Text: notice.Text, Status: v.site.Statuses.Of("notices", notice.Name)})
	}
	return facts
}

func toRecord(o *reservation.Option) string {
	if o.Mixed() {
		return "each offer and length, with its own price and end,"
	}
	return "the booking"
}
