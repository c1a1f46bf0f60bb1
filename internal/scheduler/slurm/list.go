package slurm

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// placeInList is Place for a job that lists several partitions. Which of them runs it depends on limits, so it returns the outcome in each.
func (s Scheduler) placeInList(listed []*site.Queue, r job.Request, common job.Outcome, faulty bool) job.Outcome {
	common.Walltime = s.listWalltime(listed, r)
	tried := slices.Clone(listed)
	slices.SortStableFunc(tried, func(a, b *site.Queue) int { return cmp.Compare(b.PriorityTier, a.PriorityTier) })
	var outcomes []job.Outcome
	for _, q := range tried {
		out := s.placeIn(q, r, common, faulty)
		out.Findings = append(out.Findings, s.listRefusal(listed, q, r, common.Walltime.Value)...)
		outcomes = append(outcomes, out)
	}
	first := outcomes[max(0, slices.IndexFunc(outcomes, func(out job.Outcome) bool { return out.Placement != nil }))]
	first.Listed = outcomes
	return first
}

// listWalltime returns the time that Slurm settles at submission. Without one, the job gets the default of whichever partition runs it.
func (s Scheduler) listWalltime(listed []*site.Queue, r job.Request) job.Optional[time.Duration] {
	switch {
	case r.Walltime.Set || !s.site.Rules.LimitsShapeJobs:
		return r.Walltime
	case listed[0].Defaults.Walltime > 0:
		return job.Some(listed[0].Defaults.Walltime)
	}
	var shortest job.Optional[time.Duration]
	for _, q := range listed {
		longest := s.site.QoSWalltime(site.Destination{Queue: q, QoS: s.qosOf(r)})
		if longest > 0 && longest < shortest.Or(longest+1) {
			shortest = job.Some(longest)
		}
	}
	return shortest
}

// listRefusal reports another partition of the list that gets the job refused, though chosen might run it.
func (s Scheduler) listRefusal(listed []*site.Queue, chosen *site.Queue, r job.Request, walltime time.Duration) []job.Finding {
	enforced := s.site.Rules.EnforcePartLimits
	for _, q := range listed {
		why := ""
		switch {
		case q == chosen:
		// Under NO, a first partition that denies access still leaves a job without --nodes with a number that none can meet.
		case enforced == site.NoPartition && (q != listed[0] || r.Slurm.MinNodes > 0):
		case q.AdminsOnly:
			why = "is for administrators only"
		case q.NeedsReservation && r.Slurm.Reservation == "":
			why = "takes only jobs that name a reservation"
		case enforced.NeedsAll():
			why = s.objection(site.Destination{Queue: q, QoS: s.qosOf(r)}, r, walltime)
		}
		if why != "" {
			f := job.Errorf(job.CodeWrongQueue, job.FieldQueue, "%s %s. Every partition in the list must allow it.", q.Name, why)
			return []job.Finding{f.WithChange("Use "+chosen.Name+" alone", r, func(r *job.Request) { r.Queue = chosen.Name })}
		}
	}
	return nil
}

// objection says what a partition holds against a job at submission, before any nodes are chosen.
func (s Scheduler) objection(destination site.Destination, r job.Request, walltime time.Duration) string {
	q, limits, asked := destination.Queue, destination.QueueLimits(), s.Extent(r)
	fewest := max(asked.Nodes, s.fewestNodes(q, r))
	var nodes, cpus int
	for _, m := range s.site.ModelsOf(q) {
		nodes += m.Nodes
		cpus += m.Nodes * q.CPUsOn(m)
	}
	switch {
	case !s.site.Rules.DescribesLists() && (limits.MaxWalltime == 0 || walltime <= limits.MaxWalltime):
	case destination.QoS != nil && !q.AllowsQoS(destination.QoS.Name):
		return "does not take QoS " + destination.QoS.Name
	case r.Project != "" && !q.AllowsProject(r.Project):
		return "is not open to " + job.Quote(r.Project)
	case limits.MaxMemPerNode > 0 && r.Slurm.Mem.Value > limits.MaxMemPerNode:
		return fmt.Sprintf("allows %s a node and this job asks for %s", limits.MaxMemPerNode, r.Slurm.Mem.Value)
	case q.Stopped: // Slurm checks no size or time while a partition is down.
	case limits.MaxWalltime > 0 && unlimited(r):
		return fmt.Sprintf("allows %s and this job asks for no limit", job.FormatDuration(limits.MaxWalltime))
	case limits.MaxWalltime > 0 && walltime > limits.MaxWalltime:
		return fmt.Sprintf("allows %s and this job asks for %s", job.FormatDuration(limits.MaxWalltime), job.FormatDuration(walltime))
	case limits.MaxNodes > 0 && max(asked.Nodes, r.Slurm.MaxNodes) > limits.MaxNodes:
		return fmt.Sprintf("allows %s and this job asks for %d", job.Count(limits.MaxNodes, "node"), max(asked.Nodes, r.Slurm.MaxNodes))
	case fewest < limits.MinNodes:
		return fmt.Sprintf("needs at least %s and this job asks for %d", job.Count(limits.MinNodes, "node"), fewest)
	case asked.Nodes > nodes:
		return fmt.Sprintf("has %s and this job asks for %d", job.Count(nodes, "node"), asked.Nodes)
	case asked.CPUs > cpus:
		return fmt.Sprintf("has %s and this job asks for %s", job.Count(cpus, "CPU"), job.Number(asked.CPUs))
	}
	return ""
}
