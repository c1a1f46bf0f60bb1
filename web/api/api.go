// Package api serves the portal's JSON API and its OpenAPI description. Programs rely on every name in it.
package api

import (
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"
	"github.com/go-chi/chi/v5"

	"gpuportal/internal/account"
	"gpuportal/internal/cluster"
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
	// live is nil where no cluster is watched.
	live *cluster.Store
}

// Mount adds the estimate and plan routes and the description, all under /api, to the portal's root router.
func Mount(router chi.Router, sites Sites, live *cluster.Store, now func() time.Time, gate Gate) API {
	// Huma's default configuration would add a $schema key to bodies, and a docs page that loads from another host.
	a := API{sites: sites, live: live, now: now, gate: gate, huma: humachi.New(router, huma.Config{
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

// Add adds all the other routes, each behind the scope that its token needs.
func (a API) Add(all stores.Stores) {
	readBalances := a.scoped(tagBalances, account.ReadBalances)
	readProjects := a.scoped(tagProjects, account.ReadProjects)
	writeProjects := a.scoped(tagProjects, account.WriteProjects)
	readUsage := a.scoped(tagUsage, account.ReadUsage)
	writeUsage := a.scoped(tagUsage, account.WriteUsage)
	readPolicy := a.scoped(tagPolicy, account.ReadPolicy)
	writePolicy := a.scoped(tagPolicy, account.WritePolicy)
	s := stored{a, all}
	s.addSites()
	s.addCluster()
	s.addBalances(readBalances)
	s.addOnDemand(readBalances)
	s.addProjects(readProjects, writeProjects)
	s.addRoster(readProjects)
	s.addRenaming(writeProjects)
	s.addPeriods(writeProjects)
	s.addMembers(readProjects, writeProjects)
	s.addCaps(readProjects, writeProjects)
	s.addEntries(readProjects, writeProjects)
	s.addBlocks(readProjects, writeProjects)
	s.addStatement(readProjects)
	s.addAlertSettings(readProjects, writeProjects)
	s.addRequests(readProjects, writeProjects)
	s.addProjectRequests(writeProjects)
	s.addDecisions(writeProjects)
	s.addRenewals(readProjects, writeProjects)
	s.addReconciling(readUsage)
	s.addRuns(readUsage)
	s.addTotals(readUsage)
	s.addTallies(readUsage)
	s.addReport(readUsage)
	s.addUnmatched(readUsage)
	s.addCorrections(readUsage, writeUsage)
	s.addMonths(readUsage, writeUsage)
	s.addPolicies(readPolicy, writePolicy)
	s.addRevisions(readPolicy)
	s.addPublishing(writePolicy)
	s.addRollingBack(writePolicy)
	s.addDraft(readPolicy, writePolicy)
	s.addCommands(readPolicy)
	s.addImpact(readPolicy, writePolicy)
	s.addImpactRows(readPolicy)
	s.addRepricing(readPolicy, writePolicy)
	s.addDrift(readPolicy, writePolicy)
	s.addAccuracy(readPolicy)
	s.addAudit()
	s.addCollector()
	s.addSubmissions()
	s.addLimits()
}

// addCluster adds the routes that say what a cluster is doing.
func (a stored) addCluster() {
	readJobs := a.scoped(tagQueues, account.ReadJobs)
	a.addQueues()
	a.addWindows()
	a.addNodes(readJobs)
	a.addLoadHistory(readJobs)
	a.addLiveJobs(readJobs)
	a.addOwnJobs(readJobs)
	a.addJobOffers(readJobs)
}
