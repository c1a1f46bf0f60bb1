package setup

import (
	"context"
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/policy/drift"
	"gpuportal/internal/site"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

func (p Page) drift(ctx context.Context, s *site.Site) (task, error) {
	c, err := p.Drift.Compare(ctx, ui.VisitOf(ctx).Person, s)
	t := task{title: "Scheduler", action: "See the drift", address: link.Drift(s.ID)}
	failing := slices.IndexFunc(c.Readings, func(r drift.Reading) bool { return r.Failure != "" })
	switch {
	case failing >= 0:
		t.state = failed("The collector cannot read the limits of "+c.Readings[failing].Server, c.Readings[failing].Failure)
	case len(c.Differences) > 0:
		t.state = "Its limits and the portal's have " + job.Count(len(c.Differences), "difference") + "."
	case !c.Known():
		t.state = "No collector has read its limits, so they are not compared with the portal's."
	case !c.Current():
		t.state = "Some of its limits have not been read lately."
	default:
		return task{done: true, title: t.title, state: "Its limits agree with the portal's."}, err
	}
	return t, err
}
