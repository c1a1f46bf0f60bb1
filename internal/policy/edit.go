package policy

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gpuportal/internal/account"
	"gpuportal/internal/audit"
	"gpuportal/internal/catalog"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
	"gpuportal/internal/site/sitefile"
)

// step is one admin's change to one site, in a transaction that holds the site's lock.
type step struct {
	*catalog.Change
	who    *account.Person
	siteID string
	draft  Draft
}

func (st *Store) step(ctx context.Context, who *account.Person, siteID string, do func(*step) error) error {
	if err := Authorize(who, siteID); err != nil {
		return err
	}
	return st.sites.Change(ctx, siteID, func(c *catalog.Change) error {
		draft, err := readDraft(ctx, c.Tx, siteID, c.History, c.Now)
		if err != nil && !errors.Is(err, errcode.ErrNotFound) {
			return err
		}
		return do(&step{c, who, siteID, draft})
	})
}

func (s *step) record(ctx context.Context, kind audit.Kind, reason, summary string, args ...any) error {
	return audit.Record(ctx, s.Tx, audit.Event{
		At: s.Now, Who: s.who.Actor(), Site: s.siteID, Kind: kind, Summary: fmt.Sprintf(summary, args...), Reason: reason,
	})
}

// save makes next the draft. One that says the same as the revision in force is no draft.
func (s *step) save(ctx context.Context, next *site.Site) (err error) {
	if next.ID != s.siteID {
		return errcode.Refuse("id", "this is the draft of %s, and a site's id never changes", s.siteID)
	}
	if err := s.keepsScheduler(next); err != nil {
		return err
	}
	document, err := sitefile.Marshal(next)
	if err != nil {
		return err
	}
	if next, err = sitefile.ParseDraft(document); err != nil {
		return errcode.Refuse("", "a site file could not hold this draft: %s", err)
	}
	if s.draft.Version != 0 && len(revise.Diff(s.draft.Site, next)) == 0 {
		return nil
	}
	if s.draft.Base.Site != nil && len(revise.Diff(s.draft.Base.Site, next)) == 0 {
		return s.dropDraft(ctx)
	}
	s.draft = Draft{Site: next, Base: s.draft.Base, Scheduled: s.draft.Scheduled, EditedAt: s.Now, EditedBy: s.who.Login, Upgrade: s.draft.Upgrade}
	s.draft.Version, err = db.New(s.Tx).SaveDraft(ctx, db.SaveDraftParams{
		SiteID: s.siteID, BaseRevision: s.draft.Base.Number, Document: string(document), EditedAt: s.Now, EditedBy: s.who.Login,
	})
	return err
}

// keepsScheduler guards the site's runs and saved jobs, which only their own scheduler's rules can read.
func (s *step) keepsScheduler(next *site.Site) error {
	if base := s.draft.Base.Site; base != nil && base.Scheduler != next.Scheduler {
		return errcode.Refuse("", "%s runs %s; a cluster with another scheduler is a new site", base.Name, base.Scheduler.Title())
	}
	return nil
}

func (s *step) dropDraft(ctx context.Context) error {
	s.draft = Draft{Site: s.draft.Base.Site, Base: s.draft.Base, Scheduled: s.draft.Scheduled}
	return db.New(s.Tx).DeleteDraft(ctx, s.siteID)
}

// The refusals of an ETag that is no longer the draft's.
var (
	ErrDraftGone    = errcode.New(errcode.Conflict, "there is no draft any more: it has been published or discarded")
	ErrDraftChanged = errcode.New(errcode.Conflict, "the draft has changed since you looked at it; check it again")
)

// checkETag refuses unless the draft is as it was when its ETag was read.
func (s *step) checkETag(etag string) error {
	switch {
	case s.draft.Version == 0:
		return ErrDraftGone
	case s.draft.ETag() != etag:
		return ErrDraftChanged
	}
	return nil
}

// Edit lets change alter a copy of the draft and its statuses, while nobody else can.
// An error from change is returned as it is, and nothing is saved.
func (st *Store) Edit(ctx context.Context, who *account.Person, siteID string, change func(*site.Site) error) (Draft, error) {
	return st.edit(ctx, who, siteID, func(_ Draft, next *site.Site) error { return change(next) })
}

