package account

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/internal/postgres/db"
)

// Identity is what an identity provider vouches for.
type Identity struct {
	Issuer, Subject string
	// Username only suggests a login.
	Username, Name string
	// VerifiedEmail is empty unless the provider says that it has checked the address.
	VerifiedEmail string
	// SchedulerUsers goes by the site's id.
	SchedulerUsers map[string]string
}

// SignOnResult is the outcome of a single sign-on.
type SignOnResult struct {
	Person *Person
	// Ignored holds the reason for each claim that could not be applied.
	Ignored []*errcode.Error
}

func provider() *Person { return serviceAdmin("single sign-on", "") }

// SignOn finds an identity's person, links the account that awaits it or, unless invitedOnly, makes one.
// It then brings their details up to date.
func (s *Store) SignOn(ctx context.Context, id Identity, invitedOnly bool) (result SignOnResult, err error) {
	if id.Subject == "" || !audit.IsLine(id.Subject) {
		return result, errcode.Refuse("", "the identity provider did not say who you are")
	}
	if !isEmail(id.VerifiedEmail) {
		id.VerifiedEmail = ""
	}
	err = s.change(ctx, func(s *Store) error {
		p, err := found(s.q.PersonByIdentity(ctx, db.PersonByIdentityParams{Issuer: id.Issuer, Subject: id.Subject}))
		if errors.Is(err, errcode.ErrNotFound) {
			p, err = s.linkAccount(ctx, id, invitedOnly)
		}
		if err != nil {
			return err
		}
		if p.Disabled {
			return errDisabled
		}
		if result.Ignored, err = s.applyClaims(ctx, p, id); err != nil {
			return err
		}
		result.Person, err = s.Person(ctx, p.ID)
		return err
	})
	return result, err
}

func (s *Store) linkAccount(ctx context.Context, id Identity, invitedOnly bool) (*Person, error) {
	p, err := s.findInvited(ctx, id)
	if errors.Is(err, errcode.ErrNotFound) {
		if invitedOnly {
			return nil, errcode.Forbid("this portal is for invited people, and none has your verified e-mail address or user name; ask an admin")
		}
		p, err = s.addUnderFreeLogin(ctx, id)
	}
	if err != nil {
		return nil, err
	}
	// Whoever made the account may know its password, so from now on only the provider opens it.
	if err := s.revokeAccess(ctx, p.ID); err != nil {
		return nil, err
	}
	if err := s.q.SetPersonIdentity(ctx, db.SetPersonIdentityParams{ID: p.ID, Issuer: id.Issuer, Subject: id.Subject}); err != nil {
		return nil, err
	}
	return p, s.record(ctx, provider(), audit.Event{Person: p.ID, Kind: "person.linked", Summary: "Linked " + p.Login + " to " + id.Issuer})
}

// findInvited finds the account with the identity's verified address or, failing that, an unused one with its user name.
func (s *Store) findInvited(ctx context.Context, id Identity) (*Person, error) {
	p, err := found(s.q.PersonByEmail(ctx, id.VerifiedEmail))
	if err == nil {
		// If this provider knows the account under another subject, the address has passed to someone else.
		if issuer, err := s.q.IssuerOfPerson(ctx, p.ID); err != nil || issuer != id.Issuer {
			return p, err
		}
	} else if !errors.Is(err, errcode.ErrNotFound) {
		return nil, err
	}
	for _, siteID := range slices.Sorted(maps.Keys(id.SchedulerUsers)) {
		p, err := orNobody(s.BySchedulerUser(ctx, siteID, id.SchedulerUsers[siteID]))
		unused := p != nil && p.SignedInAt.IsZero() && !p.HasPassword && !p.SingleSignOn && !p.IsAdmin() && len(p.FinanceOf) == 0
		if err != nil || unused {
			return p, err
		}
	}
	return nil, errcode.ErrNotFound
}

var notInLogin = regexp.MustCompile(`[^a-z0-9._-]+`)

func (s *Store) addUnderFreeLogin(ctx context.Context, id Identity) (*Person, error) {
	stem, _, _ := strings.Cut(foldLogin(cmp.Or(id.Username, id.VerifiedEmail, id.Name)), "@")
	stem = cmp.Or(strings.Trim(notInLogin.ReplaceAllString(stem, "-"), ".-"), "user")
	stem = stem[:min(len(stem), 48)]
	login := stem
	for n := 2; ; n++ {
		_, err := s.Find(ctx, login)
		if errors.Is(err, errcode.ErrNotFound) {
			return s.Add(ctx, provider(), Details{Login: login})
		} else if err != nil {
			return nil, err
		}
		login = stem + "-" + strconv.Itoa(n)
	}
}

// applyClaims applies each claim on its own, so that one which clashes neither blocks the rest nor the sign-in.
func (s *Store) applyClaims(ctx context.Context, p *Person, id Identity) (ignored []*errcode.Error, failure error) {
	applied := func(err error) bool {
		if refusal, refused := errors.AsType[*errcode.Error](err); refused {
			ignored = append(ignored, refusal)
		} else {
			failure = errors.Join(failure, err)
		}
		return err == nil
	}
	name := cmp.Or(id.Name, p.Name)
	if !applied(s.SetDetails(ctx, provider(), p.ID, name, p.Email, "")) {
		name = p.Name
	}
	applied(s.SetDetails(ctx, provider(), p.ID, name, cmp.Or(id.VerifiedEmail, p.Email), ""))
	for _, siteID := range slices.Sorted(maps.Keys(id.SchedulerUsers)) {
		applied(s.SetSchedulerUser(ctx, provider(), p.ID, siteID, id.SchedulerUsers[siteID], ""))
	}
	return ignored, failure
}
