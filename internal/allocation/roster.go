package allocation

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/access"
	"gpuportal/internal/errcode"
	"gpuportal/internal/scheduler/slurm/assoc"
)

// Roster returns what a site's scheduler should know of each project, in order of code and as of one moment.
// More projects make no more queries.
func (s *Store) Roster(ctx context.Context, v access.Viewer, siteID string) (roster []assoc.Project, err error) {
	if err := v.At(siteID).MustSeeSite(); err != nil {
		return nil, err
	}
	if s.site(siteID) == nil {
		return nil, errcode.ErrNotFound
	}
	if s.tx != nil {
		return s.roster(ctx, v, siteID)
	}
	err = s.database.InSnapshot(ctx, func(tx pgx.Tx) error {
		roster, err = s.In(tx).roster(ctx, v, siteID)
		return err
	})
	return roster, err
}

func (s *Store) roster(ctx context.Context, v access.Viewer, siteID string) ([]assoc.Project, error) {
	projects, err := s.Projects(ctx, v, siteID)
	if err != nil {
		return nil, err
	}
	standings, err := s.Standings(ctx, v, projects)
	if err != nil {
		return nil, err
	}
	names, err := s.q.ListCurrentUserNamesOfSite(ctx, siteID)
	if err != nil {
		return nil, fmt.Errorf("read the members: %w", err)
	}
	members := map[int64][]string{}
	for _, row := range names {
		members[row.ProjectID] = append(members[row.ProjectID], row.UserName)
	}
	left, err := s.q.ListProjectsWithFormerMembers(ctx, siteID)
	if err != nil {
		return nil, fmt.Errorf("read the former members: %w", err)
	}
	former, err := s.formerCodesByCode(ctx, siteID)
	if err != nil {
		return nil, err
	}
	at := s.site(siteID)
	roster := make([]assoc.Project, len(projects))
	for i, p := range projects {
		roster[i] = assoc.Project{
			Code: p.Code, FormerCodes: former[p.Code], Title: p.Title,
			Members: members[p.ID], HasFormerMembers: slices.Contains(left, p.ID), Exhaustion: standings[i].Exhaustion(at),
		}
	}
	return roster, nil
}

// formerCodesByCode leaves out a code that another project has taken since.
func (s *Store) formerCodesByCode(ctx context.Context, siteID string) (map[string][]string, error) {
	rows, err := s.q.ListFormerCodes(ctx, siteID)
	byCode := map[string][]string{}
	for _, row := range rows {
		if !row.TakenAt.Valid {
			byCode[row.PresentCode] = append(byCode[row.PresentCode], row.Code)
		}
	}
	return byCode, err
}
