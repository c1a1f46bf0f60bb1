// Package usage keeps the ledger: the runs that schedulers recorded, their prices, and daily totals of them.
package usage

import (
	"time"

	"gpuportal/internal/catalog"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
)

// Ledger reads and writes the runs of every site. It is safe for concurrent use, by any number of processes.
// Its reads take the viewer, and return the runs that they may see.
type Ledger struct {
	database *postgres.DB
	sites    *catalog.Catalog
	now      func() time.Time
}

// New returns the ledger in a database, which prices runs by the catalog's revisions.
func New(database *postgres.DB, sites *catalog.Catalog, now func() time.Time) *Ledger {
	return &Ledger{database: database, sites: sites, now: now}
}

func (l *Ledger) queries() *db.Queries { return postgres.PlannedAfresh(l.database.Pool) }
