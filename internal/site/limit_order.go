package site

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/job"
)

// Overrides are the limits that a QoS's jobs are free of, or that its own replace.
type Overrides struct {
	PartitionQoS bool `yaml:"partition_qos,omitempty"`
	MaxWalltime  bool `yaml:"max_walltime,omitempty"`
	MinNodes     bool `yaml:"min_nodes,omitempty"`
	MaxNodes     bool `yaml:"max_nodes,omitempty"`
}

var overrideFields = []Description{
	{
		Section: "Beside a partition's limits",
		Key:     "partition_qos", Label: "its limits beat the partition QoS's", Says: "its limits come first",
		Help: "Slurm's flag OverPartQOS. Otherwise a limit that both set is the partition QoS's.",
	},
	{Key: "max_walltime", Label: "lifts the partition's longest wall time", Says: "lifts the partition's time limit", Help: "Slurm's flag PartitionTimeLimit."},
	{Key: "min_nodes", Label: "lifts the partition's fewest nodes", Says: "lifts the partition's fewest nodes", Help: "Slurm's flag PartitionMinNodes."},
	{Key: "max_nodes", Label: "lifts the partition's most nodes", Says: "lifts the partition's most nodes", Help: "Slurm's flag PartitionMaxNodes."},
}

// QoSOrder returns the QoS whose limits bind a job. A limit that the first sets hides the second's. Both may be nil, or the second alone.
func (s *Site) QoSOrder(d Destination) (first, second *QoS) {
	var own *QoS
	if d.Queue.PartitionQoS != "" {
		own = s.QoSNamed(d.Queue.PartitionQoS)
	}
	switch {
	case own == nil || own == d.QoS:
		return d.QoS, nil
	case d.QoS != nil && d.QoS.Overrides.PartitionQoS:
		return d.QoS, own
	}
	return own, d.QoS
}

// QueueLimits returns those of the queue's own limits that the QoS does not lift.
func (d Destination) QueueLimits() Limits {
	limits := d.Queue.Limits
	if d.QoS == nil {
		return limits
	}
	if d.QoS.Overrides.MaxWalltime {
		limits.MaxWalltime = 0
	}
	if d.QoS.Overrides.MinNodes {
		limits.MinNodes = 0
	}
	if d.QoS.Overrides.MaxNodes {
		limits.MaxNodes = 0
	}
	return limits
}

// Behind returns those of a QoS's limits that first does not set too. That is all of them if first is nil, or the QoS itself.
func (q *QoS) Behind(first *QoS) Limits {
	if first == nil || first == q {
		return q.Limits
	}
	left := q.Limits
	own, earlier := reflect.ValueOf(&left).Elem(), reflect.ValueOf(&first.Limits).Elem()
	for i := range own.NumField() {
		if !earlier.Field(i).IsZero() {
			own.Field(i).SetZero()
		}
	}
	// In Slurm the two are one setting.
	if first.Limits.NoGPUs || first.Limits.MaxGPUs > 0 {
		left.NoGPUs, left.MaxGPUs = false, 0
	}
	return left
}

// LimitsIn returns the tightest of each limit that binds a job in the destination.
func (s *Site) LimitsIn(d Destination) Limits {
	limits := d.QueueLimits()
	first, second := s.QoSOrder(d)
	if first != nil {
		limits = limits.And(first.Limits)
	}
	if second != nil {
		limits = limits.And(second.Behind(first))
	}
	return limits
}

// And returns the limits that a job keeps when it keeps both.
func (l Limits) And(other Limits) Limits {
	both, more := reflect.ValueOf(&l).Elem(), reflect.ValueOf(&other).Elem()
	for _, d := range wholeSite.Field("queues").Field("limits").Fields {
		own, also := d.In(both), d.In(more)
		switch {
		case also.IsZero():
		case own.IsZero():
			own.Set(also)
		case own.CanInt() && own.Int() < also.Int() == strings.HasPrefix(d.Key, "min_"):
			own.Set(also)
		}
	}
	return l
}

// MaxWalltime returns the longest that a job may run in the destination, or 0 if nothing bounds it.
func (s *Site) MaxWalltime(d Destination) time.Duration {
	longest, ofQoS := d.QueueLimits().MaxWalltime, s.QoSWalltime(d)
	if ofQoS > 0 && (longest == 0 || ofQoS < longest) {
		return ofQoS
	}
	return longest
}

// QoSWalltime returns the longest wall time that the first QoS to have one allows, or 0.
func (s *Site) QoSWalltime(d Destination) time.Duration {
	first, second := s.QoSOrder(d)
	switch {
	case first != nil && first.Limits.MaxWalltime > 0:
		return first.Limits.MaxWalltime
	case second != nil:
		return second.Limits.MaxWalltime
	}
	return 0
}

// QoSNodes returns the most nodes that the destination's QoS allow one job, or 0 for any number.
func (s *Site) QoSNodes(d Destination) int {
	first, second := s.QoSOrder(d)
	if first == nil {
		return 0
	}
	most := first.Limits.MaxNodes
	limits := first.TRESLimits
	if second != nil {
		most = cmp.Or(most, second.Limits.MaxNodes)
		limits = slices.Concat(limits, slices.DeleteFunc(slices.Clone(second.TRESLimits), func(l TRESLimit) bool { return l.SetBy(first) }))
	}
	for _, l := range limits {
		if l.Resource == Node && l.Limit.Meaning().Counts == Holdings && l.Limit != MinTRES && l.Limit != MaxTRESPerNode {
			most = min(l.Amount, cmp.Or(most, l.Amount))
		}
	}
	return most
}

// Walltime returns the time limit of a job in the destination that asked for the given one, or for none.
func (s *Site) Walltime(d Destination, asked job.Optional[time.Duration]) job.Optional[time.Duration] {
	switch {
	case asked.Set:
		return asked
	case d.Queue.Defaults.Walltime > 0:
		return job.Some(d.Queue.Defaults.Walltime)
	case s.Rules.LimitsShapeJobs && s.QoSWalltime(d) > 0: // Even where the partition allows less, and so never runs the job.
		return job.Some(s.QoSWalltime(d))
	case s.MaxWalltime(d) > 0:
		return job.Some(s.MaxWalltime(d))
	case d.Queue.Limits.MaxWalltime > 0: // A QoS that lifts the limit leaves it as the default.
		return job.Some(d.Queue.Limits.MaxWalltime)
	}
	return asked
}

// Enforcement says which partitions of a job's list must allow it. Left empty, it is AllPartitions.
type Enforcement string

// The values of Slurm's EnforcePartLimits.
const (
	AllPartitions Enforcement = "all"
	AnyPartition  Enforcement = "any"
	NoPartition   Enforcement = "no"
)

// NeedsAll reports whether one partition that refuses a job gets its whole list refused.
func (e Enforcement) NeedsAll() bool { return e == "" || e == AllPartitions }

// DescribesLists reports whether the site says how Slurm treats a list of partitions.
// If not, a job is taken to run in the first that has room for it, provided that all allow its time.
func (r Rules) DescribesLists() bool { return r.LimitsShapeJobs || r.EnforcePartLimits != "" }
