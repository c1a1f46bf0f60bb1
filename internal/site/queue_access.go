package site

import (
	"cmp"
	"slices"
)

// AllowsQoS reports whether jobs of that QoS may use the queue.
func (q *Queue) AllowsQoS(name string) bool { return allows(q.QoS, name) }

// AllowsProject reports whether jobs of that project may use the queue.
func (q *Queue) AllowsProject(code string) bool {
	return allows(q.Projects, code) && !slices.Contains(q.DeniedProjects, code)
}

// Runs reports whether the queue starts an ordinary user's jobs, outside any reservation.
func (q *Queue) Runs() bool { return !q.Closed && !q.Stopped && !q.AdminsOnly && !q.NeedsReservation }

// OpenTo reports whether the portal may send a project's job to the queue unasked. The project may be empty.
func (q *Queue) OpenTo(project string) bool {
	admitted := len(q.Projects)+len(q.DeniedProjects) == 0 || project != "" && q.AllowsProject(project)
	return admitted && q.Runs() && !q.Hidden && len(q.Groups) == 0
}

// Listed reports whether the queue is among a user's choices. One that is not can still be named.
func (q *Queue) Listed() bool { return !q.Hidden && !q.AdminsOnly }

// Restriction says in a few words why the queue is not open to all. It is empty if it is.
func (q *Queue) Restriction() string {
	switch {
	case q.Closed:
		return "closed"
	case q.AdminsOnly:
		return "admins only"
	case q.Stopped:
		return "starts no jobs"
	case q.NeedsReservation:
		return "reservations only"
	case len(q.Groups) > 0:
		return "some groups only"
	case len(q.Projects)+len(q.DeniedProjects) > 0:
		return "some projects only"
	case q.Hidden:
		return "hidden"
	}
	return ""
}

// OpenFirst orders queues for users: those open to all, then the others that are listed, then the rest.
func OpenFirst(a, b *Queue) int {
	rank := func(q *Queue) int {
		switch {
		case q.OpenTo(""):
			return 0
		case q.Listed():
			return 1
		}
		return 2
	}
	return cmp.Compare(rank(a), rank(b))
}

// QueuesOpenFirst returns all the site's queues, in the order of OpenFirst.
func (s *Site) QueuesOpenFirst() []*Queue {
	queues := make([]*Queue, len(s.Queues))
	for i := range s.Queues {
		queues[i] = &s.Queues[i]
	}
	slices.SortStableFunc(queues, OpenFirst)
	return queues
}

// Offered reports whether the portal may choose the QoS for a job unasked.
func (q *QoS) Offered() bool { return !q.Hidden && !q.NeedsReservation }

// OpenTo reports whether the portal may send a project's job to both the queue and the QoS unasked.
func (d Destination) OpenTo(project string) bool {
	return d.Queue.OpenTo(project) && (d.QoS == nil || d.QoS.Offered())
}
