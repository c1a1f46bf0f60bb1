package api

import (
	"context"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/job"
	"gpuportal/internal/report"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

type centreReport struct {
	FirstDay  usage.Day   `json:"first_day,omitzero" doc:"The first day that the figures cover. Both days are left out if the ledger has nothing of the span."`
	LastDay   usage.Day   `json:"last_day,omitzero"`
	UsageUpTo time.Time   `json:"usage_up_to,omitzero" doc:"The end of the latest run in the site's ledger, at which the figures stop."`
	Total     reportRow   `json:"total"`
	Hardware  []reportRow `json:"by_hardware"`
	Queues    []reportRow `json:"by_queue"`
	Months    []reportRow `json:"by_month"`
	Cautions  []string    `json:"cautions" doc:"What this report assumes or leaves out, in sentences."`
}

type reportRow struct {
	Name             string      `json:"name,omitempty" doc:"Left out for the total, and for runs whose model or queue is not known." example:"2026-10"`
	Available        *job.Amount `json:"available_gpu_hours,omitempty" doc:"Installed, by the site's revisions. Left out for a queue, and where it is not known."`
	Assumed          bool        `json:"available_assumed,omitempty" doc:"Some of those hours rest on an assumption."`
	Allocated        job.Amount  `json:"allocated_gpu_hours" doc:"Held by finished runs in these days, in whole cards."`
	AllocatedPercent *job.Amount `json:"allocated_percent_of_available,omitempty" doc:"It counts only runs on the hardware and days that have available hours."`
	Measured         job.Amount  `json:"measured_gpu_hours" doc:"The allocated hours for which a mean utilisation was recorded."`
	MeasuredPercent  *job.Amount `json:"measured_percent_of_allocated,omitempty"`
	Used             *job.Amount `json:"used_gpu_hours,omitempty" doc:"The measured hours, weighted by their means. Left out if none were measured."`
	UsedPercent      *job.Amount `json:"used_percent_of_measured,omitempty"`
	Idle             *job.Amount `json:"idle_gpu_hours,omitempty" doc:"The measured hours whose mean was 0."`
	WaitedJobs       int         `json:"waited_jobs" doc:"The jobs that the waits are of."`
	MedianWait       *int64      `json:"median_wait_seconds,omitempty" doc:"Both waits are left out if the jobs are too few."`
	NinetiethWait    *int64      `json:"ninetieth_percentile_wait_seconds,omitempty" doc:"The 90th percentile: nine jobs in ten waited no longer."`
	Users            int         `json:"users" doc:"The people who held a GPU."`
	Projects         int         `json:"projects"`
	Runs             int         `json:"runs" doc:"Those that held GPUs and ended in these days."`
	LeftOut          int         `json:"runs_left_out" doc:"Those that have no price, or whose GPUs are not known."`
}

type centreReportInput struct {
	AtSite
	From string `query:"from" format:"date" doc:"The first day. Without it, that of the last twelve months." example:"2026-10-01"`
	To   string `query:"to" format:"date" doc:"The last day. Without it, today."`
}

func (a stored) addReport(read section) {
	serve(read, a.overLedger(huma.Operation{
		OperationID: "get-report",
		Path:        "/api/v1/sites/{site}/report",
		Summary:     "Give the GPU-hours available, allocated and really used, with waits, users and projects",
		Description: "For admins and the finance role. A run's hours count on the days that it held them.",
	}), opening(a.wholeSite, a.getReport))
}

func (a stored) getReport(ctx context.Context, in *centreReportInput, s *site.Site) (centreReport, error) {
	span, err := readDays(in.From, in.To, report.UsualSpan(s, a.now()))
	if err != nil {
		return centreReport{}, err
	}
	r, err := a.Reports.Read(ctx, viewer(ctx), s.ID, span)
	if err != nil {
		return centreReport{}, err
	}
	return centreReport{
		FirstDay: r.Covered.First, LastDay: r.Covered.Last, UsageUpTo: r.LedgerEnds.UTC(), Total: reportRowOf(r.Total),
		Hardware: each(r.Hardware, reportRowOf), Queues: each(r.Queues, reportRowOf), Months: each(r.Months, reportRowOf),
		Cautions: append([]string{}, r.Cautions()...),
	}, nil
}

func reportRowOf(r report.Row) reportRow {
	row := reportRow{
		Name: r.Name, Available: r.Available().Pointer(), Assumed: r.Assumed,
		Allocated: r.Allocated().Value, AllocatedPercent: r.AllocatedPercent().Pointer(),
		Measured: r.Measured().Value, MeasuredPercent: r.MeasuredPercent().Pointer(),
		Used: r.Used().Pointer(), UsedPercent: r.UsedPercent().Pointer(), Idle: r.Idle().Pointer(),
		WaitedJobs: r.Waits.Jobs, Users: r.Users, Projects: r.Projects, Runs: r.Runs, LeftOut: r.LeftOut,
	}
	if r.EnoughWaits {
		row.MedianWait, row.NinetiethWait = new(seconds(r.Waits.Median)), new(seconds(r.Waits.Ninetieth))
	}
	return row
}
