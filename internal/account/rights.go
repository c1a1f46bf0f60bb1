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

// AdministersPortal reports whether p is an admin of the whole portal, who adds sites and manages anyone. A nil p is a visitor.
func (p *Person) AdministersPortal() bool { return p != nil && p.PortalAdmin }

// Administers reports whether p is an admin of the site or of the portal. A nil p is a visitor.
func (p *Person) Administers(siteID string) bool {
	return p != nil && (p.PortalAdmin || slices.Contains(p.AdminOf, siteID))
}

// IsAdmin reports whether p is an admin of any site or of the portal. A nil p is a visitor.
func (p *Person) IsAdmin() bool { return p != nil && (p.PortalAdmin || len(p.AdminOf) > 0) }

// ErrNotAdmin refuses someone what belongs to another site. It is an errcode.ErrNotFound, so a page does not say that the site exists.
var ErrNotAdmin = fmt.Errorf("%w among the sites that they administer", errcode.ErrNotFound)
