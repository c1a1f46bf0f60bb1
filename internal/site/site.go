// Package site describes a computing centre as data: its hardware, queues, rates and rules.
package site

import (
	"slices"
	"time"

	"gpuportal/internal/job"
)

// Site is one revision of a centre's description. Once loaded it is never changed.
type Site struct {
	ID          string    `yaml:"id"`
	Name        string    `yaml:"name"`
	Centre      string    `yaml:"centre,omitempty"`
	Description string    `yaml:"description,omitempty"`
	Scheduler   Scheduler `yaml:"scheduler"`
	Zone        Zone      `yaml:"time_zone"`
	Unit        string    `yaml:"unit"`

	Servers  []Server  `yaml:"servers"`
	GPUTypes []GPUType `yaml:"gpu_types,omitempty"`
	// Models are in the order in which the scheduler tries them.
	Models       []Model       `yaml:"models"`
	Flavours     []Flavour     `yaml:"flavours,omitempty"`
	Queues       []Queue       `yaml:"queues"`
	QoS          []QoS         `yaml:"qos,omitempty"`
	Rates        []Rate        `yaml:"rates,omitempty"`
	PriceFactors []PriceFactor `yaml:"price_factors,omitempty"`
	Charging     Charging      `yaml:"charging,omitempty"`
	Awards       Awards        `yaml:"awards,omitempty"`
	Money        Money         `yaml:"money,omitempty"`
	IdleAlerts   IdleAlerts    `yaml:"idle_alerts,omitempty"`
	Reservations Reservations  `yaml:"reservations,omitempty"`
	Rules        Rules         `yaml:"rules,omitempty"`
	Presets      []Preset      `yaml:"presets,omitempty"`
	Notices      []Notice      `yaml:"notices,omitempty"`
	Unmodelled   []Unmodelled  `yaml:"unmodelled,omitempty"`
	Statuses     Statuses      `yaml:"status,omitempty"`
}

var siteFields = []Description{
	{Key: "name", Help: "Shown in the site menu and in headings."},
	{Key: "centre", Help: "Who runs it."},
	{Key: "description", Paragraph: true, Help: "A sentence or two for the home page."},
	{Key: "time_zone", Help: "An IANA name, such as Europe/Zurich. Weekly windows and award days follow its clocks."},
	{Key: "unit", Help: "What charges are counted in, such as SBU or GPU-hours. Awards and past charges keep the unit that they have."},
	{Key: "id", Label: "ID", spelling: idSpelling, Fixed: true, Help: "Names the site in addresses and commands, and never changes."},
	{
		Key: "scheduler", Fixed: true, Help: "A cluster with another scheduler is a new site.",
		Choices: []Choice{{string(PBS), PBS.Title()}, {string(Slurm), Slurm.Title()}},
	},
	{Key: "servers", Fields: serverFields},
	{Key: "gpu_types", Fields: gpuTypeFields},
	{Key: "models", Fields: modelFields},
	{Key: "flavours", Fields: flavourFields},
	{Key: "queues", Fields: queueFields, namesakes: true},
	{Key: "qos", Only: Slurm, Fields: qosFields},
	{Key: "rates", Fields: rateFields, namesakes: true},
	{Key: "price_factors", Only: PBS, Fields: priceFactorFields},
	{Key: "charging", Fields: chargingFields},
	{Key: "awards", Fields: awardFields},
	{Key: "money", Fields: moneyFields},
	{Key: "idle_alerts", Fields: idleAlertFields},
	{Key: "reservations", Fields: reservationFields},
	{Key: "rules", Fields: slices.Concat(ruleFields, selectionFields)},
	{Key: "presets", Fields: presetFields},
	{Key: "notices", Fields: noticeFields},
	{Key: "unmodelled", Fields: unmodelledFields, namesakes: true},
	{Key: "status"},
}

// Scheduler names a batch system.
type Scheduler string

// The schedulers that the portal knows.
const (
	PBS   Scheduler = "pbs"
	Slurm Scheduler = "slurm"
)

// Title is the scheduler's name in a sentence.
func (s Scheduler) Title() string {
	if s == PBS {
		return "PBS"
	}
	return "Slurm"
}

// Server is a PBS server or a Slurm cluster.
type Server struct {
	Name           string   `yaml:"name"`
	SubmitFrom     []string `yaml:"submit_from,omitempty"`
	OldStyleLimits bool     `yaml:"old_style_limits,omitempty"`
}

var serverFields = []Description{
	{
		Key: "name", spelling: nameSpelling,
		Help: "As the scheduler spells it. Runs are recorded under this name, so renaming a server that has runs lets them be imported twice.",
	},
	{Key: "submit_from", spelling: nameSpelling, Listed: true, Help: "The hosts that users log in to, with commas between them."},
	{
		Key: "old_style_limits", Label: "has old-style limits", Only: PBS,
		Help: "It uses limits such as max_user_run, and so refuses max_run. Commands for it then use the old style too.",
	},
}

// Server returns the named server, or nil. An empty name means the first, here and wherever a site names a server.
func (s *Site) Server(name string) *Server {
	return job.Find(s.Servers, func(v *Server) bool { return v.Name == name || name == "" })
}

// GPUType returns the named GPU type, or nil.
func (s *Site) GPUType(name string) *GPUType {
	return job.Find(s.GPUTypes, func(g *GPUType) bool { return g.Name == name })
}

// Model returns the named node model, or nil.
func (s *Site) Model(name string) *Model {
	return job.Find(s.Models, func(m *Model) bool { return m.Name == name })
}

// Queue returns the queue of that name on that server, or nil.
func (s *Site) Queue(name, server string) *Queue {
	return job.Find(s.Queues, func(q *Queue) bool { return q.Name == name && s.SameServer(q.Server, server) })
}

// QoSNamed returns the named QoS, or nil.
func (s *Site) QoSNamed(name string) *QoS {
	return job.Find(s.QoS, func(q *QoS) bool { return q.Name == name })
}

// Preset returns the named software preset, or nil.
func (s *Site) Preset(name string) *Preset {
	return job.Find(s.Presets, func(p *Preset) bool { return p.Name == name })
}

// SameServer reports whether two names, either of which may be empty, mean one server.
func (s *Site) SameServer(a, b string) bool { return a == b || s.Server(a) == s.Server(b) }

// Serves reports whether a queue sends jobs to nodes of a model.
func (s *Site) Serves(q *Queue, m *Model) bool {
	return s.Reaches(q, m) && s.hasQueueLabels(q, m)
}

// ModelsOf returns the models that a queue serves, in the site's order.
func (s *Site) ModelsOf(q *Queue) []*Model {
	return job.Where(s.Models, func(m *Model) bool { return s.Serves(q, m) })
}

// ModelNamesOf returns the names of ModelsOf.
func (s *Site) ModelNamesOf(q *Queue) []string {
	return job.Each(s.ModelsOf(q), func(m *Model) string { return m.Name })
}

// Local returns t on the site's clocks.
func (s *Site) Local(t time.Time) time.Time { return t.In(s.Zone.Location()) }

// Moment words a time on the site's clocks.
func (s *Site) Moment(t time.Time) string { return s.Local(t).Format("2 Jan 2006 15:04 MST") }

// allows reads a list of names in which none means all.
func allows(names []string, name string) bool { return len(names) == 0 || slices.Contains(names, name) }
