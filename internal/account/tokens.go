package account

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
)

// The prefix lets people and secret scanners recognise a token.
const tokenPrefix = "gpuportal_"

// LongestTokenDays is the longest life of a token.
const LongestTokenDays = 366

// Token is an API token, without its secret.
type Token struct {
	ID     int64
	Name   string
	Scopes []Scope
	// Owner is nil for a service's token. A personal one may see only what its owner may.
	Owner *Person
	// Site is the only one that a service's token serves, or empty for all.
	Site                 string
	CreatedAt, ExpiresAt time.Time
	// UsedAt is zero if it was never used.
	UsedAt time.Time
}

// Serves reports whether the token may be used for a site.
func (t Token) Serves(siteID string) bool { return t.Site == "" || t.Site == siteID }

// ActsAs returns the token's owner or, for a service's token, an admin of the sites that it serves, under the token's name.
func (t Token) ActsAs() *Person {
	if t.Owner != nil {
		return t.Owner
	}
	return serviceAdmin("token "+t.Name, t.Site)
}

// For returns a hook's token as the personal token of one of its cluster's users, who needs no account. It only reads.
func (t Token) For(user string) (Token, error) {
	if user == "" || strings.ContainsFunc(user, unicode.IsSpace) || checkLine("user name", user, longestName) != nil {
		return t, errcode.Refuse("", "%s is not a user name", job.Quote(user))
	}
	t.Owner = &Person{Details: Details{Login: user}, SchedulerUsers: map[string]string{t.Site: user}, Names: OnlyName(t.Site, user), OnCluster: t.Site}
	t.Scopes = []Scope{Hook, Estimate, ReadBalances, ReadJobs, ReadUsage}
	return t, nil
}

func tokenFrom(row db.ApiToken, owner *Person) Token {
	t := Token{ID: row.ID, Name: row.Name, Owner: owner, CreatedAt: row.CreatedAt, ExpiresAt: row.ExpiresAt, UsedAt: row.UsedAt.Time}
	if row.SiteID != nil {
		t.Site = *row.SiteID
	}
	t.Scopes = job.Each(row.Scopes, func(name string) Scope { return Scope(name) })
	return t
}

// TokenRequest describes a token to make.
type TokenRequest struct {
	Kind   TokenKind
	Name   string
	Scopes []Scope
	Days   int
	// Site binds a service's token to one site.
	Site string
}

func (r TokenRequest) check(by *Person) (scopes []string, err error) {
	switch {
	case r.Kind == Personal && (by == nil || by.ID == 0 || r.Site != ""):
		return nil, errcode.Forbid("a personal token belongs to someone who is signed in, and to no site")
	case r.Kind == Service && !by.Administers(r.Site):
		return nil, errcode.Forbid("a service's token needs an admin of every site that it serves")
	case r.Name == "":
		return nil, errcode.Refuse("name", "give the token a name that says where it is used")
	case r.Days < 1 || r.Days > LongestTokenDays:
		return nil, errcode.Refuse("days", "a token lasts a whole number of days, from 1 to %d", LongestTokenDays)
	}
	var offered []string
	for _, choice := range r.Kind.Scopes() {
		offered = append(offered, string(choice.Scope))
		if slices.Contains(r.Scopes, choice.Scope) {
			scopes = append(scopes, string(choice.Scope))
		}
	}
	for _, scope := range r.Scopes {
		if !slices.Contains(offered, string(scope)) {
			return nil, errcode.Refuse("scope", "this token cannot have the scope %s; choose from %s", job.Quote(string(scope)), job.List(offered, "and"))
		}
	}
	if len(scopes) > 1 && slices.Contains(r.Scopes, Collect) {
		return nil, errcode.Refuse("scope", "a collector's token is kept on the cluster, so the scope %s goes with no other", Collect)
	}
	if slices.Contains(r.Scopes, Hook) && (len(scopes) > 1 || r.Site == "") {
		return nil, errcode.Refuse("scope", "a hook's token speaks for one cluster's users, so the scope %s needs a site and goes with no other", Hook)
	}
	if len(scopes) == 0 {
		return nil, errcode.Refuse("scope", "choose at least one scope from %s", job.List(offered, "and"))
	}
	return scopes, checkLine("name", r.Name, longestName)
}

