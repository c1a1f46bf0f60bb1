// Package reprice charges a past period by another revision. Runs keep their charges, and corrections to awards make up the difference.
package reprice

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/usage"
)

// Store is safe for concurrent use, by any number of processes. Bad input gets an account.Refusal.
type Store struct {
	database *postgres.DB
	sites    *catalog.Catalog
	projects *allocation.Store
	now      func() time.Time
}

// New returns the store in a database.
func New(database *postgres.DB, sites *catalog.Catalog, now func() time.Time) *Store {
	return &Store{database, sites, allocation.New(database, sites, now), now}
}

// Terms choose the runs that ended in a span, and the revision to price them by.
type Terms struct {
	Site string
	allocation.Span
	Revision int
}

// Preview is what re-pricing would post.
type Preview struct {
	// Runs counts all of the span, and Changed those that get a correction.
	Runs, Changed int
	// Unfunded runs would change but count in no award, and Unpriceable ones get no price from the revision. Both are left.
	Unfunded, Unpriceable int
	// Lines are in order of project, period and unit.
	Lines []Line
	// Mark differs from that of any preview that would post anything else.
	Mark string
}

// Line adds up the runs of one award whose charge changes, in one unit.
type Line struct {
	allocation.Award
	Unit string
	Runs int
	// Charged counts earlier corrections.
	Charged, Repriced job.Amount
}

// Correction is what the award gets back, and is negative for a higher charge.
func (l Line) Correction() job.Amount { return l.Charged.Sub(l.Repriced) }

// Revisions returns those that a period may be priced by: all that have been in force, the latest first.
func (st *Store) Revisions(siteID string) []catalog.Revision {
	history := st.sites.History(siteID)
	current := history.Current(st.now()).Number
	revisions := slices.DeleteFunc(slices.Clone(history), func(r catalog.Revision) bool { return r.Number > current })
	slices.Reverse(revisions)
	return revisions
}

// Preview changes nothing.
func (st *Store) Preview(ctx context.Context, terms Terms) (preview Preview, err error) {
	err = st.database.InSnapshot(ctx, func(tx pgx.Tx) error {
		past, err := db.New(tx).ListRepricings(ctx, terms.Site)
		if err == nil {
			preview, err = st.survey(ctx, tx, terms, len(past), func([]db.CopyRunCorrectionsParams) error { return nil })
		}
		return err
	})
	return preview, err
}

// survey prices the runs anew, and hands their corrections to keep a page at a time. The site has had so many earlier re-pricings.
func (st *Store) survey(ctx context.Context, tx pgx.Tx, terms Terms, earlier int, keep func([]db.CopyRunCorrectionsParams) error) (Preview, error) {
	revisions := st.Revisions(terms.Site)
	at := slices.IndexFunc(revisions, func(r catalog.Revision) bool { return r.Number == terms.Revision })
	if at < 0 {
		return Preview{}, account.Refuse("revision", "choose a revision that has been in force")
	}
	calendar, err := st.projects.In(tx).Calendar(ctx, terms.Site)
	if err != nil {
		return Preview{}, err
	}
	renames := st.sites.History(revisions[at].Site.ID).RenamesUpTo(revisions[at].Number)
	s := surveyor{site: revisions[at].Site, renames: renames, calendar: calendar, lines: map[lineKey]*Line{}, digest: sha256.New()}
	fmt.Fprintln(s.digest, terms.Site, terms.First, terms.Last, terms.Revision, earlier)
	err = usage.WalkOn(ctx, tx, usage.Filter{Site: terms.Site, From: terms.First, To: terms.Last}, func(runs []usage.Run) error {
		corrected, err := latestCorrections(ctx, db.New(tx), runs)
		if err != nil {
			return err
		}
		return keep(s.correct(runs, corrected))
	})
	for line := range maps.Values(s.lines) {
		s.Lines = append(s.Lines, *line)
	}
	slices.SortFunc(s.Lines, func(a, b Line) int {
		return cmp.Or(cmp.Compare(a.Project.Code, b.Project.Code), cmp.Compare(a.Period.First, b.Period.First), cmp.Compare(a.Unit, b.Unit))
	})
	s.Mark = hex.EncodeToString(s.digest.Sum(nil))
	return s.Preview, err
}
