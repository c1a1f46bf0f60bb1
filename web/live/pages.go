// Package live draws what a cluster is doing now: its totals, its week of load, its nodes and its jobs.
package live

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/site"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

// Pages serves the pages of this package.
type Pages struct {
	cluster *cluster.Store
	weeks   weeks
}

// New returns the pages.
func New(snapshots *cluster.Store) *Pages {
	return &Pages{cluster: snapshots, weeks: weeks{read: snapshots.History, bySite: map[string]*cachedWeek{}}}
}

// scene is what each page starts from.
type scene struct {
	cluster.View
	site   *site.Site
	now    time.Time
	viewer access.Viewer
	// seeSite says that they see everyone's jobs, and may be told how to set up a collector.
	seeSite bool
	// address is the page's own, which it asks for again to refresh itself.
	address string
}

func (p *Pages) sceneOf(r *http.Request) scene {
	visit := ui.VisitOf(r.Context())
	return scene{
		View: p.cluster.ViewFor(visit.Viewer, visit.Site), site: visit.Site, now: visit.Now, address: r.URL.RequestURI(),
		viewer: visit.Viewer, seeSite: visit.At(visit.Site.ID).SeeSite,
	}
}

// listed returns the feeds that have had a whole snapshot.
func (sc scene) listed() []cluster.Feed {
	return slices.DeleteFunc(slices.Clone(sc.Feeds), func(f cluster.Feed) bool { return f.Taken.IsZero() })
}

// serverName is empty at a site with one server, where nobody needs it.
func (sc scene) serverName(server string) string {
	if len(sc.site.Servers) == 1 {
		return ""
	}
	return server
}

func (sc scene) part(server, queue, model string) link.Part {
	return link.Part{Server: sc.serverName(server), Queue: queue, Model: model}
}

func (sc scene) queueNoun() string { return scheduler.TraitsOf(sc.site.Scheduler).QueueNoun }

// lastPage is beyond the longest list that a snapshot can hold.
const lastPage = 100_000

func pageOf(query url.Values) (int, error) {
	if query.Get("page") == "" {
		return 1, nil
	}
	page, err := strconv.Atoi(query.Get("page"))
	if err != nil || page < 1 || page > lastPage {
		return 1, fmt.Errorf("%s is not the number of a page", job.Quote(query.Get("page")))
	}
	return page, nil
}

func statusOf(fault error) int {
	if fault != nil {
		return http.StatusBadRequest
	}
	return http.StatusOK
}
