package api

import (
	"context"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

// Named is the input that chooses jobs by name.
type Named struct {
	Name usage.NamePattern `query:"name" maxLength:"500" doc:"A job's whole name, in its own case. A * stands for any text and a ? for one character, unless a backslash comes before it." example:"align-*"`
}

// RunTallies is a page of totals of finished runs.
type RunTallies struct {
	Totals    []RunTally `json:"totals" doc:"In order of name and unit."`
	UsageUpTo time.Time  `json:"usage_up_to,omitzero" doc:"The end of the latest run in the site's ledger."`
	Visibility
	Page
}

// RunTally adds up finished runs in one unit.
type RunTally struct {
	Name     string     `json:"name,omitempty" doc:"Left out for runs that have none, and without by."`
	Unit     string     `json:"unit,omitempty" doc:"Left out for the runs that have no price."`
	Runs     int64      `json:"runs" doc:"Each task of an array counts, and each start of a requeued job."`
	Drawn    job.Amount `json:"drawn" doc:"What the runs took from awards."`
	Refunded job.Amount `json:"refunded" doc:"What was given back, which drawn leaves out."`
	Prepaid  job.Amount `json:"prepaid" doc:"What prepaid blocks covered, which drawn leaves out."`
}

type talliesInput struct {
	UsageFilter
	Named
	By string `query:"by" enum:"name" doc:"Without it, there is one total for each unit."`
	Paging
}

func (a stored) addTallies(read section) {
	serve(read, huma.Operation{
		OperationID: "list-usage-by-name",
		Path:        "/api/v1/sites/{site}/usage/names",
		Summary:     "Add up the runs that have some job names, together or for each name",
		Description: whoSeesRuns,
	}, a.listTallies)
}

func (a stored) listTallies(ctx context.Context, in *talliesInput) (RunTallies, error) {
	visible, visibility, err := a.visibleRuns(ctx, in.UsageFilter)
	if err != nil {
		return RunTallies{}, err
	}
	place, err := in.place()
	name, unit, follows := strings.Cut(place, "\x00")
	if err != nil || place != "" && !follows {
		return RunTallies{}, errBadCursor
	}
	tallies, err := a.Ledger.Tallies(ctx, viewer(ctx), usage.TallyQuery{
		Filter: visible, Name: in.Name, ByName: in.By != "", Limit: in.Limit + 1,
		After: job.Optional[usage.TallyKey]{Value: usage.TallyKey{Name: name, Unit: unit}, Set: follows},
	})
	if err != nil {
		return RunTallies{}, err
	}
	tallies, page, err := pageOf(tallies, in.Paging, func(t usage.Tally) string { return byNames(t.Name, t.Unit) })
	if err != nil {
		return RunTallies{}, err
	}
	fresh, err := a.Ledger.Freshness(ctx, in.Site)
	return RunTallies{each(tallies, runTally), fresh.LatestEnd.UTC(), visibility, page}, err
}

func runTally(t usage.Tally) RunTally {
	return RunTally{t.Name, t.Unit, t.Runs, t.Drawn, t.Refunded, t.Prepaid}
}
