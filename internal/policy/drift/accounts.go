package drift

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/policy"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/scheduler/membership"
	"gpuportal/internal/site"
)

// FieldListing is what a refused listing is at fault in.
const FieldListing = "listing"

// RecordAccounts reads a listing of a site's Slurm accounts or Unix groups, and keeps it in place of the last.
func (st *Store) RecordAccounts(ctx context.Context, who *account.Person, s *site.Site, content []byte) error {
	if err := policy.Authorize(who, s.ID); err != nil {
		return err
	}
	kind := membership.ChargedAt(s)
	if kind == "" {
		return errcode.Refuse(FieldListing, "%s does not charge by group, and PBS keeps no other list of projects", s.Name)
	}
	listing, err := membership.Read(content, s)
	switch {
	case err != nil && !errors.Is(err, membership.ErrNoListing):
		return errcode.Refuse(FieldListing, "%s", err)
	case listing.Kind != kind:
		return errcode.Refuse(FieldListing, "%s charges by %s, so give the output of %s", s.Name, kind, kind.Command())
	}
	return st.saveListing(ctx, s, listing)
}

// RecordAssociations takes a collector's listing of one cluster, and keeps what is known of the site's others.
func (st *Store) RecordAssociations(ctx context.Context, s *site.Site, text string) error {
	listing, err := membership.Read([]byte(text), s)
	if err != nil || listing.Kind != membership.Accounts {
		return errcode.Refuse("", "its limits were kept, but not its associations: %s", cmp.Or(err, membership.ErrNoListing))
	}
	if len(s.Servers) > 1 {
		last, _, err := st.lastListing(ctx, s)
		if err != nil {
			return err
		}
		clusters := append(listing.Clusters(), "")
		others := slices.DeleteFunc(last.Entries, func(e membership.Entry) bool { return slices.Contains(clusters, e.Cluster) })
		listing.Entries = append(listing.Entries, others...)
	}
	return st.saveListing(ctx, s, listing)
}

func (st *Store) saveListing(ctx context.Context, s *site.Site, listing membership.Listing) (err error) {
	row := db.SaveSchedulerAccountsParams{SiteID: s.ID, TakenAt: st.now()}
	if row.Accounts, err = json.Marshal(listing); err != nil {
		return err
	}
	return db.New(st.database.Pool).SaveSchedulerAccounts(ctx, row)
}

// lastListing gives the zero time if there is none.
func (st *Store) lastListing(ctx context.Context, s *site.Site) (listing membership.Listing, taken time.Time, err error) {
	row, err := db.New(st.database.Pool).GetSchedulerAccounts(ctx, s.ID)
	if errors.Is(err, pgx.ErrNoRows) {
		return listing, taken, nil
	}
	if err == nil {
		err = json.Unmarshal(row.Accounts, &listing)
	}
	return listing, row.TakenAt, err
}

// Accounts is a site's projects and members as they are now, beside the latest listing.
type Accounts struct {
	// Kind is empty at a site that has nothing to list.
	Kind membership.Kind
	// Taken is when the listing came, and is zero if none has. Age is how long ago that is.
	Taken time.Time
	Age   time.Duration
	// Notes say what the listing cannot tell.
	Notes       []string
	Differences []membership.Difference
}

// CompareAccounts is for a site's admins.
func (st *Store) CompareAccounts(ctx context.Context, who *account.Person, s *site.Site) (Accounts, error) {
	if err := policy.Authorize(who, s.ID); err != nil {
		return Accounts{}, err
	}
	a := Accounts{Kind: membership.ChargedAt(s)}
	listing, taken, err := st.lastListing(ctx, s)
	if err != nil || a.Kind == "" || taken.IsZero() {
		return a, err
	}
	roster, err := st.projects.Roster(ctx, access.Viewer{Person: who}, s.ID)
	if err != nil {
		return a, err
	}
	a.Taken, a.Age = taken, max(0, st.now().Sub(taken))
	a.Notes = slices.Concat(listing.Notes, unlistedServers(s, listing))
	a.Differences = listing.Compare(roster)
	return a, nil
}

func unlistedServers(s *site.Site, listing membership.Listing) (notes []string) {
	clusters := listing.Clusters()
	if clusters[0] != "" && len(clusters) < len(s.Servers) {
		notes = append(notes, "Of the site's clusters, the listing has only "+job.List(clusters, "and")+".")
	}
	return notes
}
