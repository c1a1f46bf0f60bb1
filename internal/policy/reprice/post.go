package reprice

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/policy"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/usage"
)

// ErrOutdated is the refusal of an ETag that is not that of the preview as it would be now.
var ErrOutdated = errcode.Refuse("", "nothing was posted, because the ledger has changed since your preview; check this one")

// Post makes the corrections of the preview with that ETag, all or none. Sent again, it does nothing more.
func (st *Store) Post(ctx context.Context, who *account.Person, selection Selection, etag, reason string) error {
	if err := policy.Authorize(who, selection.Site); err != nil {
		return err
	}
	reason, err := audit.CleanReason(reason, policy.LongestReason)
	if err != nil {
		return err
	}
	return st.database.InTx(ctx, func(tx pgx.Tx) error {
		q := db.New(tx)
		// No period may move, no run arrive and no other re-pricing go ahead between the preview and the changes.
		if err := q.LockProjectsOfSite(ctx, selection.Site); err != nil {
			return err
		}
		past, err := q.ListRepricings(ctx, selection.Site)
		if err != nil || slices.ContainsFunc(past, func(r db.ListRepricingsRow) bool { return r.ETag == etag }) {
			return err
		}
		correcting, err := st.ledger.Correct(ctx, tx, who, selection.Site, usage.Repricing, reason)
		if err != nil {
			return err
		}
		preview, err := st.computePreview(ctx, tx, selection, len(past), func(changes []usage.Change) error { return correcting.Apply(ctx, changes) })
		switch {
		case err != nil:
			return err
		case preview.ETag != etag:
			return ErrOutdated
		case preview.Empty():
			return errcode.Refuse("", "there is nothing to correct")
		}
		if err := st.record(ctx, tx, who, selection, preview, reason); err != nil {
			return err
		}
		return q.InsertRepricing(ctx, db.InsertRepricingParams{
			ID: correcting.ID, SiteID: selection.Site, Revision: selection.Revision, ETag: etag, OnlyAssumed: selection.OnlyAssumed,
			FirstDay: pgtype.Date{Time: selection.First.Time(), Valid: true}, LastDay: pgtype.Date{Time: selection.Last.Time(), Valid: true},
		})
	})
}

// record notes the re-pricing in the history of each project whose spend it changed, and of the site.
func (st *Store) record(ctx context.Context, tx pgx.Tx, who *account.Person, selection Selection, preview Preview, reason string) error {
	summary := func(runs int) string {
		return fmt.Sprintf("Re-priced %s of %s by revision %d", job.Count(runs, "job"), selection.Span, selection.Revision)
	}
	for _, line := range preview.Lines {
		if line.Correction().IsZero() {
			continue
		}
		err := audit.Record(ctx, tx, audit.Event{
			At: st.now(), Who: who.Actor(), Site: selection.Site, Project: line.Project.ID, Kind: "project.repriced", Reason: reason,
			Summary: fmt.Sprintf("%s, from %s to %s", summary(line.Runs), line.Charged.ExactFigure(line.Unit), line.Repriced.ExactIn(line.Unit)),
		})
		if err != nil {
			return err
		}
	}
	whole := summary(preview.Changed)
	if preview.Restated > 0 {
		whole += ", and moved " + job.Count(preview.Restated, "job") + " to it at the same charge"
	}
	return audit.Record(ctx, tx, audit.Event{
		At: st.now(), Who: who.Actor(), Site: selection.Site, Kind: "site.repriced", Summary: whole, Reason: reason,
	})
}

// Repricing is one that was posted.
type Repricing struct {
	Selection
	At         time.Time
	By, Reason string
	// ID rises with each, and ETag is that of its preview.
	ID   int64
	ETag string
}

// Past returns a site's re-pricings, the latest first.
func (st *Store) Past(ctx context.Context, who *account.Person, siteID string) ([]Repricing, error) {
	if err := policy.Authorize(who, siteID); err != nil {
		return nil, err
	}
	rows, err := db.New(st.database.Pool).ListRepricings(ctx, siteID)
	past := make([]Repricing, len(rows))
	for i, row := range rows {
		span := allocation.Span{First: usage.DayOf(row.FirstDay.Time), Last: usage.DayOf(row.LastDay.Time)}
		past[i] = Repricing{Selection: Selection{siteID, span, row.Revision, row.OnlyAssumed}, At: row.MadeAt, By: row.MadeBy, Reason: row.Reason, ID: row.ID, ETag: row.ETag}
	}
	return past, err
}
