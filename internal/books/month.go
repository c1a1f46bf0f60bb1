package books

import (
	"strings"
	"time"

	"gpuportal/internal/allocation"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

// FieldMonth is the input that names a month.
const FieldMonth allocation.Field = "month"

// Month is a month of a site's calendar, counted from the year 0, so months compare and add as numbers.
type Month int

const monthForm = "2006-01"

// MonthOf returns the month that holds a day.
func MonthOf(day usage.Day) Month {
	year, month, _ := day.Time().Date()
	return Month(year*12 + int(month) - 1)
}

// ParseMonth reads the form 2026-11.
func ParseMonth(text string) (Month, error) {
	const firstYear, lastYear = 2000, 2999
	t, err := time.Parse(monthForm, strings.TrimSpace(text))
	if err != nil || t.Year() < firstYear || t.Year() > lastYear {
		return 0, errcode.Refuse(FieldMonth, "%s is not a month such as 2026-11", job.Quote(text))
	}
	return MonthOf(usage.DayOf(t)), nil
}

func (m Month) start() time.Time {
	return time.Date(int(m/12), time.Month(m%12+1), 1, 0, 0, 0, 0, time.UTC)
}

// Span returns its days.
func (m Month) Span() allocation.Span {
	return allocation.Span{First: usage.DayOf(m.start()), Last: usage.DayOf((m + 1).start()) - 1}
}

// String writes the form that ParseMonth reads.
func (m Month) String() string { return m.start().Format(monthForm) }

// Name reads "November 2026".
func (m Month) Name() string { return m.start().Format("January 2006") }
