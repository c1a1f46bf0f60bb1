package live

import (
	"cmp"
	"net/http"

	"github.com/a-h/templ"

	"gpuportal/internal/cluster"
	"gpuportal/internal/site"
	"gpuportal/web/link"
)

// Totals draws the top of a site's page of queues: its heading, and whatever a collector has reported.
func (p *Pages) Totals(r *http.Request) templ.Component {
	sc := p.sceneOf(r)
	var w week
	if len(sc.listed()) > 0 {
		all, known := p.weeks.of(r.Context(), sc.site.ID, sc.now)
		w = sc.weekOf(all, known, link.PartOf(r.URL.Query()))
	}
	return totals(sc, w)
}

// total adds up the servers for a queue and a model, either of which may be empty for all.
func (sc scene) total(p link.Part) (cluster.Load, bool) {
	var sum cluster.Load
	some := false
	for _, f := range sc.Feeds {
		if l, found := f.Load(p.Queue, p.Model); found && (p.Server == "" || p.Server == f.Server) {
			some = true
			sum.GPUs = sum.GPUs.Add(l.GPUs)
			sum.Nodes += l.Nodes
			sum.IdleNodes += l.IdleNodes
			sum.CannotRun += l.CannotRun
			sum.Running += l.Running
			sum.Waiting += l.Waiting
			sum.WaitingGPUs += l.WaitingGPUs
		}
	}
	return sum, some
}

// hardware is one model's card.
type hardware struct {
	cluster.Load
	model *site.Model
	part  link.Part
}

func (sc scene) hardware() []hardware {
	var all []hardware
	for i := range sc.site.Models {
		m := &sc.site.Models[i]
		f := sc.Feed(m.Server)
		if l, found := f.Load("", m.Name); found && l.GPUs.Total() > 0 {
			all = append(all, hardware{l, m, sc.part(f.Server, "", m.Name)})
		}
	}
	return all
}

// undescribed counts the nodes that are in the totals and under no model.
func (sc scene) undescribed() int {
	count := 0
	for _, f := range sc.Feeds {
		for i := range f.Nodes {
			if f.Nodes[i].Model == "" {
				count++
			}
		}
	}
	return count
}

// queueRow is a queue, or one of the several models that it serves.
type queueRow struct {
	cluster.Load
	part link.Part
	// under marks a model's row beneath its queue's.
	under bool
	// model is the queue's only one, if it has just one.
	model string
	free  free
}

func (sc scene) queueRows(f cluster.Feed) []queueRow {
	var rows []queueRow
	for i := range sc.site.Queues {
		q := &sc.site.Queues[i]
		load, found := f.Load(q.Name, "")
		if !found || !sc.site.SameServer(q.Server, f.Server) || q.Routes() && load.Waiting == 0 {
			continue
		}
		windows := f.Windows(sc.site, q, sc.now)
		var models []queueRow
		for _, m := range sc.site.ModelsOf(q) {
			if l, found := f.Load(q.Name, m.Name); found && l.Nodes+l.Running+l.Waiting > 0 {
				models = append(models, queueRow{Load: l, part: sc.part(f.Server, q.Name, m.Name), under: true, model: m.Name, free: sc.free(f, q, m, windows)})
			}
		}
		row := queueRow{Load: load, part: sc.part(f.Server, q.Name, "")}
		if len(models) == 1 {
			row.model, row.free, models = models[0].model, models[0].free, nil
		}
		rows = append(append(rows, row), models...)
	}
	return rows
}

func (sc scene) jobsOf(p link.Part, only cluster.Only) string {
	return link.LiveJobs(sc.site.ID, cluster.Filter{Server: p.Server, Queue: p.Queue, Model: p.Model, Only: only})
}

// title names a part for people.
func (sc scene) title(p link.Part) string {
	title := cmp.Or(p.Queue, p.Model)
	if p.Queue != "" && p.Model != "" {
		title += " with " + p.Model
	}
	if title != "" && p.Server != "" {
		return title + " on " + p.Server
	}
	return cmp.Or(title, p.Server, sc.site.Name)
}
