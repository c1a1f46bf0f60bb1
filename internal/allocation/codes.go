package allocation

import (
	"context"
	"fmt"
	"slices"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

// FormerCodes returns the codes that a project once had, and whose runs it keeps, in order.
func (s *Store) FormerCodes(ctx context.Context, v access.Viewer, p Project) ([]string, error) {
	if err := p.Rights(v).MustSeeProject(); err != nil {
		return nil, err
	}
	return s.q.ListFormerCodesOfProject(ctx, p.ID)
}

// Disown says that a former code was never the project's own. The runs that carry it leave the project.
func (s *Store) Disown(ctx context.Context, by *account.Person, p Project, code, reason string) error {
	return s.administer(ctx, by, p.Site, func(s *Store) error {
		now, err := s.ByID(ctx, access.Operator(), p.ID)
		if err != nil {
			return err
		}
		former, err := s.FormerCodes(ctx, access.Operator(), now)
		if err != nil {
			return err
		}
		if !slices.Contains(former, code) {
			return errcode.Refuse(FieldFormerCode, "%s is not a former code of %s", job.Quote(code), now.Code)
		}
		if err := usage.Recode(ctx, s.tx, usage.Recoding{Site: p.Site, Project: p.ID, From: now.Code, To: now.Code, Disowned: code}, s.now()); err != nil {
			return err
		}
		summary := fmt.Sprintf("Gave up the runs of the code %s, which was never the project's own", code)
		return s.record(ctx, by, now, audit.Event{Kind: "project.code_disowned", Summary: summary, Reason: reason})
	})
}
