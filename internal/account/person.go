// Package account holds people, how they sign in, their API tokens, and who may change what.
package account

import (
	"time"

	"gpuportal/internal/audit"
	"gpuportal/internal/postgres/db"
)

// Person is someone known to the portal. One that a session or token gave is shared, and must not be changed.
type Person struct {
	ID int64
	Details
	PortalAdmin bool
	// AdminOf lists the sites that they were made an admin of.
	AdminOf []string
	// FinanceOf lists the sites where they have the finance role, which sees all spend and changes nothing.
	FinanceOf []string
	// SchedulerUsers holds the user name that they have now at each site, by the site's id. Names has the earlier ones too.
	SchedulerUsers map[string]string
	Names          HeldNames
	// OnCluster is set, and ID is zero, for someone who is known only because that site's hook vouches for their user name.
	OnCluster string

	Disabled, HasPassword, SingleSignOn bool
	// SignedInAt is zero until their first sign-in.
	SignedInAt time.Time

	addedBy int64
}

// Actor names p in the record of changes.
func (p *Person) Actor() audit.Actor { return audit.Actor{PersonID: p.ID, Name: p.Login} }

func personFrom(row db.PersonDetail) *Person {
	p := &Person{
		ID: row.ID, Details: Details{row.Login, row.Name, row.Email}, PortalAdmin: row.PortalAdmin, AdminOf: row.AdminSites,
		FinanceOf: row.FinanceSites, SchedulerUsers: make(map[string]string, len(row.UserSites)), Names: ReadHeldNames(row.HeldNames),
		Disabled: row.Disabled, HasPassword: row.HasPassword, SingleSignOn: row.SingleSignOn,
		SignedInAt: row.SignedInAt.Time, addedBy: row.AddedBy,
	}
	for _, siteID := range row.UserSites {
		p.SchedulerUsers[siteID] = p.Names.At(siteID).Current()
	}
	return p
}
