package allocation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// Project is what a site's scheduler charges jobs to.
type Project struct {
	ID   int64
	Site string
	// Code is its name in the scheduler, which its runs carry. Title may be empty.
	Code, Title string
	// CostCentre and GrantReference are what a finance office books its spend under. Either may be empty.
	CostCentre, GrantReference string
}

// String gives the code and then the title.
func (p Project) String() string {
	if p.Title == "" {
		return p.Code
	}
	return p.Code + " · " + p.Title
}

func projectFrom(row db.Project) Project {
	return Project{row.ID, row.SiteID, row.Code, row.Title, row.CostCentre, row.GrantReference}
}

// ByID finds a project for those who may know of it, and returns errcode.ErrNotFound to anyone else.
func (s *Store) ByID(ctx context.Context, v access.Viewer, id int64) (Project, error) {
	row, err := s.q.GetProject(ctx, id)
	return knownTo(v, projectFrom(row), err)
}

// ByCode is ByID for a site's code.
func (s *Store) ByCode(ctx context.Context, v access.Viewer, siteID, code string) (Project, error) {
	if !showable(code) {
		return Project{}, errcode.ErrNotFound
	}
	row, err := s.q.GetProjectByCode(ctx, db.GetProjectByCodeParams{SiteID: siteID, Code: code})
	return knownTo(v, projectFrom(row), err)
}

func knownTo(v access.Viewer, p Project, err error) (Project, error) {
	if err := cmp.Or(postgres.OrNotFound(err), p.Rights(v).MustSeeProject()); err != nil {
		return Project{}, err
	}
	return p, nil
}

// Projects returns those of a site's projects that the viewer may know of, in order of code.
func (s *Store) Projects(ctx context.Context, v access.Viewer, siteID string) ([]Project, error) {
	rows, err := s.q.ListProjectsOfSite(ctx, siteID)
	return slices.DeleteFunc(job.Each(rows, projectFrom), func(p Project) bool { return !p.Rights(v).SeeProject }), err
}

// IsProject returns the test of whether one of those projects has a code.
func (s *Store) IsProject(ctx context.Context, v access.Viewer, siteID string) (func(code string) bool, error) {
	projects, err := s.Projects(ctx, v, siteID)
	codes := make(map[string]bool, len(projects))
	for _, p := range projects {
		codes[p.Code] = true
	}
	return func(code string) bool { return codes[code] }, err
}

// UnmatchedCodes returns the codes that a site's runs carry and no project has. The empty code stands for runs that name none.
func (s *Store) UnmatchedCodes(ctx context.Context, v access.Viewer, siteID string) ([]usage.Code, error) {
	codes, err := s.ledger.Codes(ctx, v, siteID)
	if err != nil {
		return nil, err
	}
	isProject, err := s.IsProject(ctx, v, siteID)
	return slices.DeleteFunc(codes, func(c usage.Code) bool { return isProject(c.Code) }), err
}

// Create adds a project with the site, code, title and references of p, and returns it with its id.
func (s *Store) Create(ctx context.Context, by *account.Person, p Project, reason string) (created Project, err error) {
	p.ID = 0
	err = s.administer(ctx, by, p.Site, func(s *Store) (err error) {
		if created, err = s.cleanProject(ctx, p); err != nil {
			return err
		}
		if created.ID, err = s.q.InsertProject(ctx, db.InsertProjectParams{SiteID: p.Site, Code: created.Code, Title: created.Title}); err != nil {
			return err
		}
		if err := usage.Recode(ctx, s.tx, usage.Recoding{Site: p.Site, Project: created.ID, To: created.Code}, s.now()); err != nil {
			return err
		}
		if err := s.record(ctx, by, created, audit.Event{Kind: "project.created", Summary: "Created the project " + created.String(), Reason: reason}); err != nil {
			return err
		}
		if created.CostCentre == "" && created.GrantReference == "" {
			return nil
		}
		return s.SetReferences(ctx, by, created, created.CostCentre, created.GrantReference, reason)
	})
	return created, err
}

// Rename changes a project's code and title. It keeps the runs of its former code, until Disown, and gains those of the new one.
func (s *Store) Rename(ctx context.Context, by *account.Person, p Project, code, title, reason string) error {
	return s.administer(ctx, by, p.Site, func(s *Store) error {
		was, err := s.ByID(ctx, access.Operator(), p.ID)
		if err != nil {
			return err
		}
		now, err := s.cleanProject(ctx, Project{was.ID, was.Site, code, title, was.CostCentre, was.GrantReference})
		if err != nil || now == was {
			return err
		}
		if err := s.q.UpdateProject(ctx, db.UpdateProjectParams{ID: p.ID, Code: now.Code, Title: now.Title}); err != nil {
			return err
		}
		if now.Code != was.Code {
			if err := usage.Recode(ctx, s.tx, usage.Recoding{Site: p.Site, Project: p.ID, From: was.Code, To: now.Code}, s.now()); err != nil {
				return err
			}
		}
		return s.record(ctx, by, now, audit.Event{Kind: "project.renamed", Summary: fmt.Sprintf("Renamed %s to %s", was, now), Reason: reason})
	})
}

func (s *Store) cleanProject(ctx context.Context, p Project) (_ Project, err error) {
	if p.Code, err = cleanName(FieldCode, "project code", p.Code); err != nil {
		return p, err
	}
	switch holder, err := s.ByCode(ctx, access.Operator(), p.Site, p.Code); {
	case err == nil && holder.ID != p.ID:
		return p, errcode.Refuse(FieldCode, "%s already has the project %s", s.site(p.Site).Name, holder)
	case errors.Is(err, errcode.ErrNotFound):
		if err := s.checkCase(ctx, p); err != nil {
			return p, err
		}
	case err != nil:
		return p, err
	}
	p.Title, err = cleanLine(FieldTitle, "title", p.Title, longestTitle)
	if err != nil {
		return p, err
	}
	return cleanReferences(p)
}

// checkCase refuses a new code that no job would be charged to, unless runs show that the scheduler does record it so.
func (s *Store) checkCase(ctx context.Context, p Project) error {
	lower := strings.ToLower(p.Code)
	if s.site(p.Site).Scheduler != site.Slurm || lower == p.Code {
		return nil
	}
	recorded, err := s.q.HasRunsWithCode(ctx, db.HasRunsWithCodeParams{SiteID: p.Site, Code: p.Code})
	if err != nil || recorded {
		return err
	}
	return errcode.Refuse(FieldCode, "Slurm records accounts in lower case, so no job would be charged to %s; write %s", p.Code, lower)
}
