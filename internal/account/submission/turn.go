package submission

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/postgres/db"
)

const (
	// lease is how long the turn of a server that has died keeps others waiting.
	lease      = 20 * time.Second
	renewEvery = lease / 4
	firstPause = 10 * time.Millisecond
	lastPause  = 500 * time.Millisecond
)

// Turn is one request's right to carry out a form. It is a leased row, so neither it nor the wait for it holds a connection.
type Turn struct {
	// Answer is the last one that was saved for the form, if any.
	Answer Sealed

	store        *Store
	keyHash      []byte
	holder       string
	stopRenewing func()
}

// Wait returns when no other request, on any server, is carrying out the form that has this key. The caller must End the turn.
func (s *Store) Wait(ctx context.Context, key string) (*Turn, error) {
	if err := s.q.DeleteExpiredForms(ctx, s.now()); err != nil {
		return nil, err
	}
	keyHash := sha256.Sum256([]byte(key))
	t := &Turn{store: s, keyHash: keyHash[:], holder: rand.Text()}
	for pause := firstPause; ; pause = min(2*pause, lastPause) {
		answer, err := s.q.TakeFormTurn(ctx, db.TakeFormTurnParams{KeyHash: t.keyHash, Holder: t.holder, Lease: lease, Now: s.now()})
		if err == nil {
			t.Answer = answer
			t.startRenewing(ctx)
			return t, nil
		}
		if !errors.Is(err, pgx.ErrNoRows) {
			return nil, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause):
		}
	}
}

func (t *Turn) startRenewing(ctx context.Context) {
	var renewing sync.WaitGroup
	ended := make(chan struct{})
	renewing.Go(func() {
		for {
			select {
			case <-ended:
				return
			case <-time.After(renewEvery):
				_ = t.setLease(ctx, lease) // There are three more tries before it lapses.
			}
		}
	})
	t.stopRenewing = func() {
		close(ended)
		renewing.Wait()
	}
}

func (t *Turn) setLease(ctx context.Context, length time.Duration) error {
	return t.store.q.SetFormLease(ctx, db.SetFormLeaseParams{KeyHash: t.keyHash, Holder: t.holder, Lease: length})
}

// Save leaves an answer for the turns that come within its life.
func (t *Turn) Save(ctx context.Context, answer Sealed, life time.Duration) error {
	return t.store.q.SetFormAnswer(ctx, db.SetFormAnswerParams{
		KeyHash: t.keyHash, Holder: t.holder, Answer: answer, ExpiresAt: t.store.now().Add(life),
	})
}

// End lets the next request have its turn.
func (t *Turn) End(ctx context.Context) error {
	t.stopRenewing()
	return t.setLease(ctx, 0)
}
