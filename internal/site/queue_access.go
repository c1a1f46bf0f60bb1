package site

import "slices"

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

// Offered reports whether the portal may choose the QoS for a job unasked.
func (q *QoS) Offered() bool { return !q.Hidden && !q.NeedsReservation }

// OpenTo reports whether the portal may send a project's job to both the queue and the QoS unasked.
func (d Destination) OpenTo(project string) bool {
	return d.Queue.OpenTo(project) && (d.QoS == nil || d.QoS.Offered())
}
