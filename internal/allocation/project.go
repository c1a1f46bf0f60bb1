package allocation

import (
	"context"
	"errors"
	"fmt"

	"gpuportal/internal/account"
	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
)

// Project is what a site's scheduler charges jobs to.
type Project struct {
	ID   int64
	Site string
	// Code is its name in the scheduler, which its runs carry. Title may be empty.
	Code, Title string
}

// String gives the code and then the title.
func (p Project) String() string {
	if p.Title == "" {
		return p.Code
	}
	return p.Code + " · " + p.Title
}

func projectFrom(row db.Project) Project { return Project{row.ID, row.SiteID, row.Code, row.Title} }

// ByCode finds a site's project whoever asks, or returns errcode.ErrNotFound.
func (s *Store) ByCode(ctx context.Context, siteID, code string) (Project, error) {
	if !showable(code) {
		return Project{}, errcode.ErrNotFound
	}
	row, err := s.q.GetProjectByCode(ctx, db.GetProjectByCodeParams{SiteID: siteID, Code: code})
	return projectFrom(row), postgres.OrNotFound(err)
}

// Projects returns all of a site's projects, in order of code.
func (s *Store) Projects(ctx context.Context, siteID string) ([]Project, error) {
	rows, err := s.q.ListProjectsOfSite(ctx, siteID)
	projects := make([]Project, len(rows))
	for i, row := range rows {
		projects[i] = projectFrom(row)
	}
	return projects, err
}

// IsProject returns the test of whether one of the projects that a site has now has a code.
func (s *Store) IsProject(ctx context.Context, siteID string) (func(code string) bool, error) {
	projects, err := s.Projects(ctx, siteID)
	codes := make(map[string]bool, len(projects))
	for _, p := range projects {
		codes[p.Code] = true
	}
	return func(code string) bool { return codes[code] }, err
}

// Create adds a project with the site, code and title of p, and returns it with its id.
func (s *Store) Create(ctx context.Context, by *account.Person, p Project, reason string) (created Project, err error) {
	p.ID = 0
	err = s.administer(ctx, by, p.Site, func(s *Store) (err error) {
		if created, err = s.cleanProject(ctx, p); err != nil {
			return err
		}
		if created.ID, err = s.q.InsertProject(ctx, db.InsertProjectParams{SiteID: p.Site, Code: created.Code, Title: created.Title}); err != nil {
			return err
		}
		return s.record(ctx, by, created, audit.Event{Kind: "project.created", Summary: "Created the project " + created.String(), Reason: reason})
	})
	return created, err
}

// Rename changes a project's code and title. With another code, it has the runs of that code instead.
func (s *Store) Rename(ctx context.Context, by *account.Person, p Project, code, title, reason string) error {
	return s.administer(ctx, by, p.Site, func(s *Store) error {
		was, _, err := s.Open(ctx, by, p.ID)
		if err != nil {
			return err
		}
		now, err := s.cleanProject(ctx, Project{was.ID, was.Site, code, title})
		if err != nil || now == was {
			return err
		}
		if err := s.q.UpdateProject(ctx, db.UpdateProjectParams{ID: p.ID, Code: now.Code, Title: now.Title}); err != nil {
			return err
		}
		if err := s.settleRenamed(ctx, was, now); err != nil {
			return err
		}
		return s.record(ctx, by, now, audit.Event{Kind: "project.renamed", Summary: fmt.Sprintf("Renamed %s to %s", was, now), Reason: reason})
	})
}

func (s *Store) cleanProject(ctx context.Context, p Project) (_ Project, err error) {
	if p.Code, err = cleanName(FieldCode, "project code", p.Code); err != nil {
		return p, err
	}
	switch holder, err := s.ByCode(ctx, p.Site, p.Code); {
	case err == nil && holder.ID != p.ID:
		return p, errcode.Refuse(FieldCode, "%s already has the project %s", s.site(p.Site).Name, holder)
	case err != nil && !errors.Is(err, errcode.ErrNotFound):
		return p, err
	}
	p.Title, err = cleanLine(FieldTitle, "title", p.Title, longestTitle)
	return p, err
}
