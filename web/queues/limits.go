// Package queues is the page that compares a site's queues and hardware.
package queues

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/builder"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/site"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

// policy is a queue or a QoS as one row of a table.
type policy struct {
	name, description string
	status            site.Status
	tags              []string
	// serves is the hardware of a queue, or the queues of a QoS.
	serves                            ui.Fact
	walltime, size, perUser, priority []ui.Fact
	// build is the builder on a job that fits. It is empty where no job could.
	build string
}

// table is the queues of one server, or the site's QoS.
type table struct {
	title, kind, serves string
	submitFrom          []string
	rows                []policy
}

func tables(s *site.Site) []table {
	kind := scheduler.TraitsOf(s.Scheduler).QueueNoun
	var all []table
	for _, server := range s.Servers {
		t := table{title: kind + "s", kind: kind, serves: "Hardware", submitFrom: server.SubmitFrom}
		if len(s.Servers) > 1 {
			t.title += " on " + server.Name
		}
		for _, q := range s.QueuesOpenFirst() {
			if s.SameServer(q.Server, server.Name) {
				t.rows = append(t.rows, queueRow(s, q))
			}
		}
		all = append(all, t)
	}
	qos := table{title: "Quality of service", kind: "QoS", serves: kind + "s"}
	for i := range s.QoS {
		if !s.QoS[i].Hidden { // A partition's row has the limits of its own QoS.
			qos.rows = append(qos.rows, qosRow(s, &s.QoS[i]))
		}
	}
	return slices.DeleteFunc(append(all, qos), func(t table) bool { return t.rows == nil })
}

func queueRow(s *site.Site, q *site.Queue) policy {
	models := s.ModelNamesOf(q)
	limits := s.LimitsIn(site.Destination{Queue: q})
	row := limitsRow(s, "queues", q.Key(), limits, otherLimits(s.QoSNamed(q.PartitionQoS)), q.Priority)
	row.name, row.description = q.Name, q.Description
	row.serves = ui.Fact{Text: job.List(models, "and"), Status: ownStatus(s, q, "models")}
	if q.Routes() {
		row.serves = ui.Fact{Text: "routes to " + job.List(q.RoutesTo, "or"), Status: ownStatus(s, q, "routes_to")}
	}
	if q.Default && !q.Routed {
		row.tags = []string{"default"}
	}
	own := slices.Concat(statements(s, "queues", *q), statements(s, "queues.allocation", q.Allocation))
	row.tags = append(row.tags, tagsOf(own, statements(s, "queues.billing", q.Billing))...)
	if len(s.QoS) > 0 && limits.MaxWalltime == 0 {
		row.walltime = []ui.Fact{{Text: "by QoS"}}
	}
	if q.Routes() {
		for _, cell := range [...]*[]ui.Fact{&row.walltime, &row.size, &row.perUser} {
			if (*cell)[0].Text == noLimit {
				*cell = []ui.Fact{{Text: "by destination"}}
			}
		}
	}
	if q.Runs() && q.Listed() && q.TakesSubmissions() && (len(models) > 0 || q.Routes()) {
		row.build = link.Job(s.ID, builder.In(s, site.Destination{Queue: q}))
	}
	return row
}

// ownStatus is that of a queue's field, where it is not simply the queue's, which the queue's name already shows.
func ownStatus(s *site.Site, q *site.Queue, key string) site.Status {
	return cmp.Or(s.Statuses[site.Path("queues").Child(q.Key()).Child(key)], site.Documented)
}

func qosRow(s *site.Site, qos *site.QoS) policy {
	row := limitsRow(s, "qos", qos.Name, qos.Limits, otherLimits(qos), qos.Priority)
	row.name, row.description = qos.Name, qos.Description
	row.tags = tagsOf(append(statements(s, "qos", *qos), statements(s, "qos.overrides", qos.Overrides)...), statements(s, "qos.billing", qos.Billing))
	var queues []string
	for _, q := range s.QueuesOpenFirst() {
		if !q.AllowsQoS(qos.Name) {
			continue
		}
		destination := site.Destination{Queue: q, QoS: qos}
		queues = append(queues, destination.Queue.Name)
		row.serves.Status = site.Weakest(row.serves.Status, ownStatus(s, destination.Queue, "qos"))
		if row.build == "" && destination.Queue.OpenTo("") && qos.Offered() {
			row.build = link.Job(s.ID, builder.In(s, destination))
		}
	}
	row.serves.Text = job.List(queues, "and")
	return row
}

func tagsOf(own, billing []statement) []string {
	return job.Each(slices.Concat(own, billing), func(said statement) string { return said.text })
}

const noLimit = "no limit"

// limitCell gathers the limits that share a column.
type limitCell struct {
	set []ui.Fact
	// unknown says that a limit which is not set is only assumed to be absent.
	unknown bool
}

func (c *limitCell) facts() []ui.Fact {
	switch {
	case c.set != nil:
		return c.set
	case c.unknown:
		return []ui.Fact{{Text: "not known"}}
	}
	return []ui.Fact{{Text: noLimit}}
}

// otherLimits returns the limits that have no field of their own, of a QoS that may be nil.
func otherLimits(qos *site.QoS) []site.TRESLimit {
	if qos == nil {
		return nil
	}
	return qos.TRESLimits
}

func limitsRow(s *site.Site, list, key string, l site.Limits, others []site.TRESLimit, priority int) policy {
	row := policy{status: s.Statuses.Of(list, key)}
	var walltime, size, perUser limitCell
	for _, d := range site.Describe("queues.limits").Fields {
		text := say(s, d, d.In(reflect.ValueOf(l)))
		cell := &size
		switch {
		case d.Key == "min_nodes":
			continue // It is part of the range of nodes.
		case d.Key == "max_nodes":
			text = ui.NodeRange(l)
		case d.PerUser:
			cell = &perUser
		case d.Type == reflect.TypeFor[time.Duration]():
			cell = &walltime
		}
		// The row's own status stands beside its name, so a figure shows one only where it differs.
		switch status := s.Statuses.Of(list, key, "limits", d.Key); {
		case text == "":
			cell.unknown = cell.unknown || status == site.Assumed
		case status == row.status:
			cell.set = append(cell.set, ui.Fact{Text: text})
		default:
			cell.set = append(cell.set, ui.Fact{Text: text, Status: status})
		}
	}
	for _, other := range others {
		switch scope := other.Limit.Meaning().Scope; {
		case other.Limit == site.MinTRES:
			size.set = append(size.set, ui.Fact{Text: "at least " + other.Allowed()})
		case strings.HasSuffix(scope, " per user"):
			perUser.set = append(perUser.set, ui.Fact{Text: strings.TrimSuffix(other.Allowed(), " per user")})
		default:
			size.set = append(size.set, ui.Fact{Text: "up to " + other.Allowed()})
		}
	}
	row.walltime = walltime.facts()
	row.size = size.facts()
	row.perUser = perUser.facts()
	row.priority = []ui.Fact{{Text: "normal"}}
	if priority != 0 {
		row.priority[0].Text = job.Number(priority)
		if status := s.Statuses.Of(list, key, "priority"); status != row.status {
			row.priority[0].Status = status
		}
	}
	return row
}
