package account

import (
	"context"
	"crypto/rand"
	"net/netip"
	"time"

	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
)

// SessionLife is how long a sign-in lasts.
const SessionLife = 7 * job.Day

// The last use of a session or token is written only this often, so that reading a page seldom writes.
const useResolution = 5 * time.Minute

// Session is one browser's sign-in.
type Session struct {
	ID                           int64
	Person                       *Person
	Address, Browser             string
	StartedAt, SeenAt, ExpiresAt time.Time
	// Typist marks the forms that are drawn for the person. It outlasts the session, and signs nobody in.
	Typist string
}

func sessionFrom(row db.Session, p *Person) Session {
	return Session{
		ID: row.ID, Person: p, Address: row.Address, Browser: row.Browser, StartedAt: row.StartedAt, SeenAt: row.SeenAt, ExpiresAt: row.ExpiresAt,
	}
}

// StartSession signs in a person whom the caller has identified, and returns the secret for their cookie.
func (s *Store) StartSession(ctx context.Context, p *Person, from netip.Addr, browser string) (string, error) {
	now := s.now()
	secret := rand.Text()
	if err := s.q.DeleteExpiredSessions(ctx, now); err != nil {
		return "", err
	}
	if checkLine("browser", browser, longestBrowser) != nil {
		browser = ""
	}
	return secret, s.q.InsertSession(ctx, db.InsertSessionParams{
		SecretHash: digest(secret), PersonID: p.ID, Address: from.String(), Browser: browser, StartedAt: now, ExpiresAt: now.Add(SessionLife),
	})
}

// Session finds the session of a secret, or returns errcode.ErrNotFound.
func (s *Store) Session(ctx context.Context, secret string, freshness Freshness) (Session, error) {
	now := s.now()
	return s.caches.sessions.get(ctx, secret, freshness, now, func(ctx context.Context) (Session, time.Time, error) {
		row, err := s.q.SessionBySecret(ctx, db.SessionBySecretParams{SecretHash: digest(secret), Now: now})
		if err == nil && now.Sub(row.Session.SeenAt) >= useResolution {
			err = s.q.MarkSessionSeen(ctx, db.MarkSessionSeenParams{ID: row.Session.ID, SeenAt: now})
		}
		session := sessionFrom(row.Session, personFrom(row.PersonDetail))
		session.Typist = row.TypistID
		return session, row.Session.ExpiresAt, postgres.OrNotFound(err)
	})
}

// Sessions lists where the viewer is signed in, the latest first.
func (s *Store) Sessions(ctx context.Context, who *Person) ([]Session, error) {
	rows, err := s.q.ListSessions(ctx, db.ListSessionsParams{PersonID: who.ID, Now: s.now()})
	return job.Each(rows, func(row db.Session) Session { return sessionFrom(row, who) }), err
}

// EndSession ends the session of a secret, if there is one.
func (s *Store) EndSession(ctx context.Context, secret string) error {
	defer s.caches.clear()
	return s.q.DeleteSessionBySecret(ctx, digest(secret))
}

// RevokeSession ends one of a person's own sessions.
func (s *Store) RevokeSession(ctx context.Context, p *Person, id int64) error {
	defer s.caches.clear()
	ended, err := s.q.DeleteSession(ctx, db.DeleteSessionParams{ID: id, PersonID: p.ID})
	if err == nil && ended == 0 {
		return errcode.ErrNotFound
	}
	return err
}

// RevokeOtherSessions signs a person out everywhere else.
func (s *Store) RevokeOtherSessions(ctx context.Context, p *Person, kept int64) error {
	defer s.caches.clear()
	return s.q.DeleteSessionsExcept(ctx, db.DeleteSessionsExceptParams{PersonID: p.ID, Kept: kept})
}

// SignOutEverywhere ends all of a person's sessions, for an admin.
func (s *Store) SignOutEverywhere(ctx context.Context, by *Person, id int64) error {
	return s.manage(ctx, by, id, func(s *Store, p *Person) error {
		if err := s.q.DeleteSessionsExcept(ctx, db.DeleteSessionsExceptParams{PersonID: id}); err != nil {
			return err
		}
		return s.record(ctx, by, audit.Event{Person: id, Kind: "person.signed_out", Summary: "Signed " + p.Login + " out everywhere"})
	})
}
