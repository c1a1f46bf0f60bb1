package slurmsync

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/slurm/assoc"
)

// rowsOf returns a member's associations, of which there may be one for each partition.
func (p *planner) rowsOf(m assoc.Member) []assoc.Association {
	return slices.DeleteFunc(slices.Clone(p.rows[m.Account]), func(a assoc.Association) bool { return a.User != m.User })
}

// chooseLeavers decides who is removed, and who is only blocked because Slurm removes nobody who has a job.
func (p *planner) chooseLeavers(extra []assoc.Member) {
	var changed []assoc.Member
	var unentered []string
	for _, m := range extra {
		if project := p.projectOf[m.Account]; len(project.Members) == 0 && !project.HasFormerMembers && !p.Force {
			unentered = job.AppendNew(unentered, m.Account)
			continue
		}
		p.blocked[m] = !slices.ContainsFunc(p.rowsOf(m), func(a assoc.Association) bool { return !isZero(a.GrpSubmit) })
		if !p.blocked[m] || !p.cluster.Busy[m] {
			changed = append(changed, m)
		}
	}
	if unentered != nil {
		p.warn("The portal has never had members for %s, so those in Slurm stay. Enter them in the portal, or remove them with --force.", job.SomeOf(unentered))
	}
	all := map[assoc.Member]bool{}
	for _, a := range p.ours() {
		if a.User != "" {
			all[memberOf(a)] = true
		}
	}
	if p.tooMany(len(changed), len(all)) {
		names := job.Each(changed, func(m assoc.Member) string { return m.User + " from " + m.Account })
		p.HeldBack = append(p.HeldBack, fmt.Sprintf("removing %s of %s (%s)", job.Number(len(changed)), job.Count(len(all), "membership"), job.SomeOf(names)))
		return
	}
	for _, m := range changed {
		p.blocked[m] = true
		p.removed[m] = !p.cluster.Busy[m]
	}
}

// addMembers also returns those whom it adds. A new user's first account becomes their default, so projects that can run come first.
func (p *planner) addMembers(missing []assoc.Member) (changes []change, joined []assoc.Member) {
	slices.SortStableFunc(missing, func(a, b assoc.Member) int { return cmp.Compare(p.rank(a), p.rank(b)) })
	for _, m := range missing {
		options := []string{p.here(), "Accounts=" + m.Account}
		switch shared, confined := p.partitionsOf(m.Account); {
		case confined && len(shared) == 0:
			p.warn("Add %s to %s by hand: its members are each kept to certain partitions, and share none.", m.User, m.Account)
			continue
		case confined:
			options = append(options, "Partitions="+strings.Join(shared, ","))
		}
		options = append(options, p.editFor(assoc.Association{Account: m.Account, User: m.User}).options()...)
		changes = append(changes, change{reason: "New members of " + m.Account, verb: "add user", name: m.User, options: options})
		joined = append(joined, m)
	}
	return changes, joined
}

// partitionsOf reports whether every member of an account is kept to certain partitions, and returns those that they all have.
func (p *planner) partitionsOf(account string) (shared []string, confined bool) {
	users, holders := map[string]bool{}, map[string]int{}
	for _, a := range p.rows[account] {
		if a.User == "" {
			continue
		}
		if a.Partition == "" {
			return nil, false
		}
		users[a.User] = true
		holders[a.Partition]++
	}
	maps.DeleteFunc(holders, func(_ string, n int) bool { return n < len(users) })
	return slices.Sorted(maps.Keys(holders)), len(users) > 0
}

// removeMembers takes users out of their default accounts, or out of their others. Slurm may refuse a command that mixes the two.
// It also refuses if its database knows of a job that squeue did not show, and the user is then blocked instead.
func (p *planner) removeMembers(fromDefault bool) []change {
	accounts, blocks := map[string][]string{}, map[string][]change{}
	for _, a := range p.ours() {
		if !p.removed[memberOf(a)] || fromDefault != (p.defaults[a.User] == a.Account) {
			continue
		}
		accounts[a.User] = job.AppendNew(accounts[a.User], a.Account)
		if e := p.editFor(a); e.zeroes {
			blocks[a.User] = append(blocks[a.User], p.modify(a, e))
		}
	}
	return job.Each(slices.Sorted(maps.Keys(accounts)), func(user string) change {
		return change{
			reason: "No longer in " + job.List(accounts[user], "or"), verb: "remove user where", name: user,
			options: []string{p.here(), "Accounts=" + strings.Join(accounts[user], ",")}, fallback: blocks[user],
		}
	})
}
