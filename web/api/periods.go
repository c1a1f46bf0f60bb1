package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/allocation"
	"gpuportal/internal/usage"
)

type periodDates struct {
	FirstDay usage.Day `json:"first_day"`
	LastDay  usage.Day `json:"last_day" example:"2027-09-30"`
	Reason   string    `json:"reason"`
}

func (d periodDates) span() allocation.Span {
	return allocation.Span{First: d.FirstDay, Last: d.LastDay}
}

// OfPeriod is the input of a route about one award period.
type OfPeriod struct {
	OfProject
	Period int64 `path:"period" doc:"The id among the project's periods."`
}

type periodMoveInput struct {
	OfPeriod
	Body periodDates
}

type periodRemovalInput struct {
	OfPeriod
	Reason string `query:"reason" required:"true"`
}

func (a stored) addPeriods(write section) {
	const periodPath = projectPath + "/periods/{period}"
	serve(write, write.creating(huma.Operation{
		OperationID: "add-period",
		Path:        projectPath + "/periods",
		Summary:     "Add an award period",
		Description: "For admins. If the project has one with these dates, that is the reply. Any other overlap is refused.",
		RequestBody: example(periodDates{exampleYear.First, exampleYear.Last, "Autumn call"}),
	}), asAdmin(a, a.addPeriod))
	serve(write, write.changing(huma.Operation{
		OperationID: "move-period",
		Path:        periodPath,
		Summary:     "Give a period other dates",
		Description: "For admins. Its entries stay with it, and its runs are those of the new dates.",
		RequestBody: example(periodDates{exampleYear.First, exampleYear.Last + 31, "A month's extension"}),
	}), asAdmin(a, a.movePeriod))
	serveWhole(write, huma.Operation{
		OperationID: "remove-period",
		Method:      http.MethodDelete,
		Path:        periodPath,
		Summary:     "Remove a period",
		Description: "For admins. One that has entries is refused.",
	}, asAdmin(a, a.removePeriod))
}

func (a stored) addPeriod(ctx context.Context, in *projectInput[periodDates], p allocation.Project) (awardPeriod, error) {
	added, err := a.Projects.AddPeriod(ctx, caller(ctx), p, in.Body.span(), in.Body.Reason)
	if err != nil {
		return awardPeriod{}, err
	}
	return a.periodOf(ctx, p, added)
}

func (a stored) movePeriod(ctx context.Context, in *periodMoveInput, p allocation.Project) (awardPeriod, error) {
	period, err := a.Projects.Period(ctx, viewer(ctx), p, in.Period)
	if err != nil {
		return awardPeriod{}, err
	}
	period.Span = in.Body.span()
	if err := a.Projects.MovePeriod(ctx, caller(ctx), p, period, in.Body.Reason); err != nil {
		return awardPeriod{}, err
	}
	return a.periodOf(ctx, p, period)
}

func (a stored) removePeriod(ctx context.Context, in *periodRemovalInput, p allocation.Project) (*struct{}, error) {
	if _, err := a.Projects.Period(ctx, viewer(ctx), p, in.Period); err != nil {
		return nil, err
	}
	return nil, about(a.Projects.RemovePeriod(ctx, caller(ctx), p, in.Period, in.Reason), allocation.FieldPeriod, "")
}
