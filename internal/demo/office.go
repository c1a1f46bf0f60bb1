package demo

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/builder"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

const (
	reason = "Sample data"
	// monthsIn is how many whole months of the year's award have gone when the demo first starts.
	monthsIn = 4
	// jobsAskedFor is how many of each saved job the waiting request asks for.
	jobsAskedFor = 400
)

// office does a site's paperwork through the same store as the pages, inside one transaction.
type office struct {
	workload
	now      time.Time
	people   *account.Store
	admin    *account.Person
	projects *allocation.Store
}

func (c Collector) newOffice(ctx context.Context, tx pgx.Tx, work workload, now time.Time) (o office, err error) {
	o = office{workload: work, now: now, people: c.Accounts.In(tx), projects: c.Projects.In(tx)}
	o.admin, err = o.people.Find(ctx, account.DemoAdmin)
	return o, err
}

func (o office) dayOf(t time.Time) usage.Day { return usage.DayOf(o.site.Local(t)) }

// createProjects makes the projects. One whose code somebody took before is left to them.
func (o office) createProjects(ctx context.Context, story story) error {
	for _, sample := range story.allProjects() {
		switch _, err := o.projects.At(o.now).ByCode(ctx, access.Operator(), o.site.ID, sample.code); {
		case errors.Is(err, errcode.ErrNotFound):
			if err := o.createProject(ctx, sample); err != nil {
				return err
			}
		case err != nil:
			return err
		}
	}
	return nil
}

func (o office) createProject(ctx context.Context, sample project) error {
	p, err := o.create(ctx, o.newProject(sample))
	if err != nil {
		return err
	}
	for _, m := range sample.members {
		if err := o.admit(ctx, p, m); err != nil {
			return err
		}
	}
	current, err := o.firstAwards(ctx, p, sample)
	if err != nil {
		return err
	}
	if err := o.book(ctx, p, sample.offer); err != nil {
		return err
	}
	worksheet, err := o.saveJobs(ctx, p)
	if err != nil || sample.justification == "" || len(worksheet) == 0 {
		return err
	}
	pi, err := o.people.Find(ctx, account.DemoPI)
	if err != nil {
		return err
	}
	_, err = o.projects.At(o.now.Add(-job.Day)).Apply(ctx, pi, allocation.Application{
		Kind: allocation.More, Project: p, Terms: allocation.Terms{Span: current, Amounts: worksheet.Total()},
		Justification: sample.justification, Worksheet: worksheet,
	}, "")
	return err
}

func (o office) admit(ctx context.Context, p allocation.Project, m member) error {
	store, newcomer := o.projects.At(o.now.Add(-history)), allocation.Newcomer{User: m.user, Role: m.role}
	if m.leftDaysAgo > 0 {
		left := o.now.Add(-time.Duration(m.leftDaysAgo) * job.Day)
		store = o.projects.At(left)
		newcomer.Left = o.dayOf(left)
	}
	if err := store.AddMember(ctx, o.admin, p, newcomer, reason); err != nil || m.cap == 0 {
		return err
	}
	return store.SetCap(ctx, o.admin, p, m.user, o.site.Unit, job.Some(job.Whole(m.cap)), reason)
}

// saveJobs shares the project's named habits, and returns a worksheet of them.
func (o office) saveJobs(ctx context.Context, p allocation.Project) (allocation.Worksheet, error) {
	var worksheet allocation.Worksheet
	for _, r := range o.routines {
		if r.code != p.Code || r.savedAs == "" {
			continue
		}
		owner, err := o.people.BySchedulerUser(ctx, p.Site, r.user)
		if err != nil {
			return nil, err
		}
		saved := allocation.SavedJob{Name: r.savedAs, Form: builder.From(r.estimate)}
		if _, err := o.projects.At(o.now.Add(-2*job.Day)).SaveJob(ctx, owner, p.Site, saved.Name, saved.Form, p.ID); err != nil {
			return nil, err
		}
		worksheet = append(worksheet, allocation.PriceLine(o.site, saved, jobsAskedFor, o.now))
	}
	return worksheet, nil
}
