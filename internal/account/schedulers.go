package account

import (
	"context"
	"fmt"
	"strings"
	"unicode"

	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
)

// SetSchedulerUser says under which name a site records a person's runs. An empty name removes it.
func (s *Store) SetSchedulerUser(ctx context.Context, by *Person, id int64, siteID, userName, reason string) error {
	if !by.Administers(siteID) {
		return errcode.Forbid("only an admin of that site can set its scheduler user names")
	}
	userName = strings.TrimSpace(userName)
	return s.edit(ctx, id, func(s *Store, p *Person) error {
		if err := s.checkSite(ctx, siteID); err != nil || p.SchedulerUsers[siteID] == userName {
			return err
		}
		if by.ID == id {
			return errcode.Forbid("nobody sets their own scheduler user name; ask another admin, or run portal user link on the server")
		}
		event := audit.Event{Site: siteID, Person: id, Kind: "person.scheduler_user", Reason: reason}
		var err error
		if userName == "" {
			event.Summary = fmt.Sprintf("Removed the user name %s at %s from %s", p.SchedulerUsers[siteID], siteID, p.Login)
			err = s.q.RemoveSchedulerUser(ctx, db.RemoveSchedulerUserParams{PersonID: id, SiteID: siteID})
		} else if err = s.checkSchedulerUser(ctx, siteID, userName); err == nil {
			event.Summary = fmt.Sprintf("Gave %s the user name %s at %s", p.Login, userName, siteID)
			err = s.q.SetSchedulerUser(ctx, db.SetSchedulerUserParams{PersonID: id, SiteID: siteID, UserName: userName})
		}
		if err != nil {
			return err
		}
		return s.record(ctx, by, event)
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
