package allocation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/usage"
)

// Newcomer is someone to add to a project.
type Newcomer struct {
	// User is a scheduler user name, and Account a login or e-mail address of the portal. Give one of the two.
	User, Account string
	// Typed says that a person wrote User, who may have written something else there, such as a surname or TBD.
	Typed bool
	Role  access.Role
	// Joined left zero makes them a member from the start. Left is only for the record of someone who has gone.
	Joined, Left usage.Day
}

// AddMember puts someone into a project. Only an admin adds a PI.
func (s *Store) AddMember(ctx context.Context, by *account.Person, p Project, n Newcomer, reason string) error {
	return s.Edit(ctx, by, p, func(s *Store, _ Project) error {
		m, err := s.identify(ctx, p, n)
		if err != nil {
			return err
		}
		all, err := s.Members(ctx, access.Operator(), p)
		if err != nil {
			return err
		}
		if at := slices.IndexFunc(all, func(other Member) bool { return other.Current() && other.is(m) }); at >= 0 && m.Current() {
			return errcode.Refuse(n.field(), "this project already has %s as a %s", m.Label(), all[at].Role)
		}
		return s.admit(ctx, by, p, m, reason)
	})
}

// Join is AddMember for a caller that needs the new member.
func (s *Store) Join(ctx context.Context, by *account.Person, p Project, n Newcomer, reason string) (added Member, err error) {
	err = s.Edit(ctx, by, p, func(s *Store, _ Project) error {
		if err := s.AddMember(ctx, by, p, n, reason); err != nil {
			return err
		}
		// The site's lock is still held, so the newest member is this one.
		all, err := s.Members(ctx, access.Operator(), p)
		if err == nil {
			added = slices.MaxFunc(all, func(a, b Member) int { return cmp.Compare(a.ID, b.ID) })
		}
		return err
	})
	return added, err
}

func (n Newcomer) field() Field {
	if strings.TrimSpace(n.Account) != "" {
		return FieldAccount
	}
	return FieldUser
}

func (s *Store) identify(ctx context.Context, p Project, n Newcomer) (m Member, err error) {
	m = Member{Role: n.Role, Joined: n.Joined, Left: n.Left}
	if n.field() == FieldUser {
		m.AddedAs, err = cleanName(FieldUser, "scheduler user name", n.User)
		if err == nil && n.Typed {
			err = s.checkTypedUser(ctx, p.Site, m.AddedAs)
		}
		if err != nil {
			return m, err
		}
		return s.withHolder(ctx, p.Site, m)
	}
	if strings.TrimSpace(n.User) != "" {
		return m, errcode.Refuse(FieldAccount, "give a scheduler user name or an account, and not both")
	}
	person, err := s.people.Find(ctx, n.Account)
	if errors.Is(err, errcode.ErrNotFound) {
		return m, errcode.Refuse(FieldAccount, "nobody has the account %s; give their scheduler user name, or have an admin invite them first", job.Quote(n.Account))
	} else if err != nil {
		return m, err
	}
	m.PersonID, m.Name = person.ID, person.Name
	return m.named(p.Site, person.Names), nil
}

// withHolder finds the person whom a member's user name stands for: its latest holder or, for a stay that is over, its holder then.
func (s *Store) withHolder(ctx context.Context, siteID string, m Member) (Member, error) {
	id, err := s.q.HolderOfUserName(ctx, db.HolderOfUserNameParams{SiteID: siteID, UserName: m.AddedAs, Day: m.Left.SQLDate()})
	if errors.Is(err, pgx.ErrNoRows) {
		return m.named(siteID, nil), nil
	} else if err != nil {
		return m, err
	}
	person, err := s.people.Person(ctx, id)
	if err != nil {
		return m, err
	}
	m.PersonID, m.Name = person.ID, person.Name
	return m.named(siteID, person.Names), nil
}

