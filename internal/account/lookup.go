package account

import (
	"context"
	"errors"
	"strings"

	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
)

// Person finds a person by id. Like every look-up of one person, it finds the disabled too, or returns errcode.ErrNotFound.
// These look-ups serve the work of other stores and take no viewer. Pages about people use List and Open.
func (s *Store) Person(ctx context.Context, id int64) (*Person, error) {
	return found(s.q.PersonByID(ctx, id))
}

// Find finds a person by login or e-mail address, in any case.
func (s *Store) Find(ctx context.Context, loginOrEmail string) (*Person, error) {
	text := strings.TrimSpace(loginOrEmail)
	switch {
	case !audit.IsLine(text):
		return nil, errcode.ErrNotFound
	case strings.Contains(text, "@"):
		return found(s.q.PersonByEmail(ctx, text))
	default:
		return found(s.q.PersonByLogin(ctx, foldLogin(text)))
	}
}

// BySchedulerUser finds the person who has a user name at a site now.
func (s *Store) BySchedulerUser(ctx context.Context, siteID, userName string) (*Person, error) {
	if !audit.IsLine(siteID) || !audit.IsLine(userName) {
		return nil, errcode.ErrNotFound
	}
	return found(s.q.PersonBySchedulerUser(ctx, db.PersonBySchedulerUserParams{SiteID: siteID, UserName: userName}))
}

// orNobody turns the ErrNotFound of a look-up into a nil person, for a caller to whom that is no fault.
func orNobody(p *Person, err error) (*Person, error) {
	if errors.Is(err, errcode.ErrNotFound) {
		return nil, nil
	}
	return p, err
}

func found(row db.PersonDetail, err error) (*Person, error) {
	if err != nil {
		return nil, postgres.OrNotFound(err)
	}
	return personFrom(row), nil
}
