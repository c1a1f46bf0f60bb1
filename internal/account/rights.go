package account

import (
	"fmt"
	"slices"

	"gpuportal/internal/errcode"
)

// Operator stands for whoever runs a command on the server, and for background work. They hold the database, and so may do anything.
func Operator() *Person { return serviceAdmin("command line", "") }

// serviceAdmin is an admin with no account, whom the audit record shows under a name. An empty site makes an admin of the portal.
func serviceAdmin(name, siteID string) *Person {
	if siteID == "" {
		return &Person{Details: Details{Login: name}, PortalAdmin: true}
	}
	return &Person{Details: Details{Login: name}, AdminOf: []string{siteID}}
}

// Administers reports whether p is an admin of the site or of the portal. A nil p is a visitor.
func (p *Person) Administers(siteID string) bool {
	return p != nil && (p.PortalAdmin || slices.Contains(p.AdminOf, siteID))
}

// IsAdmin reports whether p is an admin of any site or of the portal. A nil p is a visitor.
func (p *Person) IsAdmin() bool { return p != nil && (p.PortalAdmin || len(p.AdminOf) > 0) }

// ErrNotAdmin refuses someone what belongs to another site. It is an errcode.ErrNotFound, so a page does not say that the site exists.
var ErrNotAdmin = fmt.Errorf("%w among the sites that they administer", errcode.ErrNotFound)

// Rights are what a person's roles allow, whatever the site. Stores check them, and pages offer only what they allow.
type Rights struct {
	// OpenAdminPages covers the lists of people, sites and changes.
	OpenAdminPages bool
	AddPeople      bool
	// ManageAnyone covers the accounts and roles of other admins, and of other sites' people.
	ManageAnyone bool
	// AddSites covers hiding them too.
	AddSites bool
}

// Can returns p's rights. A nil p is a visitor, who has none.
func (p *Person) Can() Rights {
	portal := p != nil && p.PortalAdmin
	return Rights{OpenAdminPages: p.IsAdmin(), AddPeople: p.IsAdmin(), ManageAnyone: portal, AddSites: portal}
}

// SiteRights are what a person's roles allow at one site, apart from its projects and jobs.
type SiteRights struct {
	// EditPolicy covers the site's draft, revisions, drift, replays and re-pricings.
	EditPolicy        bool
	ReadChanges       bool
	SetSchedulerUsers bool
	ManageTokens      bool
}

// CanAt returns p's rights at a site. An empty id asks for those that they have at every site.
func (p *Person) CanAt(siteID string) SiteRights {
	admin := p.Administers(siteID)
	return SiteRights{EditPolicy: admin, ReadChanges: admin, SetSchedulerUsers: admin, ManageTokens: admin}
}

// auditSites returns the sites whose changes p may read. It is nil for one who may read all, and those of no site too.
func (p *Person) auditSites() []string {
	if p.PortalAdmin {
		return nil
	}
	return p.AdminOf
}