func (s *Store) admit(ctx context.Context, by *account.Person, p Project, m Member, reason string) error {
	if err := s.checkMember(by, p, m); err != nil {
		return err
	}
	// A name that was given up may mean its last holder or its next, and the wrong one must not get in.
	if m.byFormerName() {
		return errcode.Refuse(FieldUser, "%s is a former user name of %s, and nobody has it now; "+
			"add them by their present name or their account, or have an admin give the name to its new holder first", m.AddedAs, m.Name)
	}
	row := db.InsertProjectMemberParams{
		ProjectID: p.ID, UserName: m.AddedAs, PersonID: m.PersonID, Role: string(m.Role), FirstDay: m.Joined.SQLDate(), LastDay: m.Left.SQLDate(),
	}
	if err := s.q.InsertProjectMember(ctx, row); err != nil {
		return err
	}
	summary := fmt.Sprintf("Added %s as a %s%s", m.Label(), m.Role, m.stay())
	return s.record(ctx, by, p, audit.Event{Person: m.PersonID, Kind: "project.member_added", Summary: summary, Reason: reason})
}

func (m Member) byFormerName() bool { return m.Current() && m.AddedAs != "" && m.AddedAs != m.User }

func (m Member) stay() (words string) {
	if m.Joined != 0 {
		words = " from " + Date(m.Joined)
	}
	if m.Left != 0 {
		words += " until " + Date(m.Left)
	}
	return words
}

func (s *Store) checkMember(by *account.Person, p Project, m Member) error {
	switch today := s.Today(p); {
	case m.Role.Rank() < 0:
		return errcode.Refuse(FieldRole, "%s is not member, manager or PI", job.Quote(string(m.Role)))
	case !p.Rights(access.Viewer{Person: by}).Assign(m.Role):
		return errcode.Forbid("only an admin can add, change or remove a PI")
	case max(m.Joined, m.Left) > today:
		return errcode.Refuse(FieldJoined, "%s is still to come, and members join and leave today or earlier", Date(max(m.Joined, m.Left)))
	case m.Left != 0 && m.Left < m.Joined:
		return errcode.Refuse(FieldJoined, "they cannot leave on %s, before they join on %s", Date(m.Left), Date(m.Joined))
	case m.Joined != 0:
		return checkDay(FieldJoined, m.Joined)
	}
	return nil
}

// ChangeMember sets a current member's role and first day.
func (s *Store) ChangeMember(ctx context.Context, by *account.Person, p Project, id int64, role access.Role, joined usage.Day, reason string) error {
	return s.updateMember(ctx, by, p, id, func(m *Member) audit.Event {
		was := m.Role.String() + m.stay()
		m.Role, m.Joined = role, joined
		return audit.Event{Kind: "project.member_changed", Summary: fmt.Sprintf("Made %s a %s%s (was: %s)", m.Label(), role, m.stay(), was), Reason: reason}
	})
}

// RemoveMember ends a member's access at once. Today is their last day, and what they spent stays under their name.
func (s *Store) RemoveMember(ctx context.Context, by *account.Person, p Project, id int64, reason string) error {
	return s.updateMember(ctx, by, p, id, func(m *Member) audit.Event {
		m.Left = max(s.Today(p), m.Joined)
		return audit.Event{Kind: "project.member_removed", Summary: fmt.Sprintf("Removed the %s %s", m.Role, m.Label()), Reason: reason}
	})
}

func (s *Store) updateMember(ctx context.Context, by *account.Person, p Project, id int64, edit func(*Member) audit.Event) error {
	return s.Edit(ctx, by, p, func(s *Store, _ Project) error {
		was, err := s.Member(ctx, access.Operator(), p, id)
		if err != nil {
			return err
		}
		m := was
		event := edit(&m)
		switch {
		case m.Current() == was.Current() && m.Role == was.Role && m.Joined == was.Joined:
			return nil
		case !was.Current():
			return errcode.Refuse("", "the member %s has left the project; add them again instead", m.Label())
		}
		for _, version := range [...]Member{was, m} {
			if err := s.checkMember(by, p, version); err != nil {
				return err
			}
		}
		row := db.UpdateProjectMemberParams{ID: id, Role: string(m.Role), FirstDay: m.Joined.SQLDate(), LastDay: m.Left.SQLDate()}
		if err := s.q.UpdateProjectMember(ctx, row); err != nil {
			return err
		}
		return s.record(ctx, by, p, event)
	})
}
