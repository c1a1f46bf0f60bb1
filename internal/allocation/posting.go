package allocation

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
)

// Posting is an entry to be made in one of a project's periods.
type Posting struct {
	Kind   EntryKind
	Period int64
	Unit   string
	// Amount is above zero, but for a correction or an opening balance that takes away.
	Amount job.Amount
	// To is the code of the project that a transfer goes to, in its period of today.
	To     string
	Reason string
	// Token, if there is one, makes the same posting count once however often it is sent.
	Token string
}

// Words reads "transfer of 1,000 SBU to s1001".
func (e Posting) Words() string {
	words := e.Kind.String() + " of " + e.Amount.ExactIn(e.Unit)
	if e.Kind == Transfer {
		words += " to " + e.To
	}
	return words
}

// Post makes an entry. A carry-over goes to the period after its own, and neither it nor a transfer moves more than is left.
func (s *Store) Post(ctx context.Context, by *account.Person, p Project, e Posting) error {
	return s.administer(ctx, by, p.Site, func(s *Store) error {
		once := onceKey(e.Token, p.ID, e)
		if made, err := s.q.AwardEntryWasMade(ctx, once); made || err != nil {
			return err
		}
		period, err := s.period(ctx, p, e.Period)
		if err != nil {
			return err
		}
		if err := s.checkPosting(p, e); err != nil {
			return err
		}
		row := db.InsertAwardEntryParams{
			Kind: string(e.Kind), Unit: e.Unit, Amount: e.Amount.Abs(), MadeAt: s.now(), MadeBy: by.Actor().Name, Once: once,
		}
		ends := []entryEnd{{p, period, e.Amount}}
		if e.Kind == Transfer || e.Kind == CarryOver {
			far, err := s.farEnd(ctx, ends[0], e)
			if err != nil {
				return err
			}
			ends[0].amount = e.Amount.Neg()
			ends = append(ends, far)
		}
		if row.Reason, err = audit.CleanReason(e.Reason, audit.LongestReason); err != nil {
			return err
		}
		for _, end := range ends {
			if end.amount.Sign() < 0 {
				row.FromPeriod = end.period.ID
			} else {
				row.ToPeriod = end.period.ID
			}
			event := audit.Event{Kind: audit.Kind("award." + e.Kind), Summary: end.summary(e), Reason: e.Reason}
			if err := s.record(ctx, by, end.project, event); err != nil {
				return err
			}
		}
		return s.q.InsertAwardEntry(ctx, row)
	})
}

// entryEnd is what an entry does to one period.
type entryEnd struct {
	project Project
	period  Period
	amount  job.Amount
}

// summary names no other project, since this one's PI reads it.
func (end entryEnd) summary(e Posting) string {
	format := "Added %s %s to the period %s (%s)"
	if end.amount.Sign() < 0 {
		format = "Took %s %s from the period %s (%s)"
	}
	return fmt.Sprintf(format, end.amount.Abs().ExactFigure(e.Unit), e.Unit, end.period, e.Kind)
}

func (s *Store) checkPosting(p Project, e Posting) error {
	switch {
	case e.Kind.String() == "":
		return errcode.Refuse(FieldKind, "%s is not a kind of entry", job.Quote(string(e.Kind)))
	case e.Kind == Prepaid:
		return errcode.Refuse(FieldKind, "record a prepaid block on the project's Blocks page")
	case e.Kind == Refund:
		return errcode.Refuse(FieldKind, "a refund names its jobs, so make it from a job's page or under Admin → Usage")
	case e.Kind != Transfer && e.To != "":
		return errcode.Refuse(FieldTo, "only a transfer goes to another project; choose that kind, or leave the code out")
	case e.Amount.IsZero():
		return errcode.Refuse(FieldAmount, "give an amount other than zero")
	case e.Amount.Sign() < 0 && e.Kind != Correction && e.Kind != Opening:
		return errcode.Refuse(FieldAmount, "a %s is above zero; to take an amount away, make a correction", e.Kind)
	}
	if err := checkSize(FieldAmount, e.Amount); err != nil {
		return err
	}
	return checkUnit(s.site(p.Site), e.Unit)
}

func (s *Store) farEnd(ctx context.Context, near entryEnd, e Posting) (far entryEnd, err error) {
	far = entryEnd{project: near.project, amount: e.Amount}
	receives := func(period Period) bool { return period.First > near.period.Last }
	missing := errcode.Refuse(FieldPeriod, "no period follows %s; add one first", near.period)
	if e.Kind == Transfer {
		far.project, err = s.ByCode(ctx, access.Operator(), near.project.Site, strings.TrimSpace(e.To))
		if errors.Is(err, errcode.ErrNotFound) || far.project.ID == near.project.ID {
			return far, errcode.Refuse(FieldTo, "%s is not the code of another project at %s", job.Quote(e.To), s.site(near.project.Site).Name)
		} else if err != nil {
			return far, err
		}
		today := s.Today(far.project)
		receives = func(period Period) bool { return period.Contains(today) }
		missing = errcode.Refuse(FieldTo, "the project %s has no period that covers today; add one first", far.project.Code)
	}
	periods, err := s.Periods(ctx, access.Operator(), far.project)
	if far.period, err = first(periods, err, receives, missing); err != nil {
		return far, err
	}
	standing, err := s.Standing(ctx, access.Operator(), near.project, near.period.Last)
	if left := standing.In(e.Unit).Left(); err == nil && left.Cmp(e.Amount) < 0 {
		err = errcode.Refuse(FieldAmount, "that period has %s %s left, which is less than %s", left.ExactFigure(e.Unit), e.Unit, e.Amount.ExactFigure(e.Unit))
	}
	return far, err
}

// PostIn posts an entry in the period of a span, which it adds if the project lacks it. An entry that is refused leaves no period behind.
func (s *Store) PostIn(ctx context.Context, by *account.Person, p Project, span Span, e Posting) (period Period, err error) {
	err = s.administer(ctx, by, p.Site, func(s *Store) (err error) {
		if period, err = s.AddPeriod(ctx, by, p, span, e.Reason); err != nil {
			return err
		}
		e.Period = period.ID
		return s.Post(ctx, by, p, e)
	})
	return period, err
}
