package submission

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/postgres/db"
)

const (
	// KeptLife is how long a form waits for its person to sign in.
	KeptLife = 24 * time.Hour
	// MostKept is how many of one person's forms wait at once. A new one pushes out the oldest.
	MostKept = 10
)

// PersonOf returns the id of the person with an account.Session's Typist. It is zero if there is none, or they are disabled.
func (s *Store) PersonOf(ctx context.Context, typist string) (int64, error) {
	id, err := s.q.PersonOfTypist(ctx, typist)
	if errors.Is(err, pgx.ErrNoRows) {
		return 0, nil
	}
	return id, err
}

// Keep stores what a person typed.
func (s *Store) Keep(ctx context.Context, id string, personID int64, typing Sealed) error {
	if err := s.q.KeepForm(ctx, db.KeepFormParams{ID: id, PersonID: personID, Typing: typing, ExpiresAt: s.now().Add(KeptLife)}); err != nil {
		return err
	}
	return s.q.DeleteOldestKeptForms(ctx, db.DeleteOldestKeptFormsParams{PersonID: personID, Newest: id, Most: MostKept})
}

// Kept returns what a person typed. It is nil if that has gone, or is someone else's.
func (s *Store) Kept(ctx context.Context, id string, personID int64) (Sealed, error) {
	typing, err := s.q.KeptForm(ctx, db.KeptFormParams{ID: id, PersonID: personID, Now: s.now()})
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	return typing, err
}

// Forget deletes a form that has been sent again.
func (s *Store) Forget(ctx context.Context, id string) error { return s.q.DeleteKeptForm(ctx, id) }
