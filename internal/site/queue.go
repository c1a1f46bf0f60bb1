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

	Stopped          bool     `yaml:"stopped,omitempty"`
	Hidden           bool     `yaml:"hidden,omitempty"`
	AdminsOnly       bool     `yaml:"admins_only,omitempty"`
	NeedsReservation bool     `yaml:"needs_reservation,omitempty"`
	Groups           []string `yaml:"groups,omitempty"`
	DeniedProjects   []string `yaml:"denied_projects,omitempty"`
	Alternate        string   `yaml:"alternate,omitempty"`
	PartitionQoS     string   `yaml:"partition_qos,omitempty"`
	PriorityTier     int      `yaml:"priority_tier,omitempty"`

	RoutesTo  []string `yaml:"routes_to,omitempty"`
	RouteOnly bool     `yaml:"route_only,omitempty"`

	WalltimeSteps []WalltimeStep `yaml:"walltime_steps,omitempty"`

	Priority    int           `yaml:"priority,omitempty"`
	Preemptible bool          `yaml:"preemptible,omitempty"`
	SuggestUpTo time.Duration `yaml:"suggest_up_to,omitempty"`

	Limits   Limits        `yaml:"limits,omitempty"`
	Windows  []Window      `yaml:"windows,omitempty"`
	Defaults QueueDefaults `yaml:"defaults,omitempty"`
	Billing  Billing       `yaml:"billing,omitempty"`

	Allocation Allocation `yaml:"allocation,omitempty"`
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
	{
		Key: "partition_qos", Label: "partition QoS", Only: Slurm, Refers: ToQoS, Blank: "none", API: &APIField{Doc: "The QoS whose limits bind all its jobs too."},
		Help: "Its limits bind every job here, in place of the same limits of the job's QoS.",
	},
	{Key: "qos", Label: "QoS", Only: Slurm, Refers: ToQoS, Blank: "all", Help: "With none ticked, it allows all."},
	{
		Key: "projects", spelling: nameSpelling, Blank: "all", Says: "some projects only",
		Help: "The codes of the only projects that may use it, with commas between them.",
	},
	{Key: "denied_projects", spelling: nameSpelling, Blank: "none", Says: "not for every project", Help: "The codes of projects that may not use it."},
	{Key: "groups", spelling: nameSpelling, Blank: "all", Says: "some groups only", Help: "The only Unix groups whose members may use it."},
	{Key: "default", Label: "default queue", Help: "It takes the jobs that name no queue."},
	{Key: "routed", Help: "Users never name it: the scheduler sends jobs here."},
	{Key: "closed", Says: "closed", Help: "It takes no jobs, and its past jobs keep their rates."},
	{Key: "alternate", Only: Slurm, Refers: ToQueue, Blank: "none", Help: "Where its jobs go while it is closed."},
	{Key: "stopped", Says: "starts no jobs", API: &APIField{}, Help: "It takes jobs, and starts none."},
	{Key: "hidden", Says: "hidden", API: &APIField{}, Help: "Jobs may name it, but the portal never suggests it."},
	{Key: "admins_only", Says: "admins only", API: &APIField{}, Help: "It refuses ordinary users."},
	{Key: "needs_reservation", Only: Slurm, Says: "reservations only", API: &APIField{}, Help: "It takes only jobs that name a reservation."},
	{
		Section: "Routing",
		Key:     "routes_to", Label: "routes jobs to", Only: PBS, Refers: ToQueue, Ordered: true, Blank: "none",
		API:  &APIField{Doc: "The destinations of a routing queue, in the order in which it tries them."},
		Help: "Only for a routing queue. A job goes to the first of these that admits it.",
	},
	{
		Key: "route_only", Label: "takes routed jobs only", Only: PBS, Says: "by routing only", Setting: Setting{PBS: "from_route_only"},
		API: &APIField{Doc: "It refuses a job that names it."}, Help: "PBS refuses a job that names it.",
	},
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
	{Key: "priority_tier", Only: Slurm, Blank: "0", Help: "Of the partitions in a job's list, Slurm tries the highest tier first."},
	{Key: "preemptible", Says: "can be pre-empted", Help: "Its jobs start sooner, and may be stopped."},
	{Key: "suggest_up_to", Label: "suggest for jobs up to", Blank: "never", Help: "GPU jobs this short are advised to use it."},
	{Key: "defaults", Fields: defaultFields},
	{Key: "allocation", Only: Slurm, Fields: allocationFields},
	{Key: "billing", Fields: billingFields},
	walltimeStepsField,
}

// Key tells the queue from one of the same name on another server.
func (q *Queue) Key() string {
	if q.Server == "" {
		return q.Name
	}
	return q.Name + "@" + q.Server
}

