package api

import (
	"cmp"
	"context"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/allocation"
)

type renaming struct {
	Code          string  `json:"code,omitempty" doc:"With another code, the project has another address. It gains the runs of that code, and keeps those of the old."`
	Title         *string `json:"title,omitempty" doc:"An empty one takes the title away."`
	DisownOldCode bool    `json:"disown_old_code,omitempty" doc:"The old code was never the project's own, so the runs that carry it leave the project."`
	Reason        string  `json:"reason"`
}

type disowning struct {
	Code   string `json:"code" doc:"One of the project's former_codes."`
	Reason string `json:"reason"`
}

func (a stored) addRenaming(write section) {
	serve(write, a.overLedger(write.changing(huma.Operation{
		OperationID: "rename-project",
		Path:        projectPath + "/rename",
		Summary:     "Change a project's code or title",
		Description: "For admins. What is left out stays as it is.",
		RequestBody: example(renaming{Title: new("Protein design"), Reason: "As in the renewal"}),
	})), asAdmin(a, a.renameProject))
	serveWhole(write, a.overLedger(write.changing(huma.Operation{
		OperationID: "disown-code",
		Path:        projectPath + "/disown",
		Summary:     "Give up a former code that was never the project's own",
		Description: "For admins. The runs that carry it leave the project.",
		RequestBody: example(disowning{"ab132", "A typing mistake"}),
	})), asAdmin(a, a.disownCode))
}

func (a stored) renameProject(ctx context.Context, in *projectInput[renaming], p allocation.Project) (Project, error) {
	err := a.Projects.Edit(ctx, caller(ctx), p, func(projects *allocation.Store, p allocation.Project) error {
		title := cmp.Or(in.Body.Title, &p.Title)
		err := projects.Rename(ctx, caller(ctx), p, cmp.Or(in.Body.Code, p.Code), *title, in.Body.Reason)
		if err != nil || !in.Body.DisownOldCode {
			return err
		}
		return projects.Disown(ctx, caller(ctx), p, p.Code, in.Body.Reason)
	})
	if err != nil {
		return Project{}, err
	}
	renamed, err := a.Projects.ByID(ctx, viewer(ctx), p.ID)
	return Project(renamed), err
}

func (a stored) disownCode(ctx context.Context, in *projectInput[disowning], p allocation.Project) (*struct{}, error) {
	return nil, a.Projects.Disown(ctx, caller(ctx), p, in.Body.Code, in.Body.Reason)
}
