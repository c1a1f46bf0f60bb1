package api

import (
	"context"

	"gpuportal/internal/allocation"
	"gpuportal/internal/usage"
)

// UsageFilter is the input that chooses a site's runs.
type UsageFilter struct {
	AtSite
	Project string `query:"project" doc:"A project's code."`
	User    string `query:"user" doc:"A scheduler user name. If someone has it now, this chooses their runs under every name that they had, and none of an earlier holder."`
	Queue   string `query:"queue"`
	Model   string `query:"model"`
	From    string `query:"from" format:"date" doc:"The first day on which a run may have ended." example:"2026-10-01"`
	To      string `query:"to" format:"date" doc:"The last such day."`
}

// Visibility says how much of what was asked for the token may see.
type Visibility struct {
	OnlyUser string `json:"only_user,omitempty" doc:"Present when the token may see only this user's runs."`
}

const whoSeesRuns = "An admin or a finance reader sees every run of the site, and a PI or a manager every run of the project that they name. Anyone else sees their own."

// visibleRuns narrows what was asked for to what the caller may see.
func (a stored) visibleRuns(ctx context.Context, in UsageFilter) (usage.Filter, Visibility, error) {
	if _, err := a.site(in.Site); err != nil {
		return usage.Filter{}, Visibility{}, err
	}
	days, err := readDays(in.From, in.To, allocation.Span{})
	if err != nil {
		return usage.Filter{}, Visibility{}, err
	}
	f := usage.Filter{
		Site: in.Site, Project: given(in.Project), User: given(in.User), Queue: given(in.Queue), Model: given(in.Model), From: days.First, To: days.Last,
	}
	f, err = usage.Visible(viewer(ctx), f)
	if rights := viewer(ctx).Under(in.Site, in.Project); !rights.SeeAll {
		return f, Visibility{rights.User}, err
	}
	return f, Visibility{}, err
}
