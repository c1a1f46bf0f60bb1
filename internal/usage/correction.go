package usage

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
)

// CorrectionKind says why the charges of some runs were changed.
type CorrectionKind string

// The kinds.
const (
	Refund       CorrectionKind = "refund"
	RefundUndone CorrectionKind = "refund_undone"
	Repricing    CorrectionKind = "repricing"
	Void         CorrectionKind = "void"
)

// Correction is one act that changed what runs are charged. It is never changed or deleted.
type Correction struct {
	ID         int64
	Kind       CorrectionKind
	At         time.Time
	By, Reason string
}

func correctionOf(row db.Correction) Correction {
	return Correction{ID: row.ID, Kind: CorrectionKind(row.Kind), At: row.MadeAt, By: row.MadeBy, Reason: row.Reason}
}

// Corrected is what a correction did to one run. The amounts are net of refunds, and a run that was voided has none after.
type Corrected struct {
	Run                  int64
	JobID, Project, User string
	Day                  Day
	From, To             UnitAmount
	// Prepaid is true of a run inside a block, which draws nothing at either amount.
	Prepaid bool
}

func correctedOf(row db.RunCorrection) Corrected {
	return Corrected{
		Run: row.RunID, JobID: row.JobID, Project: row.ProjectCode, User: row.UserName, Day: DayOfSQL(row.Day),
		From: UnitAmount{row.OldUnit, row.OldAmount}, To: UnitAmount{row.Unit, row.Amount}, Prepaid: row.OldPrepaid,
	}
}

// RunCorrection is a correction as one of its runs shows it. Revision is that of a re-pricing.
type RunCorrection struct {
	Correction
	Corrected
	Revision int
}

func (l *Ledger) corrections(ctx context.Context, runID int64) ([]RunCorrection, error) {
	rows, err := l.queries().ListCorrectionsOfRun(ctx, runID)
	if err != nil {
		return nil, fmt.Errorf("read a run's corrections: %w", err)
	}
	return job.Each(rows, func(row db.ListCorrectionsOfRunRow) RunCorrection {
		return RunCorrection{correctionOf(row.Correction), correctedOf(row.RunCorrection), row.Revision}
	}), nil
}

// Corrections returns a site's corrections, the latest first.
func (l *Ledger) Corrections(ctx context.Context, v access.Viewer, siteID string) ([]Correction, error) {
	return l.listCorrections(ctx, v, db.ListCorrectionsParams{SiteID: siteID})
}

// Correction returns one of Corrections.
func (l *Ledger) Correction(ctx context.Context, v access.Viewer, siteID string, id int64) (Correction, error) {
	found, err := l.listCorrections(ctx, v, db.ListCorrectionsParams{SiteID: siteID, ID: id})
	return only(found, err, id != 0)
}

func (l *Ledger) listCorrections(ctx context.Context, v access.Viewer, p db.ListCorrectionsParams) ([]Correction, error) {
	if err := v.At(p.SiteID).MustSeeSite(); err != nil {
		return nil, err
	}
	rows, err := l.queries().ListCorrections(ctx, p)
	return job.Each(rows, correctionOf), err
}

// only returns what a list holds when it was asked for one thing. An id of zero asks for all, and so names none.
func only[T any](found []T, err error, named bool) (none T, _ error) {
	switch {
	case err != nil:
		return none, err
	case len(found) == 0 || !named:
		return none, errcode.ErrNotFound
	}
	return found[0], nil
}

// CorrectedRuns returns up to so many of a correction's runs, in order of id, from the one after a run's id.
func (l *Ledger) CorrectedRuns(ctx context.Context, v access.Viewer, siteID string, correction, after int64, most int) ([]Corrected, error) {
	if err := v.At(siteID).MustSeeSite(); err != nil {
		return nil, err
	}
	rows, err := l.queries().ListRunsOfCorrection(ctx, db.ListRunsOfCorrectionParams{SiteID: siteID, CorrectionID: correction, After: after, RowLimit: int64(most)})
	return job.Each(rows, correctedOf), err
}

// mayCorrect refuses anyone but an admin of the site, and returns their reason in the form to keep.
func mayCorrect(by *account.Person, siteID, reason string) (string, error) {
	if err := (access.Viewer{Person: by}).At(siteID).MustAdminister(); err != nil {
		return "", err
	}
	return audit.CleanReason(reason, audit.LongestReason)
}

// Correcting is a correction that is being made. Its transaction holds the ledger's lock.
type Correcting struct {
	Correction
	book book
}

// Correct begins a correction whose reason is clean. The caller has checked that the person may make it.
func (l *Ledger) Correct(ctx context.Context, tx pgx.Tx, by *account.Person, siteID string, kind CorrectionKind, reason string) (*Correcting, error) {
	b, err := lock(ctx, tx, siteID)
	if err != nil {
		return nil, err
	}
	c := &Correcting{Correction{Kind: kind, At: l.now(), By: by.Actor().Name, Reason: reason}, b}
	c.ID, err = b.q.InsertCorrection(ctx, db.InsertCorrectionParams{SiteID: siteID, Kind: string(kind), MadeAt: c.At, MadeBy: c.By, Reason: reason})
	return c, err
}

// Change is a run before a correction and after it. A run that is voided has no After.
type Change struct{ Before, After *Run }

// ChangesCharge reports whether a run that the ledger has is charged otherwise afterwards, and so is in the correction's trail.
func (c Change) ChangesCharge() bool {
	return c.After == nil || c.Before.Unit != c.After.Unit || !c.Before.Net().Equal(c.After.Net())
}

// Repriced returns the change that gives a run another revision's charge.
func Repriced(run *Run, revision int, c Charge) Change {
	after := *run
	after.Repriced = true
	after.charge(revision, c)
	return Change{run, &after}
}

// Apply writes some changes, each run's at most once, with their trail.
func (c *Correcting) Apply(ctx context.Context, all []Change) error {
	written := changes{why: why{string(c.Kind), c.Reason}}
	var trail []db.CopyRunCorrectionsParams
	for _, change := range all {
		old, run := change.Before, change.After
		switch {
		case old == nil:
			written.add(run)
			continue
		case run == nil:
			written.remove(old)
			run = &Run{Charge: Charge{Unit: old.Unit}}
		default:
			written.replace(old, run)
		}
		if change.ChangesCharge() {
			trail = append(trail, db.CopyRunCorrectionsParams{
				RunID: old.ID, CorrectionID: c.ID, OldUnit: old.Unit, OldAmount: old.Net(), Unit: run.Unit, Amount: run.Net(),
				JobID: old.Facts.ID, ProjectCode: old.Project, UserName: old.Facts.User, Day: old.Day.SQLDate(),
				OldPrepaid: old.Prepaid, Prepaid: run.Prepaid,
			})
		}
	}
	if _, err := c.book.q.CopyRunCorrections(ctx, trail); err != nil {
		return err
	}
	return written.write(ctx, c.book)
}
