package cluster

import (
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// WindowsReport is the free windows of some queues, in the JSON form that the command and the API share. Programs rely on its names.
type WindowsReport struct {
	Site   string               `json:"site"`
	Queues []QueueWindowsReport `json:"queues" doc:"Queues that share nodes each count them."`
}

// QueueWindowsReport is what one queue has free.
type QueueWindowsReport struct {
	Queue   string         `json:"queue"`
	Server  string         `json:"server"`
	AsOf    time.Time      `json:"as_of,omitzero" doc:"When the server was listed. Left out if it never was."`
	Known   bool           `json:"known" doc:"False when there is no listing that is recent enough to act on."`
	Windows []WindowReport `json:"windows" doc:"For each model, the shortest and largest first. Each includes the later ones."`
	Note    string         `json:"note,omitempty" doc:"Why there are no windows, or else a caveat."`
}

// WindowReport is what is free for a job that starts now and ends within some time.
type WindowReport struct {
	Model      string      `json:"model"`
	GPUs       int         `json:"gpus"`
	CPUs       int         `json:"cpus"`
	Nodes      int         `json:"nodes" doc:"Those with any room."`
	WholeNodes int         `json:"whole_nodes"`
	MostGPUs   int         `json:"most_gpus" doc:"The most that are free on one node."`
	Seconds    *int64      `json:"seconds" doc:"The longest time limit to ask for, with a few minutes to submit in. Null when no end is in sight and no limit applies."`
	EndedBy    BookingKind `json:"ended_by,omitempty" enum:"planned,reserved,maintenance" doc:"Left out when the queue's own limit or closing time ends it."`
}

// QueuesNamed returns the queues of that name on any server, or on the one after an @. An empty name means those that are open to all and have nodes.
func QueuesNamed(s *site.Site, name string) []*site.Queue {
	return job.Where(s.Queues, func(q *site.Queue) bool {
		return q.Name == name || q.Name+"@"+s.Server(q.Server).Name == name || name == "" && q.OpenTo("") && len(s.ModelsOf(q)) > 0
	})
}

// WindowsReport gives what each queue has free at a moment.
func (v View) WindowsReport(s *site.Site, queues []*site.Queue, at time.Time) WindowsReport {
	report := WindowsReport{Site: s.ID, Queues: make([]QueueWindowsReport, len(queues))}
	for i, q := range queues {
		report.Queues[i] = v.Feed(q.Server).windowsReport(s, q, at)
	}
	return report
}

func (f Feed) windowsReport(s *site.Site, q *site.Queue, at time.Time) QueueWindowsReport {
	r := QueueWindowsReport{Queue: q.Name, Server: f.Server, AsOf: onSiteClock(s, f.Taken), Known: f.SeesAhead(), Windows: []WindowReport{}}
	for _, w := range f.Windows(s, q, at) {
		seconds := job.Optional[int64]{Value: int64(w.For.Value / time.Second), Set: w.For.Set}
		r.Windows = append(r.Windows, WindowReport{w.Model, w.GPUs, w.CPUs, w.Nodes, w.WholeNodes, w.MostGPUs, seconds.Pointer(), w.EndedBy})
	}
	switch {
	case f.Taken.IsZero():
		r.Note = "No collector has listed the server."
	case !r.Known:
		r.Note = "The view of the queues is out of date."
	case !Open(s, q, at):
		r.Note = "The queue starts no jobs now."
	case len(s.ModelsOf(q)) == 0:
		r.Note = "The queue has no nodes of its own."
	case len(r.Windows) == 0:
		r.Note = "Nothing is free that waiting jobs will not take."
	case !f.ListsReservations:
		r.Note = unlistedReservations
	}
	return r
}
