package slurm

import (
	"cmp"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// mostSuggestions bounds how many partitions or QoS one finding offers.
const mostSuggestions = 4

// partitions returns those that the job may go to, in the order in which it lists them.
func (s Scheduler) partitions(r job.Request) ([]*site.Queue, []job.Finding) {
	if r.Queue == "" {
		if q := job.Find(s.site.Queues, func(q *site.Queue) bool { return q.Default && s.onCluster(q, r) }); q != nil {
			return []*site.Queue{s.standIn(q)}, nil
		}
		f := job.Errorf(job.CodeMissingOption, job.FieldQueue, "%s needs --partition: %s.", s.site.Name, job.List(s.partitionNames(), "or"))
		f.Brief = "no partition"
		return nil, []job.Finding{s.offerPartitions(f, r, nil)}
	}
	var queues []*site.Queue
	for name := range strings.SplitSeq(r.Queue, ",") {
		q := s.partition(name, r)
		if q != nil {
			queues = job.AppendNew(queues, s.standIn(q))
		} else if name != "" || len(queues) == 0 {
			f := job.Errorf(job.CodeUnknownQueue, job.FieldQueue, "%s has no partition %s. It has %s.", s.site.Name, job.Quote(name), job.List(s.partitionNames(), "and"))
			f.Brief = "no such partition"
			if meant := nearest(name, s.partitionNames()); meant != "" {
				f = f.WithChange("Use "+meant, r, func(r *job.Request) { r.Queue = meant })
			}
			return nil, []job.Finding{s.offerPartitions(f, r, nil)}
		}
	}
	// Slurm takes closed partitions off a list.
	closed := func(q *site.Queue) bool { return q.Closed }
	if slices.ContainsFunc(queues, func(q *site.Queue) bool { return !closed(q) }) {
		queues = slices.DeleteFunc(queues, closed)
	}
	return queues, nil
}

func (s Scheduler) partition(name string, r job.Request) *site.Queue {
	return job.Find(s.site.Queues, func(q *site.Queue) bool { return q.Name == name && s.onCluster(q, r) })
}

// onCluster reports whether a partition is of the job's cluster, if that is known.
func (s Scheduler) onCluster(q *site.Queue, r job.Request) bool {
	return r.Server == "" || s.site.SameServer(q.Server, r.Server)
}

// standIn returns the first of a closed partition's alternates that is open, and otherwise the partition itself.
func (s Scheduler) standIn(q *site.Queue) *site.Queue {
	next := q
	for range s.site.Queues { // Alternates may form a ring.
		if !next.Closed {
			return next
		}
		next = cmp.Or(s.site.Queue(next.Alternate, q.Server), q)
	}
	return q
}

func (s Scheduler) partitionNames() []string {
	return job.Each(job.Where(s.site.Queues, func(q *site.Queue) bool { return !q.Hidden }), func(q *site.Queue) string { return q.Name })
}

// offerPartitions adds a fix for each open partition, other than the present one, that can place the job.
func (s Scheduler) offerPartitions(f job.Finding, r job.Request, present *site.Queue) job.Finding {
	for i := range s.site.Queues {
		q := &s.site.Queues[i]
		label := "Use " + q.Name
		offered := slices.ContainsFunc(f.Fixes, func(fix job.Fix) bool { return fix.Label == label })
		if q != present && q.OpenTo(r.Project) && !offered && len(f.Fixes) < mostSuggestions && s.try(q, r).shares != nil {
			moved := r.With(func(r *job.Request) { r.Queue = q.Name })
			// A job that is merely too large for its partition may cost far more in another.
			f = f.WithFix(job.Fix{Label: label, Request: &moved, Optional: f.Code == job.CodeDoesNotFit})
		}
	}
	return f
}

// qosOf returns the QoS that the job names, or else the default, or nil.
func (s Scheduler) qosOf(r job.Request) *site.QoS {
	return job.Find(s.site.QoS, func(qos *site.QoS) bool { return strings.EqualFold(qos.Name, r.QoS) || r.QoS == "" && qos.Default })
}

// qos returns the job's QoS, or nil if it has none, and reports one that the partition does not take.
func (s Scheduler) qos(q *site.Queue, r job.Request) (*site.QoS, []job.Finding) {
	chosen := s.qosOf(r)
	if chosen != nil && q.AllowsQoS(chosen.Name) || chosen == nil && r.QoS == "" && !s.requires("qos") {
		return chosen, nil
	}
	var allowed []string
	for i := range s.site.QoS {
		if qos := &s.site.QoS[i]; q.AllowsQoS(qos.Name) && (qos.Offered() || len(q.QoS) == 1) {
			allowed = append(allowed, qos.Name)
		}
	}
	var f job.Finding
	switch {
	case chosen != nil:
		f = job.Errorf(job.CodeWrongQueue, job.FieldQoS, "%s does not take QoS %s. It takes %s.", q.Name, chosen.Name, job.List(allowed, "or"))
		f.Brief = "QoS " + job.List(allowed, "or") + " only"
	case r.QoS == "":
		f = job.Errorf(job.CodeMissingOption, job.FieldQoS, "%s needs --qos. %s takes %s.", s.site.Name, q.Name, job.List(allowed, "or"))
		f.Brief = "no QoS"
	case s.site.Rules.IgnoresUnknownQoS && len(q.QoS) == 0:
		f = job.Warnf(job.CodeUnknownQueue, job.FieldQoS, "%s has no QoS %s, so Slurm runs the job without one.", s.site.Name, job.Quote(r.QoS))
		return nil, []job.Finding{f.WithChange("Remove --qos", r, func(r *job.Request) { r.QoS = "" })}
	case len(allowed) == 0:
		f = job.Warnf(job.CodeUnknownQueue, job.FieldQoS, "The portal knows of no QoS at %s, so sbatch may refuse %s.", s.site.Name, job.Quote(r.QoS))
		return nil, []job.Finding{f.WithChange("Remove --qos", r, func(r *job.Request) { r.QoS = "" })}
	default:
		f = job.Errorf(job.CodeUnknownQueue, job.FieldQoS, "%s has no QoS %s. %s takes %s.", s.site.Name, job.Quote(r.QoS), q.Name, job.List(allowed, "or"))
		f.Brief = "no such QoS"
		if i := slices.Index(allowed, nearest(r.QoS, allowed)); i > 0 {
			allowed[0], allowed[i] = allowed[i], allowed[0]
		}
	}
	for _, name := range allowed[:min(len(allowed), mostSuggestions)] {
		f = f.WithChange("Use QoS "+name, r, func(r *job.Request) { r.QoS = name })
	}
	if chosen != nil {
		f = s.offerPartitions(f, r, q)
	}
	return chosen, []job.Finding{f}
}

// timeAllowed reports what the destination's own limit does not show: a job that asks for no limit.
func (s Scheduler) timeAllowed(destination site.Destination, r job.Request) []job.Finding {
	if longest := s.site.MaxWalltime(destination); longest > 0 && unlimited(r) {
		allowed := job.FormatDuration(longest)
		f := job.Errorf(codeUnlimitedTime, job.FieldWalltime, "A time of 0 or UNLIMITED asks for no limit, and %s allows %s.", destination.Queue.Name, allowed)
		f.Brief = allowed + " at most"
		return []job.Finding{f.WithChange("Ask for "+allowed, r, func(r *job.Request) { r.Walltime, r.Slurm.Unlimited = job.Some(longest), false })}
	}
	return nil
}

func (s Scheduler) requires(option string) bool {
	return slices.Contains(s.site.Rules.RequiredOptions, option)
}
