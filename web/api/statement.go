package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/allocation"
	"gpuportal/internal/allocation/statement"
	"gpuportal/internal/books"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

type projectStatement struct {
	Number    int                `json:"number,omitempty" doc:"Left out unless it is the frozen statement of a closed month."`
	Withdrawn bool               `json:"withdrawn,omitempty" doc:"Its month has been reopened."`
	Sections  []statementSection `json:"sections" doc:"One for each award period and each gap between them, the earliest first."`
	Totals    []chargedTotal     `json:"totals" doc:"One for each unit that was charged, as in the site's export."`
}

type chargedTotal struct {
	Unit    string       `json:"unit"`
	Charged job.Amount   `json:"charged" doc:"What runs drew and blocks cost, after refunds."`
	Late    job.Amount   `json:"late" doc:"The part that belongs to months that were closed already."`
	Prepaid job.Amount   `json:"prepaid" doc:"The part that paid for blocks."`
	Worth   []unitAmount `json:"worth" doc:"In money. It is empty if the unit has no price."`
}

func chargedTotalOf(t statement.Total) chargedTotal {
	return chargedTotal{t.Unit, t.Charged, t.Late, t.Prepaid, each(t.Worth(), unitAmountOf)}
}

type statementSection struct {
	FirstDay usage.Day          `json:"first_day"`
	LastDay  usage.Day          `json:"last_day" example:"2027-09-30"`
	Period   int64              `json:"period,omitempty" doc:"Its id. Left out for days whose runs are unfunded."`
	Accounts []statementAccount `json:"accounts" doc:"One for each unit in use."`
}

type statementAccount struct {
	Unit    string       `json:"unit"`
	Opening job.Amount   `json:"opening"`
	Awarded job.Amount   `json:"awarded" doc:"The sum of the entries that count from these days, other than blocks."`
	Prepaid job.Amount   `json:"prepaid" doc:"What blocks cost. With charged, it makes up what a balance calls spent."`
	Charged job.Amount   `json:"charged" doc:"What runs drew."`
	Late    []lateCharge `json:"late,omitempty" doc:"The parts of charged that are about runs of closed months."`
	Runs    int64        `json:"runs"`
	Closing job.Amount   `json:"closing"`
}

type lateCharge struct {
	Kind     string     `json:"kind" enum:"late_run,refund,refund_undone,repricing,void,record,block,code"`
	FirstDay usage.Day  `json:"first_day" doc:"Of the runs' own days."`
	LastDay  usage.Day  `json:"last_day" example:"2026-11-30"`
	Amount   job.Amount `json:"amount"`
}

type numberedInput struct {
	OfProject
	Number int `path:"statement" doc:"Its number."`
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
		Description: "For its PI, managers and admins. The lines behind it are the project's entries and runs. The days of a closed month give its numbered statement.",
	}, inProject(a, a.getStatement))
	serve(read, huma.Operation{
		OperationID: "list-project-statements",
		Path:        projectPath + "/statements",
		Summary:     "List a project's numbered statements",
		Description: "For its PI, managers and admins.",
	}, inProject(a, a.listProjectStatements))
	serve(read, huma.Operation{
		OperationID: "get-numbered-statement",
		Path:        projectPath + "/statements/{statement}",
		Summary:     "Read a numbered statement, as it was when its month was closed",
		Description: "For its PI, managers and admins.",
	}, inProject(a, a.getNumberedStatement))
}

func (a stored) getStatement(ctx context.Context, in *statementInput, p allocation.Project) (projectStatement, error) {
	span, err := in.span()
	if err != nil {
		return projectStatement{}, err
	}
	return statementOf(a.Books.Statement(ctx, viewer(ctx), p, span))
}

func (a stored) getNumberedStatement(ctx context.Context, in *numberedInput, p allocation.Project) (projectStatement, error) {
	return statementOf(a.Books.Numbered(ctx, viewer(ctx), p, in.Number))
}

func (a stored) listProjectStatements(ctx context.Context, in *projectListInput, p allocation.Project) (issuedList, error) {
	all, err := a.Books.StatementsOf(ctx, viewer(ctx), p)
	if err != nil {
		return issuedList{}, err
	}
	return pageOfIssued(all, in.Paging)
}

type issuedList struct {
	Statements []issuedStatement `json:"statements" doc:"In order of number."`
	Page
}

type issuedStatement struct {
	Number    int            `json:"number" doc:"It is unique at the site, and is never used again."`
	Month     string         `json:"month" example:"2026-11"`
	Project   string         `json:"project" doc:"Its code when the month was closed." example:"ab123"`
	Withdrawn bool           `json:"withdrawn" doc:"Its month has been reopened."`
	Totals    []chargedTotal `json:"totals" doc:"One for each unit that was charged."`
}

func pageOfIssued(all []books.Issued, paging Paging) (issuedList, error) {
	issued, page, err := pageOf(all, paging, func(st books.Issued) string { return oldestFirst(int64(st.Number)) })
	return issuedList{each(issued, func(st books.Issued) issuedStatement {
		return issuedStatement{st.Number, st.Closing.Month.String(), st.Code, st.Closing.Reopening != nil, each(st.Totals, chargedTotalOf)}
	}), page}, err
}

func statementOf(st books.Statement, err error) (projectStatement, error) {
	if err != nil {
		return projectStatement{}, err
	}
	return projectStatement{st.Number, st.Withdrawn(), each(st.Sections, sectionOf), each(st.Totals, chargedTotalOf)}, nil
}

func sectionOf(s statement.Section) statementSection {
	out := statementSection{FirstDay: s.First, LastDay: s.Last, Accounts: each(s.Accounts, func(a statement.Account) statementAccount {
		late := each(a.Late, func(l statement.LateCharge) lateCharge {
			return lateCharge{string(l.Kind), l.Ended.First, l.Ended.Last, l.Amount}
		})
		return statementAccount{a.Unit, a.Opening, a.Awarded, a.Prepaid, a.Charged, late, a.Runs, a.Closing()}
	})}
	if s.Period != nil {
		out.Period = s.Period.ID
	}
	return out
}
