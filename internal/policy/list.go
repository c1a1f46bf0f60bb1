package policy

import (
	"context"
	"errors"
	"slices"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/catalog"
	"gpuportal/internal/errcode"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/site"
)

// Listing is the sites that one admin may change: the published ones in the catalog's order, and then the others by ID.
type Listing struct {
	Sites []Summary
	// CanAddSites covers hiding them too.
	CanAddSites bool
}

// Summary says where a site's policy stands.
type Summary struct {
	// Site is the revision in force or, until there is one, the draft.
	Site *site.Site
	// InForce and Scheduled are zero where there is none.
	InForce, Scheduled catalog.Revision
	Hidden             bool
	// DraftAt and DraftBy say when and by whom the draft was last edited, and are zero if there is none.
	DraftAt time.Time
	DraftBy string
	Upgrade
}

// List returns the sites that the viewer may change, with those that are hidden or not yet published.
func (st *Store) List(ctx context.Context, who *account.Person) (Listing, error) {
	if !who.IsAdmin() {
		return Listing{}, errcode.Forbid("this is for the admins of a site or of the portal")
	}
	drafts, err := db.New(st.database.Pool).ListDrafts(ctx)
	if err != nil {
		return Listing{}, err
	}
	now := st.now()
	var sites []Summary
	for _, s := range st.sites.Sites(now) {
		history := st.sites.History(s.ID)
		sites = append(sites, Summary{Site: s, InForce: history.Current(now), Scheduled: scheduledIn(history, now), Hidden: st.sites.Hidden(s.ID)})
	}
	for _, row := range drafts {
		at := slices.IndexFunc(sites, func(s Summary) bool { return s.Site.ID == row.SiteID })
		if at < 0 {
			unpublished, err := st.Draft(ctx, who, row.SiteID)
			if errors.Is(err, errcode.ErrNotFound) {
				continue
			} else if err != nil {
				return Listing{}, err
			}
			at = len(sites)
			sites = append(sites, Summary{Site: unpublished.Site})
		}
		sites[at].DraftAt, sites[at].DraftBy = row.EditedAt, row.EditedBy
		sites[at].Upgrade = Upgrade{row.FromUpgrade, row.UpgradeWaits}
	}
	sites = slices.DeleteFunc(sites, func(s Summary) bool { return Authorize(who, s.Site.ID) != nil })
	return Listing{Sites: sites, CanAddSites: AuthorizeAdding(who) == nil}, nil
}

// History returns a site's revisions. It is empty for a site that has not been published.
func (st *Store) History(who *account.Person, siteID string) (catalog.History, error) {
	if err := Authorize(who, siteID); err != nil {
		return nil, err
	}
	return st.sites.History(siteID), nil
}

// scheduledIn returns the zero Revision if none is scheduled.
func scheduledIn(h catalog.History, now time.Time) catalog.Revision {
	if scheduled, found := h.Scheduled(now); found {
		return scheduled
	}
	return catalog.Revision{}
}

// Before returns the revision before the one with that number, or the zero Revision for the first.
func Before(h catalog.History, number int) catalog.Revision {
	var before catalog.Revision
	for _, r := range h {
		if r.Number < number {
			before = r
		}
	}
	return before
}
