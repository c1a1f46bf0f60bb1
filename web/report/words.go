package report

import (
	"cmp"
	"time"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/report"
	"gpuportal/internal/usage"
)

// unknown stands where a figure is not known.
const unknown = "–"

// part is one of the report's tables.
type part struct {
	title, heading string
	rows           []report.Row
	name           func(string) string
	hasAvailable   bool
}

func partsOf(r *report.Report) []part {
	orUnknown := func(name string) string { return cmp.Or(name, "Not known") }
	return []part{
		{"hardware", "Hardware", r.Hardware, orUnknown, true},
		{"queue", "Queue", r.Queues, orUnknown, false},
		{"month", "Month", r.Months, func(name string) string { return monthName(name, r.Covered) }, true},
	}
}

func monthOf(name string) time.Time {
	month, _ := time.Parse(report.MonthLayout, name) // The report writes it so.
	return month
}

// monthName gives the days of a month that is covered only in part.
func monthName(name string, covered allocation.Span) string {
	month := monthOf(name)
	whole := allocation.Span{First: usage.DayOf(month), Last: usage.DayOf(month.AddDate(0, 1, -1))}
	days := allocation.Span{First: max(whole.First, covered.First), Last: min(whole.Last, covered.Last)}
	switch {
	case days == whole:
		return month.Format("Jan 2006")
	case days.First == days.Last:
		return allocation.Date(days.Last)
	}
	return days.First.Time().Format("2–") + allocation.Date(days.Last)
}

func shownSpan(r *report.Report) allocation.Span { return cmp.Or(r.Covered, r.Asked) }

// hours has a decimal only where it tells something. What is not zero never reads as 0.
func hours(f report.Figure) string {
	switch {
	case !f.Set:
		return unknown
	case f.Value.Cmp(job.Whole(100)) >= 0:
		return f.Value.Round(0).Display()
	case f.Value.Round(1).IsZero() && !f.Value.IsZero():
		return "<0.1"
	}
	return f.Value.Round(1).Display()
}

// percent never rounds a part up to the whole.
func percent(f report.Figure) string {
	whole := job.Whole(100)
	switch {
	case !f.Set:
		return unknown
	case f.Value.Cmp(whole) < 0 && f.Value.Round(1).Equal(whole):
		return ">99.9%"
	}
	return hours(f) + "%"
}

// shareOfAvailable is a lower bound where runs were left out.
func shareOfAvailable(r *report.Row) string {
	share := r.AllocatedPercent()
	if share.Set && r.LeftOut > 0 {
		return "≥" + share.Value.Mul(job.Whole(10)).Floor().Div(job.Whole(10)).Display() + "%" + mark(r)
	}
	return percent(share) + mark(r)
}

// wait drops the seconds from a minute on, and the minutes from ten hours on.
func wait(r *report.Row, d time.Duration) string {
	switch {
	case !r.EnoughWaits:
		return unknown
	case d >= 10*time.Hour:
		d = d.Round(time.Hour)
	case d >= time.Minute:
		d = d.Round(time.Minute)
	}
	return job.FormatDuration(d)
}

func available(r *report.Row) string { return hours(r.Available()) + mark(r) }

// mark follows the figures that rest on assumed hours.
func mark(r *report.Row) string {
	if r.Assumed {
		return "*"
	}
	return ""
}
