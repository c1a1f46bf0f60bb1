package site

import (
	"time"

	"gpuportal/internal/job"
)

// Queue is a PBS queue or a Slurm partition.
type Queue struct {
	Name        string   `yaml:"name"`
	Server      string   `yaml:"server,omitempty"`
	Description string   `yaml:"description,omitempty"`
	Models      []string `yaml:"models,omitempty"`
	Default     bool     `yaml:"default,omitempty"`
	Routed      bool     `yaml:"routed,omitempty"`
	Closed      bool     `yaml:"closed,omitempty"`
	Projects    []string `yaml:"projects,omitempty"`
	QoS         []string `yaml:"qos,omitempty"`

	Priority    int           `yaml:"priority,omitempty"`
	Preemptible bool          `yaml:"preemptible,omitempty"`
	SuggestUpTo time.Duration `yaml:"suggest_up_to,omitempty"`

	Limits   Limits        `yaml:"limits,omitempty"`
	Windows  []Window      `yaml:"windows,omitempty"`
	Defaults QueueDefaults `yaml:"defaults,omitempty"`
	Billing  Billing       `yaml:"billing,omitempty"`
}

var queueFields = []Description{
	{Key: "name", spelling: nameSpelling, Help: "As the scheduler spells it."},
	{Key: "server", Refers: ToServer, Help: "Two servers may each have a queue of this name."},
	{Key: "description", Paragraph: true, API: &APIField{}, Help: "What it is for, shown where users choose a queue."},
	{Key: "limits", Fields: limitFields},
	{
		Section: "Who and what it takes",
		Key:     "models", Label: "node models", Refers: ToModel, Blank: "all", Help: "With none ticked, it serves all of its server's.",
	},
	{Key: "qos", Label: "QoS", Only: Slurm, Refers: ToQoS, Blank: "all", Help: "With none ticked, it allows all."},
	{
		Key: "projects", spelling: nameSpelling, Blank: "all", Says: "some projects only",
		Help: "The codes of the only projects that may use it, with commas between them.",
	},
	{Key: "default", Label: "default queue", Help: "It takes the jobs that name no queue."},
	{Key: "routed", Help: "Users never name it: the scheduler sends jobs here."},
	{Key: "closed", Says: "closed", Help: "It takes no jobs, and its past jobs keep their rates."},
	{
		Section: "When jobs run",
		Key:     "windows", Label: "weekly windows", Blank: "always", Listed: true, Says: "weekly window",
		Fields: []Description{{Key: "opens"}, {Key: "closes"}}, Row: "{opens} to {closes}",
		Help: "Jobs wait for these hours, on the clocks of {zone}. With no row they run all week.",
	},
	{
		Key: "priority", Signed: true, Blank: "0", Help: "Jobs with a higher one start sooner.",
		Setting: Setting{PBS: "Priority", Partition: "PriorityJobFactor", QoS: QoSColumn{"Priority", "", "Priority"}},
	},
	{Key: "preemptible", Says: "can be pre-empted", Help: "Its jobs start sooner, and may be stopped."},
	{Key: "suggest_up_to", Label: "suggest for jobs up to", Blank: "never", Help: "GPU jobs this short are advised to use it."},
	{Key: "defaults", Fields: defaultFields},
	{Key: "billing", Fields: billingFields},
}

// Key tells the queue from one of the same name on another server.
func (q *Queue) Key() string {
	if q.Server == "" {
		return q.Name
	}
	return q.Name + "@" + q.Server
}

// AllowsQoS reports whether jobs of that QoS may use the queue.
func (q *Queue) AllowsQoS(name string) bool { return allows(q.QoS, name) }

// AllowsProject reports whether jobs of that project may use the queue.
func (q *Queue) AllowsProject(code string) bool { return allows(q.Projects, code) }

