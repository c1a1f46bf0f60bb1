package api

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/allocation"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// OnDemandBalances is version 1 of the file that Open OnDemand's balance warnings read, and follows its conventions.
type OnDemandBalances struct {
	Version   int               `json:"version" example:"1"`
	Timestamp int64             `json:"timestamp" doc:"When it was made, in seconds since 1970." example:"1803902400"`
	Config    onDemandConfig    `json:"config"`
	Balances  []onDemandBalance `json:"balances" doc:"One for each current member of each project."`
}

type onDemandConfig struct {
	Unit        string `json:"unit" example:"GPU-hours"`
	ProjectType string `json:"project_type" example:"project"`
}

type onDemandBalance struct {
	User    string `json:"user" example:"user01"`
	Project string `json:"project" example:"ab123"`
	Value   int64  `json:"value" doc:"What the project was awarded less what it has spent, rounded down: Open OnDemand reads whole numbers." example:"603"`
}

type onDemandInput struct {
	AtSite
	Unit string `query:"unit" doc:"The default is the site's own."`
}

func (a stored) addOnDemand(read section) {
	serve(read, huma.Operation{
		OperationID: "export-ondemand-balances",
		Path:        "/api/v1/sites/{site}/balances/ondemand",
		Summary:     "Export balances for Open OnDemand",
		Description: "For admins. The whole file for `OOD_BALANCE_PATH`, in Open OnDemand's own form.",
	}, opening(a.wholeSite, a.exportOnDemand))
}

func (a stored) exportOnDemand(ctx context.Context, in *onDemandInput, s *site.Site) (OnDemandBalances, error) {
	unit := cmp.Or(in.Unit, s.Unit)
	file := OnDemandBalances{Version: 1, Timestamp: a.now().Unix(), Config: onDemandConfig{unit, "project"}, Balances: []onDemandBalance{}}
	if !slices.Contains(s.Units(), unit) {
		return file, errcode.Refuse("unit", "%s counts in %s, and not in %s", s.Name, job.List(s.Units(), "and"), job.Quote(unit))
	}
	projects, err := a.Projects.Projects(ctx, viewer(ctx), s.ID)
	if err != nil {
		return file, err
	}
	standings, err := a.Projects.Standings(ctx, viewer(ctx), projects)
	if err != nil {
		return file, err
	}
	for _, standing := range standings {
		rows, err := a.onDemandRows(ctx, s, standing, unit)
		if err != nil {
			return file, err
		}
		file.Balances = append(file.Balances, rows...)
	}
	return file, nil
}

func (a stored) onDemandRows(ctx context.Context, s *site.Site, standing allocation.Standing, unit string) ([]onDemandBalance, error) {
	balance := standing.In(unit)
	if balance.Awarded.IsZero() && balance.Spent.IsZero() && standing.Exhaustion(s) == nil {
		return nil, nil // It runs on another unit, and a zero would warn its members for nothing.
	}
	value, err := strconv.ParseInt(balance.Left().Floor().String(), 10, 64)
	if err != nil {
		return nil, err
	}
	members, err := a.Projects.Members(ctx, viewer(ctx), standing.Project)
	var rows []onDemandBalance
	for _, m := range members.Current() {
		if m.User != "" {
			rows = append(rows, onDemandBalance{m.User, standing.Project.Code, value})
		}
	}
	return rows, err
}
