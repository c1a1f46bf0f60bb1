package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// Project says which project it is.
type Project struct {
	ID             int64  `json:"id" doc:"It stays when the code changes."`
	Site           string `json:"site"`
	Code           string `json:"code" doc:"Its name in the scheduler." example:"ab123"`
	Title          string `json:"title"`
	CostCentre     string `json:"cost_centre"`
	GrantReference string `json:"grant_reference"`
}

type projectList struct {
	Projects []listedProject `json:"projects" doc:"In order of site and code."`
	Page
}

type listedProject struct {
	Project
	Role access.Role `json:"role,omitempty" enum:"member,manager,pi" doc:"That of the token's owner, if they are in it."`
}

type projectDetail struct {
	ProjectBalances
	Role     access.Role   `json:"role,omitempty" enum:"member,manager,pi" doc:"That of the token's owner, if they are in it."`
	Periods  []awardPeriod `json:"periods" doc:"The earliest first. They never overlap."`
	Pace     []pace        `json:"pace" doc:"One for each unit, while a period holds today."`
	Unfunded []unitAmount  `json:"unfunded" doc:"What its runs outside every period cost."`

	FormerCodes []string `json:"former_codes,omitempty" doc:"Codes that it once had, and whose runs it keeps."`
}

type awardPeriod struct {
	ID       int64     `json:"id" doc:"It stays when the dates change."`
	FirstDay usage.Day `json:"first_day"`
	LastDay  usage.Day `json:"last_day" example:"2027-09-30"`
	Balances []Balance `json:"balances"`
}

type pace struct {
	Unit      string     `json:"unit"`
	Days      int        `json:"days" doc:"The last 30, or as many as the project has had." example:"30"`
	Spent     job.Amount `json:"spent" doc:"In those days."`
	RunsOut   usage.Day  `json:"runs_out,omitempty" doc:"At this pace. Left out if the award lasts, or is spent already."`
	Unused    job.Amount `json:"unused" doc:"What would expire with the period."`
	Shortfall job.Amount `json:"shortfall" doc:"How much more the period would need."`
}

type unitAmount struct {
	Unit   string     `json:"unit"`
	Amount job.Amount `json:"amount"`
}

func unitAmountOf(u usage.UnitAmount) unitAmount { return unitAmount{u.Unit, u.Amount} }

// OfProject is the input of a route about one project.
type OfProject struct {
	AtSite
	Project string `path:"project" doc:"The project's code."`
}

// projectInput is the input of a route that takes only a project and a body.
type projectInput[Body any] struct {
	OfProject
	Body Body
}

type projectListInput struct {
	OfProject
	Paging
}

type projectsInput struct {
	Site string `query:"site" doc:"Only this site's projects."`
	Paging
}

type newProject struct {
	Code           string `json:"code" doc:"Its name in the scheduler. Runs that carry it are the project's, past ones too."`
	Title          string `json:"title,omitempty"`
	CostCentre     string `json:"cost_centre,omitempty"`
	GrantReference string `json:"grant_reference,omitempty"`
	Reason         string `json:"reason" doc:"It is kept in the record of changes."`
}

const projectPath = "/api/v1/sites/{site}/projects/{project}"

func (a stored) addProjects(read, write section) {
	serve(read, huma.Operation{
		OperationID: "list-projects",
		Path:        "/api/v1/projects",
		Summary:     "List projects",
		Description: "Those that the token's owner is in, and all of the sites that they administer.",
	}, a.listProjects)
	serve(write, write.creating(huma.Operation{
		OperationID: "create-project",
		Path:        "/api/v1/sites/{site}/projects",
		Summary:     "Create a project",
		Description: "For admins. A code that the site has already is refused.",
		RequestBody: example(newProject{Code: "ab123", Title: "Protein folding", Reason: "Autumn call"}),
	}), opening(a.administered, a.createProject))
	serve(read, huma.Operation{
		OperationID: "get-project",
		Path:        projectPath,
		Summary:     "Read a project's periods, balances and pace",
		Description: "For its members and admins.",
	}, inProject(a, a.getProject))
	a.addReferences(write)
}

// open returns a project to those who may know of it, and errcode.ErrNotFound to anyone else.
func (a stored) open(ctx context.Context, in OfProject) (allocation.Project, error) {
	if _, err := a.site(in.Site); err != nil {
		return allocation.Project{}, err
	}
	return a.Projects.ByCode(ctx, viewer(ctx), in.Site, in.Project)
}

// aboutProject is the input of any route that embeds OfProject.
type aboutProject interface{ project() OfProject }

func (in OfProject) project() OfProject { return in }

type projectHandler[In aboutProject, Out any] func(context.Context, In, allocation.Project) (Out, error)

