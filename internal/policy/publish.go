package policy

import (
	"context"
	"errors"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/audit"
	"gpuportal/internal/catalog"
	"gpuportal/internal/errcode"
	"gpuportal/internal/estimate/trial"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
)

const (
	// LongestReason limits the reason for a change to a site, which users read on the queue page.
	LongestReason = 500
	// furthestSchedule catches a mistyped year, which would keep every later change from being scheduled.
	furthestSchedule = 2 * 366 * job.Day
)

// ErrUnchanged refuses a publication that would change nothing.
var ErrUnchanged = errcode.Refuse("", "nothing was published, because the revision in force already says this")

// Publication says why a revision is published, and from when.
type Publication struct {
	Reason string
	// From left at zero is now.
	From time.Time
	// Base is the revision that the admin knows to be in force, or zero if they have not said. A draft has its ETag instead.
	Base int
}

// Publish makes the draft with that ETag a revision. Besides a refusal, it may return site.FieldErrors or a catalog.ClashError.
func (st *Store) Publish(ctx context.Context, who *account.Person, siteID, etag string, publication Publication) (published catalog.Revision, err error) {
	err = st.step(ctx, who, siteID, func(s *step) error {
		if err := s.checkETag(etag); err != nil {
			return err
		}
		if published, err = s.publish(ctx, s.draft.Site, publication); err != nil {
			return err
		}
		return s.dropDraft(ctx)
	})
	return published, err
}

// RollBack publishes an earlier revision anew. A draft keeps its edits, on top of it. It returns an OverwriteError
// rather than undo a revision after the Base. Without one, it undoes only the next revision and the admin's own.
func (st *Store) RollBack(ctx context.Context, who *account.Person, siteID string, number int, publication Publication) (published catalog.Revision, err error) {
	err = st.step(ctx, who, siteID, func(s *step) error {
		old, found := s.History.Numbered(number)
		if !found || number > s.draft.Base.Number {
			return errcode.ErrNotFound
		}
		following, _ := s.History.After(number)
		unseen := func(r catalog.Revision) bool { return r.Number > following.Number && s.isAnothers(r) }
		if err := s.checkOverwrites(revise.Compare(s.draft.Base.Site, old.Site), publication.Base, unseen); err != nil {
			return err
		}
		published, err = s.publish(ctx, old.Site, publication)
		return err
	})
	return published, err
}

// Import publishes a whole site, new or not, without a draft. It returns ErrUnchanged if that is in force,
// and an OverwriteError rather than undo a revision after the Base. Without one, that is for a site that puts back
// what another admin has changed, as a file does that was exported before they published.
func (st *Store) Import(ctx context.Context, who *account.Person, whole *site.Site, publication Publication) (published catalog.Revision, err error) {
	err = st.step(ctx, who, whole.ID, func(s *step) error {
		c := revise.Compare(s.draft.Base.Site, whole)
		if publication.Base == 0 {
			c.Changes = s.reverting(whole, c.Changes)
		}
		if err := s.checkOverwrites(c, publication.Base, s.isAnothers); err != nil {
			return err
		}
		published, err = s.publish(ctx, whole, publication)
		return err
	})
	return published, err
}

func (s *step) publish(ctx context.Context, next *site.Site, publication Publication) (catalog.Revision, error) {
	var err error
	if publication.Reason, err = audit.CleanReason(publication.Reason, LongestReason); err != nil {
		return catalog.Revision{}, err
	}
	if err := s.check(next, publication); err != nil {
		return catalog.Revision{}, err
	}
	r, err := s.Publish(ctx, catalog.Publication{Site: next, By: s.who.Login, Reason: publication.Reason, From: publication.From})
	switch {
	case errors.Is(err, catalog.ErrScheduled):
		return r, errcode.Refuse("from", "a site has one scheduled revision at a time; publish this one now, or withdraw that one first")
	case errors.Is(err, catalog.ErrUnchanged):
		return r, ErrUnchanged
	case err != nil:
		return r, err
	}
	what := "the new site " + next.Name
	if base := s.draft.Base.Site; base != nil {
		what = next.Name + " with " + job.Count(len(revise.Compare(base, next).Changes), "change")
	}
	if r.From.After(r.PublishedAt) {
		return r, s.record(ctx, "site.scheduled", publication.Reason, "Scheduled revision %d of %s, from %s", r.Number, what, next.Moment(r.From))
	}
	return r, s.record(ctx, "site.published", publication.Reason, "Published revision %d of %s", r.Number, what)
}

func (s *step) check(next *site.Site, publication Publication) error {
	switch {
	case publication.From.IsZero():
	case len(s.History) == 0:
		return errcode.Refuse("from", "a site's first revision is in force at once; leave the time empty")
	case !publication.From.After(s.Now):
		return errcode.Refuse("from", "%s has passed; leave the time empty to publish now", next.Moment(publication.From))
	case publication.From.Sub(s.Now) > furthestSchedule:
		return errcode.Refuse("from", "%s is over two years away", next.Moment(publication.From))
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
