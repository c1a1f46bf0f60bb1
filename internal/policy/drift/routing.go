package drift

import (
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
)

const routesTo setting.Key = "routes_to"

// compareRoutes leaves out the destinations that the site lacks, since those are listed as queues of their own.
func (c *Comparison) compareRoutes(s *site.Site, server string, q *site.Queue, entries []setting.Entry) {
	entry, found := job.First(entries, func(e setting.Entry) bool { return e.Name == q.Name })
	routes := queuesAmong(s, server, entry.RoutesTo)
	if found && !slices.Equal(q.RoutesTo, routes) {
		c.Differences = append(c.Differences, Difference{
			Kind: Wording, Key: routesTo, Name: q.Name, Server: server, Path: site.Path("queues").Child(q.Key()).Child(string(routesTo)),
			PortalWords: strings.Join(q.RoutesTo, ", "), SchedulerWords: strings.Join(routes, ", "), entry: setting.Entry{RoutesTo: routes},
		})
	}
}

func queuesAmong(s *site.Site, server string, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return s.Queue(name, server) == nil })
}

// reroute gives a queue those of the destinations that its site has.
func reroute(s *site.Site, q *site.Queue, destinations []string) {
	q.RoutesTo = queuesAmong(s, q.Server, destinations)
	if q.Routes() {
		q.Models = nil
	}
}

// markOldStyle tells a copy of the site which servers have old-style limits, so that commands from it use those too.
func (c Comparison) markOldStyle(s *site.Site) {
	for _, server := range c.oldStyle {
		s.Server(server).OldStyleLimits = true
	}
}
