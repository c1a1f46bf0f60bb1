package account

import (
	"context"
	"errors"
	"sync"
	"time"

	"gpuportal/internal/errcode"
)

// Freshness says whether a session or token must be checked in the database.
type Freshness bool

const (
	// Checked always asks the database.
	Checked Freshness = true
	// Remembered asks only if this server has not done so lately, and outlasts a database that is down.
	Remembered Freshness = false
)

const (
	// The database announces each revocation. This bounds the harm if a notice cannot get through.
	rememberFor = time.Minute
	// A database that does not answer in time is left alone for a while, so that it does not slow every page.
	patience   = time.Second
	leaveAlone = 5 * time.Second
)

var errDatabaseAway = errors.New("the database did not answer a moment ago")

type memory struct {
	sessions remembered[Session]
	tokens   remembered[Token]
}

func (m *memory) forget() {
	m.sessions.forget()
	m.tokens.forget()
}

// Watch makes this server forget what it remembers whenever any server or command revokes something, until ctx ends.
func (s *Store) Watch(ctx context.Context) { s.database.Listen(ctx, "access_changed", s.memory.forget) }

// remembered holds only what the database has vouched for, so made-up secrets cannot fill it.
type remembered[T any] struct {
	mu        sync.Mutex
	bySecret  map[string]recollection[T]
	era       int
	awayUntil time.Time
}

type recollection[T any] struct {
	value             T
	readAt, expiresAt time.Time
}

func (m *remembered[T]) forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.bySecret = nil
	m.era++
}

func (m *remembered[T]) recall(ctx context.Context, secret string, freshness Freshness, now time.Time,
	read func(context.Context) (value T, expiresAt time.Time, err error),
) (T, error) {
	m.mu.Lock()
	old, era, away := m.bySecret[secret], m.era, now.Before(m.awayUntil)
	m.mu.Unlock()

	var none T
	usable := freshness == Remembered && now.Before(old.expiresAt)
	if usable && (away || now.Sub(old.readAt) < rememberFor) {
		return old.value, nil
	}
	if freshness == Remembered {
		if away {
			return none, errDatabaseAway
		}
		// A keystroke that cancels its request must not pass for a failure of the database.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), patience)
		defer cancel()
	}
	value, expiresAt, err := read(ctx)

	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case err == nil:
		m.awayUntil = time.Time{}
		// What was read before a revocation must not be remembered after it.
		if era == m.era {
			if m.bySecret == nil {
				m.bySecret = map[string]recollection[T]{}
			}
			m.bySecret[secret] = recollection[T]{value, now, expiresAt}
		}
		return value, nil
	case errors.Is(err, errcode.ErrNotFound):
		delete(m.bySecret, secret)
	case freshness == Remembered:
		m.awayUntil = now.Add(leaveAlone)
		if usable && era == m.era {
			return old.value, nil
		}
	}
	return none, err
}
