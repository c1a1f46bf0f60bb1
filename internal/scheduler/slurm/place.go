package slurm

import (
	"cmp"
	"slices"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// attempt is a request tried in one partition.
type attempt struct {
	demand
	site    *site.Site
	request job.Request
	queue   *site.Queue
	// eligible are the partition's models that have the features and the GPU type, in order of Weight.
	eligible []*site.Model
	// choices are the constraints that are tried in turn.
	choices []constraint
	// shares is nil if the job does not fit.
	shares []share
}

// Place chooses the partition and the nodes, and reports what Slurm or the site's rules would not run.
func (s Scheduler) Place(r job.Request) job.Outcome {
	queues, findings := s.partitions(r)
	faults := slices.Concat(conflicts(r), s.unknownHardware(r))
	out := job.Outcome{Findings: slices.Concat(findings, faults, s.optionRules(r), s.arrayFits(r)), Walltime: r.Walltime}
	switch len(queues) {
	case 0:
		return out
	case 1:
		return s.placeIn(queues[0], r, out, len(faults) > 0)
	}
	return s.placeInList(queues, r, out, len(faults) > 0)
}

// placeIn adds to out, which holds what is so in any partition, what becomes of the job in one. A faulty job is not placed.
func (s Scheduler) placeIn(q *site.Queue, r job.Request, out job.Outcome, faulty bool) job.Outcome {
	a := s.try(q, r)
	qos, findings := s.qos(q, r)
	destination := site.Destination{Queue: q, QoS: qos}
	out.Queue, out.Server = q.Name, q.Server
	if qos != nil {
		out.QoS = qos.Name
	}
	out.Walltime = s.walltime(destination, r, out.Walltime)
	out.Findings = slices.Concat(out.Findings, findings, s.timeAllowed(destination, r))
	switch {
	case faulty:
		return out
	case a.shares == nil:
		out.Findings = slices.Concat(out.Findings, a.whyNoFit(), a.doubts(), a.shareDoubts())
	default:
		out.Placement, out.Placer = a.placement(a.shares), a
		out.Alternatives = a.withOtherGPUTypes(*out.Placement, a.alternatives(a.eligible, a.shares))
		out.Findings = slices.Concat(out.Findings, a.nodeRangeAllowed(destination), a.nodeRules(), a.surprises(), a.oddCPUs(), a.doubts(), a.shareDoubts())
	}
	return a.withVersions(destination, out)
}

// try places a job beyond the limits on nodes only if it does not fit within them, so that it still has a price.
func (s Scheduler) try(q *site.Queue, r job.Request) *attempt {
	fewest, most := s.fewestNodes(q, r), s.mostNodes(q, r)
	a := s.tryBetween(q, r, fewest, most)
	if a.shares == nil && most > 0 {
		return s.tryBetween(q, r, fewest, 0)
	}
	return a
}

func (s Scheduler) tryBetween(q *site.Queue, r job.Request, fewestNodes, mostNodes int) *attempt {
	a := &attempt{demand: newDemand(s.site, q, r), site: s.site, request: r, queue: q}
	a.version = s.version
	a.narrow(fewestNodes, mostNodes)
	a.keepUnderMaxMemory()
	required, _ := parseConstraint(r.Slurm.Constraint)
	a.eligible = a.having(required)
	a.choices = required.choices()
	// What is preferred replaces the constraint while it can be met.
	if preferred, _ := parseConstraint(r.Slurm.Prefer); len(preferred) > 0 {
		a.choices = append(preferred.choices(), a.choices...)
	}
	for _, c := range a.choices {
		a.shares = a.allocate(a.having(c))
		if a.shares != nil {
			// A preference that is met may name nodes that the constraint does not.
			if !slices.Contains(a.eligible, a.shares[0].model) {
				a.eligible = a.having(c)
			}
			break
		}
	}
	return a
}

func (a *attempt) having(c constraint) []*site.Model {
	models := slices.DeleteFunc(a.site.ModelsOf(a.queue), func(m *site.Model) bool {
		return !c.holds(m.Features) || a.wantsGPUs() && gpusOf(m, a.gpuType) == 0 || !a.gpuShares.suits(m)
	})
	slices.SortStableFunc(models, func(x, y *site.Model) int { return cmp.Compare(x.Weight, y.Weight) })
	return models
}

// works reports whether a changed request would be placed in the same partition.
func (a *attempt) works(change func(*job.Request)) bool {
	return New(a.site).try(a.queue, a.request.With(change)).shares != nil
}

func (s Scheduler) walltime(destination site.Destination, r job.Request, asked job.Optional[time.Duration]) job.Optional[time.Duration] {
	if unlimited(r) {
		return job.Optional[time.Duration]{}
	}
	limit := s.site.Walltime(destination, asked)
	limit.Value = wholeMinutes(limit.Value)
	return limit
}

func wholeMinutes(d time.Duration) time.Duration { return (d + time.Minute - 1).Truncate(time.Minute) }
