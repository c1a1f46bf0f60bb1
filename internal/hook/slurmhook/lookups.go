package slurmhook

import (
	"context"
	"errors"
	"sync"
	"time"
)

const (
	// lookupLife is how long an answer is used, and so how soon a new default account is noticed.
	lookupLife = 30 * time.Second
	// firstWait is for a key with no answer yet, and laterWait for one whose last answer can stand in. They count from when
	// the command began, so one that hangs delays only the first who ask.
	firstWait = time.Second
	laterWait = 200 * time.Millisecond
)

var errSlow = errors.New("the answer did not come in time")

// lookups remembers what a slow command said of each key, and runs it once for all who ask meanwhile.
type lookups struct {
	find func(ctx context.Context, key string) (string, error)

	mutex sync.Mutex
	byKey map[string]*lookup
}

type lookup struct {
	began time.Time
	// last is the answer before this one.
	last string
	// ready is closed once value and err are set.
	ready chan struct{}
	value string
	err   error
}

func newLookups(find func(context.Context, string) (string, error)) *lookups {
	return &lookups{find: find, byKey: map[string]*lookup{}}
}

func (l *lookups) get(ctx context.Context, key string) (string, error) {
	found := l.current(context.WithoutCancel(ctx), key, time.Now().Add(-lookupLife))
	if found.last != "" {
		return found.await(ctx, laterWait)
	}
	return found.await(ctx, firstWait)
}

// getSince is get for an answer that is no older than a moment. The last one still stands in if that does not come.
func (l *lookups) getSince(ctx context.Context, key string, since time.Time) (string, error) {
	return l.current(context.WithoutCancel(ctx), key, since).await(ctx, firstWait)
}

func (l *lookup) await(ctx context.Context, wait time.Duration) (string, error) {
	select {
	case <-l.ready:
	case <-time.After(wait - time.Since(l.began)):
	case <-ctx.Done():
	}
	switch {
	case l.done():
		return l.value, l.err
	case l.last != "":
		return l.last, nil
	}
	return "", errSlow
}

// current returns the lookup of a key, and begins one if need be. Having found nothing is not remembered, since a user
// may be added at any moment.
func (l *lookups) current(ctx context.Context, key string, since time.Time) *lookup {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	next := &lookup{began: time.Now(), ready: make(chan struct{})}
	if known := l.byKey[key]; known != nil {
		if !known.done() || known.began.After(since) && (known.value != "" || known.err != nil) {
			return known
		}
		next.last = known.value
	}
	l.byKey[key] = next
	go func() {
		next.value, next.err = l.find(ctx, key)
		close(next.ready)
	}()
	return next
}

func (l *lookup) done() bool {
	select {
	case <-l.ready:
		return true
	default:
		return false
	}
}
