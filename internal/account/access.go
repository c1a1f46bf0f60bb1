package account

import (
	"context"
	"maps"
	"slices"
)

// Access is a set of changes to a person's roles and scheduler user names. What it leaves out stays as it is.
type Access struct {
	PortalAdmin *bool
	// SiteAdmin, Finance and SchedulerUsers go by the site's id.
	SiteAdmin, Finance map[string]bool
	SchedulerUsers     map[string]string
	// ChangedOn is the date on which the user names changed in the scheduler, as 2026-10-01. Empty is today.
	ChangedOn string
	Reason    string
}

// SetAccess makes all the changes or none.
func (s *Store) SetAccess(ctx context.Context, by *Person, id int64, a Access) error {
	return s.change(ctx, func(s *Store) error {
		for _, siteID := range slices.Sorted(maps.Keys(a.SchedulerUsers)) {
			if err := s.setSchedulerUser(ctx, by, id, nameChange{siteID, a.SchedulerUsers[siteID], a.ChangedOn}, a.Reason); err != nil {
				return err
			}
		}
		for _, siteID := range slices.Sorted(maps.Keys(a.Finance)) {
			if err := s.SetFinance(ctx, by, id, siteID, a.Finance[siteID], a.Reason); err != nil {
				return err
			}
		}
		for _, siteID := range slices.Sorted(maps.Keys(a.SiteAdmin)) {
			if err := s.SetSiteAdmin(ctx, by, id, siteID, a.SiteAdmin[siteID], a.Reason); err != nil {
				return err
			}
		}
		if a.PortalAdmin == nil {
			return nil
		}
		return s.SetPortalAdmin(ctx, by, id, *a.PortalAdmin, a.Reason)
	})
}

// EditAccess is SetAccess with the changes that choose finds for the stored person, with no other change in between.
func (s *Store) EditAccess(ctx context.Context, by *Person, id int64, choose func(*Person) (Access, error)) error {
	if !by.IsAdmin() {
		return errPeopleAreForAdmins
	}
	return s.edit(ctx, id, func(s *Store, p *Person) error {
		a, err := choose(p)
		if err != nil {
			return err
		}
		return s.SetAccess(ctx, by, id, a)
	})
}

// AddWithAccess adds a person with their roles and user names, or adds nobody.
func (s *Store) AddWithAccess(ctx context.Context, by *Person, d Details, a Access) (added *Person, err error) {
	err = s.change(ctx, func(s *Store) error {
		if added, err = s.Add(ctx, by, d); err != nil {
			return err
		}
		if err = s.SetAccess(ctx, by, added.ID, a); err != nil {
			return err
		}
		added, err = s.Person(ctx, added.ID)
		return err
	})
	return added, err
}