// QoS is a Slurm quality of service.
type QoS struct {
	Name        string  `yaml:"name"`
	Description string  `yaml:"description,omitempty"`
	Default     bool    `yaml:"default,omitempty"`
	Priority    int     `yaml:"priority,omitempty"`
	Limits      Limits  `yaml:"limits,omitempty"`
	Billing     Billing `yaml:"billing,omitempty"`

	Hidden           bool        `yaml:"hidden,omitempty"`
	NeedsReservation bool        `yaml:"needs_reservation,omitempty"`
	DenyOnLimit      bool        `yaml:"deny_on_limit,omitempty"`
	Overrides        Overrides   `yaml:"overrides,omitempty"`
	TRESLimits       []TRESLimit `yaml:"tres_limits,omitempty"`
	Preemptible      bool        `yaml:"preemptible,omitempty"`
	UndecidedFactor  *job.Amount `yaml:"undecided_factor,omitempty"`
}

var qosFields = []Description{
	{Key: "name", spelling: nameSpelling, Help: "As sacctmgr spells it."},
	{Key: "description", Paragraph: true, API: &APIField{}, Help: "What it is for, shown where users choose one."},
	{Key: "default", Label: "default QoS", Says: "default", Help: "It applies to the jobs that name none."},
	{Key: "priority", Signed: true, Blank: "0", Help: "Added to the queue's. Jobs with a higher one start sooner."},
	{Key: "preemptible", Says: "can be pre-empted", API: &APIField{}, Help: "Its jobs may be stopped to make room for others."},
	{Key: "hidden", Says: "hidden", API: &APIField{}, Help: "The portal never suggests it. This suits one that only holds a partition's limits."},
	{Key: "needs_reservation", Says: "reservations only", API: &APIField{}, Help: "It takes only jobs that name a reservation."},
	{Key: "limits", Fields: limitFields},
	{
		Section: "Other limits",
		Key:     "tres_limits", Label: "other limits", Fields: tresLimitFields, Blank: "none", Row: "{limit} {resource}[ {gpu_type}] {amount}",
		Help: "Each row is one figure under a heading of sacctmgr show qos, such as MaxTRESPU with 4 GPUs of one type.",
	},
	{Key: "deny_on_limit", Label: "refuses a job that breaks a limit", Help: "Slurm's flag DenyOnLimit. Otherwise such a job waits for ever."},
	{Key: "overrides", Fields: overrideFields},
	{Key: "billing", Fields: billingFields},
	{
		Key: "undecided_factor", Label: "undecided UsageFactor", Blank: "none", Says: "price may be × {value}",
		Help: "While this is set, estimates give the price with and without it. To decide, clear it, and make it the price factor if bills follow it.",
	},
}

// FactorIsUndecided reports whether the admin has yet to say if bills follow the UsageFactor of a QoS, which may be nil.
func (q *QoS) FactorIsUndecided() bool {
	return q != nil && q.UndecidedFactor != nil && q.Billing.Factor == nil
}

// QueueDefaults fill what a job leaves out.
type QueueDefaults struct {
	Walltime   time.Duration `yaml:"walltime,omitempty"`
	MemPerCPU  job.Size      `yaml:"memory_per_cpu,omitempty"`
	MemPerNode job.Size      `yaml:"memory_per_node,omitempty"`
	MemPerGPU  job.Size      `yaml:"memory_per_gpu,omitempty"`
	CPUsPerGPU int           `yaml:"cpus_per_gpu,omitempty"`

	Arrangement job.Arrangement  `yaml:"arrangement,omitempty"`
	Sharing     job.Sharing      `yaml:"sharing,omitempty"`
	Chunk       ResourceDefaults `yaml:"chunk,omitempty"`
	Job         ResourceDefaults `yaml:"job,omitempty"`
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
	placeDefault("arrangement", job.Free, job.Pack, job.Scatter, job.VScatter),
	placeDefault("sharing", job.Shared, job.ExclusiveVnodes, job.ExclusiveNodes),
	{Key: "chunk", Only: PBS, Fields: resourceDefaultFields("For a chunk that does not say", "a chunk", "default_chunk")},
	{Key: "job", Only: PBS, Fields: resourceDefaultFields("For a job with no select statement", "a job", "resources_default")},
}

func slurmDefault(key, label, parameter string) Description {
	return Description{Key: key, Label: label, Only: Slurm, Help: parameter + ".", Setting: Setting{Partition: parameter, Inherited: true}}
}

// Destination is a queue together with a QoS: the one choice that settles a job's limits. QoS is nil where none applies.
type Destination struct {
	Queue *Queue
	QoS   *QoS
}

// Preemptible reports whether a job there may be stopped to make room for others.
func (d Destination) Preemptible() bool {
	return d.Queue != nil && d.Queue.Preemptible || d.QoS != nil && d.QoS.Preemptible
}

// Destinations returns every queue that runs jobs, once for each QoS that it allows.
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
	if q.Routes() {
		return destinations
	}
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
