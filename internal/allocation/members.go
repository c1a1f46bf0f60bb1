package allocation

import (
	"cmp"
	"context"
	"slices"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/errcode"
	"gpuportal/internal/usage"
)

// Member is one stay of one person in a project.
type Member struct {
	ID   int64
	Role access.Role
	// User is their name in the site's scheduler, and is empty for a person who has none.
	User string
	// PersonID and Name are zero until an account has that user name. From then on, the stay is that person's under any name.
	PersonID int64
	Name     string
	// AddedAs is the user name by which they were added, and is empty if that was by their account. Names says which runs are theirs.
	AddedAs string
	Names   account.HeldNames
	// Joined and Left are their first and last day. Joined is zero for a member from the start, and Left for a current one.
	Joined, Left usage.Day
}

// Current reports whether they are still in the project.
func (m Member) Current() bool { return m.Left == 0 }

// Label is their user name, or else their own name.
func (m Member) Label() string { return cmp.Or(m.User, m.Name) }

// KnownAs is what their runs are counted under in totals and caps. It is empty if they never had a user name.
func (m Member) KnownAs() string { return m.Names.KnownAs() }

// On reports whether a day is within the stay.
func (m Member) On(day usage.Day) bool { return m.Joined <= day && (m.Current() || day <= m.Left) }

// named fills in the names of a member's person, or else gives them the one that they were added as.
func (m Member) named(siteID string, held account.HeldNames) Member {
	m.Names = held.At(siteID)
	if m.PersonID == 0 {
		m.Names = account.OnlyName(siteID, m.AddedAs)
	}
	m.User = m.Names.Current()
	return m
}

func (m Member) is(other Member) bool {
	return m.User != "" && m.User == other.User || m.PersonID != 0 && m.PersonID == other.PersonID
}

// Members is everyone who is or was in a project: PIs, then managers, then the rest.
type Members []Member

// Had reports whether the holder of a user name was in the project on a day. The run of one who was not is charged all the same.
func (all Members) Had(user string, day usage.Day) bool {
	return slices.ContainsFunc(all, func(m Member) bool { return m.On(day) && m.Names.Cover(user, day.Time()) })
}

// KnownAs returns the stays of the one whose runs are counted under a user.
func (all Members) KnownAs(user string) Members {
	return slices.DeleteFunc(slices.Clone(all), func(m Member) bool { return user == "" || m.KnownAs() != user })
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
		m := Member{
			ID: row.ID, Role: access.Role(row.Role), PersonID: row.PersonID, Name: row.Name, AddedAs: row.AddedAs,
			Joined: usage.DayOfSQL(row.FirstDay), Left: usage.DayOfSQL(row.LastDay),
		}.named(p.Site, account.ReadHeldNames(row.HeldNames))
		if rights.SeeProject && rights.SeeSpendOf(m.KnownAs()) {
			all = append(all, m)
		}
	}
	slices.SortStableFunc(all, func(a, b Member) int { return cmp.Or(b.Role.Rank()-a.Role.Rank(), cmp.Compare(a.User, b.User)) })
	return all, err
}
