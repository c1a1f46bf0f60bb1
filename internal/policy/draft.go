// Package policy is how admins change a site: its draft, publishing and rolling back. Each step is audited.
package policy

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/catalog"
	"gpuportal/internal/errcode"
	"gpuportal/internal/estimate/trial"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
	"gpuportal/internal/site/sitefile"
)

// Store is safe for concurrent use, by any number of processes. Bad input gets an errcode.Error, and a site or
// revision that does not exist, or that the person does not administer, gets errcode.ErrNotFound.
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

// Changes lists what publishing the draft would change.
func (d Draft) Changes() []revise.Change { return revise.Compare(d.Base.Site, d.Site).Changes }

// ETag tells one state of a draft from every other, so that an admin acts only on what they have seen.
func (d Draft) ETag() string { return fmt.Sprintf("%d.%d", d.Base.Number, d.Version) }

// Draft returns a site's draft, with whatever has been published since it began merged in.
func (st *Store) Draft(ctx context.Context, siteID string) (Draft, error) {
	return readDraft(ctx, st.database.Pool, siteID, st.sites.History(siteID), st.now())
}

func readDraft(ctx context.Context, conn db.DBTX, siteID string, h catalog.History, now time.Time) (Draft, error) {
	base := h.Current(now)
	row, err := db.New(conn).GetDraft(ctx, siteID)
	switch {
	case errors.Is(err, pgx.ErrNoRows) && base.Site == nil:
		return Draft{}, errcode.ErrNotFound
	case errors.Is(err, pgx.ErrNoRows):
		return Draft{Site: base.Site, Base: base}, nil
	case err != nil:
		return Draft{}, err
	}
	d := Draft{
		Base: base, Version: row.Version, EditedAt: row.EditedAt, EditedBy: row.EditedBy, Needed: row.Needed, Dropped: row.Dropped,
		Upgrade: Upgrade{row.FromUpgrade, row.UpgradeWaits},
	}
	if d.Site, err = sitefile.ParseDraft([]byte(row.Document)); err != nil {
		return Draft{}, fmt.Errorf("the draft of %s: %w", siteID, err)
	}
	if began, found := h.Numbered(row.BaseRevision); found && began.Number < base.Number {
		d.Site, d.Overridden = revise.Merge(began.Site, d.Site, base.Site)
	} else if found {
		d.Base = began // This server's clock may be behind that of the one that saved it.
	}
	return d, nil
}

// Edited says who last changed a site's draft.
type Edited struct {
	SiteID string
	At     time.Time
	By     string
	Upgrade
}

// Drafts lists the sites that have a draft, published or not, in order of ID.
func (st *Store) Drafts(ctx context.Context) ([]Edited, error) {
	rows, err := db.New(st.database.Pool).ListDrafts(ctx)
	drafts := make([]Edited, len(rows))
	for i, row := range rows {
		drafts[i] = Edited{row.SiteID, row.EditedAt, row.EditedBy, Upgrade{row.FromUpgrade, row.UpgradeWaits}}
	}
	return drafts, err
}
