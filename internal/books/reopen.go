package books

import (
	"context"

	"gpuportal/internal/account"
	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/usage"
)

// Reopen undoes the closing of the latest closed month, and returns it. Its statements are withdrawn, and the late lines
// that waited in the next month belong to this one.
func (s *Store) Reopen(ctx context.Context, by *account.Person, siteID string, month Month, reason string) (undone Closing, err error) {
	err = s.change(ctx, by, siteID, func(b *siteBooks) error {
		standing, err := b.standing(ctx)
		if err != nil {
			return err
		}
		if b.state(month) != Closed {
			return errcode.Refuse(FieldMonth, "%s is not closed", month.Name())
		}
		undone = standing[len(standing)-1]
		if undone.Month != month {
			return errcode.Refuse(FieldMonth, "only the latest closed month can be reopened; reopen %s first", undone.Month.Name())
		}
		if reason, err = audit.CleanReason(reason, audit.LongestReason); err != nil {
			return err
		}
		undone.Reopening = &Reopening{At: b.now, By: by.Actor().Name, Reason: reason}
		// Undoing a site's first closing also opens the empty months before it.
		var closedThrough usage.Day
		if len(standing) > 1 {
			closedThrough = month.Span().First - 1
		}
		if err := b.reopen(ctx, undone, closedThrough); err != nil {
			return err
		}
		return audit.Record(ctx, b.tx, audit.Event{At: b.now, Who: by.Actor(), Site: siteID, Kind: "month.reopened", Summary: undone.String(), Reason: reason})
	})
	return undone, err
}

func (b *siteBooks) reopen(ctx context.Context, c Closing, closedThrough usage.Day) error {
	first := c.Month.Span().First.SQLDate()
	if err := b.q.ReopenClosing(ctx, db.ReopenClosingParams{ID: c.id, At: c.Reopening.At, By: c.Reopening.By, Reason: c.Reopening.Reason}); err != nil {
		return err
	}
	if err := b.q.SetLastClosedDay(ctx, db.SetLastClosedDayParams{SiteID: b.site.ID, ClosedThrough: closedThrough.SQLDate()}); err != nil {
		return err
	}
	if err := b.q.UnbookOpenDays(ctx, db.UnbookOpenDaysParams{SiteID: b.site.ID, FirstDay: first}); err != nil {
		return err
	}
	return b.q.RebookLateLines(ctx, db.RebookLateLinesParams{SiteID: b.site.ID, FirstDay: first})
}