// EditUnseen is Edit for a change that was chosen without looking at the draft. Each figure that it alters becomes documented.
// It returns an OverwriteError rather than replace an edit, unless it is given the draft's ETag.
func (st *Store) EditUnseen(ctx context.Context, who *account.Person, siteID, etag string, change func(*site.Site)) (Draft, error) {
	return st.edit(ctx, who, siteID, func(d Draft, next *site.Site) error {
		change(next)
		revise.ConfirmChanged(d.Site, next)
		edits := revise.Diff(d.Base.Site, d.Site)
		replaced := slices.DeleteFunc(revise.Diff(d.Site, next), func(c revise.Change) bool { return !c.Touches(edits) })
		if len(replaced) > 0 && etag != d.ETag() {
			return &OverwriteError{Draft: d, Comparison: revise.Comparison{Old: d.Site, Next: next, Changes: replaced}}
		}
		return nil
	})
}

func (st *Store) edit(ctx context.Context, who *account.Person, siteID string, change func(d Draft, next *site.Site) error) (edited Draft, err error) {
	err = st.step(ctx, who, siteID, func(s *step) error {
		if s.draft.Site == nil {
			return errcode.ErrNotFound
		}
		next, err := sitefile.Copy(s.draft.Site)
		if err != nil {
			return err
		}
		if err := change(s.draft, next); err != nil {
			return err
		}
		revise.DropDanglingStatuses(next)
		err = s.save(ctx, next)
		edited = s.draft
		return err
	})
	return edited, err
}

// Begin starts the draft of a new site, which only an admin of the portal may do.
func (st *Store) Begin(ctx context.Context, who *account.Person, first *site.Site) error {
	return st.BeginImported(ctx, who, setting.Import{Site: first})
}

// BeginImported is Begin, and keeps the import's notes with the draft.
func (st *Store) BeginImported(ctx context.Context, who *account.Person, made setting.Import) error {
	first := made.Site
	if err := AuthorizeAdding(who); err != nil {
		return err
	}
	if !site.IsID(first.ID) {
		return errcode.Refuse("id", "%s will not do as an id: use up to 64 lower-case letters, digits and -", job.Quote(first.ID))
	}
	return st.step(ctx, who, first.ID, func(s *step) error {
		if s.draft.Site != nil {
			return errcode.Refuse("id", "there is already a site with the id %s", first.ID)
		}
		if err := s.save(ctx, first); err != nil {
			return err
		}
		if err := db.New(s.Tx).SetDraftNotes(ctx, db.SetDraftNotesParams{SiteID: first.ID, Needed: storable(made.Needed), Dropped: storable(made.Dropped)}); err != nil {
			return err
		}
		return s.record(ctx, "site.begun", "", "Began a draft of the new site %s", first.ID)
	})
}

// storable cleans notes for the database, since they may quote a file that was not text.
func storable(notes []string) []string {
	cleaned := make([]string, len(notes))
	for i, note := range notes {
		cleaned[i] = postgres.Storable(note)
	}
	return cleaned
}

// Load makes a whole site the draft, statuses and all. It refuses to replace edits.
func (st *Store) Load(ctx context.Context, who *account.Person, siteID string, whole *site.Site) error {
	return st.step(ctx, who, siteID, func(s *step) error {
		switch {
		case s.draft.Site == nil:
			return errcode.ErrNotFound
		case s.draft.Version != 0:
			return errcode.Refuse("", "the draft holds edits by %s; publish or discard them first", s.draft.EditedBy)
		}
		return s.save(ctx, whole)
	})
}

// Replace is Load in place of the draft with that ETag, edited or not, so that no admin overwrites what they have not seen.
func (st *Store) Replace(ctx context.Context, who *account.Person, siteID, etag string, whole *site.Site) (saved Draft, err error) {
	err = st.step(ctx, who, siteID, func(s *step) error {
		switch {
		case s.draft.Site == nil:
			return errcode.ErrNotFound
		case s.draft.ETag() != etag:
			return ErrDraftChanged
		}
		if err := s.save(ctx, whole); err != nil {
			return err
		}
		saved, err = readDraft(ctx, s.Tx, siteID, s.History, s.Now)
		return err
	})
	return saved, err
}

// Discard drops the draft with that ETag. For a site that was never published, that is all of it.
func (st *Store) Discard(ctx context.Context, who *account.Person, siteID, etag string) error {
	return st.step(ctx, who, siteID, func(s *step) error {
		if err := s.checkETag(etag); err != nil {
			return err
		}
		if err := s.record(ctx, "site.discarded", "", "Discarded a draft of %s with %s", s.draft.Site.Name, job.Count(len(s.draft.Changes()), "change")); err != nil {
			return err
		}
		return s.dropDraft(ctx)
	})
}
