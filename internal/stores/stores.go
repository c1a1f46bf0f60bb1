// Package stores builds each of the portal's stores once, and hands it those that it depends on.
package stores

import (
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/account/submission"
	"gpuportal/internal/accuracy"
	"gpuportal/internal/alert"
	"gpuportal/internal/allocation"
	"gpuportal/internal/books"
	"gpuportal/internal/catalog"
	"gpuportal/internal/cluster"
	"gpuportal/internal/policy"
	"gpuportal/internal/policy/drift"
	"gpuportal/internal/policy/impact"
	"gpuportal/internal/policy/reprice"
	"gpuportal/internal/postgres"
	"gpuportal/internal/report"
	"gpuportal/internal/usage"
	"gpuportal/internal/usage/reconcile"
)

// Stores are shared by the pages, the API, the commands and the background work of one process.
type Stores struct {
	DB      *postgres.DB
	Catalog *catalog.Catalog
	Now     func() time.Time

	Accounts    *account.Store
	Submissions *submission.Store
	Ledger      *usage.Ledger
	Accuracy    *accuracy.Store
	Cluster     *cluster.Store
	Reconciler  *reconcile.Store
	Projects    *allocation.Store
	Alerts      *alert.Store
	Policy      *policy.Store
	Drift       *drift.Store
	Replays     *impact.Store
	Repricings  *reprice.Store
	Books       *books.Store
	Reports     *report.Store
}

// New builds the stores on a database. It starts nothing: a server also runs their Watch loops.
func New(database *postgres.DB, sites *catalog.Catalog, now func() time.Time, mail alert.Mail) Stores {
	s := Stores{DB: database, Catalog: sites, Now: now}
	s.Accounts = account.New(database, sites, now)
	s.Submissions = submission.New(database, now)
	s.Ledger = usage.New(database, sites, now)
	s.Accuracy = accuracy.New(sites, s.Ledger, now)
	s.Cluster = cluster.New(database, sites, s.Ledger, now)
	s.Reconciler = reconcile.New(sites, s.Ledger, s.Cluster.RunsSoFar, now)
	s.Projects = allocation.New(database, sites, s.Accounts, s.Ledger, s.Cluster, now)
	s.Alerts = alert.New(database, sites, s.Accounts, s.Projects, s.Ledger, s.Cluster, s.Accuracy, mail, now)
	s.Policy = policy.New(database, sites, now)
	s.Drift = drift.New(database, s.Cluster, s.Projects, now)
	s.Replays = impact.New(database, sites, s.Policy, s.Ledger, s.Projects, s.Cluster, now)
	s.Repricings = reprice.New(database, sites, s.Ledger, s.Projects, now)
	s.Books = books.New(database, sites, s.Ledger, s.Projects, s.Repricings, now)
	s.Reports = report.New(database, sites, now)
	return s
}
