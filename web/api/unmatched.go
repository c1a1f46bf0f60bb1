package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/allocation"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

type unmatchedCodeList struct {
	Codes []unmatchedCode `json:"codes" doc:"In order of code."`
	Page
}

type unmatchedCode struct {
	Code     string       `json:"code" doc:"It is empty for the runs that name no project." example:"ab123"`
	Users    []string     `json:"users"`
	Runs     int64        `json:"runs" doc:"With a price or without."`
	Charged  []unitAmount `json:"charged"`
	FirstDay usage.Day    `json:"first_day"`
	LastDay  usage.Day    `json:"last_day" example:"2026-12-31"`
}

type unfundedList struct {
	Unfunded []unfundedRuns `json:"unfunded" doc:"One for each gap in a project's periods that has runs, in order of code and day."`
	Page
}

type unfundedRuns struct {
	Project  string       `json:"project" example:"ab123"`
	Runs     int64        `json:"runs" doc:"With a price or without."`
	Charged  []unitAmount `json:"charged"`
	FirstDay usage.Day    `json:"first_day"`
	LastDay  usage.Day    `json:"last_day" example:"2026-12-31"`
}

type unpricedGroupList struct {
	Causes []unpricedGroup `json:"causes" doc:"In order of cause and reason."`
	Page
}

type unpricedGroup struct {
	Cause    usage.Cause `json:"cause" enum:"incomplete_record,no_model,no_rate,gpus_unknown"`
	Reason   string      `json:"reason" doc:"What to fix. A cause may have several."`
	Runs     int64       `json:"runs"`
	FirstDay usage.Day   `json:"first_day"`
	LastDay  usage.Day   `json:"last_day" example:"2026-12-31"`
}

func (a stored) addUnmatched(read section) {
	const path = "/api/v1/sites/{site}/unmatched"
	serve(read, huma.Operation{
		OperationID: "list-unmatched-codes",
		Path:        path + "/codes",
		Summary:     "List the codes that runs carry and no project has",
		Description: "For admins. A project that is created with such a code has its runs.",
	}, opening(a.inForce, a.listUnmatchedCodes))
	serve(read, huma.Operation{
		OperationID: "list-unfunded-runs",
		Path:        path + "/unfunded",
		Summary:     "Count the runs that ended outside every period of their project",
		Description: "For admins. They draw on an award once a period holds their days. The list of runs takes the project and those days.",
	}, opening(a.inForce, a.listUnfunded))
	serve(read, huma.Operation{
		OperationID: "list-unpriced-causes",
		Path:        path + "/causes",
		Summary:     "Count the runs that have no price, by cause",
		Description: "For admins. The list of runs takes `cause`.",
	}, opening(a.wholeSite, a.listUnpricedCauses))
}

func (a stored) listUnmatchedCodes(ctx context.Context, in *siteListInput, s *site.Site) (unmatchedCodeList, error) {
	all, err := a.Projects.UnmatchedCodes(ctx, viewer(ctx), s.ID)
	if err != nil {
		return unmatchedCodeList{}, err
	}
	// A key is never empty, since that is the place before the first page.
	codes, page, err := pageOf(all, in.Paging, func(c usage.Code) string { return byNames(c.Code, "") })
	return unmatchedCodeList{each(codes, func(c usage.Code) unmatchedCode {
		return unmatchedCode{c.Code, append([]string{}, c.Users...), c.Runs, each(c.Charged, unitAmountOf), c.First, c.Last}
	}), page}, err
}

func (a stored) listUnfunded(ctx context.Context, in *siteListInput, s *site.Site) (unfundedList, error) {
	all, err := a.Projects.UnfundedAt(ctx, viewer(ctx), s.ID, allocation.Span{})
	if err != nil {
		return unfundedList{}, err
	}
	gaps, page, err := pageOf(all, in.Paging, func(u allocation.UnfundedRuns) string { return byNames(u.Project.Code, u.First.String()) })
	return unfundedList{each(gaps, func(u allocation.UnfundedRuns) unfundedRuns {
		return unfundedRuns{u.Project.Code, u.Runs, each(u.Charged, unitAmountOf), u.First, u.Last}
	}), page}, err
}

func (a stored) listUnpricedCauses(ctx context.Context, in *siteListInput, s *site.Site) (unpricedGroupList, error) {
	all, err := a.Ledger.Unpriced(ctx, viewer(ctx), usage.Filter{Site: s.ID})
	if err != nil {
		return unpricedGroupList{}, err
	}
	groups, page, err := pageOf(all, in.Paging, func(u usage.Unpriced) string { return byNames(string(u.Cause), u.Reason) })
	return unpricedGroupList{each(groups, func(u usage.Unpriced) unpricedGroup { return unpricedGroup{u.Cause, u.Reason, u.Runs, u.First, u.Last} }), page}, err
}
