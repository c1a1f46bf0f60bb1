package api

import (
	"context"
	"errors"

	"gpuportal/internal/allocation"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

// UsageFilter is the input that chooses a site's runs.
type UsageFilter struct {
	AtSite
	Project string `query:"project" doc:"A project's code."`
	User    string `query:"user" doc:"A scheduler user name."`
	Queue   string `query:"queue"`
	Model   string `query:"model"`
	From    string `query:"from" format:"date" doc:"The first day on which a run may have ended." example:"2026-10-01"`
	To      string `query:"to" format:"date" doc:"The last such day."`
}

// Sight says how much of what was asked for the token may see.
type Sight struct {
	OnlyUser string `json:"only_user,omitempty" doc:"Present when the token may see only this user's runs."`
}

const whoSeesRuns = "An admin sees every run of the site, and a PI or a manager every run of the project that they name. Anyone else sees their own."

// accessTo is the caller's access to the runs that carry a code, whether or not it is that of a project of theirs.
func (a stored) accessTo(ctx context.Context, in OfProject) (allocation.Access, error) {
	_, access, err := a.open(ctx, in)
	if who := caller(ctx); errors.Is(err, errcode.ErrNotFound) {
		return allocation.Access{Admin: who.Administers(in.Site), User: who.SchedulerUsers[in.Site]}, nil
	}
	return access, err
}

// visibleRuns narrows what was asked for to what the caller may see.
func (a stored) visibleRuns(ctx context.Context, in UsageFilter) (usage.Filter, Sight, error) {
	days, err := readDays(in.From, in.To, allocation.Span{})
	if err != nil {
		return usage.Filter{}, Sight{}, err
	}
	named := func(name string) job.Optional[string] { return job.Optional[string]{Value: name, Set: name != ""} }
	f := usage.Filter{
		Site: in.Site, Project: named(in.Project), User: named(in.User), Queue: named(in.Queue), Model: named(in.Model), From: days.First, To: days.Last,
	}
	switch access, err := a.accessTo(ctx, OfProject{in.AtSite, in.Project}); {
	case err != nil, access.SeesAll():
		return f, Sight{}, err
	case access.User == "":
		return f, Sight{}, errcode.Forbid("the token's owner has no scheduler user name at this site, so no run is theirs")
	case f.User.Set && in.User != access.User:
		return f, Sight{}, errcode.Forbid("other users' runs are for admins, and for a PI or a manager who names their project")
	default:
		f.User = job.Some(access.User)
		return f, Sight{access.User}, nil
	}
}