// QoS is a Slurm quality of service.
type QoS struct {
	Name        string  `yaml:"name"`
	Description string  `yaml:"description,omitempty"`
	Default     bool    `yaml:"default,omitempty"`
	Priority    int     `yaml:"priority,omitempty"`
	Limits      Limits  `yaml:"limits,omitempty"`
	Billing     Billing `yaml:"billing,omitempty"`
}

var qosFields = []Description{
	{Key: "name", spelling: nameSpelling, Help: "As sacctmgr spells it."},
	{Key: "description", Paragraph: true, API: &APIField{}, Help: "What it is for, shown where users choose one."},
	{Key: "default", Label: "default QoS", Says: "default", Help: "It applies to the jobs that name none."},
	{Key: "priority", Signed: true, Blank: "0", Help: "Added to the queue's. Jobs with a higher one start sooner."},
	{Key: "limits", Fields: limitFields},
	{Key: "billing", Fields: billingFields},
}

// QueueDefaults fill what a job leaves out.
type QueueDefaults struct {
	Walltime   time.Duration `yaml:"walltime,omitempty"`
	MemPerCPU  job.Size      `yaml:"memory_per_cpu,omitempty"`
	MemPerNode job.Size      `yaml:"memory_per_node,omitempty"`
	MemPerGPU  job.Size      `yaml:"memory_per_gpu,omitempty"`
	CPUsPerGPU int           `yaml:"cpus_per_gpu,omitempty"`
}

var defaultFields = []Description{
	{
		Section: "For a job that does not say",
		Key:     "walltime", Label: "default wall time", Blank: "the longest allowed",
		Setting: Setting{PBS: "resources_default.walltime", Partition: "DefaultTime"},
	},
	slurmDefault("memory_per_cpu", "default memory per CPU", "DefMemPerCPU"),
	slurmDefault("memory_per_node", "default memory per node", "DefMemPerNode"),
	slurmDefault("memory_per_gpu", "default memory per GPU", "DefMemPerGPU"),
	slurmDefault("cpus_per_gpu", "default CPUs per GPU", "DefCpuPerGPU"),
}

func slurmDefault(key, label, parameter string) Description {
	return Description{Key: key, Label: label, Only: Slurm, Help: parameter + ".", Setting: Setting{Partition: parameter, Inherited: true}}
}

// Destination is a queue together with a QoS: the one choice that settles a job's limits. QoS is nil where none applies.
type Destination struct {
	Queue *Queue
	QoS   *QoS
}

// Destinations returns every queue, once for each QoS that it allows.
func (s *Site) Destinations() []Destination {
	var destinations []Destination
	for i := range s.Queues {
		destinations = s.appendDestinations(destinations, &s.Queues[i])
	}
	return destinations
}

// DestinationsOf returns those of Destinations that are in one queue.
func (s *Site) DestinationsOf(q *Queue) []Destination { return s.appendDestinations(nil, q) }

func (s *Site) appendDestinations(destinations []Destination, q *Queue) []Destination {
	if len(s.QoS) == 0 {
		return append(destinations, Destination{Queue: q})
	}
	for i := range s.QoS {
		if q.AllowsQoS(s.QoS[i].Name) {
			destinations = append(destinations, Destination{Queue: q, QoS: &s.QoS[i]})
		}
	}
	return destinations
}

// MaxWalltime returns the longest that a job may run in the destination, or 0 if nothing bounds it.
func (d Destination) MaxWalltime() time.Duration {
	longest := d.Queue.Limits.MaxWalltime
	if d.QoS != nil {
		if own := d.QoS.Limits.MaxWalltime; own > 0 && (longest == 0 || own < longest) {
			return own
		}
	}
	return longest
}

// Walltime returns the time limit of a job in the destination that asked for the given one, or for none.
func (d Destination) Walltime(asked job.Optional[time.Duration]) job.Optional[time.Duration] {
	switch {
	case asked.Set:
		return asked
	case d.Queue.Defaults.Walltime > 0:
		return job.Some(d.Queue.Defaults.Walltime)
	case d.MaxWalltime() > 0:
		return job.Some(d.MaxWalltime())
	}
	return asked
}
