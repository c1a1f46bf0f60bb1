package usage

import (
	"context"

	"gpuportal/internal/access"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
)

// Visible narrows a filter to the runs that a viewer may see, or refuses it. Every read of runs goes through it, by way of visibleParts.
// An admin or a finance reader sees all of a site, and a PI or a manager all of the project that the filter names. Anyone else sees their own.
func Visible(v access.Viewer, f Filter) (Filter, error) {
	rights := v.Under(f.Site, f.Project.Or(""))
	switch {
	case rights.SeeAll:
		return f, nil
	case rights.User == "":
		return f, errcode.Forbid("you have no scheduler user name at this site, so no run is yours")
	case f.User.Set && f.User.Value != rights.User && !rights.Names.Include(f.User.Value):
		return f, errcode.Forbid("other users' runs are for admins, and for a PI or a manager who names their project")
	}
	f.User = job.Some(rights.User)
	return f, nil
}

// SpendByDay adds up a whole project's runs in one unit. Any member may see that, since it names nobody.
func (l *Ledger) SpendByDay(ctx context.Context, v access.Viewer, f Filter, unit string) ([]Total, error) {
	if err := v.Under(f.Site, f.Project.Or("")).MustSeeProject(); err != nil {
		return nil, err
	}
	whole := Filter{Site: f.Site, Project: f.Project, From: f.From, To: f.To}
	return l.TotalsIn(ctx, access.Operator(), whole, ByDay, unit)
}
