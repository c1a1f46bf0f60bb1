package allocation

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/internal/postgres/db"
)

// PreviewRenewal returns what Renew would do. It takes no lock.
func (s *Store) PreviewRenewal(ctx context.Context, v access.Viewer, t RenewalTerms) (plan RenewalPlan, err error) {
	if err := v.At(t.Site).MustAdminister(); err != nil {
		return nil, err
	}
	err = s.database.InSnapshot(ctx, func(tx pgx.Tx) (err error) {
		plan, err = s.In(tx).planRenewal(ctx, t)
		return err
	})
	return plan, err
}

// Renew carries out the chosen lines of the preview with that digest, all or none, and returns them.
// It returns none if they have been carried out before.
func (s *Store) Renew(ctx context.Context, by *account.Person, t RenewalTerms, chosen func(Project) bool, digest, reason string) (done RenewalPlan, err error) {
	err = s.administer(ctx, by, t.Site, func(s *Store) error {
		reason, err := audit.CleanReason(reason, audit.LongestReason)
		if err != nil {
			return err
		}
		plan, err := s.planRenewal(ctx, t)
		if err != nil {
			return err
		}
		current := plan.Digest(t.Span) == digest
		plan = slices.DeleteFunc(plan, func(l RenewalLine) bool { return !chosen(l.Project) })
		done = plan.Renewed()
		switch {
		case len(done) == 0 && slices.ContainsFunc(plan, func(l RenewalLine) bool { return l.Skip == AlreadyRenewed }) && !current:
			return nil
		case !current:
			return errcode.New(errcode.Conflict, "the projects or their balances have changed since the preview; check the new one")
		case len(done) == 0:
			return errcode.Refuse("", "choose at least one project that can be renewed")
		}
		return s.writeRenewal(ctx, by, t, done, reason)
	})
	return done, err
}

func (s *Store) writeRenewal(ctx context.Context, by *account.Person, t RenewalTerms, lines RenewalPlan, reason string) error {
	periods := db.InsertAwardPeriodsParams{FirstDay: t.Span.First.SQLDate(), LastDay: t.Span.Last.SQLDate()}
	entries := db.InsertRenewalEntriesParams{FirstDay: periods.FirstDay, MadeAt: s.now(), MadeBy: by.Actor().Name, Reason: reason}
	enter := func(project, fromPeriod int64, amounts Amounts) {
		for _, unit := range amounts.Units() {
			entries.ProjectIds = append(entries.ProjectIds, project)
			entries.FromPeriods = append(entries.FromPeriods, fromPeriod)
			entries.Units = append(entries.Units, unit)
			entries.Amounts = append(entries.Amounts, amounts[unit].String())
		}
	}
	var projects []int64
	var summaries []string
	for _, l := range lines {
		if !l.HasPeriod {
			periods.ProjectIds = append(periods.ProjectIds, l.Project.ID)
		}
		enter(l.Project.ID, 0, l.Grant)
		enter(l.Project.ID, l.Old.ID, l.Carried)
		projects = append(projects, l.Project.ID)
		summaries = append(summaries, l.summary(t.Span))
	}
	if err := s.q.InsertAwardPeriods(ctx, periods); err != nil {
		return err
	}
	if err := s.q.InsertRenewalEntries(ctx, entries); err != nil {
		return err
	}
	event := audit.Event{At: s.now(), Who: by.Actor(), Site: t.Site, Kind: "project.renewed", Reason: reason}
	return audit.RecordEach(ctx, s.tx, event, projects, summaries)
}

// summary is the line in the project's history.
func (l RenewalLine) summary(span Span) string {
	if l.HasPeriod {
		return "Carried " + l.Carried.String() + " over to the period " + span.String()
	}
	grant := "no grant"
	if l.Grant != nil {
		grant = "a grant of " + l.Grant.String()
	}
	words := "Renewed for the period " + span.String() + ", with " + grant
	if l.Carried != nil {
		words += ", and carried over " + l.Carried.String()
	}
	return words
}
