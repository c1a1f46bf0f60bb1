// Package access turns a person's roles into what they may see and do. Every read of projects, runs and live jobs takes its Viewer.
package access

import (
	"slices"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/errcode"
)

// Role is what someone is in a project. It is empty for one who is nothing in it.
type Role string

// The roles.
const (
	Member  Role = "member"
	Manager Role = "manager"
	PI      Role = "pi"
)

// Rank rises with what a role may do, and is -1 for what is no role.
func (r Role) Rank() int { return slices.Index([]Role{Member, Manager, PI}, r) }

// String is the role's name in a sentence.
func (r Role) String() string {
	if r == PI {
		return "PI"
	}
	return string(r)
}

// Rights are what one person may see and do at a site, or in one of its projects. The zero value allows nothing.
type Rights struct {
	// Role is empty for an admin or a finance reader who is not in the project. It decides nothing that they may see or do.
	Role Role
	// User is what their runs are counted under, which is their name in the site's scheduler while they have one.
	// It is empty if they never had one, and then no run is theirs. Names says which runs are.
	User  string
	Names account.HeldNames

	// SeeProject covers its balances, periods and blocks.
	SeeProject bool
	// SeeAll covers every member's jobs, and the project's members, requests, statements and history.
	SeeAll bool
	// SeeSite covers every project and job of the site, and what its scheduler says in free text. Admins and the finance role have it.
	SeeSite bool
	// Lead covers changes to members, caps and alerts, and asking for awards.
	Lead bool
	// Represent is Lead in the project's own name, which an admin lacks. It covers taking back another's request.
	Represent bool
	// Administer covers changes to projects, awards and the ledger, and deciding requests.
	Administer bool
}

func rightsOf(p *account.Person, siteID string, role Role) Rights {
	admin := p.Administers(siteID)
	seeSite := admin || slices.Contains(p.FinanceOf, siteID)
	names := p.Names.At(siteID)
	return Rights{
		Role:       role,
		User:       names.KnownAs(),
		Names:      names,
		SeeProject: seeSite || role != "",
		SeeAll:     seeSite || role == PI || role == Manager,
		SeeSite:    seeSite,
		Lead:       admin || role == PI,
		Represent:  role == PI,
		Administer: admin,
	}
}

// SeeRunsOf reports whether they see the jobs that a scheduler user name had on a day of the site's calendar.
func (r Rights) SeeRunsOf(user string, day time.Time) bool {
	return r.SeeAll || r.Names.Cover(user, day)
}

// SeeSpendOf reports whether they see what is counted under a user.
func (r Rights) SeeSpendOf(user string) bool { return r.SeeAll || r.User != "" && r.User == user }

// Assign reports whether they, who must also Lead, may add, change or remove a member with a role. Only an admin chooses a PI.
func (r Rights) Assign(role Role) bool { return r.Administer || role != PI }

// MustSeeProject refuses as if there were no such project, since its code is not for outsiders.
func (r Rights) MustSeeProject() error {
	if !r.SeeProject {
		return errcode.ErrNotFound
	}
	return nil
}

// MustSeeAll refuses anyone without SeeAll.
func (r Rights) MustSeeAll() error {
	if r.SeeProject && !r.SeeAll {
		return errcode.Forbid("this is for the project's PI and managers, and not for a %s", r.Role)
	}
	return r.MustSeeProject()
}

// MustLead refuses anyone without Lead.
func (r Rights) MustLead() error {
	if r.SeeProject && !r.Lead {
		return errcode.Forbid("only the project's PI or an admin can do that")
	}
	return r.MustSeeProject()
}

// ErrNotOfSite refuses what is about a whole site.
var ErrNotOfSite = errcode.Forbid("this is for the admins of the site and its finance readers, and for a service's token that serves it")

// MustSeeSite refuses anyone without SeeSite.
func (r Rights) MustSeeSite() error {
	if !r.SeeSite {
		return ErrNotOfSite
	}
	return nil
}

// MustAdminister refuses anyone without Administer.
func (r Rights) MustAdminister() error {
	if !r.Administer {
		return errcode.Forbid("only an admin of the site can do that")
	}
	return nil
}
