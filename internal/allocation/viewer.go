package allocation

import (
	"cmp"
	"context"
	"slices"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
)

// Membership is a project that someone is in now.
type Membership struct {
	Project Project
	Role    access.Role
}

// Memberships returns the projects that a person is in, by site and code. Being an admin adds none.
func (s *Store) Memberships(ctx context.Context, who *account.Person) ([]Membership, error) {
	if who == nil || who.ID == 0 {
		return nil, nil
	}
	rows, err := s.q.ListRolesOfPerson(ctx, who.ID)
	all := job.Each(rows, func(row db.ListRolesOfPersonRow) Membership {
		return Membership{projectFrom(row.Project), access.Role(row.Role)}
	})
	// Someone listed both by account and by user name has the higher role.
	slices.SortFunc(all, func(a, b Membership) int {
		return cmp.Or(cmp.Compare(a.Project.Site, b.Project.Site), cmp.Compare(a.Project.Code, b.Project.Code), b.Role.Rank()-a.Role.Rank())
	})
	return slices.CompactFunc(all, func(a, b Membership) bool { return a.Project.ID == b.Project.ID }), err
}

// Viewer returns a person with the projects that they are in now. It is read once for each request.
func (s *Store) Viewer(ctx context.Context, who *account.Person) (access.Viewer, error) {
	memberships, err := s.Memberships(ctx, who)
	v := access.Viewer{Person: who}
	for _, m := range memberships {
		v.Memberships = append(v.Memberships, access.Membership{Project: m.Project.ID, Site: m.Project.Site, Code: m.Project.Code, Role: m.Role})
	}
	return v, err
}

// Rights returns what a viewer may see of the project, and do to it.
func (p Project) Rights(v access.Viewer) access.Rights { return v.In(p.Site, p.ID) }
