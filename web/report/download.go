package report

import (
	"time"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/report"
	"gpuportal/internal/table"
)

var columns = []string{
	"by", "name", "available_gpu_hours", "available_assumed", "allocated_gpu_hours", "allocated_percent_of_available",
	"measured_gpu_hours", "measured_percent_of_allocated", "used_gpu_hours", "used_percent_of_measured", "idle_gpu_hours",
	"waited_jobs", "median_wait_seconds", "ninetieth_percentile_wait_seconds", "users", "projects", "runs", "runs_left_out",
	"report_first_day", "report_last_day",
}

func fileName(r *report.Report) string {
	span := shownSpan(r)
	return span.First.String() + "_" + span.Last.String() + "_report"
}

func tableOf(r *report.Report) table.Table {
	total := part{title: "total"}
	if len(r.Months) > 0 {
		total.rows = []report.Row{r.Total}
	}
	notes := append([]string{"GPU report of " + r.Site.Name + ", " + shownSpan(r).Words() + ". An empty cell is unknown, and not zero."}, r.Cautions()...)
	for _, n := range report.Method {
		notes = append(notes, n.Subject+": "+n.Text)
	}
	return table.Table{Name: "Report", Columns: columns, Notes: notes, Rows: table.Several(append([]part{total}, partsOf(r)...), func(p part) []table.Row {
		return job.Each(p.rows, func(row report.Row) table.Row { return cellsOf(p.title, &row, r.Covered) })
	})}
}

func cellsOf(by string, r *report.Row, covered allocation.Span) table.Row {
	figure := func(f report.Figure) table.Cell { return table.AmountIf(f.Value, f.Set) }
	wait := func(d time.Duration) table.Cell {
		return table.AmountIf(job.Whole(int64(d/time.Second)), r.EnoughWaits)
	}
	var assumed table.Cell
	if r.Available().Set {
		assumed = table.YesNo(r.Assumed)
	}
	return table.Row{
		table.Text(by), table.Text(r.Name), figure(r.Available()), assumed, figure(r.Allocated()), figure(r.AllocatedPercent()),
		figure(r.Measured()), figure(r.MeasuredPercent()), figure(r.Used()), figure(r.UsedPercent()), figure(r.Idle()),
		table.Count(r.Waits.Jobs), wait(r.Waits.Median), wait(r.Waits.Ninetieth),
		table.Count(r.Users), table.Count(r.Projects), table.Count(r.Runs), table.Count(r.LeftOut),
		table.Day(covered.First), table.Day(covered.Last),
	}
}
