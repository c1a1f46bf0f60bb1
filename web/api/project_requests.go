package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

type newProjectRequest struct {
	Title         string     `json:"title"`
	Code          string     `json:"code,omitempty" doc:"A wish for its name in the scheduler."`
	Asked         awardTerms `json:"asked"`
	Justification string     `json:"justification"`
}

type newProjectRequestInput struct {
	AtSite
	Key  string `header:"Idempotency-Key" maxLength:"255" doc:"With it, the same request counts once however often it is sent."`
	Body newProjectRequest
}

func (a stored) addProjectRequests(write section) {
	serve(write, write.creating(huma.Operation{
		OperationID: "request-project",
		Path:        requestsPath,
		Summary:     "Ask for a new project",
		Description: "For anyone with a personal token. Once it is approved, they are the project's PI.",
		RequestBody: example(newProjectRequest{
			Title: "Protein folding", Justification: "Two hundred structures",
			Asked: awardTerms{exampleYear.First, exampleYear.Last, []unitAmount{{"SBU", job.Whole(5000)}}},
		}),
	}), opening(a.inForce, a.requestProject))
}

func (a stored) requestProject(ctx context.Context, in *newProjectRequestInput, s *site.Site) (awardRequest, error) {
	if a.Catalog.Hidden(s.ID) {
		return awardRequest{}, huma.Error404NotFound("The site is hidden, and takes no requests for new projects.")
	}
	if viewer(ctx).OnlyReads() {
		return awardRequest{}, access.ErrOnlyReads
	}
	wish := allocation.Project{Site: s.ID, Code: in.Body.Code, Title: in.Body.Title}
	return a.apply(ctx, allocation.Application{Kind: allocation.NewProject, Project: wish, Justification: in.Body.Justification}, in.Body.Asked, in.Key)
}
