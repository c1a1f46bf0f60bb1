package account

import (
	"cmp"
	"context"
	"fmt"

	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/internal/postgres/db"
)

// Add creates an invited person, who gets in by single sign-on or by a link from NewLink. It sends nothing.
func (s *Store) Add(ctx context.Context, by *Person, d Details) (added *Person, err error) {
	if !by.IsAdmin() {
		return nil, errcode.Forbid("only an admin can add a person")
	}
	if d, err = d.Clean(); err != nil {
		return nil, err
	}
	err = s.change(ctx, func(s *Store) error {
		holder, err := orNobody(s.Find(ctx, d.Login))
		if holder != nil {
			return errcode.Refuse("login", "the login %s is taken by %s", d.Login, holder.Name)
		}
		if err := cmp.Or(err, s.checkEmailIsFree(ctx, d.Email, 0)); err != nil {
			return err
		}
		id, err := s.q.InsertPerson(ctx, db.InsertPersonParams{Login: d.Login, Name: d.Name, Email: d.Email, AddedBy: by.ID, AddedAt: s.now()})
		if err != nil {
			return err
		}
		if added, err = s.Person(ctx, id); err != nil {
			return err
		}
		return s.record(ctx, by, audit.Event{Person: id, Kind: "person.added", Summary: "Added " + d.Login})
	})
	return added, err
}

func (s *Store) checkEmailIsFree(ctx context.Context, email string, exceptFor int64) error {
	holder, err := orNobody(s.Find(ctx, email))
	if holder != nil && holder.ID != exceptFor {
		return errcode.Refuse("email", "the address %s belongs to %s", email, holder.Login)
	}
	return err
}

// SetDetails changes a person's name and e-mail address.
func (s *Store) SetDetails(ctx context.Context, by *Person, id int64, name, email, reason string) error {
	return s.manage(ctx, by, id, func(s *Store, p *Person) error {
		d, err := Details{p.Login, name, email}.Clean()
		if err != nil || d == p.Details {
			return err
		}
		if d.Email != p.Email {
			if err := s.checkEmailIsFree(ctx, d.Email, id); err != nil {
				return err
			}
			// They may have gone to the old address.
			if err := s.q.DeletePasswordLinks(ctx, id); err != nil {
				return err
			}
		}
		if err := s.q.SetPersonDetails(ctx, db.SetPersonDetailsParams{ID: id, Name: d.Name, Email: d.Email}); err != nil {
			return err
		}
		return s.record(ctx, by, audit.Event{Person: id, Kind: "person.changed", Reason: reason, Summary: fmt.Sprintf(
			"Changed %s from %s (%s) to %s (%s)", p.Login, p.Name, cmp.Or(p.Email, "no address"), d.Name, cmp.Or(d.Email, "no address"))})
	})
}

// EditDetails is SetDetails with what choose makes of the stored details, with no other change in between.
func (s *Store) EditDetails(ctx context.Context, by *Person, id int64, reason string, choose func(Details) (Details, error)) error {
	return s.manage(ctx, by, id, func(s *Store, p *Person) error {
		d, err := choose(p.Details)
		if err != nil {
			return err
		}
		return s.SetDetails(ctx, by, id, d.Name, d.Email, reason)
	})
}

// SetDisabled shuts a person out, ending their sessions, links and tokens, or lets them sign in again.
func (s *Store) SetDisabled(ctx context.Context, by *Person, id int64, disabled bool, reason string) error {
	return s.manage(ctx, by, id, func(s *Store, p *Person) error {
		if p.Disabled == disabled {
			return nil
		}
		event := audit.Event{Person: id, Kind: "person.enabled", Summary: "Enabled " + p.Login, Reason: reason}
		if disabled {
			event.Kind, event.Summary = "person.disabled", "Disabled "+p.Login
			if err := s.checkNotLastAdmin(ctx, p); err != nil {
				return err
			}
		}
		if err := s.revokeAccess(ctx, id); err != nil {
			return err
		}
		if err := s.q.SetPersonDisabled(ctx, db.SetPersonDisabledParams{ID: id, Disabled: disabled}); err != nil {
			return err
		}
		return s.record(ctx, by, event)
	})
}

// revokeAccess ends every session, link and token of a person.
func (s *Store) revokeAccess(ctx context.Context, id int64) error {
	if err := s.endSessionsAndLinks(ctx, id); err != nil {
		return err
	}
	return s.q.DeleteTokensOf(ctx, id)
}

func (s *Store) endSessionsAndLinks(ctx context.Context, id int64) error {
	if err := s.q.DeleteSessionsExcept(ctx, db.DeleteSessionsExceptParams{PersonID: id}); err != nil {
		return err
	}
	return s.q.DeletePasswordLinks(ctx, id)
}
