package usage

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/account"
	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
)

// Admit charges the runs that were held back as another cluster's, and returns what that did.
func (l *Ledger) Admit(ctx context.Context, by *account.Person, siteID, server, reason string) (Report, error) {
	err := l.decideOnHeld(ctx, by, siteID, server, reason, "usage.admitted", "Took the runs of the cluster %s as the site's own", nil)
	if err != nil {
		return Report{}, err
	}
	return l.release(ctx, siteID, []string{server})
}

// Discard deletes the runs that were held back as another cluster's.
func (l *Ledger) Discard(ctx context.Context, by *account.Person, siteID, server, reason string) error {
	return l.decideOnHeld(ctx, by, siteID, server, reason, "usage.discarded", "Discarded the runs of the cluster %s, which were held back", func(q *db.Queries) error {
		return q.DeleteHeldRunsOfServer(ctx, db.DeleteHeldRunsOfServerParams{SiteID: siteID, Server: server})
	})
}

func (l *Ledger) decideOnHeld(ctx context.Context, by *account.Person, siteID, server, reason string, kind audit.Kind, summary string, act func(*db.Queries) error) error {
	reason, err := mayCorrect(by, siteID, reason)
	if err != nil {
		return err
	}
	return l.database.InTx(ctx, func(tx pgx.Tx) error {
		q := db.New(tx)
		servers, err := q.ListHeldServers(ctx, siteID)
		if err == nil && !slices.Contains(servers, server) {
			err = errcode.Refuse("server", "no run of a cluster %s is held back", job.Quote(postgres.Storable(server)))
		}
		if err == nil && act != nil {
			err = act(q)
		}
		if err != nil {
			return err
		}
		return audit.Record(ctx, tx, audit.Event{At: l.now(), Who: by.Actor(), Site: siteID, Kind: kind, Summary: fmt.Sprintf(summary, job.Quote(server)), Reason: reason})
	})
}

// errReleased means that another process has released or voided some of the same runs.
var errReleased = errors.New("the runs are no longer held")

// release imports the held runs of some servers, and those whose end has passed, each under the import that brought it.
func (l *Ledger) release(ctx context.Context, siteID string, servers []string) (total Report, _ error) {
	for {
		rows, err := l.queries().ListHeldRunsToRelease(ctx, db.ListHeldRunsToReleaseParams{SiteID: siteID, Now: l.now(), Servers: servers, RowLimit: batchRuns})
		if err != nil || len(rows) == 0 {
			return total, err
		}
		report, err := l.releaseSome(ctx, siteID, rows)
		if err != nil && !errors.Is(err, errReleased) {
			return total, err
		}
		total.Add(report)
	}
}

// releaseSome takes the rows of the first import among them.
func (l *Ledger) releaseSome(ctx context.Context, siteID string, rows []db.ListHeldRunsToReleaseRow) (Report, error) {
	importing, err := l.Begin(Import{Site: siteID})
	if err != nil {
		return Report{}, err
	}
	importing.Number = rows[0].Import
	b := &batch{Importing: importing}
	var ids []int64
	for _, row := range rows {
		if row.Import != importing.Number {
			break
		}
		facts, err := factsOf(row.Facts)
		if err != nil {
			return Report{}, err
		}
		importing.in.OwnServers = []string{facts.Server}
		ids = append(ids, row.ID)
		b.add(0, &facts)
	}
	b.alongside = func(tx pgx.Tx) error {
		deleted, err := db.New(tx).DeleteHeldRuns(ctx, ids)
		if err == nil && int(deleted) < len(ids) {
			return errReleased
		}
		return err
	}
	return b.commit(ctx)
}

// CatchUp does what has become possible since runs arrived, and returns how many of them it has priced: it releases
// those that were held back, and tries those with no price or no project again. It is quick if there is nothing to do.
func (l *Ledger) CatchUp(ctx context.Context, siteID string) (int, error) {
	p, err := l.policyOf(siteID)
	if err != nil {
		return 0, err
	}
	servers, err := l.queries().ListHeldServers(ctx, siteID)
	if err != nil {
		return 0, err
	}
	released, err := l.release(ctx, siteID, slices.DeleteFunc(servers, func(server string) bool { return !p.knows(server) }))
	if err != nil {
		return 0, fmt.Errorf("release held runs: %w", err)
	}
	if err := l.rematch(ctx, p); err != nil {
		return 0, fmt.Errorf("find projects for runs: %w", err)
	}
	priced, err := l.PriceUnpriced(ctx, siteID)
	return released.Imported - released.Unpriced + priced, err
}
