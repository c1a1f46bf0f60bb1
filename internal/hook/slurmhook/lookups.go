package slurmhook

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// lookupLife is how long an answer is used, and so how soon a new default account is noticed.
const lookupLife = 30 * time.Second

// lookups remembers what a slow command said of each key, and runs it once for all who ask meanwhile.
type lookups struct {
	find func(ctx context.Context, key string) (string, error)
	// wait counts from when the command began, so one that hangs delays only the first who ask.
	wait time.Duration

	mutex sync.Mutex
	byKey map[string]*lookup
}

type lookup struct {
	// ready is closed when the command ends, and late when nobody waits for it any longer.
	ready, late chan struct{}
	value       string
	err         error
}

func (l *lookups) get(ctx context.Context, key string) (string, error) {
	found := l.start(context.WithoutCancel(ctx), key)
	select {
	case <-found.ready:
	case <-found.late:
	case <-ctx.Done():
	}
	select {
	case <-found.ready:
		return found.value, found.err
	default:
		return "", fmt.Errorf("there was no answer in %s", l.wait)
	}
}

// start returns the lookup of a key, which it begins if there is none.
func (l *lookups) start(ctx context.Context, key string) *lookup {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.byKey[key] == nil {
		begun := &lookup{ready: make(chan struct{}), late: make(chan struct{})}
		l.byKey[key] = begun
		time.AfterFunc(l.wait, func() { close(begun.late) })
		go l.run(ctx, key, begun)
	}
	return l.byKey[key]
}

func (l *lookups) run(ctx context.Context, key string, begun *lookup) {
	defer close(begun.ready)
	begun.value, begun.err = l.find(ctx, key)
	if begun.value == "" && begun.err == nil {
		// The user may be added at any moment.
		l.forget(key)
	} else {
		time.AfterFunc(lookupLife, func() { l.forget(key) })
	}
}

func (l *lookups) forget(key string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	delete(l.byKey, key)
}
