package api

import (
	"context"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// Balances is the JSON that the balances route and command share.
type Balances struct {
	Projects []ProjectBalances `json:"projects" doc:"In order of site and code."`
	Page
}

// ProjectBalances is one project's standing today.
type ProjectBalances struct {
	Project
	FirstDay  usage.Day     `json:"first_day,omitempty" doc:"Of the award period that holds today, if one does."`
	LastDay   usage.Day     `json:"last_day,omitempty" example:"2027-09-30"`
	Balances  []Balance     `json:"balances" doc:"One for each unit. They are never added together."`
	Caveat    string        `json:"committed_caveat,omitempty" doc:"Why what is committed may be off, such as jobs with no price."`
	Exhausted bool          `json:"exhausted" doc:"True when nothing is left in any unit, or the site's rules would not let the project run. False during a prepaid block."`
	Reasons   []string      `json:"reasons,omitempty" doc:"Why it is exhausted."`
	OwnCaps   []spendingCap `json:"own_caps,omitempty" doc:"The caller's own caps, and never another member's. Their running and waiting jobs also count against what is left."`
	UsageUpTo time.Time     `json:"usage_up_to,omitzero" doc:"The end of the latest run in the site's ledger."`
}

// Balance is a project's account in one unit.
type Balance struct {
	Unit      string      `json:"unit" example:"GPU-hours"`
	Awarded   job.Amount  `json:"awarded" example:"1000"`
	Spent     job.Amount  `json:"spent" example:"396.5"`
	Committed *job.Amount `json:"committed,omitempty" doc:"The price of running and waiting jobs, each for its whole time limit. Left out when that is unknown." example:"48"`
	Available job.Amount  `json:"available" doc:"Awarded less spent, and less committed, or else as much of it as is known." example:"555.5"`
	Overdraft job.Amount  `json:"overdraft,omitzero" doc:"How far past what is available the site lets the project go today. Left out if it has none." example:"50"`
}

type balancesInput struct {
	Site    string `query:"site" doc:"Only this site's projects."`
	Project string `query:"project" doc:"Only projects with this code. With it, an admin's token also finds projects that they are not in."`
	Paging
}

func (a stored) addBalances(read section) {
	serve(read, huma.Operation{
		OperationID: "list-balances",
		Path:        "/api/v1/balances",
		Summary:     "Read today's balances",
		Description: "A personal token reads its owner's projects, and a service's token all projects of the sites that it serves.",
	}, a.listBalances)
}

func (a stored) listBalances(ctx context.Context, in *balancesInput) (Balances, error) {
	all, err := a.visibleProjects(ctx, in.Site)
	if err != nil {
		return Balances{}, err
	}
	if in.Project == "" {
		// An admin's personal token lists their own projects unless it names another.
		all = slices.DeleteFunc(all, func(p allocation.Project) bool { return tokenOf(ctx).Owner != nil && p.Rights(viewer(ctx)).Role == "" })
	} else if all, err = a.chargedFor(ctx, in.Project, all); err != nil {
		return Balances{}, err
	}
	listed, page, err := pageOf(all, in.Paging, bySiteAndCode)
	if err != nil {
		return Balances{}, err
	}
	standings, err := a.Projects.Standings(ctx, viewer(ctx), listed)
	if err != nil {
		return Balances{}, err
	}
	balances, err := a.balancesOf(ctx, standings...)
	return Balances{balances, page}, err
}

// chargedFor keeps the projects that would pay for a job with a code, which may be a former one.
func (a stored) chargedFor(ctx context.Context, code string, all []allocation.Project) ([]allocation.Project, error) {
	presentAt := map[string]string{}
	for _, p := range all {
		if presentAt[p.Site] != "" {
			continue
		}
		former, err := a.Ledger.FormerCodes(ctx, p.Site)
		if err != nil {
			return nil, err
		}
		presentAt[p.Site] = former.Follow(code, a.now())
	}
	return slices.DeleteFunc(all, func(p allocation.Project) bool { return p.Code != presentAt[p.Site] }), nil
}

// balancesOf reads how fresh a site's ledger is once for each stretch of its projects.
func (a stored) balancesOf(ctx context.Context, standings ...allocation.Standing) ([]ProjectBalances, error) {
	all := make([]ProjectBalances, len(standings))
	var s *site.Site
	var fresh usage.Freshness
	for i, standing := range standings {
		if s == nil || s.ID != standing.Project.Site {
			var err error
			if s, err = a.site(standing.Project.Site); err != nil {
				return nil, err
			}
			if fresh, err = a.Ledger.Freshness(ctx, s.ID); err != nil {
				return nil, err
			}
		}
		reasons := standing.Exhaustion(s)
		all[i] = ProjectBalances{
			Project: Project(standing.Project), Balances: each(standing.Balances, balanceOf), Caveat: standing.CommittedCaveat(),
			Exhausted: reasons != nil, Reasons: reasons, UsageUpTo: fresh.LatestEnd.UTC(),
		}
		if period := standing.Period; period != nil {
			all[i].FirstDay, all[i].LastDay = period.First, period.Last
		}
		for j, b := range standing.Balances {
			all[i].Balances[j].Overdraft = s.Awards.Overdraft(b.Awarded)
		}
		caps, err := a.ownCaps(ctx, standing)
		if err != nil {
			return nil, err
		}
		all[i].OwnCaps = each(caps, capOf)
	}
	return all, nil
}

// ownCaps makes a query only for a member, and so none for a service.
func (a stored) ownCaps(ctx context.Context, standing allocation.Standing) ([]allocation.Cap, error) {
	rights := standing.Project.Rights(viewer(ctx))
	if rights.Role == "" {
		return nil, nil
	}
	caps, err := a.Projects.Caps(ctx, viewer(ctx), standing.Project, standing.Day)
	return slices.DeleteFunc(caps, func(c allocation.Cap) bool { return c.User != rights.User }), err
}

func balanceOf(b allocation.Balance) Balance {
	return Balance{Unit: b.Unit, Awarded: b.Awarded, Spent: b.Spent, Committed: b.Committed.Pointer(), Available: b.Available()}
}
