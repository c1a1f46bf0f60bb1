package account

import (
	"context"
	"errors"
	"slices"

	"gpuportal/internal/errcode"
)

// The logins of the demo's people, which are also their scheduler user names at every site. Finance runs no jobs, and has none.
const (
	DemoUser    = "demo-user"
	DemoPI      = "demo-pi"
	DemoAdmin   = "demo-admin"
	DemoFinance = "demo-finance"
)

var demoPeople = []Details{
	{Login: DemoUser, Name: "Demo user"}, {Login: DemoPI, Name: "Demo PI"}, {Login: DemoAdmin, Name: "Demo admin"},
	{Login: DemoFinance, Name: "Demo finance officer"},
}

// Claim marks a new database as a demo's or a real portal's for good, and refuses one of the other kind.
func (s *Store) Claim(ctx context.Context, demo bool) error {
	return s.change(ctx, func(s *Store) error {
		if err := s.q.ClaimInstallation(ctx, demo); err != nil {
			return err
		}
		isDemo, err := s.q.InstallationIsDemo(ctx)
		switch {
		case err != nil || isDemo == demo:
			return err
		case demo:
			return errors.New("this database holds real data or belongs to a real portal, and the demo would let anyone in as an admin; " +
				"give the demo a database of its own with --data or DATABASE_URL")
		default:
			return errors.New("this database belongs to the demo, where anyone could be an admin; " +
				"add --demo, or give the real portal a database of its own with --data or DATABASE_URL")
		}
	})
}

// AddDemoPeople claims the database for the demo and creates its people, or restores their way in.
// The sites must be loaded first.
func (s *Store) AddDemoPeople(ctx context.Context) error {
	return s.change(ctx, func(s *Store) error {
		if err := s.Claim(ctx, true); err != nil {
			return err
		}
		for _, d := range demoPeople {
			if err := s.addDemoPerson(ctx, d); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Store) addDemoPerson(ctx context.Context, d Details) error {
	by := serviceAdmin("the demo", "")
	p, err := s.Find(ctx, d.Login)
	if errors.Is(err, errcode.ErrNotFound) {
		p, err = s.Add(ctx, by, d)
	}
	if err != nil {
		return err
	}
	sites, err := s.q.KnownSiteIDs(ctx)
	if err != nil {
		return err
	}
	for _, siteID := range sites {
		if d.Login == DemoFinance {
			err = s.SetFinance(ctx, by, p.ID, siteID, true, "")
		} else if _, err = s.BySchedulerUser(ctx, siteID, d.Login); errors.Is(err, errcode.ErrNotFound) {
			// Someone trying the demo may have given the name away, which must not stop it from starting.
			err = s.changeName(ctx, p, nameChange{site: siteID, user: d.Login})
		}
		if err != nil {
			return err
		}
	}
	if err := s.SetDisabled(ctx, by, p.ID, false, ""); err != nil || d.Login != DemoAdmin {
		return err
	}
	return s.SetPortalAdmin(ctx, by, p.ID, true, "")
}

// DemoPerson returns one of the demo's people for a sign-in with no password. In a real database it finds nobody.
func (s *Store) DemoPerson(ctx context.Context, login string) (*Person, error) {
	isDemo, err := s.q.InstallationIsDemo(ctx)
	if err != nil {
		return nil, err
	}
	if !isDemo || !slices.ContainsFunc(demoPeople, func(d Details) bool { return d.Login == login }) {
		return nil, errcode.ErrNotFound
	}
	p, err := s.Find(ctx, login)
	if err == nil && p.Disabled {
		return nil, errcode.Forbid("the account %s has been disabled; enable them as %s, or restart the demo", login, DemoAdmin)
	}
	return p, err
}
