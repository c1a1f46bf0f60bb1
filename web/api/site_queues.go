package api

import (
	"reflect"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

type queue struct {
	Name        string              `json:"name" doc:"A PBS queue or a Slurm partition." example:"gpu"`
	Server      string              `json:"server"`
	Models      []string            `json:"models"`
	QoS         []string            `json:"qos" doc:"Those that may be used in it."`
	Default     bool                `json:"default" doc:"It takes jobs that name no queue."`
	Routed      bool                `json:"routed" doc:"Users never name it."`
	Closed      bool                `json:"closed"`
	Restricted  bool                `json:"restricted" doc:"Only some projects may use it."`
	Preemptible bool                `json:"preemptible"`
	Priority    int                 `json:"priority"`
	Limits      withFields[limits]  `json:"limits" doc:"A limit that it does not have is left out."`
	Billing     withFields[billing] `json:"billing"`
	Windows     []window            `json:"windows,omitempty" doc:"When it runs jobs, if not always."`
	Statuses    statuses            `json:"statuses,omitempty"`
}

type qos struct {
	Name     string              `json:"name"`
	Default  bool                `json:"default"`
	Priority int                 `json:"priority"`
	Limits   withFields[limits]  `json:"limits" doc:"A limit that it does not have is left out."`
	Billing  withFields[billing] `json:"billing"`
	Statuses statuses            `json:"statuses,omitempty"`
}

type limits struct {
	Statuses statuses `json:"statuses,omitempty"`
}

type billing struct {
	Factor     job.Amount `json:"factor" doc:"It multiplies the rate." example:"1"`
	MinSeconds int64      `json:"min_seconds" doc:"The least time that a job is billed for."`
	WholeNodes bool       `json:"whole_nodes"`
}

type window struct {
	Opens  string `json:"opens" doc:"Each week, on the site's clocks." example:"Thursday 07:00"`
	Closes string `json:"closes" example:"Monday 07:00"`
}

func (queue) described() []site.Description   { return shownIn("queues") }
func (qos) described() []site.Description     { return shownIn("qos") }
func (billing) described() []site.Description { return shownIn("queues.billing") }
func (limits) described() []site.Description  { return site.Describe("queues.limits").Fields }

var (
	queueKeys = fileKeys{"name": "name", "models": "models", "qos": "qos", "priority": "priority", "billing": "billing", "windows": "windows"}.and(queue{})
	qosKeys   = fileKeys{"name": "name", "priority": "priority", "billing": "billing"}.and(qos{})
)

func queueOf(s *site.Site, q *site.Queue) withFields[queue] {
	allowed := job.Where(s.QoS, func(one *site.QoS) bool { return q.AllowsQoS(one.Name) })
	derived := queue{
		Name: q.Name, Server: s.Server(q.Server).Name,
		QoS:     each(allowed, func(one *site.QoS) string { return one.Name }),
		Models:  each(s.ModelsOf(q), func(m *site.Model) string { return m.Name }),
		Default: q.Default, Routed: q.Routed, Closed: q.Closed, Restricted: len(q.Projects)+len(q.DeniedProjects)+len(q.Groups) > 0, Preemptible: q.Preemptible, Priority: q.Priority,
		Limits: limitsOf(s, q.Limits, "queues", q.Key()), Billing: billingOf(q.Billing),
		Windows:  each(q.Windows, func(w site.Window) window { return window{w.Opens.String(), w.Closes.String()} }),
		Statuses: queueKeys.statuses(s, "queues", q.Key()),
	}
	return withFields[queue]{derived, reflect.ValueOf(*q)}
}

func qosOf(s *site.Site, q *site.QoS) withFields[qos] {
	derived := qos{
		Name: q.Name, Default: q.Default, Priority: q.Priority,
		Limits: limitsOf(s, q.Limits, "qos", q.Name), Billing: billingOf(q.Billing),
		Statuses: qosKeys.statuses(s, "qos", q.Name),
	}
	return withFields[qos]{derived, reflect.ValueOf(*q)}
}

// limitsOf takes the limits of the queue or QoS that has that key in that list of the site file.
func limitsOf(s *site.Site, l site.Limits, list, key string) withFields[limits] {
	weak := fileKeys{}.and(limits{}).statuses(s, list, key, "limits")
	return withFields[limits]{limits{weak}, reflect.ValueOf(l)}
}

func billingOf(b site.Billing) withFields[billing] {
	factor := job.Whole(1)
	if b.Factor != nil {
		factor = *b.Factor
	}
	return withFields[billing]{billing{factor, seconds(b.MinTime), b.WholeNodes}, reflect.ValueOf(b)}
}
