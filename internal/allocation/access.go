package allocation

import (
	"cmp"
	"context"
	"slices"

	"gpuportal/internal/account"
	"gpuportal/internal/errcode"
	"gpuportal/internal/postgres"
)

// Role is what someone is in a project. It is empty for one who is nothing in it.
type Role string

// The roles.
const (
	RoleMember  Role = "member"
	RoleManager Role = "manager"
	RolePI      Role = "pi"
)

// rank is -1 for what is no role.
func (r Role) rank() int { return slices.Index([]Role{RoleMember, RoleManager, RolePI}, r) }

// String is the role's name in a sentence.
func (r Role) String() string {
	if r == RolePI {
		return "PI"
	}
	return string(r)
}

// Access is what one person may see of one project, and do to it.
type Access struct {
	// Role is empty for an admin who is not in the project.
	Role  Role
	Admin bool
	// User is their name in the site's scheduler. It is empty if they have none, and then no run is theirs.
	User string
}

// SeesAll reports whether they see every member's jobs, and the project's history.
func (a Access) SeesAll() bool { return a.Admin || a.Role == RolePI || a.Role == RoleManager }

// SeesRunsOf reports whether they see the project's jobs of one scheduler user.
func (a Access) SeesRunsOf(user string) bool { return a.SeesAll() || a.User != "" && a.User == user }

// Leads reports whether they may change members and caps, and ask for awards.
func (a Access) Leads() bool { return a.Admin || a.Role == RolePI }

// Membership is a project that someone is in now.
type Membership struct {
	Project Project
	Role    Role
}

// Memberships returns the projects that a person is in, by site and code. Being an admin adds none.
func (s *Store) Memberships(ctx context.Context, who *account.Person) ([]Membership, error) {
	if who == nil {
		return nil, nil
	}
	rows, err := s.q.ListRolesOfPerson(ctx, who.ID)
	all := make([]Membership, len(rows))
	for i, row := range rows {
		all[i] = Membership{projectFrom(row.Project), Role(row.Role)}
	}
	// Someone listed both by account and by user name has the higher role.
	slices.SortFunc(all, func(a, b Membership) int {
		return cmp.Or(cmp.Compare(a.Project.Site, b.Project.Site), cmp.Compare(a.Project.Code, b.Project.Code), b.Role.rank()-a.Role.rank())
	})
	return slices.CompactFunc(all, func(a, b Membership) bool { return a.Project.ID == b.Project.ID }), err
}

// Open returns a project for a person who may know of it, and errcode.ErrNotFound for anyone else.
func (s *Store) Open(ctx context.Context, who *account.Person, id int64) (Project, Access, error) {
	memberships, err := s.Memberships(ctx, who)
	if err != nil {
		return Project{}, Access{}, err
	}
	row, err := s.q.GetProject(ctx, id)
	if err != nil {
		return Project{}, Access{}, postgres.OrNotFound(err)
	}
	access := Access{Admin: who.Administers(row.SiteID)}
	if at := slices.IndexFunc(memberships, func(m Membership) bool { return m.Project.ID == id }); at >= 0 {
		access.Role = memberships[at].Role
	} else if !access.Admin {
		return Project{}, Access{}, errcode.ErrNotFound
	}
	access.User = who.SchedulerUsers[row.SiteID]
	return projectFrom(row), access, nil
}
