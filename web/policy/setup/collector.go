package setup

import (
	"context"
	"strings"

	"gpuportal/internal/cluster"
	"gpuportal/internal/site"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

// collector is done only while the latest try at each server's listings and accounting has worked.
func (p Page) collector(ctx context.Context, s *site.Site) (task, error) {
	t := task{title: "Collector"}
	view := p.Cluster.ViewFor(ui.Viewer(ctx), s)
	if !view.Collected() {
		t.state = "None has reported, so there are no live queues and nothing counts as committed. Run “portal collect” beside the scheduler, with a service token."
		t.action, t.address = "Make its token", link.ServiceTokens
		return t, nil
	}
	var faults []string
	for _, feed := range view.Feeds {
		accounting, err := p.Cluster.AccountingFailure(ctx, ui.Viewer(ctx), s.ID, feed.Server)
		if err != nil {
			return t, err
		}
		faults = append(faults, faultsOf(feed, accounting)...)
	}
	if faults == nil {
		return task{done: true, title: t.title, state: "It is reporting."}, nil
	}
	return task{title: t.title, state: strings.Join(faults, " "), action: "See the queues", address: link.Queues(s.ID)}, nil
}

func faultsOf(feed cluster.Feed, accounting string) []string {
	var faults []string
	if feed.Failure != "" {
		faults = append(faults, failed("It cannot list the nodes and jobs of "+feed.Server, feed.Failure))
	} else if !feed.Fresh {
		faults = append(faults, "There is no fresh snapshot of "+feed.Server+".")
	}
	if accounting != "" {
		faults = append(faults, failed("It cannot read the accounting of "+feed.Server+", so new runs are not charged", accounting))
	}
	return faults
}

// failed makes a sentence of a collector's own words.
func failed(what, failure string) string {
	return what + ": " + strings.TrimRight(failure, ". \n") + "."
}
