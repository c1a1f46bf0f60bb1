package site

import (
	"time"

	"gpuportal/internal/job"
)

// Queue is a PBS queue or a Slurm partition.
type Queue struct {
	Name        string `yaml:"name"`
	Server      string `yaml:"server,omitempty"`
	Description string `yaml:"description,omitempty"`
	// Models are the ones it serves. None means all of its server's.
	Models []string `yaml:"models,omitempty"`
	// Default marks the queue for jobs that name none. Routed means that users never name it.
	Default bool `yaml:"default,omitempty"`
	Routed  bool `yaml:"routed,omitempty"`
	Closed  bool `yaml:"closed,omitempty"`
	// Projects may use the queue, and QoS may be used in it. None means all.
	Projects []string `yaml:"projects,omitempty"`
	QoS      []string `yaml:"qos,omitempty"`

	Priority int `yaml:"priority,omitempty"`
	// Preemptible jobs start sooner and may be stopped. SuggestUpTo is the longest GPU job that is advised to go there.
	Preemptible bool          `yaml:"preemptible,omitempty"`
	SuggestUpTo time.Duration `yaml:"suggest_up_to,omitempty"`

	Limits Limits `yaml:"limits,omitempty"`
	// Windows are when jobs run. None means always.
	Windows  []Window      `yaml:"windows,omitempty"`
	Defaults QueueDefaults `yaml:"defaults,omitempty"`
	Billing  Billing       `yaml:"billing,omitempty"`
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

// Limits are the bounds of a queue or QoS. Zero means no bound. Nodes are hosts, not chunks.
type Limits struct {
	MaxWalltime   time.Duration `yaml:"max_walltime,omitempty"`
	MinNodes      int           `yaml:"min_nodes,omitempty"`
	MaxNodes      int           `yaml:"max_nodes,omitempty"`
	MaxGPUs       int           `yaml:"max_gpus,omitempty"`
	MaxCPUs       int           `yaml:"max_cpus,omitempty"`
	MaxMemPerNode job.Size      `yaml:"max_memory_per_node,omitempty"`
	// MaxJobsPerUser counts jobs queued or running, each task of an array among them.
	MaxJobsPerUser    int `yaml:"max_jobs_per_user,omitempty"`
	MaxRunningPerUser int `yaml:"max_running_per_user,omitempty"`
	MaxGPUsPerUser    int `yaml:"max_gpus_per_user,omitempty"`
}

// QueueDefaults fill what a job leaves out. All but Walltime are Slurm's.
type QueueDefaults struct {
	// Walltime left at zero is the longest that the job is allowed.
	Walltime   time.Duration `yaml:"walltime,omitempty"`
	MemPerCPU  job.Size      `yaml:"memory_per_cpu,omitempty"`
	MemPerNode job.Size      `yaml:"memory_per_node,omitempty"`
	MemPerGPU  job.Size      `yaml:"memory_per_gpu,omitempty"`
	CPUsPerGPU int           `yaml:"cpus_per_gpu,omitempty"`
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
func (l Destination) MaxWalltime() time.Duration {
	longest := l.Queue.Limits.MaxWalltime
	if l.QoS != nil {
		if own := l.QoS.Limits.MaxWalltime; own > 0 && (longest == 0 || own < longest) {
			return own
		}
	}
	return longest
}

// Walltime returns the time limit of a job in the destination that asked for the given one, or for none.
func (l Destination) Walltime(asked job.Optional[time.Duration]) job.Optional[time.Duration] {
	switch {
	case asked.Set:
		return asked
	case l.Queue.Defaults.Walltime > 0:
		return job.Some(l.Queue.Defaults.Walltime)
	case l.MaxWalltime() > 0:
		return job.Some(l.MaxWalltime())
	}
	return asked
}
