package demo

import (
	"context"
	"errors"
	"strings"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// pricedSite is the one that the demo gives a price in money.
const pricedSite = "imperial"

// newProject gives a sample its references. The crowd's projects have no grant.
func (o office) newProject(sample project) allocation.Project {
	p := allocation.Project{Site: o.site.ID, Code: sample.code, Title: sample.title, CostCentre: "CC-2000"}
	if !sample.inCrowd {
		p.CostCentre, p.GrantReference = "CC-1000", "SAMPLE/"+strings.ToUpper(sample.code)
	}
	return p
}

// priceUnit publishes the sample price and turns on the alerts about idle GPUs, unless somebody has edited the site.
func (c Collector) priceUnit(ctx context.Context) error {
	history := c.Catalog.History(pricedSite)
	if len(history) == 0 || history.Edited() {
		return nil
	}
	priced := *history[len(history)-1].Site
	price := job.Whole(3).Div(job.Whole(4))
	priced.Money = site.Money{Currency: "GBP", Prices: []site.UnitPrice{{Unit: priced.Unit, Price: price}}}
	priced.IdleAlerts = site.IdleAlerts{After: time.Hour, WeeklyGPUHours: 24}
	_, err := c.Catalog.Publish(ctx, catalog.Publication{Site: &priced, By: account.DemoAdmin, Reason: "A sample price in money, and alerts about idle GPUs"})
	if errors.Is(err, catalog.ErrUnchanged) {
		return nil
	}
	return err
}
