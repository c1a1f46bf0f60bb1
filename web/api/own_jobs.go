package api

import (
	"cmp"
	"context"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/cluster"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// OwnJobs is the caller's running and waiting jobs.
type OwnJobs struct {
	Sites []OwnJobsAt `json:"sites" doc:"Each site at which the caller has a scheduler user name, or once had."`
}

// OwnJobsAt is those of one site.
type OwnJobsAt struct {
	Site     string      `json:"site"`
	User     string      `json:"user" doc:"What the parameter user takes, to choose the caller's finished runs." example:"user01"`
	TimeZone string      `json:"time_zone" example:"Europe/London"`
	Today    usage.Day   `json:"today" doc:"On the site's calendar."`
	Servers  []ServerAge `json:"servers"`
	Totals   []LiveTally `json:"live_totals" doc:"One for each unit, over all the jobs that match, whatever the limit."`
	Jobs     []ListedJob `json:"live,omitzero" doc:"Running jobs come first, and then the oldest. Left out with by."`
	Names    []LiveTally `json:"live_names,omitzero" doc:"In order of name and unit. Left out without by."`
	Cut      bool        `json:"live_cut" doc:"True when the limit cut the list short."`
}

// LiveTally adds up running and waiting jobs in one unit.
type LiveTally struct {
	Name    string      `json:"name,omitempty"`
	Unit    string      `json:"unit,omitempty" doc:"Left out for the jobs that have no price."`
	Running int         `json:"running" doc:"Each task of an array counts."`
	Waiting int         `json:"waiting"`
	Caveats int         `json:"caveats" doc:"How many of them have a caveat on their price."`
	SoFar   job.Amount  `json:"so_far"`
	AtMost  *job.Amount `json:"at_most,omitempty" doc:"Left out if a job has no time limit. A job that can never run adds nothing."`
}

type ownJobsInput struct {
	Site    string `query:"site" doc:"Only this site's jobs."`
	Project string `query:"project" doc:"A project's code."`
	Named
	By    string `query:"by" enum:"name" doc:"Gives a total for each name, in place of the jobs."`
	Limit int    `query:"limit" minimum:"1" maximum:"10000" default:"100" doc:"The most jobs or names for each site."`
}

func (a stored) addOwnJobs(read section) {
	serve(read, huma.Operation{
		OperationID: "get-own-jobs",
		Path:        "/api/v1/jobs/mine",
		Summary:     "Read your own running and waiting jobs, with their totals",
		Description: "It leaves out what has reached the ledger since the latest listing, so its amounts can be added to those of your finished runs.",
	}, a.getOwnJobs)
}

func (a stored) getOwnJobs(ctx context.Context, in *ownJobsInput) (OwnJobs, error) {
	if tokenOf(ctx).Owner == nil {
		return OwnJobs{}, errcode.Forbid("a service's token has no jobs of its own; use a personal token")
	}
	sites, err := a.chosenSites(in.Site)
	if err != nil {
		return OwnJobs{}, err
	}
	sites = slices.DeleteFunc(sites, func(s *site.Site) bool { return !tokenOf(ctx).Serves(s.ID) || viewer(ctx).At(s.ID).User == "" })
	if len(sites) == 0 {
		return OwnJobs{}, errcode.Forbid("you have no scheduler user name at %s, so no job is yours; ask an admin to set it", cmp.Or(in.Site, "any site"))
	}
	var own OwnJobs
	for _, s := range sites {
		at, err := a.ownJobsAt(ctx, in, s)
		if err != nil {
			return OwnJobs{}, err
		}
		own.Sites = append(own.Sites, at)
	}
	return own, nil
}

func (a stored) ownJobsAt(ctx context.Context, in *ownJobsInput, s *site.Site) (OwnJobsAt, error) {
	unended, err := a.Cluster.Unended(ctx, viewer(ctx), s, in.Project, in.Name)
	at := OwnJobsAt{
		Site: s.ID, User: viewer(ctx).At(s.ID).User, TimeZone: s.Zone.Location().String(), Today: usage.DayOf(s.Local(a.now())),
		Servers: each(a.Cluster.View(s).Feeds, serverAge), Totals: each(unended.Tallies(false), liveTally),
	}
	if in.By == "" {
		at.Jobs, at.Cut = firstOf(unended.Jobs(), in.Limit, listedJob)
	} else {
		at.Names, at.Cut = firstOf(unended.Tallies(true), in.Limit, liveTally)
	}
	return at, err
}

// firstOf converts the start of a list, and reports whether there was more.
func firstOf[From, To any](items []From, limit int, convert func(From) To) ([]To, bool) {
	return each(items[:min(len(items), limit)], convert), len(items) > limit
}

func liveTally(t cluster.Tally) LiveTally {
	return LiveTally{t.Name, t.Unit, t.Running, t.Waiting, t.Caveats, t.SoFar, t.AtMost.Pointer()}
}
