package cluster

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/access"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/usage"
)

// Cursor returns how far a server's collector has read its accounting, in the collector's own terms, or nothing.
func (st *Store) Cursor(ctx context.Context, siteID, server string) (string, error) {
	s, err := st.siteWith(siteID, server)
	if err != nil {
		return "", err
	}
	return db.New(st.database.Pool).GetCollectorCursor(ctx, db.GetCollectorCursorParams{SiteID: s.ID, Server: s.Server(server).Name})
}

// AddRuns puts a server's finished runs into the ledger and moves its cursor, both or neither.
func (st *Store) AddRuns(ctx context.Context, in usage.Import, server string, runs []job.Run, cursor string) (usage.Report, error) {
	s, err := st.siteWith(in.Site, server)
	if err != nil {
		return usage.Report{}, err
	}
	if storable(cursor) != cursor {
		return usage.Report{}, errcode.Refuse("", "the cursor is not text of up to %d bytes", longestText)
	}
	server = s.Server(server).Name
	in.Collector = server
	// A record's own name for its server stands, so that a file gives the run the same key.
	for i := range runs {
		runs[i].Server = cmp.Or(runs[i].Server, server)
	}
	if err := st.addOptions(ctx, s.ID, server, runs); err != nil {
		return usage.Report{}, err
	}
	return st.ledger.ImportRuns(ctx, in, runs, func(tx pgx.Tx) error {
		return db.New(tx).SetCollectorCursor(ctx, db.SetCollectorCursorParams{SiteID: s.ID, Server: server, Position: cursor})
	})
}

// NoteAccountingFailure keeps why a collector could not read a server's accounting, until its next batch of runs. The cursor stays.
func (st *Store) NoteAccountingFailure(ctx context.Context, siteID, server, failure string) error {
	s, err := st.siteWith(siteID, server)
	if err != nil {
		return err
	}
	return db.New(st.database.Pool).SetAccountingFailure(ctx, db.SetAccountingFailureParams{
		SiteID: s.ID, Server: s.Server(server).Name, Failure: storable(failure), FailedAt: st.now(),
	})
}

// failureLife outlasts a collector's longest interval. After it, the collector has been told to leave the accounting alone.
const failureLife = 2 * job.Day

// AccountingFailure returns why the latest try did not read a server's accounting, or nothing.
func (st *Store) AccountingFailure(ctx context.Context, v access.Viewer, siteID, server string) (string, error) {
	if err := v.At(siteID).MustSeeSite(); err != nil {
		return "", err
	}
	return db.New(st.database.Pool).GetAccountingFailure(ctx, db.GetAccountingFailureParams{SiteID: siteID, Server: server, Since: st.now().Add(-failureLife)})
}
