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
	cacheLife = time.Minute
	// A database that does not answer in time is left alone for a while, so that it does not slow every page.
	lookupTimeout = time.Second
	retryAfter    = 5 * time.Second
)

var errDatabaseDown = errors.New("the database did not answer a moment ago")

type caches struct {
	sessions secretCache[Session]
	tokens   secretCache[Token]
}

func (m *caches) clear() {
	m.sessions.clear()
	m.tokens.clear()
}

// Watch makes this server forget what it remembers whenever any server or command revokes something, until ctx ends.
func (s *Store) Watch(ctx context.Context) { s.database.Listen(ctx, "access_changed", s.caches.clear) }

// secretCache holds only what the database has vouched for, so made-up secrets cannot fill it.
type secretCache[T any] struct {
	mu       sync.Mutex
	bySecret map[string]cacheEntry[T]
	// generation rises each time that the cache is cleared.
	generation int
	downUntil  time.Time
}

type cacheEntry[T any] struct {
	value             T
	readAt, expiresAt time.Time
}

func (m *secretCache[T]) clear() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.bySecret = nil
	m.generation++
}

func (m *secretCache[T]) peek(secret string) T {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.bySecret[secret].value
}

func (m *secretCache[T]) get(ctx context.Context, secret string, freshness Freshness, now time.Time,
	read func(context.Context) (value T, expiresAt time.Time, err error),
) (T, error) {
	m.mu.Lock()
	old := m.bySecret[secret]
	generation := m.generation
	down := now.Before(m.downUntil)
	m.mu.Unlock()

	var none T
	usable := freshness == Remembered && now.Before(old.expiresAt)
	if usable && (down || now.Sub(old.readAt) < cacheLife) {
		return old.value, nil
	}
	if freshness == Remembered {
		if down {
			return none, errDatabaseDown
		}
		// A keystroke that cancels its request must not pass for a failure of the database.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), lookupTimeout)
		defer cancel()
	}
	value, expiresAt, err := read(ctx)

	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case err == nil:
		m.downUntil = time.Time{}
		// What was read before a revocation must not be remembered after it.
		if generation == m.generation {
			if m.bySecret == nil {
				m.bySecret = map[string]cacheEntry[T]{}
			}
			m.bySecret[secret] = cacheEntry[T]{value, now, expiresAt}
		}
		return value, nil
	case errors.Is(err, errcode.ErrNotFound):
		delete(m.bySecret, secret)
	case freshness == Remembered:
		m.downUntil = now.Add(retryAfter)
		if usable && generation == m.generation {
			return old.value, nil
		}
	}
	return none, err
}
