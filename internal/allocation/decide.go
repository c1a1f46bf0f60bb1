package allocation

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
)

// ErrDecided means that the request already had its answer, and nothing was changed.
var ErrDecided = errcode.New(errcode.Conflict, "the request has already been decided")

// Approve awards the terms, which may differ from those asked for. For a new project it first creates one with the
// code, whose PI is the requester.
func (s *Store) Approve(ctx context.Context, by *account.Person, id int64, code string, terms Terms, reason string) error {
	return s.decide(ctx, by, id, reason, func(s *Store, r *Request, v access.Viewer) (d Decision, err error) {
		if !r.Project.Rights(v).Administer {
			return d, errcode.Forbid("only an admin of the site can approve a request")
		}
		if terms.Amounts, err = terms.Amounts.toAward(s.site(r.Project.Site)); err != nil {
			return d, err
		}
		if r.Kind == NewProject {
			if r.Project, err = s.createRequested(ctx, by, *r, code, reason); err != nil {
				return d, err
			}
		}
		period, err := s.AddPeriod(ctx, by, r.Project, terms.Span, reason)
		if err != nil {
			return d, err
		}
		for _, unit := range terms.Amounts.Units() {
			if err := s.Post(ctx, by, r.Project, Posting{Kind: Grant, Period: period.ID, Unit: unit, Amount: terms.Amounts[unit], Reason: reason}); err != nil {
				return d, err
			}
		}
		if terms.Span == r.Terms.Span && maps.EqualFunc(terms.Amounts, r.Terms.Amounts, job.Amount.Equal) {
			return Decision{Outcome: Approved, Terms: terms}, nil
		}
		return Decision{Outcome: Altered, Terms: terms}, nil
	})
}

func (s *Store) createRequested(ctx context.Context, by *account.Person, r Request, code, reason string) (Project, error) {
	p, err := s.Create(ctx, by, Project{Site: r.Project.Site, Code: code, Title: r.Project.Title}, reason)
	if err != nil {
		return p, err
	}
	pi, err := s.people.Person(ctx, r.RequesterID)
	if err != nil {
		return p, err
	}
	return p, s.AddMember(ctx, by, p, Newcomer{Account: pi.Login, Role: access.PI}, reason)
}

// Decline refuses a request.
func (s *Store) Decline(ctx context.Context, by *account.Person, id int64, reason string) error {
	return s.decide(ctx, by, id, reason, func(_ *Store, r *Request, v access.Viewer) (Decision, error) {
		if !r.Project.Rights(v).Administer {
			return Decision{}, errcode.Forbid("only an admin of the site can decline a request")
		}
		return Decision{Outcome: Declined}, nil
	})
}

// MayWithdraw reports whether a viewer may take the request back.
func (r Request) MayWithdraw(v access.Viewer) bool {
	return r.Decision == nil && (r.sentBy(v) || r.Project.Rights(v).Represent)
}

// Withdraw takes a request back.
func (s *Store) Withdraw(ctx context.Context, by *account.Person, id int64, reason string) error {
	return s.decide(ctx, by, id, reason, func(_ *Store, r *Request, v access.Viewer) (Decision, error) {
		if !r.MayWithdraw(v) {
			return Decision{}, errcode.Forbid("only the project's PI, or whoever sent a request, can withdraw it")
		}
		return Decision{Outcome: Withdrawn}, nil
	})
}

func (s *Store) decide(ctx context.Context, by *account.Person, id int64, reason string, answer func(*Store, *Request, access.Viewer) (Decision, error)) error {
	unlocked, err := s.request(ctx, id)
	if err != nil {
		return err
	}
	return s.change(ctx, unlocked.Project.Site, func(s *Store) error {
		v, err := s.Viewer(ctx, by)
		if err != nil {
			return err
		}
		r, err := s.Request(ctx, v, id)
		if err != nil {
			return err
		}
		if r.Decision != nil {
			return ErrDecided
		}
		d, err := answer(s, &r, v)
		if err != nil {
			return err
		}
		if d.Reason, err = audit.CleanReason(reason, audit.LongestReason); err != nil {
			return err
		}
		return s.insertDecision(ctx, by, r, d)
	})
}

func (s *Store) insertDecision(ctx context.Context, by *account.Person, r Request, d Decision) (err error) {
	row := db.InsertAwardDecisionParams{
		RequestID: r.ID, Outcome: string(d.Outcome), Amounts: []byte("{}"), MadeBy: by.Actor().Name, MadeAt: s.now(), Reason: d.Reason,
	}
	verb := map[Outcome]string{Approved: "Approved", Altered: "Altered and approved", Declined: "Declined", Withdrawn: "Withdrew"}[d.Outcome]
	summary := fmt.Sprintf("%s request %d", verb, r.ID)
	if d.Terms.Amounts != nil {
		row.ProjectID = r.Project.ID
		row.FirstDay = d.Terms.Span.First.SQLDate()
		row.LastDay = d.Terms.Span.Last.SQLDate()
		if row.Amounts, err = json.Marshal(d.Terms.Amounts); err != nil {
			return err
		}
		summary += ": " + d.Terms.String()
	}
	if err := s.q.InsertAwardDecision(ctx, row); err != nil {
		return err
	}
	if d.Outcome != Withdrawn {
		if err := s.q.AddUnannouncedDecision(ctx, r.ID); err != nil {
			return err
		}
	}
	return s.record(ctx, by, r.Project, audit.Event{Kind: audit.Kind("request." + d.Outcome), Summary: summary, Reason: d.Reason})
}

// AnnounceDecisions hands each request that an admin has decided to announce, until none is left or announce fails.
// What announce writes in tx is kept exactly once for each, however many servers call this. A failed one stays for the next call.
func (s *Store) AnnounceDecisions(ctx context.Context, announce func(tx pgx.Tx, r Request) error) error {
	for more := true; more; {
		err := s.database.InTx(ctx, func(tx pgx.Tx) error {
			inside := s.In(tx)
			id, err := inside.q.TakeUnannouncedDecision(ctx)
			if errors.Is(err, pgx.ErrNoRows) {
				more = false
				return nil
			} else if err != nil {
				return err
			}
			r, err := inside.request(ctx, id)
			if err != nil {
				return err
			}
			return announce(tx, r)
		})
		if err != nil {
			return fmt.Errorf("announce decisions: %w", err)
		}
	}
	return nil
}
