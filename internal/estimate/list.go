package estimate

import (
	"slices"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// placeInList chooses among the outcomes of a job that lists several partitions: the first that runs it, or else that comes closest.
func placeInList(s *site.Site, r job.Request, at time.Time, d depth, outcomes []job.Outcome) (*Estimate, []job.Alternative) {
	all := job.Each(outcomes, func(outcome job.Outcome) *Estimate { return fromOutcome(s, r, at, d, outcome) })
	obstacles := job.Each(all, (*Estimate).obstacles)
	fewest := slices.Min(obstacles)
	chosen := slices.Index(obstacles, fewest)
	e := all[chosen]
	if e.Placement == nil {
		return e, nil
	}
	for i, other := range all {
		e.checkSubmissionTo(other.Destination)
		if i != chosen && obstacles[i] == fewest && other.Placement != nil {
			e.rivals = append(e.rivals, rival{other, outcomes[i].Alternatives})
		}
	}
	if !e.OK() || len(e.breachesIn(e.Destination)) > 0 {
		e.rivals = nil
	}
	e.checkOrderOfList()
	return e, outcomes[chosen].Alternatives
}

// rival is the job in another partition of its list, which would run it too.
type rival struct {
	*Estimate
	alternatives []job.Alternative
}

// WithRivals returns the job, and then the job in each other partition of its list that would run it.
func (e *Estimate) WithRivals() []*Estimate {
	return append([]*Estimate{e}, job.Each(e.rivals, func(r rival) *Estimate { return r.Estimate })...)
}

// Queues names each queue that the job may run in.
func (e *Estimate) Queues() []string {
	if e.Destination.Queue == nil || strings.Contains(e.Request.Queue, ",") {
		return strings.Split(e.Request.Queue, ",")
	}
	return []string{e.Destination.Queue.Name}
}

// obstacles counts what keeps the job from its destination. Having no room there is worse than any limit.
func (e *Estimate) obstacles() int {
	switch {
	case e.Placement == nil:
		return job.MaxCount
	case !e.Site.Rules.DescribesLists():
		return 0
	}
	n := len(e.breachesIn(e.Destination))
	for _, f := range e.Findings {
		if f.Severity == job.Error {
			n++
		}
	}
	return n
}

// checkSubmissionTo reports a QoS of a partition of the list that refuses the job when it is submitted.
func (e *Estimate) checkSubmissionTo(other site.Destination) {
	if !e.Site.Rules.DescribesLists() || !e.OK() || len(e.breachesIn(e.Destination)) > 0 {
		return
	}
	first, second := e.Site.QoSOrder(other)
	asked := e.asSubmitted()
	// Until the job starts, its billing figure goes by the weights of the first partition that it lists.
	weighted := *other.Queue
	weighted.Name, _, _ = strings.Cut(e.Request.Queue, ",")
	for _, qos := range [...]*site.QoS{first, second} {
		for _, b := range asked.qosBreaches(site.Destination{Queue: &weighted, QoS: other.QoS}, qos) {
			if (e.deniesOnLimit(other) || b.code == CodeJobLimit) && !b.onlyAtStart {
				f := job.Errorf(job.CodeWrongQueue, job.FieldQueue, "In %s, QoS %s %s and this job %s. That gets the whole list refused.", other.Queue.Name, qos.Name, b.rule, b.fact)
				alone := e.Destination.Queue.Name
				e.report(f.WithChange("Use "+alone+" alone", e.Request, func(r *job.Request) { r.Queue = alone }))
				return
			}
		}
	}
}

// checkOrderOfList warns where the site does not say which of two partitions an empty cluster would give the job.
func (e *Estimate) checkOrderOfList() {
	own := e.Destination.Queue
	for _, other := range e.rivals {
		// Within a tier, a partition's priority counts only where PriorityWeightPartition is set.
		queue := other.Destination.Queue
		mayLead := queue.PriorityTier == own.PriorityTier && max(1, queue.Priority) > max(1, own.Priority)
		if !e.Site.Rules.LimitsShapeJobs || mayLead {
			f := job.Warnf(job.CodeUncertain, job.FieldQueue, "The job runs in %s or in %s, whichever can start it first. The price is for %[1]s.", own.Name, queue.Name)
			e.report(f.WithChoice("Use "+own.Name+" alone", e.Request, func(r *job.Request) { r.Queue = own.Name }))
			return
		}
	}
}

// widenByRivals adds to the range of the price what the job would cost in its other partitions. It returns why, if that widens it.
func (e *Estimate) widenByRivals() (reason string) {
	if !e.Site.Rules.DescribesLists() {
		return ""
	}
	for _, other := range e.rivals {
		other.price(other.alternatives)
		if e.sameUnit(other.Estimate) && (other.Cost.Min.Cmp(e.Cost.Min) < 0 || other.Cost.Max.Cmp(e.Cost.Max) > 0) {
			e.Cost.Min = slices.MinFunc([]job.Amount{e.Cost.Min, other.Cost.Min}, job.Amount.Cmp)
			e.Cost.Max = slices.MaxFunc([]job.Amount{e.Cost.Max, other.Cost.Max}, job.Amount.Cmp)
			reason = "it may run in " + other.Destination.Queue.Name
		}
	}
	return reason
}
