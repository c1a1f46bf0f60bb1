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

// Viewer returns a person with the projects that they are in now, by site and code. Being an admin adds none.
func (s *Store) Viewer(ctx context.Context, who *account.Person) (access.Viewer, error) {
	switch {
	case who != nil && who.OnCluster != "":
		return s.clusterViewer(ctx, *who)
	case who == nil || who.ID == 0:
		return access.Viewer{Person: who}, nil
	}
	rows, err := s.q.ListRolesOfPerson(ctx, who.ID)
	return viewerWith(who, rows), err
}

// clusterViewer gives a cluster's user the projects and runs of whoever has their name there, and no other right of that account.
func (s *Store) clusterViewer(ctx context.Context, who account.Person) (access.Viewer, error) {
	siteID, user := who.OnCluster, who.SchedulerUsers[who.OnCluster]
	holder, err := s.q.GetHolderOfUserName(ctx, db.GetHolderOfUserNameParams{SiteID: siteID, UserName: user})
	if err != nil {
		return access.Viewer{}, err
	}
	who.Names = account.ReadHeldNames(holder.HeldNames).At(siteID)
	if holder.PersonID == 0 {
		who.Names = account.HeldNames{{Site: siteID, User: user, KnownAs: holder.KnownAs, First: holder.FreeFrom.Time}}
	}
	rows, err := s.q.ListRolesOfUserName(ctx, db.ListRolesOfUserNameParams{SiteID: siteID, PersonID: holder.PersonID, UserName: user})
	return viewerWith(&who, job.Each(rows, func(row db.ListRolesOfUserNameRow) db.ListRolesOfPersonRow { return db.ListRolesOfPersonRow(row) })), err
}

func viewerWith(who *account.Person, rows []db.ListRolesOfPersonRow) access.Viewer {
	all := job.Each(rows, func(row db.ListRolesOfPersonRow) access.Membership {
		p := row.Project
		return access.Membership{Project: p.ID, Site: p.SiteID, Code: p.Code, Title: p.Title, Role: access.Role(row.Role)}
	})
	// Someone listed both by account and by user name has the higher role.
	slices.SortFunc(all, func(a, b access.Membership) int {
		return cmp.Or(cmp.Compare(a.Site, b.Site), cmp.Compare(a.Code, b.Code), b.Role.Rank()-a.Role.Rank())
	})
	all = slices.CompactFunc(all, func(a, b access.Membership) bool { return a.Project == b.Project })
	return access.Viewer{Person: who, Memberships: all}
}

// OwnProjects returns the projects of a viewer's memberships, in the same order.
func OwnProjects(v access.Viewer) []Project {
	return job.Each(v.Memberships, func(m access.Membership) Project {
		return Project{ID: m.Project, Site: m.Site, Code: m.Code, Title: m.Title}
	})
}

// Rights returns what a viewer may see of the project, and do to it.
func (p Project) Rights(v access.Viewer) access.Rights { return v.In(p.Site, p.ID) }
