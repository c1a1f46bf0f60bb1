package allocation

import (
	"cmp"
	"context"
	"fmt"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/audit"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
)

// The inputs that a finance office knows a project by.
const (
	FieldCostCentre     Field = "cost_centre"
	FieldGrantReference Field = "grant_reference"
)

// SetReferences changes a project's cost centre and grant reference. An empty one is taken away.
func (s *Store) SetReferences(ctx context.Context, by *account.Person, p Project, costCentre, grantReference, reason string) error {
	return s.administer(ctx, by, p.Site, func(s *Store) error {
		was, err := s.ByID(ctx, access.Operator(), p.ID)
		if err != nil {
			return err
		}
		now := was
		now.CostCentre, now.GrantReference = costCentre, grantReference
		now, err = cleanReferences(now)
		if err != nil || now == was {
			return err
		}
		if err := s.q.SetProjectReferences(ctx, db.SetProjectReferencesParams{ID: p.ID, CostCentre: now.CostCentre, GrantReference: now.GrantReference}); err != nil {
			return err
		}
		record := func(noun, from, to string) error {
			if from == to {
				return nil
			}
			return s.record(ctx, by, now, audit.Event{Kind: "project.references_changed", Summary: referenceChange(noun, from, to), Reason: reason})
		}
		if err := record("cost centre", was.CostCentre, now.CostCentre); err != nil {
			return err
		}
		return record("grant reference", was.GrantReference, now.GrantReference)
	})
}

func cleanReferences(p Project) (Project, error) {
	var centreErr, grantErr error
	p.CostCentre, centreErr = cleanLine(FieldCostCentre, "cost centre", p.CostCentre, longestName)
	p.GrantReference, grantErr = cleanLine(FieldGrantReference, "grant reference", p.GrantReference, longestName)
	return p, cmp.Or(centreErr, grantErr)
}

func referenceChange(noun, from, to string) string {
	switch {
	case from == "":
		return fmt.Sprintf("Set the %s to “%s”", noun, to)
	case to == "":
		return fmt.Sprintf("Removed the %s “%s”", noun, from)
	}
	return fmt.Sprintf("Changed the %s from “%s” to “%s”", noun, from, to)
}

// references gives a project those of a row's references that it lacks.
func (l *loader) references(ctx context.Context, p Project, row Row) error {
	given, err := cleanReferences(Project{CostCentre: row.CostCentre, GrantReference: row.GrantReference})
	if err != nil {
		return err
	}
	kept := func(noun, has, given string) string {
		if has != "" && given != "" && has != given {
			l.note("Keeps its %s %s", noun, job.Quote(has))
		}
		return cmp.Or(has, given)
	}
	costCentre := kept("cost centre", p.CostCentre, given.CostCentre)
	grantReference := kept("grant reference", p.GrantReference, given.GrantReference)
	if costCentre == p.CostCentre && grantReference == p.GrantReference {
		return nil
	}
	return l.SetReferences(ctx, l.by, p, costCentre, grantReference, l.reason)
}
