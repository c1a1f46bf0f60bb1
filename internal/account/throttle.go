package account

import (
	"context"
	"math"
	"net/netip"
	"time"

	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
)

// throttle limits an action on all servers together. The limit for a login from one address is the tightest,
// so that a stranger who reaches it has not locked the owner out.
type throttle struct {
	action                         string
	window                         time.Duration
	perAddress, perPair, perPerson int
}

var (
	passwordTries = throttle{action: "password", window: 15 * time.Minute, perAddress: 100, perPair: 5, perPerson: 50}
	linkRequests  = throttle{action: "link", window: time.Hour, perAddress: 30, perPair: 3, perPerson: 6}
)

// attempt counts before the work is done, so that attempts made at once cannot all slip under the limit.
// It returns the person whom the attempt is about. An unknown name gives no person, and is counted alike.
func (s *Store) attempt(ctx context.Context, t throttle, loginOrEmail string, from netip.Addr) (*Person, error) {
	p, err := orNobody(s.Find(ctx, loginOrEmail))
	if err != nil {
		return nil, err
	}
	login := foldLogin(loginOrEmail)
	if p != nil {
		login = p.Login
	}
	now := s.now()
	if err := s.q.DeleteEndedThrottles(ctx, now); err != nil {
		return nil, err
	}
	for _, counter := range []struct {
		login   []byte
		address string
		limit   int
	}{
		{[]byte{}, networkOf(from), t.perAddress},
		{digest(login), networkOf(from), t.perPair},
		{digest(login), "", t.perPerson},
	} {
		counted, err := s.q.CountAttempt(ctx, db.CountAttemptParams{
			Action: t.action, LoginHash: counter.login, Address: counter.address, EndsAt: now.Add(t.window),
		})
		if err != nil {
			return nil, err
		}
		if counted.Attempts > counter.limit {
			wait := job.Count(int(math.Ceil(counted.EndsAt.Sub(now).Minutes())), "minute")
			return nil, errcode.New(errcode.Throttled, "there have been too many attempts; try again in %s", wait)
		}
	}
	return p, nil
}

// resetAttempts takes back an attempt that succeeded, and the login's failures with it.
func (s *Store) resetAttempts(ctx context.Context, t throttle, login string, from netip.Addr) error {
	if err := s.q.UncountAttempt(ctx, db.UncountAttemptParams{Action: t.action, Address: networkOf(from)}); err != nil {
		return err
	}
	return s.q.DeleteThrottlesOf(ctx, db.DeleteThrottlesOfParams{Action: t.action, LoginHash: digest(login)})
}

// networkOf treats an IPv6 /64 as one address, since a single machine can use all of it.
func networkOf(address netip.Addr) string {
	address = address.Unmap()
	if address.Is6() {
		return netip.PrefixFrom(address, 64).Masked().String()
	}
	return address.String()
}
