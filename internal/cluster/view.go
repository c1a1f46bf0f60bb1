package cluster

import (
	"slices"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// View is what is known of a site's cluster. Its slices and maps are shared, and must not be changed.
type View struct {
	// Feeds has one entry for each of the site's servers, in the site's order.
	Feeds []Feed
}

// Feed is what has been heard from one server.
type Feed struct {
	Server string
	// Reported is the time of the latest report, and is zero if no collector has ever sent one.
	Reported time.Time
	Interval time.Duration
	// Failed says that the report was of a failure, and Failure which. The Overview is then of the last whole snapshot.
	Failed  bool
	Failure string
	Overview
	// Age is that of the Overview. Fresh says that there is one, and that it is recent enough to act on.
	Age   time.Duration
	Fresh bool
	// NodesOnly says that the jobs were not listed, so that only room can be judged.
	NodesOnly bool

	calendars *calendars
}

// SeesAhead reports whether the nodes' bookings are whole and recent.
func (f Feed) SeesAhead() bool { return f.Fresh && !f.NodesOnly && f.Booked }

// Overview is a whole snapshot without its list of jobs.
type Overview struct {
	// Taken is zero if there has been no whole snapshot.
	Taken time.Time
	Nodes []Node
	// Loads has an entry for the whole server, each model, each queue, and each queue with each model that it serves.
	Loads []Load
	// Users holds the live jobs of each scheduler user name, summed.
	Users map[string][]Use
	// Booked says that the nodes have their bookings, which an overview from an earlier release lacks.
	Booked  bool
	Backlog []Backlog
	// ListsReservations and NoBackfill are those of the snapshot.
	ListsReservations, NoBackfill bool
	// Measured says that some job has figures for its GPUs.
	Measured bool
	// IdleJobs are only for a viewer who sees the whole site.
	IdleJobs []IdleJob
}

// A snapshot is stale once this many intervals have passed, but never sooner than leastLife.
const (
	freshIntervals = 3
	leastLife      = 2 * time.Minute
)

// ViewOf returns a view of one snapshot that no store has, as fresh as if it had just been taken.
func ViewOf(s *site.Site, snap *job.Snapshot) View {
	named := *snap
	named.Server = s.Server(snap.Server).Name
	overview, _ := overviewOf(pricer{site: s, history: catalog.History{{Number: 1, Site: s}}, snap: &named})
	var v View
	for _, server := range s.Servers {
		f := Feed{Server: server.Name}
		if server.Name == named.Server {
			f = Feed{Server: server.Name, Reported: snap.Taken, Overview: overview, Fresh: true, calendars: newCalendars(overview.Nodes)}
		}
		v.Feeds = append(v.Feeds, f)
	}
	return v
}

// View answers from memory, with what anyone may see.
func (st *Store) View(s *site.Site) View { return st.ViewFor(access.Viewer{}, s) }

// ViewFor adds, for a viewer who sees the whole site, what its scheduler says in free text. Notes and failures can name people.
func (st *Store) ViewFor(viewer access.Viewer, s *site.Site) View {
	var v View
	for _, server := range s.Servers {
		kept := st.feed(feedKey{s.ID, server.Name})
		f := kept.Feed
		f.Server = server.Name
		f.Failed = f.Failure != ""
		if !viewer.At(s.ID).SeeSite {
			f.Failure, f.Nodes = "", kept.publicNodes
			f.IdleJobs = nil
		}
		if !f.Taken.IsZero() {
			f.Age = max(0, st.now().Sub(f.Taken))
			f.Fresh = f.Age <= max(freshIntervals*f.Interval, leastLife)
		}
		v.Feeds = append(v.Feeds, f)
	}
	return v
}

// withoutNotes shares the vnodes of a node that has none, as most do.
func withoutNotes(n Node) Node {
	if !slices.ContainsFunc(n.Vnodes, func(v Vnode) bool { return v.Note != "" }) {
		return n
	}
	n.Vnodes = slices.Clone(n.Vnodes)
	for i := range n.Vnodes {
		n.Vnodes[i].Note = ""
	}
	return n
}

// Collected reports whether a collector has ever reported on any server.
func (v View) Collected() bool {
	return slices.ContainsFunc(v.Feeds, func(f Feed) bool { return !f.Reported.IsZero() })
}

// Fresh reports whether every server has a fresh snapshot.
func (v View) Fresh() bool {
	return !slices.ContainsFunc(v.Feeds, func(f Feed) bool { return !f.Fresh })
}

// Feed returns the named server's feed, or an empty one. An empty name means the first, as it does in a site.
func (v View) Feed(server string) Feed {
	feed, _ := job.First(v.Feeds, func(f Feed) bool { return f.Server == server || server == "" })
	return feed
}

// Load returns the totals of a queue and a model, either of which may be empty for all.
func (o Overview) Load(queue, model string) (Load, bool) {
	return job.First(o.Loads, func(l Load) bool { return l.Queue == queue && l.Model == model })
}
