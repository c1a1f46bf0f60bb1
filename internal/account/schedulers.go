package account

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/jackc/pgx/v5/pgtype"

	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
)

// FieldChangedOn is the field at fault when Access.ChangedOn is refused.
const FieldChangedOn = "changed_on"

// SetSchedulerUser says under which name a site records a person's runs from today on. An empty name removes it.
// They keep their projects and the runs of their earlier names, and gain the memberships that wait for the new name.
func (s *Store) SetSchedulerUser(ctx context.Context, by *Person, id int64, siteID, userName, reason string) error {
	return s.setSchedulerUser(ctx, by, id, nameChange{site: siteID, user: userName}, reason)
}

// nameChange is a new user name, or none. Its day is as typed, and empty for today.
type nameChange struct{ site, user, day string }

var (
	errNamesAreForAdmins = errcode.Forbid("only an admin of that site can set its scheduler user names")
	errOwnName           = errcode.Forbid("nobody sets their own scheduler user name; ask another admin, or run portal user link on the server")
)

func (s *Store) setSchedulerUser(ctx context.Context, by *Person, id int64, c nameChange, reason string) error {
	if !by.Administers(c.site) {
		return errNamesAreForAdmins
	}
	c.user = strings.TrimSpace(c.user)
	c.day = strings.TrimSpace(c.day)
	return s.edit(ctx, id, func(s *Store, p *Person) error {
		if err := s.checkSite(ctx, c.site); err != nil || p.SchedulerUsers[c.site] == c.user {
			return err
		}
		if by.ID == id {
			return errOwnName
		}
		summary := fmt.Sprintf("Removed the user name %s at %s from %s", p.SchedulerUsers[c.site], c.site, p.Login)
		if c.user != "" {
			if err := s.checkSchedulerUser(ctx, c.site, c.user); err != nil {
				return err
			}
			summary = fmt.Sprintf("Gave %s the user name %s at %s", p.Login, c.user, c.site)
		}
		if err := s.changeName(ctx, p, c); err != nil {
			return err
		}
		if c.day != "" {
			summary += ", as of " + c.day
		}
		return s.record(ctx, by, audit.Event{Site: c.site, Person: id, Kind: "person.scheduler_user", Summary: summary, Reason: reason})
	})
}

func (s *Store) changeName(ctx context.Context, p *Person, c nameChange) error {
	day, err := s.dayOf(c)
	if err != nil {
		return err
	}
	// A member who is being added by this name must not miss its holder.
	if err := s.q.LockProjectsOfSite(ctx, c.site); err != nil {
		return err
	}
	if err := s.q.EndUserName(ctx, db.EndUserNameParams{PersonID: p.ID, SiteID: c.site, EndedOn: day}); err != nil {
		return err
	}
	if err := s.q.DateUserName(ctx, db.DateUserNameParams{SiteID: c.site, UserName: p.SchedulerUsers[c.site]}); err != nil || c.user == "" {
		return err
	}
	spell, err := s.q.GiveUserName(ctx, db.GiveUserNameParams{PersonID: p.ID, SiteID: c.site, UserName: c.user, GivenOn: day})
	if err != nil {
		return err
	}
	return s.settleName(ctx, db.PassOnMembershipsParams{SiteID: c.site, UserName: c.user, FromSpell: spell})
}

// settleName dates a name whose holders have changed, and passes on the memberships that came through it.
func (s *Store) settleName(ctx context.Context, pass db.PassOnMembershipsParams) error {
	if err := s.q.DateUserName(ctx, db.DateUserNameParams{SiteID: pass.SiteID, UserName: pass.UserName}); err != nil {
		return err
	}
	return s.q.PassOnMemberships(ctx, pass)
}

// dayOf returns the day of a change on its site's calendar.
func (s *Store) dayOf(c nameChange) (pgtype.Date, error) {
	at, loaded := s.sites.Site(c.site, s.now())
	if !loaded {
		return pgtype.Date{}, fmt.Errorf("the site %s is not loaded yet", c.site)
	}
	today := at.Local(s.now()).Format(time.DateOnly)
	day, err := time.Parse(time.DateOnly, cmp.Or(c.day, today))
	switch {
	case err != nil || day.Year() < 2000:
		return pgtype.Date{}, errcode.Refuse(FieldChangedOn, "%s is not a date such as 2026-10-01, from the year 2000 on", job.Quote(c.day))
	case c.day > today:
		return pgtype.Date{}, errcode.Refuse(FieldChangedOn, "%s is still to come at %s; change the user name on that day or later", c.day, at.Name)
	}
	return pgtype.Date{Time: day, Valid: true}, nil
}

// DisownSchedulerUser says that a name, present or former, was a mistake and never a person's.
// Its runs, and the memberships and caps that came through it, are then as if they had never had it.
func (s *Store) DisownSchedulerUser(ctx context.Context, by *Person, id int64, siteID, userName, reason string) error {
	if !by.Administers(siteID) {
		return errNamesAreForAdmins
	}
	if by.ID == id {
		return errOwnName
	}
	return s.edit(ctx, id, func(s *Store, p *Person) error {
		if !p.Names.At(siteID).Include(userName) {
			return errcode.Refuse("", "the account %s never had the user name %s at %s", p.Login, job.Quote(userName), job.Quote(siteID))
		}
		if err := s.q.LockProjectsOfSite(ctx, siteID); err != nil {
			return err
		}
		spells, err := s.q.DeleteUserName(ctx, db.DeleteUserNameParams{PersonID: id, SiteID: siteID, UserName: userName})
		if err != nil {
			return err
		}
		if err := s.settleName(ctx, db.PassOnMembershipsParams{SiteID: siteID, UserName: userName, FromPerson: id, FromSpell: slices.Min(spells)}); err != nil {
			return err
		}
		summary := fmt.Sprintf("Took the user name %s at %s from %s as a mistake, with its runs and memberships", userName, siteID, p.Login)
		return s.record(ctx, by, audit.Event{Site: siteID, Person: id, Kind: "person.scheduler_user", Summary: summary, Reason: reason})
	})
}

func (s *Store) checkSchedulerUser(ctx context.Context, siteID, userName string) error {
	const field = "user name"
	if err := checkLine(field, userName, longestName); err != nil {
		return err
	}
	if strings.ContainsFunc(userName, unicode.IsSpace) {
		return errcode.Refuse(field, "the user name %s has a space in it", job.Quote(userName))
	}
	holder, err := orNobody(s.BySchedulerUser(ctx, siteID, userName))
	if holder != nil {
		return errcode.Refuse(field, "the user name %s at %s belongs to %s", userName, siteID, holder.Login)
	}
	return err
}
