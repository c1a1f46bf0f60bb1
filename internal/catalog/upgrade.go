package catalog

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/audit"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
	"gpuportal/internal/site/sitefile"
)

// installer is who publishes and drafts what came with the portal.
const installer = "portal"

// install publishes a site that came with the portal. Once a site has projects, runs or an admin's revision, it only offers the changes.
func (c *Catalog) install(ctx context.Context, shipped *site.Site) error {
	known, err := knows(ctx, db.New(c.database.Pool), c.History(shipped.ID), shipped)
	if known || err != nil {
		return err
	}
	return c.Change(ctx, shipped.ID, func(change *Change) error {
		q := db.New(change.Tx)
		known, err := knows(ctx, q, change.History, shipped)
		if known || err != nil {
			return err // Another server came first.
		}
		inUse, err := q.SiteIsInUse(ctx, shipped.ID)
		if err != nil {
			return err
		}
		installed := change.History.installed()
		switch {
		case installed.Site == nil:
		case inUse || change.History.Edited():
			c.log.WarnContext(ctx, "this release changes a built-in site, which stays as it is until an admin publishes the draft", "site", shipped.ID)
			return noteShipped(ctx, q, installed.Site, shipped)
		default:
			c.log.InfoContext(ctx, "revising a built-in site", "site", shipped.ID)
		}
		_, err = change.append(ctx, Revision{Site: shipped, PublishedAt: change.Now, By: installer, Reason: "Came with the portal.", BuiltIn: true})
		return err
	})
}

// knows reports whether a shipped site is no news: it has been published or noted, or its ID is that of a centre's own site.
func knows(ctx context.Context, q *db.Queries, h History, shipped *site.Site) (bool, error) {
	if len(h) == 0 || h.installed().Site == nil {
		return len(h) > 0, nil
	}
	noted, err := q.GetShippedSite(ctx, shipped.ID)
	if noted == "" || err != nil {
		return h.installed().says(shipped), err
	}
	document, err := sitefile.Marshal(shipped)
	return noted == string(document), err
}

func noteShipped(ctx context.Context, q *db.Queries, installed, shipped *site.Site) error {
	old, oldErr := sitefile.Marshal(installed)
	next, nextErr := sitefile.Marshal(shipped)
	if err := errors.Join(oldErr, nextErr); err != nil {
		return err
	}
	return q.SetShippedSite(ctx, db.SetShippedSiteParams{SiteID: shipped.ID, Installed: string(old), Shipped: string(next)})
}

// offerUpgrade makes a draft of what has been shipped since the last offer. Each change is offered once, so to discard it is to decline.
func (c *Change) offerUpgrade(ctx context.Context) error {
	q := db.New(c.Tx)
	due, err := q.GetDueUpgrade(ctx, c.siteID)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	offered, offeredErr := sitefile.ParseDraft([]byte(due.Offered))
	shipped, shippedErr := sitefile.ParseDraft([]byte(due.Shipped))
	if err := errors.Join(offeredErr, shippedErr, q.MarkUpgradeOffered(ctx, c.siteID)); err != nil {
		return fmt.Errorf("offer the upgrade of %s: %w", c.siteID, err)
	}
	inForce := c.History.Current(c.Now)
	draft := upgraded(inForce.Site, c.History.installed().Site, offered, shipped)
	changes := revise.Compare(inForce.Site, draft).Changes
	if len(changes) == 0 {
		return nil
	}
	document, err := sitefile.Marshal(draft)
	if err != nil {
		return err
	}
	err = q.AddUpgradeDraft(ctx, db.AddUpgradeDraftParams{
		SiteID: c.siteID, BaseRevision: inForce.Number, Document: string(document), EditedAt: c.Now, EditedBy: installer,
	})
	if err != nil {
		return err
	}
	return audit.Record(ctx, c.Tx, audit.Event{
		At: c.Now, Who: audit.Actor{Name: installer}, Site: c.siteID, Kind: "site.upgrade_offered",
		Summary: fmt.Sprintf("Offered a draft of %s with %s from an upgrade", inForce.Site.Name, job.Count(len(changes), "change")),
	})
}

// upgraded makes in the site in force the changes from offered to shipped. A figure that an admin has set stays.
// One that is still as it was installed, because an earlier change to it was declined, follows.
func upgraded(inForce, installed, offered, shipped *site.Site) *site.Site {
	sparing, _ := revise.Merge(offered, inForce, shipped)
	overriding, _ := revise.Merge(offered, shipped, inForce)
	merged, _ := revise.Merge(installed, sparing, overriding)
	return merged
}
