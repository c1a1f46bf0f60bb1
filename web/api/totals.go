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
	Drawn     job.Amount     `json:"drawn" doc:"What the runs took from awards. Prepaid blocks are entries, and are not in it."`
	Money     []unitAmount   `json:"money,omitempty" doc:"What was drawn, at each day's price. Left out if the unit has none. It has several currencies only if the site has changed its own."`
	Avoidable avoidableSpend `json:"avoidable" doc:"Parts of what was drawn, which never overlap."`
}

type avoidableSpend struct {
	IdleGPUs job.Amount `json:"idle_gpus"`
	Failed   job.Amount `json:"failed"`
	TimedOut job.Amount `json:"timed_out"`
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
		total := usageTotal{t.Key, nil, t.Unit, t.Runs, t.GPUHours(), t.Amount, each(t.Money, unitAmountOf), avoidableSpend{t.IdleGPUs, t.Failed, t.TimedOut}}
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
