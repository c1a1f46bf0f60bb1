package allocation

import (
	"context"
	"fmt"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/usage"
)

// Cap is the most that a PI wants one member to spend in each award period. It stops jobs only where the site refuses those that are not covered.
type Cap struct {
	// User is what the member's runs are counted under, whichever of their names those ran as.
	User, Unit   string
	Limit, Spent job.Amount
}

// Left is negative once the member has passed the cap.
func (c Cap) Left() job.Amount { return c.Limit.Sub(c.Spent) }

// Caps returns the caps of the members whose runs the viewer sees, by user and unit. Each has what was spent in the period
// that holds a day, up to that day.
func (s *Store) Caps(ctx context.Context, v access.Viewer, p Project, day usage.Day) ([]Cap, error) {
	rights := p.Rights(v)
	if err := rights.MustSeeProject(); err != nil {
		return nil, err
	}
	rows, err := s.q.ListSpendingCaps(ctx, db.ListSpendingCapsParams{ProjectID: p.ID, SiteID: p.Site, Day: day.SQLDate()})
	var caps []Cap
	for _, row := range rows {
		if rights.SeeSpendOf(row.KnownAs) {
			caps = append(caps, Cap{row.KnownAs, row.Unit, row.Amount, row.Spent})
		}
	}
	return caps, err
}

// SetCap sets a member's cap in one unit or, without a limit, lifts it.
func (s *Store) SetCap(ctx context.Context, by *account.Person, p Project, user, unit string, limit job.Optional[job.Amount], reason string) error {
	return s.Edit(ctx, by, p, func(s *Store, _ Project) error {
		all, err := s.Members(ctx, access.Operator(), p)
		if err != nil {
			return err
		}
		stays := all.KnownAs(user)
		if len(stays) == 0 {
			return errcode.Refuse(FieldUser, "no member has the scheduler user name %s", job.Quote(user))
		}
		if err := checkUnit(s.site(p.Site), unit); err != nil {
			return err
		}
		event := audit.Event{Kind: "project.cap", Summary: CapWords(user, unit, limit), Reason: reason}
		m := stays[0]
		lifted, err := s.q.DeleteSpendingCap(ctx, db.DeleteSpendingCapParams{ProjectID: p.ID, PersonID: m.PersonID, UserName: m.AddedAs, Unit: unit})
		if err != nil || !limit.Set && lifted == 0 {
			return err
		}
		if !limit.Set {
			return s.record(ctx, by, p, event)
		}
		if limit.Value.Sign() < 0 {
			return errcode.Refuse(FieldAmount, "a cap cannot be below zero")
		}
		if err := checkSize(FieldAmount, limit.Value); err != nil {
			return err
		}
		row := db.InsertSpendingCapParams{ProjectID: p.ID, PersonID: m.PersonID, UserName: m.AddedAs, Unit: unit, Amount: limit.Value}
		if err := s.q.InsertSpendingCap(ctx, row); err != nil {
			return err
		}
		return s.record(ctx, by, p, event)
	})
}

// CapWords says what SetCap has done.
func CapWords(user, unit string, limit job.Optional[job.Amount]) string {
	if !limit.Set {
		return fmt.Sprintf("Lifted the cap of %s in %s", user, unit)
	}
	return fmt.Sprintf("Capped %s at %s a period", user, limit.Value.ExactIn(unit))
}
