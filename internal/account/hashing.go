package account

import (
	"context"
	"crypto/rand"
	"runtime"
	"time"

	"github.com/alexedwards/argon2id"
	"golang.org/x/text/unicode/norm"

	"gpuportal/internal/errcode"
)

// OWASP's minimum for argon2id. A stored hash carries its own parameters, so these can be raised.
var hashCost = &argon2id.Params{Memory: 19 * 1024, Iterations: 2, Parallelism: 1, SaltLength: 16, KeyLength: 32}

// hashSlots bounds the memory and the cores that a crowd of sign-ins can take from the pages.
var hashSlots = make(chan struct{}, min(max(runtime.GOMAXPROCS(0)/2, 1), 4))

func inHashSlot[T any](ctx context.Context, work func() (T, error)) (none T, err error) {
	select {
	case hashSlots <- struct{}{}:
		defer func() { <-hashSlots }()
		return work()
	case <-time.After(10 * time.Second):
		return none, errcode.New(errcode.Throttled, "many people are signing in just now; try again in a moment")
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// Keyboards differ in how they compose an accented letter.
func composed(password string) string { return norm.NFC.String(password) }

func hashPassword(ctx context.Context, password string) (string, error) {
	return inHashSlot(ctx, func() (string, error) { return argon2id.CreateHash(composed(password), hashCost) })
}

// passwordMatches takes as long with no hash as with one, so that its time does not tell who has an account.
func passwordMatches(ctx context.Context, password, hash string) (bool, error) {
	if hash == "" {
		_, err := hashPassword(ctx, rand.Text())
		return false, err
	}
	return inHashSlot(ctx, func() (bool, error) { return argon2id.ComparePasswordAndHash(composed(password), hash) })
}
