package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/account"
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

type newPeriodInput struct {
	OfProject
	Body periodDates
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

func (a stored) addPeriods() {
	const periodPath = projectPath + "/periods/{period}"
	write := a.scoped(tagProjects, account.WriteProjects)
	serve(write, write.creating(huma.Operation{
		OperationID: "add-period",
		Path:        projectPath + "/periods",
		Summary:     "Add an award period",
		Description: "For admins. If the project has one with these dates, that is the reply. Any other overlap is refused.",
		RequestBody: example(periodDates{exampleYear.First, exampleYear.Last, "Autumn call"}),
	}), a.addPeriod)
	serve(write, write.changing(huma.Operation{
		OperationID: "move-period",
		Path:        periodPath,
		Summary:     "Give a period other dates",
		Description: "For admins. Its entries stay with it, and its runs are those of the new dates.",
		RequestBody: example(periodDates{exampleYear.First, exampleYear.Last + 31, "A month's extension"}),
	}), a.movePeriod)
	serveWhole(write, huma.Operation{
		OperationID: "remove-period",
		Method:      http.MethodDelete,
		Path:        periodPath,
		Summary:     "Remove a period",
		Description: "For admins. One that has entries is refused.",
	}, a.removePeriod)
}

func (a stored) addPeriod(ctx context.Context, in *newPeriodInput) (awardPeriod, error) {
	p, _, err := a.manage(ctx, in.OfProject)
	if err != nil {
		return awardPeriod{}, err
	}
	added, err := a.Projects.AddPeriod(ctx, caller(ctx), p, in.Body.span(), in.Body.Reason)
	if err != nil {
		return awardPeriod{}, err
	}
	return a.periodOf(ctx, p, added)
}

// managePeriod is manage for a period that the project has.
func (a stored) managePeriod(ctx context.Context, in OfPeriod) (allocation.Project, error) {
	p, _, err := a.manage(ctx, in.OfProject)
	if err != nil {
		return p, err
	}
	periods, err := a.Projects.Periods(ctx, viewer(ctx), p)
	if err == nil {
		_, err = find(periods, func(period allocation.Period) bool { return period.ID == in.Period })
	}
	return p, err
}

func (a stored) movePeriod(ctx context.Context, in *periodMoveInput) (awardPeriod, error) {
	p, err := a.managePeriod(ctx, in.OfPeriod)
	if err != nil {
		return awardPeriod{}, err
	}
	moved := allocation.Period{ID: in.Period, Span: in.Body.span()}
	if err := a.Projects.MovePeriod(ctx, caller(ctx), p, moved, in.Body.Reason); err != nil {
		return awardPeriod{}, err
	}
	return a.periodOf(ctx, p, moved)
}

func (a stored) removePeriod(ctx context.Context, in *periodRemovalInput) (*struct{}, error) {
	p, err := a.managePeriod(ctx, in.OfPeriod)
	if err != nil {
		return nil, err
	}
	return nil, about(a.Projects.RemovePeriod(ctx, caller(ctx), p, in.Period, in.Reason), allocation.FieldPeriod, "")
}
