package cluster

import (
	"slices"
	"sort"
	"strconv"
	"time"

	"gpuportal/internal/builder"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Largest is the biggest job that a queue would take and has room for: some whole nodes, or else part of one.
type Largest struct {
	// WholeNodes is zero for part of a node. Both are zero if nothing fits.
	WholeNodes, GPUs int
	// LimitAssumed says that a job of several nodes may break a limit that the site has not confirmed.
	LimitAssumed bool
	// Form asks for that job.
	Form builder.Form
}

// Fits reports whether there is such a job.
func (l Largest) Fits() bool { return l.WholeNodes+l.GPUs > 0 }

// Open reports whether a queue starts jobs at a moment.
func Open(s *site.Site, q *site.Queue, at time.Time) bool {
	return !q.Closed && !q.Stopped && (len(q.Windows) == 0 || !s.Openings(q, at)[0].Opens.After(at))
}

// LargestJob tries jobs on the engine, so that every limit and rule counts.
func (f Feed) LargestJob(s *site.Site, q *site.Queue, m *site.Model, at time.Time) Largest {
	var best Largest
	hardware := hardwareOf(s, m)
	if !f.Fresh || hardware == "" || !Open(s, q, at) {
		return best
	}
	load, _ := f.Load(q.Name, m.Name)
	for _, destination := range s.Destinations() {
		if destination.Queue != q || destination.QoS != nil && !destination.QoS.Offered() {
			continue
		}
		t := trial{site: s, calendar: f.calendarOf(s, q), model: m, form: builder.In(s, destination), at: at}
		t.form.Hardware = hardware
		least := max(1, s.LimitsIn(destination).MinNodes)
		found := t.wholeNodes(least, load)
		if !found.Fits() && least == 1 {
			found = t.partOfNode(load.Roomiest)
		}
		if found.WholeNodes > best.WholeNodes || found.GPUs > best.GPUs {
			best = found
		}
	}
	assumed := func(limit string) bool { return s.Statuses.Of("queues", q.Key(), "limits", limit) == site.Assumed }
	best.LimitAssumed = best.WholeNodes > 1 && (assumed("max_nodes") || assumed("max_gpus"))
	return best
}

// hardwareOf returns the builder's narrowest choice that can lead to the model.
func hardwareOf(s *site.Site, m *site.Model) string {
	var narrowest site.Hardware
	for _, h := range builder.Choices(s) {
		if slices.Contains(h.Models, m) && (narrowest.Models == nil || len(h.Models) < len(narrowest.Models)) {
			narrowest = h
		}
	}
	return narrowest.Name
}

// trial is a job in one destination whose size is still open.
type trial struct {
	site     *site.Site
	calendar *calendar
	model    *site.Model
	form     builder.Form
	at       time.Time
}

// accepts returns the form with that row, and whether the site would run it and what is free of the model holds it.
func (t trial) accepts(row builder.Row) (builder.Form, bool) {
	t.form.Rows = []builder.Row{row}
	e := builder.Build(t.site, t.form, t.at).Estimate
	if e == nil || !e.OK() || e.Placer == nil {
		return t.form, false
	}
	return t.form, t.calendar.search(e).without(func(pool *Node) bool { return pool.Model != t.model.Name }).fitsTo(untilNow)
}

func (t trial) wholeNodes(least int, load Load) Largest {
	node := t.model.Node()
	// The site's count of GPUs may be a guess, and an idle node shows the real one.
	node.GPUs = min(node.GPUs, load.Roomiest.GPUs)
	try := func(nodes int) (builder.Form, bool) {
		row := builder.Row{Nodes: strconv.Itoa(nodes), GPUs: strconv.Itoa(node.GPUs)}
		if node.GPUs == 0 {
			row.GPUs, row.CPUs, row.Tasks = "", strconv.Itoa(node.CPUs), "1"
		}
		if form, ok := t.accepts(row); ok {
			return form, true
		}
		// Some sites take a job of several nodes only if it asks to have them to itself.
		exclusive := t
		exclusive.form.Share = string(job.ExclusiveNodes)
		return exclusive.accepts(row)
	}
	accepted := sort.Search(max(0, load.IdleNodes-least+1), func(more int) bool {
		_, ok := try(least + more)
		return !ok
	})
	if accepted == 0 {
		return Largest{}
	}
	nodes := least + accepted - 1
	form, _ := try(nodes)
	return Largest{WholeNodes: nodes, GPUs: nodes * node.GPUs, Form: form}
}

// partOfNode gives the GPUs their usual share of cores and memory, or as much of it as is free.
func (t trial) partOfNode(room job.Resources) Largest {
	for gpus := min(room.GPUs, t.model.Node().GPUs); gpus > 0; gpus-- {
		share := t.model.Share(gpus).Min(room)
		usual := builder.Row{Nodes: "1", GPUs: strconv.Itoa(gpus)}
		trimmed := builder.Row{Nodes: "1", GPUs: usual.GPUs, Tasks: "1", CPUs: strconv.Itoa(share.CPUs), Mem: (share.Mem - share.Mem%job.MiB).String()}
		for _, row := range [...]builder.Row{usual, trimmed} {
			if form, ok := t.accepts(row); ok {
				return Largest{GPUs: gpus, Form: form}
			}
		}
	}
	return Largest{}
}
