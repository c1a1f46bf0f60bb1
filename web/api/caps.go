package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
)

type capList struct {
	Caps []spendingCap `json:"caps" doc:"In order of user and unit."`
	Page
}

type spendingCap struct {
	User   string     `json:"user" example:"user01"`
	Unit   string     `json:"unit"`
	Amount job.Amount `json:"amount" doc:"For each award period."`
	Spent  job.Amount `json:"spent" doc:"In today's period."`
	Left   job.Amount `json:"left" doc:"Below zero once they have passed it."`
}

func capOf(c allocation.Cap) spendingCap {
	return spendingCap{c.User, c.Unit, c.Limit, c.Spent, c.Left()}
}

type newCap struct {
	Unit   string     `json:"unit,omitempty" doc:"The default is the site's own."`
	Amount job.Amount `json:"amount"`
	Reason string     `json:"reason"`
}

type newCapInput struct {
	OfMember
	Body newCap
}

type capLiftInput struct {
	OfMember
	Unit   string `query:"unit" doc:"The default is the site's own."`
	Reason string `query:"reason" required:"true"`
}

func (a stored) addCaps(read, write section) {
	serve(read, huma.Operation{
		OperationID: "list-caps",
		Path:        projectPath + "/caps",
		Summary:     "List the members' caps",
		Description: "Its PI, managers and admins get all of them, and a member their own.",
	}, inProject(a, a.listCaps))
	serve(write, write.changing(huma.Operation{
		OperationID: "set-cap",
		Path:        memberPath + "/cap",
		Summary:     "Cap what a member spends in each period",
		Description: "For its PI and admins. A cap warns, and stops a job only where the site refuses those that are not covered.",
		RequestBody: example(newCap{Amount: job.Whole(500), Reason: "A student's share"}),
	}), inProject(a, a.setCap))
	serveWhole(write, huma.Operation{
		OperationID: "lift-cap", Method: http.MethodDelete, Path: memberPath + "/cap", Summary: "Lift a member's cap", Description: "For its PI and admins.",
	}, inProject(a, a.liftCap))
}

func (a stored) listCaps(ctx context.Context, in *projectListInput, p allocation.Project) (capList, error) {
	all, err := a.Projects.Caps(ctx, viewer(ctx), p, a.Projects.Today(p))
	if err != nil {
		return capList{}, err
	}
	caps, page, err := pageOf(all, in.Paging, func(c allocation.Cap) string { return byNames(c.User, c.Unit) })
	return capList{each(caps, capOf), page}, err
}

func (a stored) setCap(ctx context.Context, in *newCapInput, p allocation.Project) (spendingCap, error) {
	set, err := a.changeCap(ctx, p, in.Member, in.Body.Unit, job.Some(in.Body.Amount), in.Body.Reason)
	if err != nil {
		return spendingCap{}, err
	}
	all, err := a.Projects.Caps(ctx, viewer(ctx), p, a.Projects.Today(p))
	if err != nil {
		return spendingCap{}, err
	}
	set, err = find(all, func(c allocation.Cap) bool { return c.User == set.User && c.Unit == set.Unit })
	return capOf(set), err
}

func (a stored) liftCap(ctx context.Context, in *capLiftInput, p allocation.Project) (*struct{}, error) {
	_, err := a.changeCap(ctx, p, in.Member, in.Unit, job.Optional[job.Amount]{}, in.Reason)
	return nil, err
}

// changeCap sets or lifts a cap, of which it returns the user and the unit.
func (a stored) changeCap(ctx context.Context, p allocation.Project, member int64, unit string, limit job.Optional[job.Amount], reason string) (allocation.Cap, error) {
	m, err := a.Projects.Member(ctx, viewer(ctx), p, member)
	if err != nil {
		return allocation.Cap{}, err
	}
	c := allocation.Cap{User: m.KnownAs(), Unit: cmp.Or(unit, a.Projects.Site(p).Unit)}
	return c, about(a.Projects.SetCap(ctx, caller(ctx), p, c.User, c.Unit, limit, reason), allocation.FieldUser, "")
}
