package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/scheduler/slurm/assoc"
	"gpuportal/internal/scheduler/slurm/slurmsync"
	"gpuportal/internal/site"
)

// Roster is what a site's scheduler should know of its projects.
type Roster struct {
	Scheduler    site.Scheduler  `json:"scheduler" enum:"pbs,slurm"`
	Refuses      bool            `json:"refuses" doc:"Whether exhausted projects are to be stopped. Otherwise balances only advise."`
	ExemptQueues []string        `json:"exempt_queues" doc:"Where a stopped project's jobs should still run."`
	Projects     []RosterProject `json:"projects" doc:"In order of code."`
}

// RosterProject is an assoc.Project.
type RosterProject struct {
	Code             string   `json:"code" example:"ab123"`
	FormerCodes      []string `json:"former_codes" doc:"Those whose new jobs are still charged to the project."`
	Title            string   `json:"title"`
	Members          []string `json:"members" doc:"The scheduler user names of those who are in it now."`
	HasFormerMembers bool     `json:"has_former_members"`
	Exhaustion       []string `json:"exhaustion" doc:"Why it should start no more jobs, a sentence each. It is empty if it may."`
}

// ForSync is the roster as a sync takes it.
func (r Roster) ForSync() slurmsync.Roster {
	projects := each(r.Projects, func(p RosterProject) assoc.Project { return assoc.Project(p) })
	return slurmsync.Roster{Refuses: r.Refuses, ExemptQueues: r.ExemptQueues, Projects: projects}
}

func (a stored) addRoster(read section) {
	serve(read, huma.Operation{
		OperationID: "get-roster",
		Path:        "/api/v1/sites/{site}/roster",
		Summary:     "Get all of a site's projects with their members, and which are exhausted",
		Description: "For admins and finance readers, and for `portal sync`. It is one answer as of one moment, so it has no pages.",
	}, opening(a.wholeSite, a.roster))
}

func (a stored) roster(ctx context.Context, _ *AtSite, s *site.Site) (Roster, error) {
	projects, err := a.Projects.Roster(ctx, viewer(ctx), s.ID)
	listed := func(words []string) []string { return append([]string{}, words...) }
	return Roster{s.Scheduler, s.Awards.Refuses(), listed(s.Awards.ExemptQueues), each(projects, func(p assoc.Project) RosterProject {
		return RosterProject{p.Code, listed(p.FormerCodes), p.Title, listed(p.Members), p.HasFormerMembers, listed(p.Exhaustion)}
	})}, err
}
