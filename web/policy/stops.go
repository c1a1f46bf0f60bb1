package policy

import (
	"context"
	"fmt"
	"reflect"

	"gpuportal/internal/job"
	"gpuportal/internal/policy"
	"gpuportal/web/ui"
)

// stopsWords says which projects a draft would stop at once, if it changes the awards of a site that refuses.
func (p Pages) stopsWords(ctx context.Context, d policy.Draft) (string, error) {
	if d.Base.Site == nil || !d.Site.Awards.Refuses() || reflect.DeepEqual(d.Base.Site.Awards, d.Site.Awards) {
		return "", nil
	}
	projects, err := p.Projects.Projects(ctx, ui.Viewer(ctx), d.Site.ID)
	if err != nil {
		return "", err
	}
	standings, err := p.Projects.Standings(ctx, ui.Viewer(ctx), projects)
	var stopped []string
	for _, standing := range standings {
		if standing.Exhaustion(d.Site) != nil {
			stopped = append(stopped, standing.Project.Code)
		}
	}
	count := len(stopped)
	if count == 0 {
		return "", err
	}
	const mostNamed = 10
	if count > mostNamed {
		stopped = append(stopped[:mostNamed], job.Count(count-mostNamed, "other"))
	}
	return fmt.Sprintf("Under this draft, the cluster would refuse the jobs of %s of %s, for want of an award or of anything left in it: %s.",
		job.Number(count), job.Count(len(projects), "project"), job.List(stopped, "and")), err
}
