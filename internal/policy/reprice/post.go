package reprice

import (
	"context"
	"errors"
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
		// No period may move, no run arrive and no other re-pricing go ahead between the preview and the entries.
		if err := errors.Join(q.LockProjectsOfSite(ctx, selection.Site), q.LockLedger(ctx, selection.Site)); err != nil {
			return err
		}
		past, err := q.ListRepricings(ctx, selection.Site)
		if err != nil || slices.ContainsFunc(past, func(r db.Repricing) bool { return r.ETag == etag }) {
			return err
		}
		id, err := q.NextRepricingID(ctx)
		if err != nil {
			return err
		}
		preview, err := st.computePreview(ctx, tx, selection, len(past), func(corrections []db.CopyRunCorrectionsParams) error {
			for i := range corrections {
				corrections[i].RepricingID = id
			}
			_, err := q.CopyRunCorrections(ctx, corrections)
			return err
		})
		switch {
		case err != nil:
			return err
		case preview.ETag != etag:
			return ErrOutdated
		case preview.Changed == 0:
			return errcode.Refuse("", "there is nothing to correct")
		}
		if err := st.postCorrections(ctx, tx, who, selection, preview, reason); err != nil {
			return err
		}
		return q.InsertRepricing(ctx, db.InsertRepricingParams{
			ID: id, SiteID: selection.Site, Revision: selection.Revision, ETag: etag, MadeAt: st.now(), MadeBy: who.Actor().Name, Reason: reason,
			FirstDay: pgtype.Date{Time: selection.First.Time(), Valid: true}, LastDay: pgtype.Date{Time: selection.Last.Time(), Valid: true},
		})
	})
}

// postCorrections posts a correction for each line, and records the whole.
func (st *Store) postCorrections(ctx context.Context, tx pgx.Tx, who *account.Person, selection Selection, preview Preview, reason string) error {
	summary := func(runs int) string {
		return fmt.Sprintf("Re-priced %s of %s by revision %d", job.Count(runs, "job"), selection.Span, selection.Revision)
	}
	for _, line := range preview.Lines {
		if line.Correction().IsZero() {
			continue
		}
		err := st.projects.In(tx).Post(ctx, who, line.Project, allocation.Posting{
			Kind: allocation.Correction, Period: line.Period.ID, Unit: line.Unit, Amount: line.Correction(), Reason: summary(line.Runs) + ": " + reason,
		})
		if refusal, refused := errors.AsType[*errcode.Error](err); refused {
			return errcode.Refuse("", "nothing was posted, because %s cannot take its correction: %s", line.Project.Code, refusal)
		} else if err != nil {
			return err
		}
	}
	return audit.Record(ctx, tx, audit.Event{
		At: st.now(), Who: who.Actor(), Site: selection.Site, Kind: "site.repriced", Summary: summary(preview.Changed), Reason: reason,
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
		past[i] = Repricing{Selection: Selection{siteID, span, row.Revision}, At: row.MadeAt, By: row.MadeBy, Reason: row.Reason, ID: row.ID, ETag: row.ETag}
	}
	return past, err
}
