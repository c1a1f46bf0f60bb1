package policy

import (
	"context"
	"errors"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"gpuportal/internal/account"
	"gpuportal/internal/catalog"
	"gpuportal/internal/estimate/trial"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
)

const (
	longestReason = 500
	// furthestSchedule catches a mistyped year, which would keep every later change from being scheduled.
	furthestSchedule = 2 * 366 * job.Day
)

// Terms say why a revision is published, and from when.
type Terms struct {
	Reason string
	// From left at zero is now.
	From time.Time
	// Base is the revision that the admin knows to be in force, or zero if they have not said. A draft has its Mark instead.
	Base int
}

// Publish makes the draft with that Mark a revision. Besides a refusal, it may return site.Problems or a catalog.ClashError.
func (st *Store) Publish(ctx context.Context, who *account.Person, siteID, mark string, terms Terms) (published catalog.Revision, err error) {
	err = st.step(ctx, who, siteID, func(s *step) error {
		if err := s.seen(mark); err != nil {
			return err
		}
		if published, err = s.publish(ctx, s.draft.Site, terms); err != nil {
			return err
		}
		return s.dropDraft(ctx)
	})
	return published, err
}

// RollBack publishes an earlier revision anew. A draft keeps its edits, on top of it. It returns an OverwriteError
// rather than undo a revision after the Base. Without one, it undoes only the next revision and the admin's own.
func (st *Store) RollBack(ctx context.Context, who *account.Person, siteID string, number int, terms Terms) (published catalog.Revision, err error) {
	err = st.step(ctx, who, siteID, func(s *step) error {
		old, found := s.History.Numbered(number)
		if !found || number > s.draft.Base.Number {
			return account.ErrNotFound
		}
		following, _ := s.History.After(number)
		unseen := func(r catalog.Revision) bool { return r.Number > following.Number && s.isAnothers(r) }
		if err := s.undoesOnlySeen(revise.Compare(s.draft.Base.Site, old.Site), terms.Base, unseen); err != nil {
			return err
		}
		published, err = s.publish(ctx, old.Site, terms)
		return err
	})
	return published, err
}

// Import publishes a whole site, new or not, without a draft. It returns catalog.ErrUnchanged if that is in force,
// and an OverwriteError rather than undo a revision after the Base. Without one, that is for a site that puts back
// what another admin has changed, as a file does that was exported before they published.
func (st *Store) Import(ctx context.Context, who *account.Person, whole *site.Site, terms Terms) (published catalog.Revision, err error) {
	err = st.step(ctx, who, whole.ID, func(s *step) error {
		c := revise.Compare(s.draft.Base.Site, whole)
		if terms.Base == 0 {
			c.Changes = s.reverting(whole, c.Changes)
		}
		if err := s.undoesOnlySeen(c, terms.Base, s.isAnothers); err != nil {
			return err
		}
		published, err = s.publish(ctx, whole, terms)
		return err
	})
	return published, err
}

func (s *step) publish(ctx context.Context, next *site.Site, terms Terms) (catalog.Revision, error) {
	var err error
	if terms.Reason, err = CleanReason(terms.Reason); err != nil {
		return catalog.Revision{}, err
	}
	if err := s.check(next, terms); err != nil {
		return catalog.Revision{}, err
	}
	r, err := s.Publish(ctx, catalog.Publication{Site: next, By: s.who.Login, Reason: terms.Reason, From: terms.From})
	if errors.Is(err, catalog.ErrScheduled) {
		return r, account.Refuse("from", "a site has one scheduled revision at a time; publish this one now, or withdraw that one first")
	} else if err != nil {
		return r, err
	}
	what := "the new site " + next.Name
	if base := s.draft.Base.Site; base != nil {
		what = next.Name + " with " + job.Count(len(revise.Compare(base, next).Changes), "change")
	}
	if r.From.After(r.PublishedAt) {
		return r, s.record(ctx, "site.scheduled", terms.Reason, "Scheduled revision %d of %s, from %s", r.Number, what, next.Moment(r.From))
	}
	return r, s.record(ctx, "site.published", terms.Reason, "Published revision %d of %s", r.Number, what)
}

// CleanReason makes one line of an admin's reason, or refuses it.
func CleanReason(typed string) (string, error) {
	reason := strings.Join(strings.Fields(typed), " ")
	switch {
	case reason == "":
		return "", account.Refuse("reason", "give a reason, for the history and for users")
	case utf8.RuneCountInString(reason) > longestReason:
		return "", account.Refuse("reason", "a reason has up to %d characters", longestReason)
	case !utf8.ValidString(reason) || strings.ContainsFunc(reason, unicode.IsControl):
		return "", account.Refuse("reason", "the reason holds a character that cannot be shown")
	}
	return reason, nil
}

func (s *step) check(next *site.Site, terms Terms) error {
	switch {
	case terms.From.IsZero():
	case len(s.History) == 0:
		return account.Refuse("from", "a site's first revision is in force at once; leave the time empty")
	case !terms.From.After(s.Now):
		return account.Refuse("from", "%s has passed; leave the time empty to publish now", next.Moment(terms.From))
	case terms.From.Sub(s.Now) > furthestSchedule:
		return account.Refuse("from", "%s is over two years away", next.Moment(terms.From))
	}
	if err := s.keepsScheduler(next); err != nil {
		return err
	}
	problems := trial.NewProblems(next, s.draft.Base.Site)
	if len(problems) > 0 {
		return problems
	}
	return nil
}
