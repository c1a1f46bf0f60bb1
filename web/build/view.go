package build

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"gpuportal/internal/allocation"
	"gpuportal/internal/builder"
	"gpuportal/internal/catalog"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/policy"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/usage"
	"gpuportal/internal/usage/review"
	"gpuportal/web/link"
	"gpuportal/web/pricing"
	"gpuportal/web/ui"
)

// view is a job as the page shows it.
type view struct {
	pressed
	userData
	// fundsVerdict is empty for a job that is not charged to one of their projects.
	fundsVerdict allocation.Verdict
	now          time.Time
	address      string
	// update is set for a live update, which leaves out what typing cannot change.
	update bool
	// coming is the site's scheduled revision, if it has one.
	coming catalog.Revision
	// accuracy says how right the site's estimates have been, if that is known.
	accuracy string
	// earlier are the person's own recent runs of the job's name.
	earlier []usage.Run

	// A draft has no queues, and so no outlook.
	queues
	outlook pricing.Outlook
	// draft is nil unless an admin is trying one.
	draft *policy.Draft
}

// action is where the form is sent.
func (v *view) action() string {
	if v.draft != nil {
		return link.TryDraft(v.Site.ID)
	}
	return link.Builder(v.Site.ID)
}

// mostInMenu is how many saved jobs the builder offers at once.
const mostInMenu = 8

// fitsAnAddress is false for text past the form's limits, which would make a header that browsers refuse.
func (v *view) fitsAnAddress() bool { return len(v.address) < 64<<10 }

func (v *view) traits() scheduler.Traits { return scheduler.TraitsOf(v.Site.Scheduler) }

func (v *view) interactive() bool { return v.Request.Interactive }

func fieldID(slot builder.Slot) string {
	if slot.Row == 0 {
		return string(slot.Key)
	}
	return string(slot.Key) + "-" + strconv.Itoa(slot.Row+1)
}

// field describes a control. How its text was read takes the place of the hint.
func (v *view) field(key builder.Key, label, value, hint string) ui.Field {
	return v.rowField(builder.Slot{Key: key}, label, value, hint)
}

func (v *view) rowField(slot builder.Slot, label, value, hint string) ui.Field {
	reading := v.Reading(slot.Key, slot.Row)
	return ui.Field{
		ID: fieldID(slot), Name: string(slot.Key), Label: label, Value: value,
		Placeholder: reading.Default, Hint: cmp.Or(reading.Echo, hint), Fault: cmp.Or(reading.Fault, reading.Refusal),
	}
}

func like(f ui.Field, example string) ui.Field {
	f.Placeholder = example
	return f
}

// anyFault reports whether a disclosure that holds these fields must be open for a fault to be seen.
func (v *view) anyFault(keys ...builder.Key) bool {
	return slices.ContainsFunc(keys, func(key builder.Key) bool { return v.field(key, "", "", "").Fault != "" })
}

// variants returns the sharings that the site allows, with no figures while the form has a fault.
func (v *view) variants() []estimate.Variant {
	all := estimate.SharingsAt(v.Site)
	if v.Estimate != nil {
		all = v.Estimate.Variants()
	}
	allowed := scheduler.For(v.Site).Sharings()
	return slices.DeleteFunc(all, func(variant estimate.Variant) bool { return !slices.Contains(allowed, variant.Sharing) })
}

// shareValue keeps a sharing that is left to the scheduler unwritten until another is chosen.
func (v *view) shareValue(sharing job.Sharing) string {
	unasked := job.Shared
	if v.Estimate != nil {
		unasked = cmp.Or(v.Estimate.Sharing(), unasked)
	}
	if v.Form.Share == "" && sharing == unasked {
		return ""
	}
	return string(sharing)
}

// advice leaves out what a finding's fix already offers, and a guess at a sooner start where the cluster shows a sure one.
func (v *view) advice() []estimate.Suggestion {
	return slices.DeleteFunc(v.outlook.Advice(v.Estimate), func(s estimate.Suggestion) bool {
		if len(v.outlook.Offers) > 0 && pricing.OnlySooner(s) {
			return true
		}
		return slices.ContainsFunc(v.Estimate.Findings, func(f estimate.Finding) bool {
			return slices.ContainsFunc(f.Offered(), func(fix *estimate.Fix) bool { return fix.Label == s.Label })
		})
	})
}

func (v *view) priced() bool { return v.Estimate != nil && v.Estimate.Cost != nil }

func (v *view) likelyCost() string {
	if !v.priced() {
		return ""
	}
	e := v.Estimate
	if !v.Expected.Set {
		return review.LikelyCost(e, v.earlier)
	}
	if v.Expected.Value > e.Walltime.Value {
		return "The job would be stopped at its wall time of " + job.FormatDuration(e.Walltime.Value) + ", before " +
			job.FormatDuration(v.Expected.Value) + " is up."
	}
	return "Likely " + e.CostFor(v.Expected.Value).DisplayIn(e.Cost.Unit) + ", if it ends after " + job.FormatDuration(v.Expected.Value) + "."
}

func (v *view) budgetBuys() string {
	if !v.priced() || !v.Budget.Set {
		return ""
	}
	jobs, limited := v.Estimate.JobsFor(v.Budget.Value)
	if !limited {
		return "Such jobs are free."
	}
	noun := " such jobs"
	if jobs.Equal(job.Whole(1)) {
		noun = " such job"
	}
	return v.Budget.Value.DisplayIn(v.Estimate.Cost.Unit) + " buys " + jobs.Display() + noun + " at full wall time."
}

func (v *view) unit() string {
	if v.priced() {
		return v.Estimate.Cost.Unit
	}
	return v.Site.Unit
}
