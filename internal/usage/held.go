package usage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
)

// HoldCause is why a run is kept and not charged.
type HoldCause string

// The causes. A run goes into the ledger once a revision has its server, or once its end has passed.
const (
	OtherCluster HoldCause = "other_cluster"
	Future       HoldCause = "future"
)

// Held is the runs of one server that are held back for one cause.
type Held struct {
	Cause  HoldCause
	Server string
	Runs   int
	// Example is the id of one of the jobs.
	Example           string
	FirstEnd, LastEnd time.Time
}

// Why says in a sentence why the runs are held back.
func (h Held) Why() string {
	if h.Cause == Future {
		return "A run that ends in the future waits until then. If its time is wrong, check the scheduler's clock and the site's time zone, and void the import."
	}
	return fmt.Sprintf("The site has no server or cluster %s.", job.Quote(h.Server))
}

// mostHeld is how many groups a report names. The last takes any more.
const mostHeld = 20

func (r *Report) hold(h Held) {
	at := slices.IndexFunc(r.Held, func(had Held) bool { return had.Cause == h.Cause && had.Server == h.Server })
	if at < 0 && len(r.Held) < mostHeld {
		r.Held = append(r.Held, h)
		return
	}
	if at < 0 {
		at = len(r.Held) - 1
	}
	had := &r.Held[at]
	had.Runs += h.Runs
	had.FirstEnd = slices.MinFunc([]time.Time{had.FirstEnd, h.FirstEnd}, time.Time.Compare)
	had.LastEnd = slices.MaxFunc([]time.Time{had.LastEnd, h.LastEnd}, time.Time.Compare)
}

func (r *Report) countHeld(rows []db.CopyHeldRunsParams) {
	for _, row := range rows {
		r.hold(Held{HoldCause(row.Cause), row.Server, 1, row.JobID, row.EndedAt, row.EndedAt})
	}
}

// HeldRuns adds up Held.
func (r *Report) HeldRuns() int { return job.Sum(r.Held, func(h Held) int { return h.Runs }) }

// clockLead is how far a scheduler's clock may be ahead of the portal's, within one day.
const clockLead = time.Minute

// holdBack keeps a run out of the ledger if there is a cause to.
func (b *batch) holdBack(f *job.Run) bool {
	s, now := b.policy.current().Site, b.ledger.now()
	var cause HoldCause
	switch {
	case !b.policy.knows(f.Server) && !slices.ContainsFunc(b.in.OwnServers, func(own string) bool { return sameServer(own, f.Server) }):
		cause = OtherCluster
	case f.End.After(now) && (f.End.Sub(now) > clockLead || DayOf(s.Local(f.End)) > DayOf(s.Local(now))):
		cause = Future
	default:
		return false
	}
	b.held = append(b.held, db.CopyHeldRunsParams{
		SiteID: s.ID, Cause: string(cause), Server: strings.ToLower(withoutDomain(f.Server)), JobID: f.ID, StartedAt: f.Start, EndedAt: f.End, Facts: factsJSON(f),
	})
	return true
}

// HeldBack is Held with the imports that brought the runs.
type HeldBack struct {
	Held
	Imports []int
}

// Held returns what a site holds back now.
func (l *Ledger) Held(ctx context.Context, v access.Viewer, siteID string) ([]HeldBack, error) {
	if err := v.At(siteID).MustSeeSite(); err != nil {
		return nil, err
	}
	rows, err := l.queries().SumHeldRuns(ctx, siteID)
	return job.Each(rows, func(row db.SumHeldRunsRow) HeldBack {
		return HeldBack{Held{HoldCause(row.Cause), row.Server, int(row.Runs), row.Example, row.FirstEnd, row.LastEnd}, row.Imports}
	}), err
}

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

// mayCorrect refuses anyone but an admin of the site, and returns their reason in the form to keep.
func mayCorrect(by *account.Person, siteID, reason string) (string, error) {
	if err := (access.Viewer{Person: by}).At(siteID).MustAdminister(); err != nil {
		return "", err
	}
	return audit.CleanReason(reason, audit.LongestReason)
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
