package account

import (
	"context"
	"errors"
	"strings"

	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
)

var errPeopleAreForAdmins = errcode.Forbid("only an admin can see other people's accounts")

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

// List returns people in order of login. Any admin sees everyone, so that they can find a person who is new to their site.
func (s *Store) List(ctx context.Context, who *Person, f Filter) ([]*Person, error) {
	if !who.IsAdmin() {
		return nil, errPeopleAreForAdmins
	}
	search := strings.TrimSpace(f.Search)
	if !audit.IsLine(search) || !audit.IsLine(f.Site) || !audit.IsLine(f.AdminsOf) || !audit.IsLine(f.After) {
		return nil, nil
	}
	rows, err := s.q.ListPeople(ctx, db.ListPeopleParams{After: f.After, Search: search, SiteID: f.Site, AdminsOf: f.AdminsOf, Most: f.Most})
	return job.Each(rows, personFrom), err
}

// Profile is as much of a person as one admin may see, with what that admin may do to them.
type Profile struct {
	*Person
	// ReadOnly says why the admin may not change the account itself, and is nil if they may. Only then are Sessions listed.
	ReadOnly *errcode.Error
	Sessions []Session
	Changes  audit.Page
	// Own marks the admin's own account. Nobody sets their own scheduler user names.
	Own               bool
	CanSetPortalAdmin bool
}

// Open returns a person's profile to an admin.
func (s *Store) Open(ctx context.Context, who *Person, id int64) (Profile, error) {
	if !who.IsAdmin() {
		return Profile{}, errPeopleAreForAdmins
	}
	p, err := s.Person(ctx, id)
	if err != nil {
		return Profile{}, err
	}
	profile := Profile{Person: p, Own: who.ID == id, CanSetPortalAdmin: who.AdministersPortal()}
	if profile.Changes, err = s.Changes(ctx, who, audit.Filter{Person: id}); err != nil {
		return Profile{}, err
	}
	err = s.checkManages(ctx, who, p)
	if errors.As(err, &profile.ReadOnly) {
		return profile, nil
	}
	if err == nil {
		profile.Sessions, err = s.Sessions(ctx, p)
	}
	return profile, err
}

// Changes returns a page of the audit record. An admin of sites gets those sites' changes, and an admin of the portal gets all.
// To name another site in the filter is ErrNotAdmin.
func (s *Store) Changes(ctx context.Context, who *Person, f audit.Filter) (audit.Page, error) {
	for _, siteID := range f.Sites {
		if !who.Administers(siteID) {
			return audit.Page{}, ErrNotAdmin
		}
	}
	if !who.IsAdmin() {
		return audit.Page{}, errcode.Forbid("the record of changes is for admins")
	}
	if len(f.Sites) == 0 && !who.AdministersPortal() {
		f.Sites = who.AdminOf
	}
	return audit.Read(ctx, s.database.Pool, f)
}
