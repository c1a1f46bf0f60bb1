package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/allocation"
	"gpuportal/internal/allocation/statement"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

type projectStatement struct {
	Sections []statementSection `json:"sections" doc:"One for each award period and each gap between them, the earliest first."`
}

type statementSection struct {
	FirstDay usage.Day          `json:"first_day"`
	LastDay  usage.Day          `json:"last_day" example:"2027-09-30"`
	Period   int64              `json:"period,omitempty" doc:"Its id. Left out for days whose runs are unfunded."`
	Accounts []statementAccount `json:"accounts" doc:"One for each unit in use."`
}

type statementAccount struct {
	Unit    string     `json:"unit"`
	Opening job.Amount `json:"opening"`
	Awarded job.Amount `json:"awarded" doc:"The sum of the entries that count from these days, other than blocks."`
	Prepaid job.Amount `json:"prepaid" doc:"What blocks cost. With charged, it makes up what a balance calls spent."`
	Charged job.Amount `json:"charged" doc:"What runs drew."`
	Runs    int64      `json:"runs"`
	Closing job.Amount `json:"closing"`
}

type statementInput struct {
	OfProject
	Days
}

func (a stored) addStatement(read section) {
	serve(read, huma.Operation{
		OperationID: "get-statement",
		Path:        projectPath + "/statement",
		Summary:     "Read a project's opening and closing balances for any days",
		Description: "For its PI, managers and admins. The lines behind it are the project's entries and runs.",
	}, inProject(a, a.getStatement))
}

func (a stored) getStatement(ctx context.Context, in *statementInput, p allocation.Project) (projectStatement, error) {
	span, err := in.span()
	if err != nil {
		return projectStatement{}, err
	}
	read, err := statement.Read(ctx, viewer(ctx), a.Projects, a.Ledger, p, span)
	if err != nil {
		return projectStatement{}, err
	}
	return projectStatement{each(read.Sections, sectionOf)}, nil
}

func sectionOf(s statement.Section) statementSection {
	out := statementSection{FirstDay: s.First, LastDay: s.Last, Accounts: each(s.Accounts, func(a statement.Account) statementAccount {
		return statementAccount{a.Unit, a.Opening, a.Awarded, a.Prepaid, a.Charged, a.Runs, a.Closing()}
	})}
	if s.Period != nil {
		out.Period = s.Period.ID
	}
	return out
}
