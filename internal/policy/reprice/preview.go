// Package reprice charges a past period by another revision. That changes what the runs spent, and leaves a trail on each.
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
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/policy"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/usage"
)

// Store is safe for concurrent use, by any number of processes. Bad input gets an errcode.Error.
type Store struct {
	database *postgres.DB
	sites    *catalog.Catalog
	ledger   *usage.Ledger
	projects *allocation.Store
	now      func() time.Time
}

// New returns the store in a database.
func New(database *postgres.DB, sites *catalog.Catalog, ledger *usage.Ledger, projects *allocation.Store, now func() time.Time) *Store {
	return &Store{database, sites, ledger, projects, now}
}

// Selection chooses the runs that ended in a span, and the revision to price them by.
type Selection struct {
	Site string
	allocation.Span
	Revision int
	// OnlyAssumed takes only the runs that were charged at an assumed rate, each to the first revision up to that one that confirms it.
	OnlyAssumed bool
}

// Preview is what re-pricing would post.
type Preview struct {
	// Runs counts all of the span, and Changed those whose charge changes.
	Runs, Changed int
	// Restated runs move to the revision and keep their charge, since it only confirms their rate or they are refunded whole.
	Restated int
	// Unfunded counts those of Changed that are in no award. Unpriceable runs get no price from the revision, and are left.
	Unfunded, Unpriceable int
	// Lines are in order of project, period and unit.
	Lines []Line
	// UnfundedLines have no award, and are in order of unit.
	UnfundedLines []Line
	// ETag differs from that of any preview that would post anything else.
	ETag string
}

// Empty reports whether there is nothing to post.
func (p Preview) Empty() bool { return p.Changed+p.Restated == 0 }

// Change adds up all its lines. It is the total that the correction has once it is posted.
func (p Preview) Change() usage.Charged { return ChangeOf(slices.Concat(p.Lines, p.UnfundedLines)) }

// ChangeOf adds up some lines, and is below zero where they are charged less.
func ChangeOf(lines []Line) (change usage.Charged) {
	for _, l := range lines {
		change.AddAll(usage.Charged{{Unit: l.Unit, Amount: l.Repriced.Sub(l.Charged)}})
	}
	return change
}

// Line adds up the runs of one award whose charge changes, in one unit.
type Line struct {
	allocation.Award
	Unit string
	Runs int
	// Both are net of refunds and blocks.
	Charged, Repriced job.Amount
}

// Correction is what the project gets back, and is negative for a higher charge.
func (l Line) Correction() job.Amount { return l.Charged.Sub(l.Repriced) }

// Preview changes nothing.
func (st *Store) Preview(ctx context.Context, who *account.Person, selection Selection) (preview Preview, err error) {
	if err := policy.Authorize(who, selection.Site); err != nil {
		return Preview{}, err
	}
	err = st.database.InSnapshot(ctx, func(tx pgx.Tx) error {
		past, err := db.New(tx).ListRepricings(ctx, selection.Site)
		if err == nil {
			preview, err = st.computePreview(ctx, tx, selection, len(past), func([]usage.Change) error { return nil })
		}
		return err
	})
	return preview, err
}

// computePreview prices the runs anew, and hands their corrections to keep a page at a time.
// earlier counts the site's re-pricings so far, and goes into the ETag, which is therefore never posted twice.
func (st *Store) computePreview(ctx context.Context, tx pgx.Tx, selection Selection, earlier int, keep func([]usage.Change) error) (Preview, error) {
	history := st.sites.History(selection.Site)
	revision, found := history.Numbered(selection.Revision)
	if !found || revision.Number > history.Current(st.now()).Number {
		return Preview{}, errcode.Refuse("revision", "choose a revision that has been in force")
	}
	calendar, err := st.projects.In(tx).Calendar(ctx, selection.Site)
	if err != nil {
		return Preview{}, err
	}
	s := previewBuilder{selection: selection, history: history, site: revision.Site, calendar: calendar, lines: map[lineKey]*Line{}, digest: sha256.New()}
	fmt.Fprintln(s.digest, selection, earlier)
	err = usage.WalkOn(ctx, tx, usage.Filter{Site: selection.Site, From: selection.First, To: selection.Last}, func(runs []usage.Run) error {
		return keep(s.correct(runs))
	})
	lines := slices.SortedFunc(maps.Values(s.lines), func(a, b *Line) int {
		return cmp.Or(cmp.Compare(a.Project.Code, b.Project.Code), cmp.Compare(a.Period.First, b.Period.First), cmp.Compare(a.Unit, b.Unit))
	})
	for _, line := range lines {
		if line.Period.ID == 0 {
			s.UnfundedLines = append(s.UnfundedLines, *line)
		} else {
			s.Lines = append(s.Lines, *line)
		}
	}
	s.ETag = hex.EncodeToString(s.digest.Sum(nil))
	return s.Preview, err
}
