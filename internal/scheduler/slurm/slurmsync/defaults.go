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
		if account, reason := p.nextDefault(user, places[user]); account != "" {
			p.defaults[user] = account
			changes = append(changes, change{reason: reason, verb: "modify user where", name: user, options: []string{p.here(), "set", "DefaultAccount=" + account}})
		}
	}
	return changes
}

// nextDefault returns no account for a user whose default needs no command.
func (p *planner) nextDefault(user string, places []assoc.Member) (account, reason string) {
	best := slices.MinFunc(places, func(a, b assoc.Member) int { return cmp.Compare(p.rank(a), p.rank(b)) })
	present := assoc.Member{Account: p.defaults[user], User: user}
	isMember := slices.ContainsFunc(places, func(m assoc.Member) bool { return p.rank(m) != otherAccount })
	switch {
	case present.Account == "" && isMember && p.rank(best) != gone:
		return best.Account, "A default account for members who have none"
	case p.rank(present) >= leftWithJobs && p.rank(best) < p.rank(present):
		return best.Account, "Another default account for those who have left theirs"
	case p.removed[present] && len(p.rowsOf(present)) > 1:
		// Slurm 22.05 refuses to remove them together while only some are marked as the default.
		return present.Account, "The same default account in every partition, so that it can be removed"
	}
	return "", ""
}
