package main

import (
	"context"

	"gpuportal/internal/account"
	"gpuportal/internal/demo"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/web"
)

// prepareAccounts makes the demo's people, or says how to make the first admin. The sites must be loaded.
func prepareAccounts(ctx context.Context, c web.Config) error {
	if c.Provider != nil {
		ids := job.Each(c.Catalog.Sites(c.Now()), func(s *site.Site) string { return s.ID })
		if err := c.Provider.CheckSites(ids); err != nil {
			return err
		}
	}
	if c.Demo {
		return c.Accounts.AddDemoPeople(ctx)
	}
	people, err := c.Accounts.List(ctx, account.Operator(), account.Filter{Most: 1})
	if err == nil && len(people) == 0 {
		c.Log.InfoContext(ctx, "nobody can sign in yet; make the first admin with: portal user add --admin LOGIN")
	}
	return err
}

// fillDemo raises the samples' alerts too, so that the first visitor finds them.
func fillDemo(ctx context.Context, samples demo.Collector) error {
	if err := samples.Collect(ctx); err != nil {
		return err
	}
	return samples.Alerts.Raise(ctx)
}
