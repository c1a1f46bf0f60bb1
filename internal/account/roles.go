package account

import (
	"context"
	"slices"

	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/internal/postgres/db"
)

// checkManages returns an *errcode.Error unless by may change p's account. Whoever can do that can also sign in as p,
// so a site's admin is kept to people through whom they would reach nothing new.
func (s *Store) checkManages(ctx context.Context, by, p *Person) error {
	switch {
	case !by.IsAdmin():
		return errcode.Forbid("only an admin can change an account")
	case by.AdministersPortal():
		return nil
	case p.IsAdmin():
		return errcode.Forbid("only an admin of the portal can change an admin's account")
	case p.SingleSignOn:
		return errcode.Forbid("only an admin of the portal can change an account that uses single sign-on")
	}
	sites, err := s.q.SitesOfPerson(ctx, p.ID)
	if err != nil {
		return err
	}
	elsewhere := slices.ContainsFunc(sites, func(siteID string) bool { return !by.Administers(siteID) })
	if elsewhere || len(sites) == 0 && p.addedBy != by.ID {
		return errcode.Forbid("only an admin of the portal can change this account, because %s does not belong to your sites alone", p.Login)
	}
	return nil
}

// manage is edit for a change that only one who manages the account may make.
func (s *Store) manage(ctx context.Context, by *Person, id int64, fn func(*Store, *Person) error) error {
	return s.edit(ctx, id, func(s *Store, p *Person) error {
		if err := s.checkManages(ctx, by, p); err != nil {
			return err
		}
		return fn(s, p)
	})
}

// SetPortalAdmin gives or takes the role of admin of the whole portal.
func (s *Store) SetPortalAdmin(ctx context.Context, by *Person, id int64, admin bool, reason string) error {
	if !by.AdministersPortal() {
		return errcode.Forbid("only an admin of the portal can give or take that role")
	}
	return s.edit(ctx, id, func(s *Store, p *Person) error {
		if p.PortalAdmin == admin {
			return nil
		}
		if err := s.checkNotLastAdmin(ctx, p); err != nil {
			return err
		}
		if err := s.q.SetPortalAdmin(ctx, db.SetPortalAdminParams{ID: id, PortalAdmin: admin}); err != nil {
			return err
		}
		return s.finishRoleChange(ctx, by, p, role{name: "an admin of the portal"}, admin, reason)
	})
}

// SetSiteAdmin gives or takes the role of admin of one site.
func (s *Store) SetSiteAdmin(ctx context.Context, by *Person, id int64, siteID string, admin bool, reason string) error {
	if !by.Administers(siteID) {
		return errcode.Forbid("only an admin of that site can give or take that role")
	}
	return s.edit(ctx, id, func(s *Store, p *Person) error {
		err := s.checkSite(ctx, siteID)
		switch {
		case err != nil || slices.Contains(p.AdminOf, siteID) == admin:
			return err
		case admin:
			err = s.q.AddSiteAdmin(ctx, db.AddSiteAdminParams{PersonID: id, SiteID: siteID})
		case by.AdministersPortal() || by.ID == id:
			err = s.q.RemoveSiteAdmin(ctx, db.RemoveSiteAdminParams{PersonID: id, SiteID: siteID})
		default:
			// Taking the role would open the account to whoever took it.
			err = errcode.Forbid("only an admin of the portal can take the role from another admin")
		}
		if err != nil {
			return err
		}
		return s.finishRoleChange(ctx, by, p, role{siteID, "an admin of " + siteID}, admin, reason)
	})
}

// SetFinance gives or takes the finance role at one site.
func (s *Store) SetFinance(ctx context.Context, by *Person, id int64, siteID string, finance bool, reason string) error {
	if !by.Administers(siteID) {
		return errcode.Forbid("only an admin of that site can give or take that role")
	}
	return s.edit(ctx, id, func(s *Store, p *Person) error {
		err := s.checkSite(ctx, siteID)
		switch {
		case err != nil || slices.Contains(p.FinanceOf, siteID) == finance:
			return err
		case finance:
			err = s.q.AddSiteFinance(ctx, db.AddSiteFinanceParams{PersonID: id, SiteID: siteID})
		default:
			err = s.q.RemoveSiteFinance(ctx, db.RemoveSiteFinanceParams{PersonID: id, SiteID: siteID})
		}
		if err != nil {
			return err
		}
		return s.finishRoleChange(ctx, by, p, role{siteID, "a finance reader of " + siteID}, finance, reason)
	})
}

// role is one as the record names it. Its site is empty for a role in the whole portal.
type role struct{ site, name string }

func (s *Store) finishRoleChange(ctx context.Context, by, p *Person, r role, given bool, reason string) error {
	event := audit.Event{Site: r.site, Person: p.ID, Kind: "role.taken", Summary: "Removed " + p.Login + " as " + r.name, Reason: reason}
	if given {
		event.Kind, event.Summary = "role.given", "Made "+p.Login+" "+r.name
		if err := s.q.DeleteSiteAdminsLinks(ctx, p.ID); err != nil {
			return err
		}
	}
	return s.record(ctx, by, event)
}

func (s *Store) checkNotLastAdmin(ctx context.Context, p *Person) error {
	if !p.PortalAdmin || p.Disabled {
		return nil
	}
	another, err := s.q.OtherPortalAdminCanSignIn(ctx, p.ID)
	if err == nil && !another {
		return errcode.Refuse("", "no other admin of the portal can sign in, so %s must stay one", p.Login)
	}
	return err
}
