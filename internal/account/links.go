package account

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/netip"
	"time"

	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/mail"
	"gpuportal/internal/postgres/db"
)

const (
	invitationLife = 7 * job.Day
	resetLife      = job.Day
	forgottenLife  = time.Hour
)

// Link lets a person choose a password, once.
type Link struct {
	Person *Person
	Secret string
	life   time.Duration
}

// Life says in words how long the link works.
func (l Link) Life() string {
	if l.life >= job.Day {
		return job.Count(int(l.life/job.Day), "day")
	}
	return job.Count(int(l.life/time.Hour), "hour")
}

// Mail is the mail that takes the link's address to its person.
func (l Link) Mail(address string) mail.Message {
	subject, opening := "Your invitation to GPU Portal", "An admin has made you an account at GPU Portal."
	if l.Person.HasPassword {
		subject, opening = "A new password for GPU Portal", "Someone asked for a new password for your account at GPU Portal.\nIf you did not expect this, ignore it: your password stays as it is."
	}
	return mail.Message{ToName: l.Person.Name, ToAddress: l.Person.Email, Subject: subject, Body: fmt.Sprintf(
		"%s\n\nYour login is %s. Choose a password here:\n\n%s\n\nThe link works once, for %s.\n", opening, l.Person.Login, address, l.Life())}
}

// NewLink makes an invitation or a reset link, and voids earlier ones. A password keeps working until the link is used.
func (s *Store) NewLink(ctx context.Context, by *Person, id int64) (link Link, err error) {
	err = s.manage(ctx, by, id, func(s *Store, p *Person) error {
		if p.Disabled {
			return errcode.Refuse("", "the account %s is disabled, so a link would not let them in", p.Login)
		}
		if err := s.q.DeletePasswordLinks(ctx, id); err != nil {
			return err
		}
		life := invitationLife
		if p.HasPassword {
			life = resetLife
		}
		if link, err = s.issueLink(ctx, p, life, !by.AdministersPortal()); err != nil {
			return err
		}
		return s.record(ctx, by, audit.Event{Person: id, Kind: "person.link", Summary: "Made a link for " + p.Login + " to choose a password"})
	})
	return link, err
}

// ForgottenPassword makes a link to mail to someone who has a password and an address. For anyone else it returns
// errcode.ErrNotFound, which the one who asked must not be told.
func (s *Store) ForgottenPassword(ctx context.Context, loginOrEmail string, from netip.Addr) (Link, error) {
	p, err := s.attempt(ctx, linkRequests, loginOrEmail, from)
	if err != nil {
		return Link{}, err
	}
	if p == nil || p.Disabled || !p.HasPassword || p.Email == "" {
		return Link{}, errcode.ErrNotFound
	}
	return s.issueLink(ctx, p, forgottenLife, false)
}

func (s *Store) issueLink(ctx context.Context, p *Person, life time.Duration, bySiteAdmin bool) (Link, error) {
	link := Link{p, rand.Text(), life}
	return link, s.q.InsertPasswordLink(ctx, db.InsertPasswordLinkParams{
		SecretHash: digest(link.Secret), PersonID: p.ID, BySiteAdmin: bySiteAdmin, ExpiresAt: s.now().Add(life),
	})
}

// LinkHolder says whose link this is without using it up, since mail scanners open links too.
func (s *Store) LinkHolder(ctx context.Context, secret string) (*Person, error) {
	return found(s.q.PersonByPasswordLink(ctx, db.PersonByPasswordLinkParams{SecretHash: digest(secret), Now: s.now()}))
}

// UseLink sets a password. The old one may have been stolen, so every session, link and token of the person ends.
// It returns the link's holder even when it refuses their password, so that they can be asked again.
func (s *Store) UseLink(ctx context.Context, secret string, chosen NewPassword) (*Person, error) {
	p, err := s.LinkHolder(ctx, secret)
	if err != nil {
		return nil, err
	}
	hash, err := chosen.hashFor(ctx, p)
	if err != nil {
		return p, err
	}
	return p, s.change(ctx, func(s *Store) error {
		// It may have been used while the password was being hashed.
		if _, err := s.LinkHolder(ctx, secret); err != nil {
			return err
		}
		if err := s.revokeAccess(ctx, p.ID); err != nil {
			return err
		}
		if err := s.q.DeleteThrottlesOf(ctx, db.DeleteThrottlesOfParams{Action: passwordTries.action, LoginHash: digest(p.Login)}); err != nil {
			return err
		}
		return s.setPassword(ctx, p, hash, "Chose a password by a one-time link")
	})
}
