package allocation

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/builder"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/site"
)

const (
	mostSavedJobs = 200
	longestQuery  = 64 * job.KiB
)

// SavedJob is the builder's form under a name.
type SavedJob struct {
	ID      int64
	Name    string
	OwnerID int64
	Owner   string
	// Project and ProjectCode say whom it is shared with, and are zero for a private job.
	Project     int64
	ProjectCode string
	Form        builder.Form
	SavedAt     time.Time
}

// Unshared is SaveJob's project for a job that is to be shared no longer.
const Unshared int64 = -1

// SaveJob keeps a form, in place of the person's job of that name at that site. Project is one of theirs to share it
// with, or Unshared. Zero leaves a job that it replaces shared as it was, and a new one private.
func (s *Store) SaveJob(ctx context.Context, by *account.Person, siteID, name string, form builder.Form, project int64) (id int64, err error) {
	if name, err = cleanLine(FieldName, "name", name, longestName); err != nil {
		return 0, err
	}
	query := form.Query()
	switch {
	case name == "":
		return 0, errcode.Refuse(FieldName, "give the job a name")
	case job.Size(len(query)) > longestQuery:
		return 0, errcode.Refuse("", "the job is too long to save: its address may have %s", longestQuery)
	}
	err = s.change(ctx, siteID, func(s *Store) error {
		theirs, err := s.projectIDs(ctx, by, siteID)
		if err != nil {
			return err
		}
		if project > 0 && !slices.Contains(theirs, project) {
			return errcode.Refuse(FieldProject, "share it with one of your own projects at this site")
		}
		others, err := s.q.CountOtherSavedJobs(ctx, db.CountOtherSavedJobsParams{OwnerID: by.ID, SiteID: siteID, Name: name})
		if err != nil {
			return err
		}
		if others >= mostSavedJobs {
			return errcode.Refuse(FieldName, "you have %d saved jobs at this site, which is the most; delete one first", mostSavedJobs)
		}
		id, err = s.q.SaveJob(ctx, db.SaveJobParams{
			OwnerID: by.ID, SiteID: siteID, Name: name, Query: query, ProjectID: max(0, project), KeepSharing: project == 0, SavedAt: s.now(),
		})
		return err
	})
	return id, err
}

// DeleteSavedJob deletes one of a person's own jobs, or returns errcode.ErrNotFound.
func (s *Store) DeleteSavedJob(ctx context.Context, by *account.Person, id int64) error {
	deleted, err := s.q.DeleteSavedJob(ctx, db.DeleteSavedJobParams{ID: id, OwnerID: by.ID})
	if err == nil && deleted == 0 {
		return errcode.ErrNotFound
	}
	return err
}

// SavedJobs returns a person's own jobs at a site and those shared with their projects, by name. Each follows any
// rename of its hardware or queue.
func (s *Store) SavedJobs(ctx context.Context, who *account.Person, at *site.Site) ([]SavedJob, error) {
	theirs, err := s.projectIDs(ctx, who, at.ID)
	if err != nil {
		return nil, err
	}
	rows, err := s.q.ListSavedJobs(ctx, db.ListSavedJobsParams{SiteID: at.ID, OwnerID: who.ID, ProjectIds: theirs})
	if err != nil {
		return nil, err
	}
	jobs := make([]SavedJob, len(rows))
	for i, row := range rows {
		form, err := parseForm(at, row.Query)
		if err != nil {
			return nil, fmt.Errorf("read saved job %d: %w", row.ID, err)
		}
		form = s.sites.History(at.ID).Follow(at, form, s.now())
		jobs[i] = SavedJob{row.ID, row.Name, row.OwnerID, row.Owner, row.ProjectID, row.ProjectCode, form, row.SavedAt}
	}
	return jobs, nil
}

func parseForm(at *site.Site, query string) (builder.Form, error) {
	values, err := url.ParseQuery(query)
	if err != nil {
		return builder.Form{}, err
	}
	return builder.Parse(at, values)
}

func (s *Store) projectIDs(ctx context.Context, who *account.Person, siteID string) ([]int64, error) {
	projects, err := s.ProjectsOf(ctx, who, siteID)
	return job.Each(projects, func(p Project) int64 { return p.ID }), err
}
