package account

import (
	"context"
	"net/netip"
	"strings"
	"unicode/utf8"

	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
)

// ShortestPassword is the fewest characters that a password may have.
const ShortestPassword = 12

const longestPassword = 256

// NewPassword is a password that someone chose, typed twice.
type NewPassword struct{ Password, Again string }

func (n NewPassword) hashFor(ctx context.Context, p *Person) (string, error) {
	switch length := utf8.RuneCountInString(composed(n.Password)); {
	case length < ShortestPassword || length > longestPassword:
		return "", errcode.Refuse("password", "the password has %s, and needs from %d to %d", job.Count(length, "character"), ShortestPassword, longestPassword)
	case strings.EqualFold(n.Password, p.Login) || strings.EqualFold(n.Password, p.Email):
		return "", errcode.Refuse("password", "the password must differ from your login and your e-mail address")
	case n.Password != n.Again:
		return "", errcode.Refuse("again", "the two passwords differ")
	}
	return hashPassword(ctx, n.Password)
}

// CheckPassword returns the person whose password this is. Its refusal does not say whether the account exists.
func (s *Store) CheckPassword(ctx context.Context, loginOrEmail, password string, from netip.Addr) (*Person, error) {
	return s.checkPassword(ctx, loginOrEmail, password, from, errcode.Refuse("", "the login or the password is wrong"))
}

func (s *Store) checkPassword(ctx context.Context, loginOrEmail, password string, from netip.Addr, wrong error) (*Person, error) {
	p, err := s.attempt(ctx, passwordTries, loginOrEmail, from)
	if err != nil {
		return nil, err
	}
	var hash string
	if p != nil {
		if hash, err = s.q.PasswordHash(ctx, p.ID); err != nil {
			return nil, err
		}
	}
	matches, err := passwordMatches(ctx, password, hash)
	switch {
	case err != nil:
		return nil, err
	case !matches:
		return nil, wrong
	case p.Disabled:
		return nil, errDisabled
	}
	return p, s.resetAttempts(ctx, passwordTries, p.Login, from)
}

var errDisabled = errcode.Forbid("this account is disabled; ask an admin of the portal")

// ChangePassword replaces a password that its owner knows, and ends all their sessions and links.
func (s *Store) ChangePassword(ctx context.Context, p *Person, current string, chosen NewPassword, from netip.Addr) error {
	if _, err := s.checkPassword(ctx, p.Login, current, from, errcode.Refuse("current", "that is not your current password")); err != nil {
		return err
	}
	hash, err := chosen.hashFor(ctx, p)
	if err != nil {
		return err
	}
	return s.change(ctx, func(s *Store) error {
		if err := s.endSessionsAndLinks(ctx, p.ID); err != nil {
			return err
		}
		return s.setPassword(ctx, p, hash, "Changed their password")
	})
}

func (s *Store) setPassword(ctx context.Context, p *Person, hash, summary string) error {
	if err := s.q.SetPasswordHash(ctx, db.SetPasswordHashParams{ID: p.ID, PasswordHash: hash}); err != nil {
		return err
	}
	return s.record(ctx, p, audit.Event{Person: p.ID, Kind: "person.password", Summary: summary})
}
