package pbslist

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/pbs/acctlog"
	"gpuportal/internal/scheduler/record"
)

var (
	// inStrictOrder matches the comments of a scheduler that starts nothing behind a job that must wait.
	inStrictOrder = regexp.MustCompile(`would break strict sorted order|Draining system to allow`)
	// passedOver matches the comments of a job that the scheduler did not try to place.
	passedOver = regexp.MustCompile(inStrictOrder.String() + `|Queue not started|Can Never Run`)
)

// plan returns the scheduler's estimate for a queued job, unless it is one that PBS has left behind.
// Only operators and managers are shown topjob.
func (a attributes) plan(listed time.Time, zone *time.Location) record.Plan {
	start := moment(a["estimated.start_time"], zone)
	if start.IsZero() || start.Before(listed) || a["topjob"] == "False" || passedOver.MatchString(a["comment"]) {
		return record.Plan{}
	}
	return record.Plan{Start: start, Nodes: a["estimated.exec_vnode"]}
}

// claim is what a job has, or is planned to have, of one vnode.
type claim struct {
	job.Resources
	exclusive bool
	// until is zero for a job with no time limit.
	until time.Time
}

// DropOvertakenPlans clears each estimate whose vnodes a running job, or an earlier estimate, would still have at its start.
// The scheduler never makes such a plan, so it is from an earlier cycle.
func DropOvertakenPlans(s *job.Snapshot) {
	planned := job.Where(s.Jobs, func(l *job.Live) bool { return l.PlannedNodes != "" })
	if len(planned) == 0 {
		return
	}
	has, claims := map[string]job.Resources{}, map[string][]claim{}
	for _, n := range s.Nodes {
		for _, v := range n.Vnodes {
			has[v.Name] = v.Has
		}
	}
	add := func(l *job.Live, start time.Time, execVnode string) {
		for name, c := range claimsOf(l, start, execVnode) {
			claims[name] = append(claims[name], c)
		}
	}
	for i := range s.Jobs {
		if l := &s.Jobs[i]; l.State == job.Running {
			add(l, l.Start, l.ExecVnode)
		}
	}
	slices.SortStableFunc(planned, func(a, b *job.Live) int { return a.EstimatedStart.Compare(b.EstimatedStart) })
	for _, l := range planned {
		for name, c := range claimsOf(l, l.EstimatedStart, l.PlannedNodes) {
			claims[name] = slices.DeleteFunc(claims[name], func(other claim) bool { return other.endsBy(l.EstimatedStart) })
			all, listed := has[name]
			if listed && !c.fits(all, claims[name]) {
				l.EstimatedStart, l.PlannedNodes = time.Time{}, ""
				break
			}
		}
		add(l, l.EstimatedStart, l.PlannedNodes)
	}
}

func claimsOf(l *job.Live, start time.Time, execVnode string) map[string]claim {
	c := claim{exclusive: strings.Contains(l.Place, string(job.ExclusiveVnodes))}
	if l.Walltime.Set {
		c.until = start.Add(l.Walltime.Value)
	}
	vnodes, _ := acctlog.AppendVnodes(nil, "", execVnode) // What cannot be read contradicts nothing.
	claims := make(map[string]claim, len(vnodes))
	for _, v := range vnodes {
		c.Resources = v.Resources
		claims[v.Name] = c
	}
	return claims
}

// startLag is allowed for a job to start after the cycle that ran it, whose estimates count from the cycle's own start.
const startLag = 5 * time.Minute

func (c claim) endsBy(at time.Time) bool { return !c.until.IsZero() && c.until.Sub(at) <= startLag }

// fits reports whether there is room for the claim on a vnode, beside others.
func (c claim) fits(has job.Resources, others []claim) bool {
	taken := c.Resources
	for _, other := range others {
		taken = taken.Add(other.Resources)
		if c.exclusive || other.exclusive || !taken.Within(has) {
			return false
		}
	}
	return true
}
