package api

import (
	"cmp"
	"context"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/allocation"
)

type references struct {
	CostCentre     *string `json:"cost_centre,omitempty"`
	GrantReference *string `json:"grant_reference,omitempty"`
	Reason         string  `json:"reason"`
}

func (a stored) addReferences(write section) {
	serve(write, write.changing(huma.Operation{
		OperationID: "set-project-references",
		Path:        projectPath + "/references",
		Summary:     "Change a project's cost centre or grant reference",
		Description: "For admins. What is left out stays as it is, and an empty one is taken away.",
		RequestBody: example(references{CostCentre: new("CC-4410"), Reason: "As in the award letter"}),
	}), asAdmin(a, a.setReferences))
}

func (a stored) setReferences(ctx context.Context, in *projectInput[references], p allocation.Project) (Project, error) {
	err := a.Projects.Edit(ctx, caller(ctx), p, func(projects *allocation.Store, p allocation.Project) error {
		costCentre := cmp.Or(in.Body.CostCentre, &p.CostCentre)
		grantReference := cmp.Or(in.Body.GrantReference, &p.GrantReference)
		return projects.SetReferences(ctx, caller(ctx), p, *costCentre, *grantReference, in.Body.Reason)
	})
	if err != nil {
		return Project{}, err
	}
	p, err = a.Projects.ByID(ctx, viewer(ctx), p.ID)
	return Project(p), err
}
