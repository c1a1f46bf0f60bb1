// Package queues is the page that compares a site's queues and hardware.
package queues

import (
	"cmp"
	"slices"

	"gpuportal/internal/builder"
	"gpuportal/internal/job"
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
	kind := "Queue"
	if s.Scheduler == site.Slurm {
		kind = "Partition"
	}
	var all []table
	for _, server := range s.Servers {
		t := table{title: kind + "s", kind: kind, serves: "Hardware", submitFrom: server.SubmitFrom}
		if len(s.Servers) > 1 {
			t.title += " on " + server.Name
		}
		for i := range s.Queues {
			if q := &s.Queues[i]; s.SameServer(q.Server, server.Name) {
				t.rows = append(t.rows, queueRow(s, q))
			}
		}
		all = append(all, t)
	}
	qos := table{title: "Quality of service", kind: "QoS", serves: kind + "s"}
	for i := range s.QoS {
		qos.rows = append(qos.rows, qosRow(s, &s.QoS[i]))
	}
	return slices.DeleteFunc(append(all, qos), func(t table) bool { return t.rows == nil })
}

func queueRow(s *site.Site, q *site.Queue) policy {
	var models []string
	for _, m := range s.ModelsOf(q) {
		models = append(models, m.Name)
	}
	row := limitsRow(s, "queues", q.Key(), q.Limits, q.Priority)
	row.name, row.description = q.Name, q.Description
	row.serves = ui.Fact{Text: job.List(models, "and"), Status: ownStatus(s, q, "models")}
	row.tags = append(tagsWhere(
		tag{q.Default && !q.Routed, "default"}, tag{q.Closed, "closed"}, tag{q.Preemptible, "can be pre-empted"},
		tag{len(q.Projects) > 0, "some projects only"}, tag{len(q.Windows) > 0, "weekly window"},
	), billingTags(q.Billing)...)
	if len(s.QoS) > 0 && q.Limits.MaxWalltime == 0 {
		row.walltime = []ui.Fact{{Text: "by QoS"}}
	}
	if !q.Closed && models != nil {
		row.build = link.Job(s.ID, builder.In(s, site.Destination{Queue: q}))
	}
	return row
}

// ownStatus is that of a queue's field, where it is not simply the queue's, which the queue's name already shows.
func ownStatus(s *site.Site, q *site.Queue, key string) site.Status {
	return cmp.Or(s.Statuses[site.Path("queues").Child(q.Key()).Child(key)], site.Documented)
}

func qosRow(s *site.Site, qos *site.QoS) policy {
	row := limitsRow(s, "qos", qos.Name, qos.Limits, qos.Priority)
	row.name, row.description = qos.Name, qos.Description
	row.tags = append(tagsWhere(tag{qos.Default, "default"}), billingTags(qos.Billing)...)
	var queues []string
	for _, destination := range s.Destinations() {
		if destination.QoS != qos {
			continue
		}
		queues = append(queues, destination.Queue.Name)
		row.serves.Status = site.Weakest(row.serves.Status, ownStatus(s, destination.Queue, "qos"))
		if row.build == "" && !destination.Queue.Closed {
			row.build = link.Job(s.ID, builder.In(s, destination))
		}
	}
	row.serves.Text = job.List(queues, "and")
	return row
}

type tag struct {
	applies bool
	text    string
}

func tagsWhere(tags ...tag) []string {
	var texts []string
	for _, t := range tags {
		if t.applies {
			texts = append(texts, t.text)
		}
	}
	return texts
}

func billingTags(b site.Billing) []string {
	tags := tagsWhere(tag{b.WholeNodes, "bills whole nodes"}, tag{b.MinTime > 0, "bills at least " + job.FormatDuration(b.MinTime)})
	if b.Factor != nil {
		tags = append(tags, "price × "+b.Factor.String())
	}
	return tags
}

// limit is one bound in words, under its key in the site file.
type limit struct {
	key  string
	set  bool
	text string
}

func limitsRow(s *site.Site, list, key string, l site.Limits, priority int) policy {
	row := policy{status: s.Statuses.Of(list, key)}
	// The row's own status stands beside its name, so a figure is marked only where its status differs.
	cell := func(none string, limits ...limit) []ui.Fact {
		var facts []ui.Fact
		for _, limit := range limits {
			switch status := s.Statuses.Of(list, key, "limits", limit.key); {
			case limit.set && status == row.status:
				facts = append(facts, ui.Fact{Text: limit.text})
			case limit.set:
				facts = append(facts, ui.Fact{Text: limit.text, Status: status})
			case status == site.Assumed:
				none = "not known"
			}
		}
		if facts == nil {
			return []ui.Fact{{Text: none}}
		}
		return facts
	}
	const none = "no limit"
	row.walltime = cell(none, limit{"max_walltime", l.MaxWalltime > 0, job.FormatDuration(l.MaxWalltime)})
	row.size = cell(none,
		limit{"max_nodes", ui.NodeRange(l) != "", ui.NodeRange(l)},
		limit{"max_gpus", l.MaxGPUs > 0, "up to " + job.Count(l.MaxGPUs, "GPU")},
		limit{"max_cpus", l.MaxCPUs > 0, "up to " + job.Count(l.MaxCPUs, "CPU")},
		limit{"max_memory_per_node", l.MaxMemPerNode > 0, "up to " + l.MaxMemPerNode.String() + " a node"})
	row.perUser = cell(none,
		limit{"max_jobs_per_user", l.MaxJobsPerUser > 0, job.Count(l.MaxJobsPerUser, "job") + ", queued or running"},
		limit{"max_running_per_user", l.MaxRunningPerUser > 0, job.Count(l.MaxRunningPerUser, "job") + " running"},
		limit{"max_gpus_per_user", l.MaxGPUsPerUser > 0, job.Count(l.MaxGPUsPerUser, "GPU")})
	row.priority = []ui.Fact{{Text: "normal"}}
	if priority != 0 {
		row.priority[0].Text = job.Number(priority)
		if status := s.Statuses.Of(list, key, "priority"); status != row.status {
			row.priority[0].Status = status
		}
	}
	return row
}
