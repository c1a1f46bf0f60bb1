package allocation

import (
	"context"
	"errors"
	"slices"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/errcode"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// Funds is what one member can spend in one project today.
type Funds struct {
	Standing
	// Caps are the member's own, and user is their name in the scheduler.
	Caps   []Cap
	user   string
	Blocks []Block
	// former is the site's, since a job with a former code is paid for by the project that had it.
	former usage.FormerCodes
	at     time.Time
}

// ProjectsOf returns the projects that a person is in at one site.
func (s *Store) ProjectsOf(ctx context.Context, who *account.Person, siteID string) ([]Project, error) {
	v, err := s.Viewer(ctx, who)
	return slices.DeleteFunc(OwnProjects(v), func(p Project) bool { return p.Site != siteID }), err
}

// FundsIn picks, from the funds that FundsOf gave, those that would pay for a job that names a project. It returns nil if there are none.
func FundsIn(all []Funds, s *site.Site, named string) *Funds {
	for _, code := range codesOf(s, named) {
		if found := job.Find(all, func(f *Funds) bool { return f.Project.Code == f.former.Follow(code, f.at) }); found != nil {
			return found
		}
	}
	return nil
}

// codesOf returns the job's project as its scheduler will record it, and then as it is named.
func codesOf(s *site.Site, named string) []string {
	return job.AppendNew([]string{s.RecordedCode(named)}, named)
}

// FundsOf returns the funds in each of a person's projects at a site.
func (s *Store) FundsOf(ctx context.Context, who *account.Person, siteID string) ([]Funds, error) {
	projects, err := s.ProjectsOf(ctx, who, siteID)
	if err != nil {
		return nil, err
	}
	standings, err := s.Standings(ctx, access.Operator(), projects)
	if err != nil {
		return nil, err
	}
	former, err := s.ledger.FormerCodes(ctx, siteID)
	if err != nil {
		return nil, err
	}
	allFunds := make([]Funds, len(standings))
	for i, standing := range standings {
		if allFunds[i], err = s.funds(ctx, standing, who); err != nil {
			return nil, err
		}
		allFunds[i].former, allFunds[i].at = former, s.now()
	}
	return allFunds, nil
}

// FundsFor returns the funds that would pay for the viewer's job. It returns errcode.ErrNotFound if they may know of no such project.
func (s *Store) FundsFor(ctx context.Context, v access.Viewer, e *estimate.Estimate) (Funds, error) {
	p, err := s.payer(ctx, v, e)
	if err != nil {
		return Funds{}, err
	}
	standing, err := s.Standing(ctx, v, p, s.Today(p))
	if err != nil {
		return Funds{}, err
	}
	return s.funds(ctx, standing, v.Person)
}

// payer finds the project that a job would be charged to, as ByCode does.
func (s *Store) payer(ctx context.Context, v access.Viewer, e *estimate.Estimate) (p Project, err error) {
	former, err := s.ledger.FormerCodes(ctx, e.Site.ID)
	if err != nil {
		return p, err
	}
	for _, code := range codesOf(e.Site, e.Request.Project) {
		if p, err = s.ByCode(ctx, v, e.Site.ID, former.Follow(code, s.now())); !errors.Is(err, errcode.ErrNotFound) {
			break
		}
	}
	return p, err
}

func (s *Store) funds(ctx context.Context, standing Standing, who *account.Person) (Funds, error) {
	names := who.Names.At(standing.Project.Site)
	caps, err := s.Caps(ctx, access.Operator(), standing.Project, standing.Day)
	if err != nil {
		return Funds{}, err
	}
	blocks, err := s.Blocks(ctx, access.Operator(), standing.Project)
	own := slices.DeleteFunc(caps, func(c Cap) bool { return c.User != names.KnownAs() })
	return Funds{Standing: standing, Caps: own, user: names.Current(), Blocks: blocks}, err
}

// WhyUnweighed says why a job that no project of its user's would pay for has no verdict. It is empty where that goes without saying.
func WhyUnweighed(e *estimate.Estimate, signedIn, inSomeProject bool) string {
	refuses := e.Site.Awards.Refuses()
	outside := job.Quote(e.Request.Project) + " is not one of your projects in the portal, so no balance was checked."
	switch {
	case refuses && !signedIn:
		return "This site may refuse a job for want of funds. Sign in to have this one weighed against its project's."
	case refuses && e.Request.Project == "":
		return "The job names no project, so no balance was checked. This site may refuse it."
	case refuses:
		return outside + " This site may refuse the job."
	case inSomeProject && e.Request.Project != "":
		return outside
	}
	return ""
}
