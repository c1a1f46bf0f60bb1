package catalog

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/estimate/trial"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
)

// The reasons for which a valid site is not published, or a revision not withdrawn.
var (
	ErrUnchanged    = errors.New("the site already says this")
	ErrScheduled    = errors.New("the site already has a scheduled revision")
	ErrNotScheduled = errors.New("the site has no scheduled revision")
)

// ClashError says why the changes of a scheduled revision cannot be made on top of a publication.
type ClashError struct {
	Scheduled Revision
	// Renamed is its site with the names that the paths below have.
	Renamed *site.Site
	// Conflicts have the publication's value as Ours. Problems are those of the two together.
	Conflicts []revise.Conflict
	Problems  site.FieldErrors
}

func (e *ClashError) Error() string {
	when := e.Scheduled.Site.Moment(e.Scheduled.From)
	if len(e.Conflicts) > 0 {
		return fmt.Sprintf("revision %d, scheduled for %s, also changes %s", e.Scheduled.Number, when, e.Conflicts[0].Path)
	}
	return fmt.Sprintf("revision %d, scheduled for %s, would then be invalid: %s", e.Scheduled.Number, when, e.Problems[0])
}

// OnTopOf makes the changes that a scheduled revision makes to current, to next instead.
func (r Revision) OnTopOf(current, next *site.Site) (*site.Site, *ClashError) {
	merged, conflicts := revise.Merge(current, next, r.Site)
	problems := trial.NewProblems(merged, next, r.Site)
	if len(conflicts) > 0 || len(problems) > 0 {
		return nil, &ClashError{Scheduled: r, Renamed: revise.Compare(r.Site, merged).Old, Conflicts: conflicts, Problems: problems}
	}
	return merged, nil
}

// Publication asks for a new revision of a site, or for the first of a new site.
type Publication struct {
	Site       *site.Site
	By, Reason string
	// From schedules the revision. A time that has passed, or none, means at once: past charges stay as they are.
	From time.Time
}

// Publish is Change.Publish in a transaction of its own.
func (c *Catalog) Publish(ctx context.Context, p Publication) (published Revision, err error) {
	if problems := site.Validate(p.Site); len(problems) > 0 {
		return Revision{}, problems
	}
	err = c.Change(ctx, p.Site.ID, func(change *Change) error {
		published, err = change.Publish(ctx, p)
		return err
	})
	return published, err
}

// Change is a transaction in which nobody else can change a site.
type Change struct {
	Tx      pgx.Tx
	History History
	Now     time.Time

	siteID string
}

// Change runs decide in a transaction, and then offers an upgrade that waits, if the site is left with no draft.
// This catalog serves the outcome on return, and watching ones soon after.
func (c *Catalog) Change(ctx context.Context, id string, decide func(*Change) error) error {
	err := c.database.InTx(ctx, func(tx pgx.Tx) error {
		q := db.New(tx)
		if err := q.AddSite(ctx, id); err != nil {
			return err
		}
		if err := q.LockSite(ctx, id); err != nil {
			return err
		}
		histories, err := c.readHistories(ctx, q)
		if err != nil {
			return err
		}
		// PostgreSQL keeps microseconds.
		change := &Change{Tx: tx, History: histories[id], Now: c.now().Truncate(time.Microsecond), siteID: id}
		if err := decide(change); err != nil {
			return err
		}
		return change.offerUpgrade(ctx)
	})
	if err != nil {
		return err
	}
	return c.reload(ctx)
}

// Publish stores a revision. An invalid site gets site.FieldErrors. A scheduled revision is replaced by one that makes
// the same changes on top of this one, so that neither undoes the other; if that cannot be, the error is a ClashError.
func (c *Change) Publish(ctx context.Context, p Publication) (Revision, error) {
	if problems := site.Validate(p.Site); len(problems) > 0 {
		return Revision{}, problems
	}
	current := c.History.Current(c.Now)
	next := Revision{Site: p.Site, From: p.From, PublishedAt: c.Now, By: p.By, Reason: p.Reason}
	scheduled, isScheduled := c.History.Scheduled(c.Now)
	switch {
	case isScheduled && p.From.After(c.Now):
		return Revision{}, ErrScheduled
	case current.says(p.Site):
		return Revision{}, ErrUnchanged
	case !isScheduled:
		return c.append(ctx, next)
	}

	merged, clash := scheduled.OnTopOf(current.Site, p.Site)
	if clash != nil {
		return Revision{}, clash
	}
	if _, err := c.Withdraw(ctx, p.By); err != nil {
		return Revision{}, err
	}
	published, err := c.append(ctx, next)
	if err == nil && !published.says(merged) {
		scheduled.Site = merged
		_, err = c.append(ctx, scheduled)
	}
	return published, err
}

// Withdraw keeps the scheduled revision from ever coming into force, and returns it.
func (c *Change) Withdraw(ctx context.Context, by string) (Revision, error) {
	scheduled, found := c.History.Scheduled(c.Now)
	if !found {
		return Revision{}, ErrNotScheduled
	}
	c.History = c.History[:len(c.History)-1]
	return scheduled, db.New(c.Tx).WithdrawRevision(ctx, db.WithdrawRevisionParams{
		SiteID: scheduled.Site.ID, Revision: scheduled.Number, WithdrawnAt: c.Now, WithdrawnBy: by,
	})
}

// append numbers a revision and stores it. Times never run backwards in a history, even if servers' clocks differ.
func (c *Change) append(ctx context.Context, next Revision) (_ Revision, err error) {
	if floor := c.History.latest().From; next.PublishedAt.Before(floor) {
		next.PublishedAt = floor
	}
	if len(c.History) == 0 || next.From.Before(next.PublishedAt) {
		next.From = next.PublishedAt
	}
	q := db.New(c.Tx)
	if next.Number, err = q.NextRevisionNumber(ctx, next.Site.ID); err != nil {
		return Revision{}, err
	}
	c.History = append(c.History, next)
	return next, writeRevision(ctx, q, next)
}
