// Package api serves the portal's JSON API and its OpenAPI description. Programs rely on every name in it.
package api

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"
	"github.com/go-chi/chi/v5"

	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/stores"
)

// Sites gives the revision of each site that is in force at a moment.
type Sites interface {
	Site(id string, at time.Time) (*site.Site, bool)
	// Listed leaves out the hidden ones.
	Listed(at time.Time) []*site.Site
}

// API is the mounted API, to which the routes that need a database can be added.
type API struct {
	huma  huma.API
	sites Sites
	now   func() time.Time
	gate  Gate
}

// Mount adds the estimate and plan routes and the description, all under /api, to the portal's root router.
func Mount(router chi.Router, sites Sites, now func() time.Time, gate Gate) API {
	// Huma's default configuration would add a $schema key to bodies, and a docs page that loads from another host.
	a := API{sites: sites, now: now, gate: gate, huma: humachi.New(router, huma.Config{
		OpenAPI:       newDescription(),
		OpenAPIPath:   "/api/openapi",
		Formats:       huma.DefaultFormats,
		DefaultFormat: "application/json",
		// A misspelt filter would otherwise give everything.
		RejectUnknownQueryParameters: true,
	})}
	a.addEstimate()
	a.addPlan()
	return a
}

// Description is the OpenAPI document, as far as routes have been added.
func (a API) Description() *huma.OpenAPI { return a.huma.OpenAPI() }

// stored serves the routes that need Stores.
type stored struct {
	API
	stores.Stores
}

// Add adds all the other routes.
func (a API) Add(all stores.Stores) {
	s := stored{a, all}
	s.addSites()
	s.addQueues()
	s.addNodes()
	s.addLoadHistory()
	s.addLiveJobs()
	s.addBalances()
	s.addOnDemand()
	s.addProjects()
	s.addRenaming()
	s.addPeriods()
	s.addMembers()
	s.addCaps()
	s.addEntries()
	s.addBlocks()
	s.addStatement()
	s.addAlertSettings()
	s.addRequests()
	s.addProjectRequests()
	s.addDecisions()
	s.addRuns()
	s.addTotals()
	s.addUnmatched()
	s.addPolicies()
	s.addRevisions()
	s.addPublishing()
	s.addRollingBack()
	s.addDraft()
	s.addCommands()
	s.addImpact()
	s.addImpactRows()
	s.addRepricing()
	s.addDrift()
	s.addAudit()
	s.addCollector()
	s.addLimits()
}

// AtSite is the input of a route about one site.
type AtSite struct {
	Site string `path:"site" doc:"The site's id."`
}

func (a API) site(id string) (*site.Site, error) {
	now := a.now()
	if s, found := a.sites.Site(id, now); found {
		return s, nil
	}
	ids := each(a.sites.Listed(now), func(s *site.Site) string { return s.ID })
	return nil, huma.Error404NotFound(fmt.Sprintf("There is no site %s. This portal has %s.", job.Quote(id), job.List(ids, "and")))
}

var errNotAdmin = errcode.Forbid("this is for the admins of the site, and for a service's token that serves it")

// administered returns a site to its admins.
func (a API) administered(ctx context.Context, id string) (*site.Site, error) {
	s, err := a.site(id)
	return s, cmp.Or(err, viewer(ctx).At(id).MustAdminister())
}

// wholeSite returns a site for a report that would mislead if it held only the caller's own projects or runs.
func (a API) wholeSite(ctx context.Context, id string) (*site.Site, error) {
	s, err := a.site(id)
	return s, cmp.Or(err, viewer(ctx).At(id).MustSeeSite())
}

// chosenSites returns the site that a filter names, or all for an empty one.
func (a stored) chosenSites(id string) ([]*site.Site, error) {
	if id == "" {
		return a.Catalog.Sites(a.now()), nil
	}
	s, err := a.site(id)
	return []*site.Site{s}, err
}
