package slurmsync

import (
	"fmt"
	"maps"
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/slurm/assoc"
)

// chooseStops decides which accounts are to be stopped.
func (p *planner) chooseStops(refuses bool) {
	if !refuses {
		if n := len(job.Where(p.projects, func(project *assoc.Project) bool { return len(project.Exhaustion) > 0 })); n > 0 {
			p.warn("This site only advises. With awards.refuse set to exhausted, the sync would stop %s.", job.Count(n, "project"))
		}
		return
	}
	var running int
	var stopping []string
	for _, account := range slices.Sorted(maps.Keys(p.projectOf)) {
		p.stopped[account] = p.exhaustion(account) != ""
		if p.rows[account] == nil || slices.ContainsFunc(p.rows[account], showsStop) {
			continue
		}
		running++
		if p.stopped[account] {
			stopping = append(stopping, account)
		}
	}
	if p.tooMany(len(stopping), running) {
		p.HeldBack = append(p.HeldBack, fmt.Sprintf("stopping %s of %s (%s)", job.Number(len(stopping)), job.Count(running, "account"), job.SomeOf(stopping)))
		for _, account := range stopping {
			p.stopped[account] = false
		}
	}
}

// showsStop reports whether an association shows that its account was stopped before, by a sync or by hand.
func showsStop(a assoc.Association) bool {
	_, ours := grpJobs.saved(a)
	return ours || a.User == "" && isZero(a.GrpJobs)
}

func memberOf(a assoc.Association) assoc.Member {
	return assoc.Member{Account: a.Account, User: a.User}
}

// editFor stops an account that holds other accounts through its members, since its own zeros would reach those accounts too.
func (p *planner) editFor(a assoc.Association) edit {
	stop := p.stopped[a.Account] && p.parents[a.Account] == (a.User != "")
	return editOf(a, stop, stop || p.blocked[memberOf(a)])
}

// changeLimits returns the changes that set some limit to zero, and those that only lift.
func (p *planner) changeLimits() (zeros, lifts []change) {
	for _, a := range p.ours() {
		e := p.editFor(a)
		switch {
		case e.options() == nil || p.removed[memberOf(a)]:
		case a.User != "" && unfit(a.User) != "":
			p.warn("The limits of %s in %s are left alone: %s.", job.Quote(a.User), a.Account, unfit(a.User))
		case e.zeroes:
			zeros = append(zeros, p.modify(a, e))
		default:
			lifts = append(lifts, p.modify(a, e))
		}
	}
	return zeros, lifts
}

func (p *planner) modify(a assoc.Association, e edit) change {
	c := change{reason: p.reasonFor(a, e), verb: "modify account where", name: a.Account, options: []string{p.here()}}
	if a.User != "" {
		// An empty Partitions= picks the association that is for no one partition.
		c.verb, c.name = "modify user where", a.User
		c.options = append(c.options, "Accounts="+a.Account, "Partitions="+a.Partition)
	}
	c.options = slices.Concat(c.options, []string{"set"}, e.options())
	return c
}

func (p *planner) reasonFor(a assoc.Association, e edit) string {
	switch {
	case e.zeroes && p.stopped[a.Account] && !p.blocked[memberOf(a)]:
		return "Stop " + a.Account + ": " + p.exhaustion(a.Account)
	case e.zeroes:
		return a.User + " has left " + a.Account + ", and may submit no more while their jobs there finish"
	case a.User == "":
		return "Restore the limits of " + a.Account
	}
	return "Restore the limits of " + a.User + " in " + a.Account
}