// NewToken makes a token and returns its secret, which cannot be read again.
func (s *Store) NewToken(ctx context.Context, by *Person, r TokenRequest) (string, error) {
	r.Name = strings.TrimSpace(r.Name)
	scopes, err := r.check(by)
	if err != nil {
		return "", err
	}
	secret := tokenPrefix + rand.Text()
	now := s.now()
	params := db.InsertTokenParams{
		SecretHash: digest(secret), Name: r.Name, SiteID: r.Site, Scopes: scopes, CreatedAt: now, ExpiresAt: now.AddDate(0, 0, r.Days),
	}
	if r.Kind == Personal {
		params.PersonID = by.ID
	}
	return secret, s.change(ctx, func(s *Store) error {
		if r.Site != "" {
			if err := s.checkSite(ctx, r.Site); err != nil {
				return err
			}
		}
		if err := s.q.InsertToken(ctx, params); err != nil {
			return err
		}
		return s.record(ctx, by, audit.Event{Site: r.Site, Person: params.PersonID, Kind: "token.made",
			Summary: fmt.Sprintf("Made the token %s for %s, with %s", job.Quote(r.Name), job.Count(r.Days, "day"), job.List(scopes, "and"))})
	})
}

// Token finds the token of a secret, or returns errcode.ErrNotFound.
func (s *Store) Token(ctx context.Context, secret string, freshness Freshness) (Token, error) {
	now := s.now()
	return s.caches.tokens.get(ctx, secret, freshness, now, func(ctx context.Context) (Token, time.Time, error) {
		row, err := s.q.TokenBySecret(ctx, db.TokenBySecretParams{SecretHash: digest(secret), Now: now})
		if err != nil {
			return Token{}, now, postgres.OrNotFound(err)
		}
		token, err := s.withOwner(ctx, row)
		if token.Owner != nil && token.Owner.Disabled {
			err = errcode.ErrNotFound
		}
		if err == nil && now.Sub(token.UsedAt) >= useResolution {
			err = s.q.MarkTokenUsed(ctx, db.MarkTokenUsedParams{ID: row.ID, UsedAt: now})
		}
		return token, row.ExpiresAt, err
	})
}

// RemembersHook reports, without a query, whether a secret was lately found to be a hook's token.
func (s *Store) RemembersHook(secret string) bool {
	return slices.Contains(s.caches.tokens.peek(secret).Scopes, Hook)
}

func (s *Store) withOwner(ctx context.Context, row db.ApiToken) (Token, error) {
	if row.PersonID == nil {
		return tokenFrom(row, nil), nil
	}
	owner, err := s.Person(ctx, *row.PersonID)
	return tokenFrom(row, owner), err
}

// Tokens lists the viewer's own tokens, or the services' tokens that they administer, the newest first.
func (s *Store) Tokens(ctx context.Context, who *Person, kind TokenKind) ([]Token, error) {
	owner, ownerID := who, who.ID
	if kind == Service {
		owner, ownerID = nil, 0
	}
	rows, err := s.q.ListTokens(ctx, ownerID)
	var tokens []Token
	for _, row := range rows {
		if token := tokenFrom(row, owner); token.heldBy(who) {
			tokens = append(tokens, token)
		}
	}
	return tokens, err
}

func (t Token) heldBy(p *Person) bool {
	if t.Owner != nil {
		return t.Owner.ID == p.ID
	}
	return p.Administers(t.Site)
}

// RevokeToken ends one of the tokens that Tokens lists for by.
func (s *Store) RevokeToken(ctx context.Context, by *Person, id int64) error {
	return s.change(ctx, func(s *Store) error {
		row, err := s.q.TokenByID(ctx, id)
		if err != nil {
			return postgres.OrNotFound(err)
		}
		token, err := s.withOwner(ctx, row)
		if err != nil {
			return err
		}
		if !token.heldBy(by) {
			return errcode.ErrNotFound
		}
		if err := s.q.DeleteToken(ctx, id); err != nil {
			return err
		}
		event := audit.Event{Site: token.Site, Kind: "token.revoked", Summary: "Revoked the token " + job.Quote(token.Name)}
		if token.Owner != nil {
			event.Person = token.Owner.ID
		}
		return s.record(ctx, by, event)
	})
}
