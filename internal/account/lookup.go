package account

import (
	"context"
	"strings"

	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
)

// Person finds a person by id. Like every look-up of one person, it finds the disabled too, or returns errcode.ErrNotFound.
func (s *Store) Person(ctx context.Context, id int64) (*Person, error) {
	people, err := s.People(ctx, []int64{id})
	if err != nil {
		return nil, err
	}
	if len(people) == 0 {
		return nil, errcode.ErrNotFound
	}
	return people[0], nil
}

// People returns those of the ids that exist, in order of login.
func (s *Store) People(ctx context.Context, ids []int64) ([]*Person, error) {
	return allFound(s.q.PeopleByID(ctx, ids))
}

// Find finds a person by login or e-mail address, in any case.
func (s *Store) Find(ctx context.Context, loginOrEmail string) (*Person, error) {
	switch text := strings.TrimSpace(loginOrEmail); {
	case !audit.IsLine(text):
		return nil, errcode.ErrNotFound
	case strings.Contains(text, "@"):
		return found(s.q.PersonByEmail(ctx, text))
	default:
		return found(s.q.PersonByLogin(ctx, foldLogin(text)))
	}
}

// BySchedulerUser finds the person whose runs a site records under a user name.
func (s *Store) BySchedulerUser(ctx context.Context, siteID, userName string) (*Person, error) {
	if !audit.IsLine(siteID) || !audit.IsLine(userName) {
		return nil, errcode.ErrNotFound
	}
	return found(s.q.PersonBySchedulerUser(ctx, db.PersonBySchedulerUserParams{SiteID: siteID, UserName: userName}))
}

// Filter chooses people. A field left zero chooses all.
type Filter struct {
	// Search is part of a login, name, e-mail address or scheduler user name.
	Search string
	// Site chooses those with a scheduler user name there.
	Site string
	// AdminsOf chooses the admins of a site and of the portal who are not disabled.
	AdminsOf string
	// After is the last login of the page before, and Most the size of a page.
	After string
	Most  int
}

// List returns people in order of login.
func (s *Store) List(ctx context.Context, f Filter) ([]*Person, error) {
	search := strings.TrimSpace(f.Search)
	if !audit.IsLine(search) || !audit.IsLine(f.Site) || !audit.IsLine(f.AdminsOf) || !audit.IsLine(f.After) {
		return nil, nil
	}
	return allFound(s.q.ListPeople(ctx, db.ListPeopleParams{
		After: f.After, Search: search, SiteID: f.Site, AdminsOf: f.AdminsOf, Most: f.Most,
	}))
}

func found(row db.PersonDetail, err error) (*Person, error) {
	if err != nil {
		return nil, postgres.OrNotFound(err)
	}
	return personFrom(row), nil
}

func allFound(rows []db.PersonDetail, err error) ([]*Person, error) {
	people := make([]*Person, len(rows))
	for i, row := range rows {
		people[i] = personFrom(row)
	}
	return people, err
}
