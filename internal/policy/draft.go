// Package policy is how admins change a site: its draft, publishing and rolling back. Each step is audited.
package policy

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/account"
	"gpuportal/internal/catalog"
	"gpuportal/internal/errcode"
	"gpuportal/internal/estimate/trial"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
	"gpuportal/internal/site/sitefile"
)

// Store is safe for concurrent use, by any number of processes. Every method takes who is asking, and checks their rights.
// Bad input gets an errcode.Error, and a site or revision that does not exist gets errcode.ErrNotFound.
type Store struct {
	database *postgres.DB
	sites    *catalog.Catalog
	now      func() time.Time
}

// New returns the store in a database.
func New(database *postgres.DB, sites *catalog.Catalog, now func() time.Time) *Store {
	return &Store{database, sites, now}
}

// Draft is a site as its admins mean it to be. Its Site may be invalid, and must not be changed.
type Draft struct {
	Site *site.Site
	// Base is the revision in force, and is zero for a site that has not been published.
	Base catalog.Revision
	// Scheduled is the revision that waits for its time, and is zero if none does.
	Scheduled catalog.Revision
	// Version is new with each edit, and is zero while nothing has been edited.
	Version  int64
	EditedAt time.Time
	EditedBy string
	// Overridden lists what was published since the last edit and that the draft sets otherwise.
	Overridden []revise.Conflict
	// Needed and Dropped are those of the setting.Import that a new site began from.
	Needed, Dropped []string
	Upgrade
}

// Upgrade says where the changes stand that a release of the portal offers for a built-in site.
type Upgrade struct {
	// FromUpgrade marks a draft that began as such an offer. UpgradeWaits says that one follows when this draft is closed.
	FromUpgrade, UpgradeWaits bool
}

// Problems lists what keeps the draft from being published.
func (d Draft) Problems() site.FieldErrors { return trial.NewProblems(d.Site, d.Base.Site) }

// Clash says why the scheduled revision keeps a draft that has no problems from being published, or is nil.
func (d Draft) Clash() *catalog.ClashError {
	if d.Scheduled.Site == nil || len(d.Problems()) > 0 {
		return nil
	}
	_, clash := d.Scheduled.OnTopOf(d.Base.Site, d.Site)
	return clash
}

// Changes lists what publishing the draft would change.
func (d Draft) Changes() []revise.Change { return revise.Compare(d.Base.Site, d.Site).Changes }

// ETag tells one state of a draft from every other, so that an admin acts only on what they have seen.
func (d Draft) ETag() string { return fmt.Sprintf("%d.%d", d.Base.Number, d.Version) }

// Draft returns a site's draft, with whatever has been published since it began merged in.
func (st *Store) Draft(ctx context.Context, who *account.Person, siteID string) (Draft, error) {
	if err := Authorize(who, siteID); err != nil {
		return Draft{}, err
	}
	return readDraft(ctx, st.database.Pool, siteID, st.sites.History(siteID), st.now())
}

func readDraft(ctx context.Context, conn db.DBTX, siteID string, h catalog.History, now time.Time) (Draft, error) {
	base := h.Current(now)
	row, err := db.New(conn).GetDraft(ctx, siteID)
	switch {
	case errors.Is(err, pgx.ErrNoRows) && base.Site == nil:
		return Draft{}, errcode.ErrNotFound
	case errors.Is(err, pgx.ErrNoRows):
		return Draft{Site: base.Site, Base: base, Scheduled: scheduledIn(h, now)}, nil
	case err != nil:
		return Draft{}, err
	}
	d := Draft{
		Base: base, Version: row.Version, EditedAt: row.EditedAt, EditedBy: row.EditedBy, Needed: row.Needed, Dropped: row.Dropped,
		Scheduled: scheduledIn(h, now), Upgrade: Upgrade{row.FromUpgrade, row.UpgradeWaits},
	}
	if d.Site, err = sitefile.ParseDraft([]byte(row.Document)); err != nil {
		return Draft{}, fmt.Errorf("the draft of %s: %w", siteID, err)
	}
	began, found := h.Numbered(row.BaseRevision)
	if found && began.Number < base.Number {
		d.Site, d.Overridden = revise.Merge(began.Site, d.Site, base.Site)
	} else if found {
		d.Base = began // This server's clock may be behind that of the one that saved it.
	}
	return d, nil
}
