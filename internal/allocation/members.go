package allocation

import (
	"cmp"
	"context"
	"slices"

	"gpuportal/internal/access"
	"gpuportal/internal/errcode"
	"gpuportal/internal/usage"
)

// Member is one stay of one person in a project.
type Member struct {
	ID   int64
	Role access.Role
	// User is their name in the site's scheduler, and is empty for a person who has none.
	User string
	// PersonID and Name are zero until an account has that user name.
	PersonID int64
	Name     string
	// Joined and Left are their first and last day. Joined is zero for a member from the start, and Left for a current one.
	Joined, Left usage.Day
}

// Current reports whether they are still in the project.
func (m Member) Current() bool { return m.Left == 0 }

// Label is their user name, or else their own name.
func (m Member) Label() string { return cmp.Or(m.User, m.Name) }

func (m Member) is(other Member) bool {
	return m.User != "" && m.User == other.User || m.PersonID != 0 && m.PersonID == other.PersonID
}

// Members is everyone who is or was in a project: PIs, then managers, then the rest.
type Members []Member

// Had reports whether a scheduler user was in the project on a day. The run of one who was not is charged all the same.
func (all Members) Had(user string, day usage.Day) bool {
	return user != "" && slices.ContainsFunc(all, func(m Member) bool {
		return m.User == user && m.Joined <= day && (m.Current() || day <= m.Left)
	})
}

// Current returns those who have not left.
func (all Members) Current() Members {
	return slices.DeleteFunc(slices.Clone(all), func(m Member) bool { return !m.Current() })
}

// Former returns the stays that have ended.
func (all Members) Former() Members { return slices.DeleteFunc(slices.Clone(all), Member.Current) }

// Members returns a project's members, past and present, to those who see all of it.
func (s *Store) Members(ctx context.Context, v access.Viewer, p Project) (Members, error) {
	if err := p.Rights(v).MustSeeAll(); err != nil {
		return nil, err
	}
	return s.Stays(ctx, v, p)
}

// Member returns one of Members.
func (s *Store) Member(ctx context.Context, v access.Viewer, p Project, id int64) (Member, error) {
	all, err := s.Members(ctx, v, p)
	return first(all, err, func(m Member) bool { return m.ID == id }, errcode.ErrNotFound)
}

// Stays is Members for anyone, of those whose runs they see. It tells whether such a run was a member's.
func (s *Store) Stays(ctx context.Context, v access.Viewer, p Project) (Members, error) {
	rows, err := s.q.ListProjectMembers(ctx, p.ID)
	rights := p.Rights(v)
	var all Members
	for _, row := range rows {
		if rights.SeeProject && rights.SeeRunsOf(row.UserName) {
			all = append(all, Member{
				ID: row.ID, Role: access.Role(row.Role), User: row.UserName, PersonID: row.PersonID, Name: row.Name,
				Joined: usage.DayOfSQL(row.FirstDay), Left: usage.DayOfSQL(row.LastDay),
			})
		}
	}
	return all, err
}
