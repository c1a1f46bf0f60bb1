package slurmsync

import (
	"cmp"
	"maps"
	"slices"

	"gpuportal/internal/scheduler/slurm/assoc"
)

// rank says how good a default account one of a user's accounts would be. The lowest is the best.
type rank int

const (
	runningProject rank = iota
	otherAccount
	exhaustedProject
	leftWithJobs
	gone
)

func (p *planner) rank(m assoc.Member) rank {
	_, ours := p.projectOf[m.Account]
	switch {
	case p.removed[m]:
		return gone
	case p.blocked[m]:
		return leftWithJobs
	case !ours:
		return otherAccount
	case len(p.projectOf[m.Account].Exhaustion) > 0:
		return exhaustedProject
	}
	return runningProject
}

// moveDefaults gives another default account to those who leave theirs, and to members who have none.
// Without one, Slurm refuses every job that names no account.
func (p *planner) moveDefaults(joined []assoc.Member) []change {
	places := map[string][]assoc.Member{}
	for _, a := range p.cluster.Associations {
		if unfit(a.User) == "" && plainName.MatchString(a.Account) {
			places[a.User] = append(places[a.User], memberOf(a))
		}
	}
	for _, m := range joined {
		if user := assoc.Name(m.User); places[user] != nil {
			places[user] = append(places[user], m)
		}
	}
	var changes []change
	for _, user := range slices.Sorted(maps.Keys(places)) {
		present := gone
		if account, has := p.defaults[user]; has {
			present = p.rank(assoc.Member{Account: account, User: user})
		}
		best := slices.MinFunc(places[user], func(a, b assoc.Member) int { return cmp.Compare(p.rank(a), p.rank(b)) })
		ours := slices.ContainsFunc(places[user], func(m assoc.Member) bool { return p.rank(m) != otherAccount })
		// Where only one partition's association is marked as the default, Slurm 22.05 would refuse to remove them together.
		mayBeMixed := p.rank(best) == gone && len(p.rowsOf(assoc.Member{Account: p.defaults[user], User: user})) > 1
		if mayBeMixed {
			best.Account = p.defaults[user]
		}
		if mayBeMixed || ours && present >= leftWithJobs && p.rank(best) < present {
			p.defaults[user] = best.Account
			changes = append(changes, change{
				reason: "A default account for those who would have none to use", verb: "modify user where", name: user,
				options: []string{p.here(), "set", "DefaultAccount=" + best.Account},
			})
		}
	}
	return changes
}
