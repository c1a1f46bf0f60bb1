package drift

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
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
	row := db.SaveSchedulerAccountsParams{SiteID: s.ID, TakenAt: st.now()}
	if row.Accounts, err = json.Marshal(listing); err != nil {
		return err
	}
	return db.New(st.database.Pool).SaveSchedulerAccounts(ctx, row)
}

// Accounts is a site's projects and members as they are now, beside the latest listing.
type Accounts struct {
	// Kind is empty at a site that has nothing to list.
	Kind membership.Kind
	// Taken is when the listing was handed in, and is zero if none was. Age is how long ago that is.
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
	row, err := db.New(st.database.Pool).GetSchedulerAccounts(ctx, s.ID)
	if a.Kind == "" || errors.Is(err, pgx.ErrNoRows) {
		return a, nil
	} else if err != nil {
		return a, err
	}
	var listing membership.Listing
	if err := json.Unmarshal(row.Accounts, &listing); err != nil {
		return a, fmt.Errorf("the listing of %ss: %w", a.Kind, err)
	}
	roster, err := st.projects.Roster(ctx, access.Viewer{Person: who}, s.ID)
	if err != nil {
		return a, err
	}
	a.Taken, a.Age = row.TakenAt, max(0, st.now().Sub(row.TakenAt))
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
