package report

import (
	"strconv"

	"gpuportal/internal/job"
	"gpuportal/internal/report"
)

// layers are the figures that a month's column draws, each in front of the one before. A title names the part that stays in view.
var layers = []struct {
	class, title string
	figure       func(*report.Row) report.Figure
}{
	{"available", "Available", (*report.Row).Available},
	{"allocated", "Allocated, not measured", (*report.Row).Allocated},
	{"idle", "Idle", (*report.Row).Measured},
	{"spare", "Spare on working GPUs", (*report.Row).NotIdle},
	{"used", "Really used", (*report.Row).Used},
}

// chart draws a column for each month. Its lengths are hundredths of the plot, so it fits any width.
type chart struct {
	months []report.Row
	top    job.Amount
}

func chartOf(months []report.Row) chart {
	c := chart{months: months}
	for i := range months {
		for _, f := range [...]report.Figure{months[i].Available(), months[i].Allocated()} {
			if f.Value.Cmp(c.top) > 0 {
				c.top = f.Value
			}
		}
	}
	return c
}

// across turns a number of columns into a length.
func (c chart) across(columns float64) string {
	return strconv.FormatFloat(100*columns/float64(len(c.months)), 'f', 2, 64) + "%"
}

// yOf is where the top of a figure's bar lies, and heightOf its height.
func (c chart) yOf(f report.Figure) string { return c.heightOf(job.Some(c.top.Sub(f.Value))) }

func (c chart) heightOf(f report.Figure) string {
	return f.Value.Mul(job.Whole(100)).Div(c.top).Round(2).String() + "%"
}

// labelled picks up to six months, whose names fit a narrow window.
func (c chart) labelled(month int) bool { return month%((len(c.months)+5)/6) == 0 }
