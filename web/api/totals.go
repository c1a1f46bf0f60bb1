package api

import (
	"context"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

type usageTotals struct {
	Totals       []usageTotal `json:"totals" doc:"In order of keys and unit."`
	UnpricedRuns int64        `json:"unpriced_runs" doc:"Runs that match and that no total counts, since they have no price."`
	UsageUpTo    time.Time    `json:"usage_up_to,omitzero" doc:"The end of the latest run in the site's ledger."`
	Visibility
	Page
}

type usageTotal struct {
	Key       string         `json:"key" doc:"The name, month or day. It is empty for runs that have none, and without by." example:"2026-10"`
	SecondKey *string        `json:"second_key,omitempty" doc:"The same for then_by, and left out without it."`
	Unit      string         `json:"unit"`
	Runs      int64          `json:"runs"`
	GPUHours  job.Amount     `json:"gpu_hours" doc:"Held, whether asked for or not."`
	GPUUse    gpuUseTotal    `json:"gpu_use" doc:"What was measured of those GPU-hours."`
	Drawn     job.Amount     `json:"drawn" doc:"What the runs took from awards. Prepaid blocks are entries, and are not in it."`
	Money     []unitAmount   `json:"money,omitempty" doc:"What was drawn, at each day's price. Left out if the unit has none. It has several currencies only if the site has changed its own."`
	Avoidable avoidableSpend `json:"avoidable" doc:"Parts of what was drawn, which never overlap."`
}

type avoidableSpend struct {
	IdleGPUs   job.Amount  `json:"idle_gpus" doc:"For GPUs that were held but not asked for."`
	UnusedGPUs *job.Amount `json:"unused_gpus,omitempty" doc:"For GPUs that were asked for and sat idle. It is left out if no GPU was measured."`
	Failed     job.Amount  `json:"failed"`
	TimedOut   job.Amount  `json:"timed_out"`
}

type gpuUseTotal struct {
	MeasuredHours job.Amount  `json:"measured_hours" doc:"Those for which a mean over time was recorded."`
	IdleHours     *job.Amount `json:"idle_hours,omitempty" doc:"The measured hours of GPUs whose mean was zero. It is left out if none were measured."`
	UsedHours     *job.Amount `json:"used_hours,omitempty" doc:"The measured hours, each weighted by its GPU's mean. It is left out if none were measured."`
}

func usageTotalOf(t usage.Valued) usageTotal {
	measured, idle, used := t.GPUTime.Hours()
	total := usageTotal{
		Key: t.Key, Unit: t.Unit, Runs: t.Runs, GPUHours: t.GPUHours(), Drawn: t.Amount, Money: each(t.Money, unitAmountOf),
		GPUUse:    gpuUseTotal{MeasuredHours: measured},
		Avoidable: avoidableSpend{IdleGPUs: t.IdleGPUs, Failed: t.Failed, TimedOut: t.TimedOut},
	}
	if t.GPUTime.Measured > 0 {
		total.GPUUse.IdleHours, total.GPUUse.UsedHours = &idle, &used
		total.Avoidable.UnusedGPUs = &t.UnusedGPUs
	}
	return total
}

type totalsInput struct {
	UsageFilter
	By     usage.Grouping `query:"by" enum:"user,project,queue,model,month,day" doc:"Without it, there is one total for each unit."`
	ThenBy usage.Grouping `query:"then_by" enum:"user,project,queue,model,month,day" doc:"It divides each total again, as by=project&then_by=month does."`
	Paging
}

func (a stored) addTotals(read section) {
	serve(read, huma.Operation{
		OperationID: "list-usage-totals",
		Path:        "/api/v1/sites/{site}/usage",
		Summary:     "Add up runs by user, project, queue, hardware, month or day, or by two of them",
		Description: whoSeesRuns,
	}, a.listTotals)
}

func (a stored) listTotals(ctx context.Context, in *totalsInput) (out usageTotals, err error) {
	visible, visibility, err := a.visibleRuns(ctx, in.UsageFilter)
	if err != nil {
		return out, err
	}
	all, err := a.Ledger.TotalsByTwo(ctx, viewer(ctx), visible, in.By, in.ThenBy)
	if err != nil {
		return out, err
	}
	totals, page, err := pageOf(all, in.Paging, func(t usage.Valued) string { return byNames(t.Key, byNames(t.SecondKey, t.Unit)) })
	if err != nil {
		return out, err
	}
	out = usageTotals{Visibility: visibility, Page: page, Totals: each(totals, func(t usage.Valued) usageTotal {
		total := usageTotalOf(t)
		if in.ThenBy != usage.Overall {
			total.SecondKey = &t.SecondKey
		}
		return total
	})}
	unpriced, err := a.Ledger.CountUnpriced(ctx, viewer(ctx), visible)
	if err != nil {
		return out, err
	}
	out.UnpricedRuns = int64(unpriced)
	fresh, err := a.Ledger.Freshness(ctx, in.Site)
	out.UsageUpTo = fresh.LatestEnd.UTC()
	return out, err
}
