package setting

import (
	"cmp"
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Values are what a scheduler says of one queue or QoS. Zero is no limit; of a key that is absent, nothing is known.
type Values map[Key]int64

// Put keeps a value. A ceiling above the portal's own is no limit, and any other that a site cannot hold is not known.
func (v Values) Put(k Key, value int64) (kept bool) {
	switch {
	case k.Holds(value):
		v[k] = value
	case value > int64(job.MiB) || k.Kind() != Bytes && value > 0:
		v[k] = 0
	default:
		delete(v, k)
	}
	return k.Holds(value)
}

// Tighten adds a second limit that applies as well.
func (v Values) Tighten(k Key, limit int64) {
	switch own, known := v[k]; {
	case !known:
	case k.IsMinimum():
		v[k] = max(own, limit)
	default:
		v[k] = min(cmp.Or(own, limit), cmp.Or(limit, own))
	}
}

// Entry is one queue or QoS as its scheduler has it.
type Entry struct {
	Name   string `json:"name"`
	Values Values `json:"values" doc:"Figures by their path in a site file, in seconds, bytes or counts. 0 is no limit, and a figure that is left out is not known."`

	Own   Values `json:"own,omitempty" doc:"The figures of a Slurm partition that has a QoS, without that QoS's."`
	Words Words  `json:"words,omitempty" doc:"The settings that are no figures, by their path in a site file and in Slurm's words."`

	RoutesTo []string `json:"routes_to,omitempty" doc:"The destinations of a PBS routing queue, in order."`
}

// Apart returns a partition without the figures of its QoS.
func (e Entry) Apart() Entry {
	if e.Own != nil {
		e.Values = e.Own
	}
	return e
}

// Queue returns a queue with the entry's name and figures.
func (e Entry) Queue() site.Queue {
	q := site.Queue{Name: e.Name, RoutesTo: slices.Clone(e.RoutesTo)}
	for key, value := range e.Values {
		key.Set(&q, value)
	}
	return q
}

// QoS returns a QoS for a site, with the entry's name, figures and words.
func (e Entry) QoS(s *site.Site) site.QoS {
	q := e.Queue()
	qos := site.QoS{Name: q.Name, Priority: q.Priority, Limits: q.Limits}
	for _, key := range QoSWordKeys {
		key.SetWords(s, &qos, e.Words[key])
	}
	return qos
}
