package cluster

import (
	"cmp"
	"slices"
	"time"

	"gpuportal/internal/builder"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Largest is the biggest job that a queue would take and has room for: some whole nodes, or else part of one.
type Largest struct {
	// WholeNodes is zero for part of a node, and CPUs is set only for part of one without GPUs. All are zero if nothing fits.
	WholeNodes, GPUs, CPUs int
	// LimitAssumed says that a job of several nodes may break a limit that the site has not confirmed.
	LimitAssumed bool
	// Form asks for that job.
	Form builder.Form
}

// Fits reports whether there is such a job.
func (l Largest) Fits() bool { return l.WholeNodes+l.GPUs+l.CPUs > 0 }

// Open reports whether a queue starts jobs at a moment.
func Open(s *site.Site, q *site.Queue, at time.Time) bool {
	return !q.Closed && !q.Stopped && (len(q.Windows) == 0 || !s.Openings(q, at)[0].Opens.After(at))
}

// LargestJob tries jobs on the engine, so that every limit and rule counts.
func (f Feed) LargestJob(s *site.Site, q *site.Queue, m *site.Model, at time.Time) Largest {
	if !f.Fresh || !Open(s, q, at) {
		return Largest{}
	}
	load, _ := f.Load(q.Name, m.Name)
	t := trial{site: s, model: m, at: at, idleNodes: load.IdleNodes, roomiest: load.Roomiest}
	t.passes = func(e *estimate.Estimate) bool {
		return f.calendarOf(s, q).search(e).without(func(pool *Node) bool { return pool.Model != m.Name }).fitsTo(untilNow)
	}
	return t.largestIn(q)
}

// LargestIn returns the largest job that would start now and run for the whole of one of a queue's windows.
func (f Feed) LargestIn(s *site.Site, q *site.Queue, w Window, at time.Time) Largest {
	load, _ := f.Load(q.Name, w.Model)
	t := trial{site: s, model: s.Model(w.Model), at: at, length: w.For, idleNodes: w.WholeNodes, roomiest: load.Roomiest, cutsCPUs: true}
	t.passes = func(e *estimate.Estimate) bool {
		landed := View{Feeds: []Feed{f}}.landNow(Submission{Estimate: e})
		return landed != nil && slices.Contains(landed.Models(), w.Model)
	}
	return t.largestIn(q)
}

func (t trial) largestIn(q *site.Queue) Largest {
	var best Largest
	s, hardware := t.site, hardwareOf(t.site, t.model)
	for _, destination := range s.DestinationsOf(q) {
		if hardware == "" || destination.QoS != nil && !destination.QoS.Offered() {
			continue
		}
		t.form = builder.In(s, destination)
		t.form.Hardware = hardware
		if t.length.Set {
			t.form.Time = job.FormatDuration(t.length.Value)
		}
		limits := s.LimitsIn(destination)
		least := max(1, limits.MinNodes)
		most := min(t.idleNodes, cmp.Or(limits.MaxNodes, t.idleNodes))
		found := t.wholeNodes(least, most)
		if !found.Fits() && least == 1 {
			found = t.partOfNode()
		}
		if found.WholeNodes > best.WholeNodes || found.GPUs > best.GPUs || !best.Fits() {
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
