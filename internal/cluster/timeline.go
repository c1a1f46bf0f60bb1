package cluster

import (
	"slices"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// A timeline has TimelineSteps steps of TimelineStep, which make a day.
const (
	TimelineStep  = 10 * time.Minute
	TimelineSteps = int(job.Day / TimelineStep)
)

// Timeline is the next day of one model's nodes, if every job runs to its limit and no other starts but those planned.
type Timeline struct {
	Model *site.Model
	// Start is that of the step in which the snapshot was taken.
	Start time.Time
	// Total counts GPUs, or the CPUs of a model that has none. Every step adds up to it.
	Total   int
	HasGPUs bool
	Steps   [TimelineSteps]Split
}

// Split puts each GPU or CPU under one head. Running includes those that a job holds idle or strands.
type Split struct{ Running, Planned, Reserved, Maintenance, Down, Free int }

func (s *Split) add(other Split) {
	s.Running += other.Running
	s.Planned += other.Planned
	s.Reserved += other.Reserved
	s.Maintenance += other.Maintenance
	s.Down += other.Down
	s.Free += other.Free
}

// Timelines returns one for each model that has nodes. There are none without a fresh list of jobs.
func (f Feed) Timelines(s *site.Site) []Timeline {
	if !f.SeesAhead() {
		return nil
	}
	c := f.calendars
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.timelines[s] == nil {
		c.timelines[s] = timelinesOf(s, &f.Overview)
	}
	return c.timelines[s]
}

func timelinesOf(s *site.Site, o *Overview) []Timeline {
	all := make([]Timeline, len(s.Models))
	for i := range s.Models {
		m := &s.Models[i]
		all[i] = Timeline{Model: m, Start: o.Taken.Truncate(TimelineStep), HasGPUs: m.Node().GPUs > 0}
		for j := range o.Nodes {
			if o.Nodes[j].Model == m.Name {
				all[i].addNode(&o.Nodes[j], o.Taken, leastJob(s))
			}
		}
	}
	return slices.DeleteFunc(all, func(t Timeline) bool { return t.Total == 0 })
}

// addNode gives each step the node's fullest stage in it, so that a short booking shows and nothing is free too soon.
func (t *Timeline) addNode(n *Node, now time.Time, least job.Resources) {
	stages := stagesOf(n, now)
	splits := job.Each(stages, func(s stage) Split { return t.splitOf(n, s, now, least) })
	first := 0
	for step := range t.Steps {
		from := t.Start.Add(time.Duration(step) * TimelineStep)
		for first+1 < len(stages) && !stages[first+1].from.After(from) {
			first++
		}
		fullest := splits[first]
		for i := first + 1; i < len(stages) && stages[i].from.Sub(from) < TimelineStep; i++ {
			if splits[i].Free < fullest.Free || splits[i].Maintenance > fullest.Maintenance {
				fullest = splits[i]
			}
		}
		t.Steps[step].add(fullest)
	}
	t.Total += job.Sum(n.Vnodes, func(v Vnode) int { return t.count(v.Has) })
}

func (t *Timeline) count(r job.Resources) int {
	if t.HasGPUs {
		return r.GPUs
	}
	return r.CPUs
}

// splitOf counts what is free at a stage and what running jobs have. The rest goes to whatever keeps it from others.
func (t *Timeline) splitOf(n *Node, s stage, now time.Time, least job.Resources) Split {
	var split Split
	var has job.Resources
	for _, v := range n.Vnodes {
		has = has.Add(v.Has)
		if v.Down {
			split.Down += t.count(v.Has)
		}
	}
	room := (&job.Vacancy{Vnodes: s.vnodes}).Room()
	if least.Min(has).Within(room) {
		split.Free = t.count(room)
	}
	running := job.Sum(n.unbooked(now), t.count)
	var kinds []BookingKind
	for i := range n.Bookings {
		b := &n.Bookings[i]
		switch {
		case !b.holdsAt(s.from):
		case b.Kind == Running:
			running += job.Sum(b.Parts, func(p Part) int { return t.count(p.Resources) })
		default:
			kinds = append(kinds, b.Kind)
		}
	}
	split.Running = min(running, t.count(has)-split.Free)
	rest := t.count(has) - split.Free - split.Running
	split.Down = min(split.Down, rest)
	rest -= split.Down
	switch {
	case slices.Contains(kinds, Maintenance):
		split.Maintenance = rest + split.Down
		split.Down = 0
	case slices.Contains(kinds, Reserved):
		split.Reserved = rest
	case slices.Contains(kinds, Planned):
		split.Planned = rest
	default:
		split.Running += rest
	}
	return split
}
