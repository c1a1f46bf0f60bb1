package access

import (
	"gpuportal/internal/account"
	"gpuportal/internal/errcode"
)

// Membership is a person's role in one project.
type Membership struct {
	Project           int64
	Site, Code, Title string
	Role              Role
}

// Viewer is whoever asks. The zero value is a visitor, who has no rights.
type Viewer struct {
	// Person is nil for a visitor.
	Person      *account.Person
	Memberships []Membership
}

// Operator is the viewer of commands and background work, and of a change that has checked its own rights.
func Operator() Viewer { return Viewer{Person: account.Operator()} }

// At returns their rights at a site, outside any project.
func (v Viewer) At(siteID string) Rights {
	return v.where(siteID, func(Membership) bool { return false })
}

// Everywhere returns the rights that they have at every site, present and future.
func (v Viewer) Everywhere() Rights { return v.At("") }

// In returns their rights in a project.
func (v Viewer) In(siteID string, project int64) Rights {
	return v.where(siteID, func(m Membership) bool { return m.Project == project })
}

// Under returns their rights to the jobs that carry a code, whether or not a project has it.
func (v Viewer) Under(siteID, code string) Rights {
	return v.where(siteID, func(m Membership) bool { return m.Code == code })
}

func (v Viewer) where(siteID string, matches func(Membership) bool) Rights {
	if v.Person == nil {
		return Rights{}
	}
	var role Role
	for _, m := range v.Memberships {
		if m.Site == siteID && matches(m) {
			role = m.Role
		}
	}
	return rightsOf(v.Person, siteID, role)
}

// Codes lists the projects that they are in at a site.
func (v Viewer) Codes(siteID string) []string {
	var codes []string
	for _, m := range v.Memberships {
		if m.Site == siteID {
			codes = append(codes, m.Code)
		}
	}
	return codes
}

// OpensAdminPages reports whether some site's admin pages are theirs to see.
func (v Viewer) OpensAdminPages() bool { return v.Person.IsAdmin() }

// SeesSomeSite reports whether they see all of some site's spend, as an admin or in the finance role.
func (v Viewer) SeesSomeSite() bool {
	return v.Person.IsAdmin() || v.Person != nil && len(v.Person.FinanceOf) > 0
}

// OnlyReads reports whether the finance role is all that they have. Such a person does not even ask for a project.
func (v Viewer) OnlyReads() bool {
	return v.SeesSomeSite() && !v.Person.IsAdmin() && len(v.Person.SchedulerUsers) == 0 && len(v.Memberships) == 0
}

// ErrOnlyReads refuses a change to someone for whom OnlyReads holds.
var ErrOnlyReads = errcode.Forbid("the finance role changes nothing; to ask for a project, have an admin set your scheduler user name")
