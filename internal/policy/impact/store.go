// Package impact replays a site's real jobs under its draft and under the revision in force, and reports what differs.
package impact

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/audit"
	"gpuportal/internal/catalog"
	"gpuportal/internal/cluster"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/policy"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

const (
	// UsualDays is the period that is replayed unless another is chosen. It ends today.
	UsualDays = 90
	// keptFor is how long a result stands, and a chosen period with it. Runs and waiting jobs move on.
	keptFor = job.Day
)

// Store is safe for concurrent use, by any number of processes. A replay is for those who may edit its site's policy.
type Store struct {
	database *postgres.DB
	sites    *catalog.Catalog
	drafts   *policy.Store
	ledger   *usage.Ledger
	projects *allocation.Store
	cluster  *cluster.Store
	now      func() time.Time
}

// New returns the store in a database. Nothing is replayed until some process calls Watch or Work.
func New(database *postgres.DB, sites *catalog.Catalog, drafts *policy.Store, ledger *usage.Ledger, projects *allocation.Store, live *cluster.Store, now func() time.Time) *Store {
	return &Store{database: database, sites: sites, drafts: drafts, ledger: ledger, projects: projects, cluster: live, now: now}
}

// Replay is the evaluation of one state of a draft against the runs that ended in a span.
type Replay struct {
	allocation.Span
	// Chosen is false for the usual span.
	Chosen  bool
	AskedAt time.Time
	// Done and Total count runs. Both are zero until a server takes it up.
	Done, Total int
	Failed      bool
	// Result is nil until it has finished.
	Result *Result

	attempt int64
	etag    string
}

// Replayable refuses a draft unless it has edits, a revision to compare them with, and no contradiction.
func Replayable(d policy.Draft) error {
	if d.Version == 0 {
		return errcode.Refuse("", "the draft has no edits, so there is nothing to replay")
	}
	if d.Base.Site == nil {
		return errcode.Refuse("", "the site has never been published, so there is nothing to compare the draft with")
	}
	if problems := site.Validate(d.Site); len(problems) > 0 {
		return errcode.Refuse("", "the draft has %s to fix first", job.Count(len(problems), "problem"))
	}
	return nil
}

// Of returns the replay of a draft as it stands, and asks for one if there is none.
func (st *Store) Of(ctx context.Context, who *account.Person, d policy.Draft) (Replay, error) {
	last, err := st.read(ctx, who, d.Site.ID)
	if err != nil {
		return last, err
	}
	stale, err := st.isStale(ctx, d.Site.ID, last)
	recent := st.now().Sub(last.AskedAt) < keptFor
	switch {
	case err != nil || recent && last.etag == d.ETag() && !stale:
		return last, err
	case recent && last.Chosen:
		return st.Start(ctx, who, d, last.Span)
	}
	return st.Start(ctx, who, d, st.UsualSpan(d))
}

// isStale reports whether a finished replay is older than a recorded change at its site, such as an award or an upload of runs.
func (st *Store) isStale(ctx context.Context, siteID string, r Replay) (bool, error) {
	if r.Result == nil {
		return false, nil
	}
	latest, err := audit.Read(ctx, st.database.Pool, audit.Filter{Sites: []string{siteID}, Most: 1})
	if len(latest.Events) == 0 {
		return false, err
	}
	at := latest.Events[0].At
	return at.After(r.AskedAt) && !at.After(st.now()), nil
}

// Start asks for a replay, in place of the site's last.
func (st *Store) Start(ctx context.Context, who *account.Person, d policy.Draft, span allocation.Span) (Replay, error) {
	if err := cmp.Or(policy.Authorize(who, d.Site.ID), Replayable(d)); err != nil {
		return Replay{}, err
	}
	r := Replay{Span: span, Chosen: span != st.UsualSpan(d), AskedAt: st.now()}
	return r, db.New(st.database.Pool).AskForReplay(ctx, db.AskForReplayParams{
		SiteID: d.Site.ID, ETag: d.ETag(), Chosen: r.Chosen, AskedAt: r.AskedAt,
		FirstDay: pgtype.Date{Time: span.First.Time(), Valid: true}, LastDay: pgtype.Date{Time: span.Last.Time(), Valid: true},
	})
}

// UsualSpan returns the last UsualDays on the calendar of a Replayable draft's site.
func (st *Store) UsualSpan(d policy.Draft) allocation.Span {
	today := usage.DayOf(d.Base.Site.Local(st.now()))
	return allocation.Span{First: today - UsualDays + 1, Last: today}
}

// read returns the zero Replay for a site that has had none.
func (st *Store) read(ctx context.Context, who *account.Person, siteID string) (Replay, error) {
	if err := policy.Authorize(who, siteID); err != nil {
		return Replay{}, err
	}
	row, err := db.New(st.database.Pool).GetReplay(ctx, siteID)
	if errors.Is(err, pgx.ErrNoRows) {
		return Replay{}, nil
	} else if err != nil {
		return Replay{}, fmt.Errorf("read the replay: %w", err)
	}
	r := Replay{
		Span: spanOf(row), Chosen: row.Chosen, AskedAt: row.AskedAt, Done: int(row.RunsDone), Total: int(max(row.RunsDone, row.RunsTotal)),
		Failed: row.Failed, attempt: row.Attempt, etag: row.ETag,
	}
	if row.Result != nil {
		err = json.Unmarshal(row.Result, &r.Result)
	}
	return r, err
}

func spanOf(row db.Replay) allocation.Span {
	return allocation.Span{First: usage.DayOf(row.FirstDay.Time), Last: usage.DayOf(row.LastDay.Time)}
}
