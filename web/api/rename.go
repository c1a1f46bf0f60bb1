package api

import (
	"cmp"
	"context"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/allocation"
)

type renaming struct {
	Code   string  `json:"code,omitempty" doc:"With another code, the project has the runs of that code instead, and another address."`
	Title  *string `json:"title,omitempty" doc:"An empty one takes the title away."`
	Reason string  `json:"reason"`
}

func (a stored) addRenaming(write section) {
	serve(write, write.changing(huma.Operation{
		OperationID: "rename-project",
		Path:        projectPath + "/rename",
		Summary:     "Change a project's code or title",
		Description: "For admins. What is left out stays as it is.",
		RequestBody: example(renaming{Title: new("Protein design"), Reason: "As in the renewal"}),
	}), asAdmin(a, a.renameProject))
}

func (a stored) renameProject(ctx context.Context, in *projectInput[renaming], p allocation.Project) (Project, error) {
	err := a.Projects.Edit(ctx, caller(ctx), p, func(projects *allocation.Store, p allocation.Project) error {
		title := cmp.Or(in.Body.Title, &p.Title)
		return projects.Rename(ctx, caller(ctx), p, cmp.Or(in.Body.Code, p.Code), *title, in.Body.Reason)
	})
	if err != nil {
		return Project{}, err
	}
	renamed, err := a.Projects.ByID(ctx, viewer(ctx), p.ID)
	return Project(renamed), err
}
