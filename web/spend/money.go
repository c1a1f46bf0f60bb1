package spend

import (
	"context"

	"gpuportal/internal/job"
	"gpuportal/internal/usage"
	"gpuportal/web/ui"
)

// Worth words what the totals of some days, all in one unit, come to in money. It is empty where that would add nothing.
func Worth(ctx context.Context, days []usage.Total) string {
	visit := ui.VisitOf(ctx)
	money := usage.DaysInMoney(visit.History(visit.Site.ID), days)
	if len(money) == 0 || len(money) == 1 && money[0].Unit == days[0].Unit {
		return ""
	}
	return "worth " + job.List(job.Each(money, func(m usage.UnitAmount) string { return m.Amount.DisplayIn(m.Unit) }), "and")
}