// inProject gives a handler the project that its route names.
func inProject[In aboutProject, Out any](a stored, handle projectHandler[In, Out]) func(context.Context, In) (Out, error) {
	return func(ctx context.Context, in In) (none Out, _ error) {
		p, err := a.open(ctx, in.project())
		if err != nil {
			return none, err
		}
		return handle(ctx, in, p)
	}
}

// asAdmin is inProject for an admin's change. Anyone else is refused alike, whether or not the project exists.
func asAdmin[In aboutProject, Out any](a stored, handle projectHandler[In, Out]) func(context.Context, In) (Out, error) {
	return func(ctx context.Context, in In) (none Out, _ error) {
		if _, err := a.administered(ctx, in.project().Site); err != nil {
			return none, err
		}
		return inProject(a, handle)(ctx, in)
	}
}

// visibleProjects returns the projects that the caller may know of, at one site or all.
func (a stored) visibleProjects(ctx context.Context, siteID string) ([]allocation.Project, error) {
	sites, err := a.chosenSites(siteID)
	if err != nil {
		return nil, err
	}
	var all []allocation.Project
	for _, s := range sites {
		projects, err := a.Projects.Projects(ctx, viewer(ctx), s.ID)
		if err != nil {
			return nil, err
		}
		all = append(all, projects...)
	}
	return all, nil
}

func bySiteAndCode(p allocation.Project) string { return byNames(p.Site, p.Code) }

func (a stored) listProjects(ctx context.Context, in *projectsInput) (projectList, error) {
	all, err := a.visibleProjects(ctx, in.Site)
	if err != nil {
		return projectList{}, err
	}
	listed, page, err := pageOf(all, in.Paging, bySiteAndCode)
	return projectList{each(listed, func(p allocation.Project) listedProject { return listedProject{Project(p), p.Rights(viewer(ctx)).Role} }), page}, err
}

func (a stored) createProject(ctx context.Context, in *siteInput[newProject], s *site.Site) (Project, error) {
	p := allocation.Project{Site: s.ID, Code: in.Body.Code, Title: in.Body.Title, CostCentre: in.Body.CostCentre, GrantReference: in.Body.GrantReference}
	created, err := a.Projects.Create(ctx, caller(ctx), p, in.Body.Reason)
	return Project(created), err
}

func (a stored) getProject(ctx context.Context, _ *OfProject, p allocation.Project) (detail projectDetail, err error) {
	today, err := a.Projects.Standing(ctx, viewer(ctx), p, a.Projects.Today(p))
	if err != nil {
		return detail, err
	}
	balances, err := a.balancesOf(ctx, today)
	if err != nil {
		return detail, err
	}
	detail = projectDetail{ProjectBalances: balances[0], Role: p.Rights(viewer(ctx)).Role}
	if detail.FormerCodes, err = a.Projects.FormerCodes(ctx, viewer(ctx), p); err != nil {
		return detail, err
	}
	if detail.Periods, err = a.periodsOf(ctx, p); err != nil {
		return detail, err
	}
	if detail.Pace, err = a.paceOf(ctx, today); err != nil {
		return detail, err
	}
	unfunded, err := a.Projects.Unfunded(ctx, viewer(ctx), p)
	detail.Unfunded = each(unfunded, unitAmountOf)
	return detail, err
}

func (a stored) periodsOf(ctx context.Context, p allocation.Project) ([]awardPeriod, error) {
	periods, err := a.Projects.Periods(ctx, viewer(ctx), p)
	all := make([]awardPeriod, len(periods))
	for i, period := range periods {
		if all[i], err = a.periodOf(ctx, p, period); err != nil {
			break
		}
	}
	return all, err
}

func (a stored) periodOf(ctx context.Context, p allocation.Project, period allocation.Period) (awardPeriod, error) {
	day := min(max(a.Projects.Today(p), period.First), period.Last)
	standing, err := a.Projects.Standing(ctx, viewer(ctx), p, day)
	return awardPeriod{period.ID, period.First, period.Last, each(standing.Balances, balanceOf)}, err
}

func (a stored) paceOf(ctx context.Context, today allocation.Standing) ([]pace, error) {
	all := []pace{}
	if today.Period == nil {
		return all, nil
	}
	for _, b := range today.Balances {
		recent, err := a.Projects.Pace(ctx, viewer(ctx), today.Project, b.Unit, today.Day)
		if err != nil {
			return nil, err
		}
		forecast := b.Forecast(today.Period.Span, today.Day, recent)
		all = append(all, pace{b.Unit, recent.Days, recent.Spent, forecast.RunsOut, forecast.Unused, forecast.Shortfall})
	}
	return all, nil
}
