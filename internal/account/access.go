package account

import (
	"context"
	"maps"
	"slices"
)

// Access is a set of changes to a person's roles and scheduler user names. What it leaves out stays as it is.
type Access struct {
	PortalAdmin *bool
	// SiteAdmin and SchedulerUsers go by the site's id.
	SiteAdmin      map[string]bool
	SchedulerUsers map[string]string
	Reason         string
}

// SetAccess makes all the changes or none.
func (s *Store) SetAccess(ctx context.Context, by *Person, id int64, a Access) error {
	return s.change(ctx, func(s *Store) error {
		for _, siteID := range slices.Sorted(maps.Keys(a.SchedulerUsers)) {
			if err := s.SetSchedulerUser(ctx, by, id, siteID, a.SchedulerUsers[siteID], a.Reason); err != nil {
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
