package assoc

import (
	"maps"
	"slices"
	"strings"
)

// Project is one entry of a site's roster: what the scheduler should know of a project.
type Project struct {
	Code string
	// FormerCodes are those whose new jobs are still charged to the project.
	FormerCodes []string
	Title       string
	// Members are the scheduler user names of those who are in the project now.
	Members []string
	// HasFormerMembers tells a project that everyone has left from one whose members were never entered.
	HasFormerMembers bool
	// Exhaustion says why the project should start no more jobs, and is empty if it may.
	Exhaustion []string
}

// Member is a user in an account.
type Member struct{ Account, User string }

// Difference is where one cluster's associations differ from a roster. Its lists are in order, and each account goes by its Name.
type Difference struct {
	// MissingAccounts are the projects that have no account. Their members are among MissingMembers.
	MissingAccounts []string
	// MissingMembers are in a project and not in its account. ExtraMembers are in its account, or that of a former code, and not in the project.
	MissingMembers, ExtraMembers []Member
	// UnknownAccounts are no project's. Root is left out, and so is an account that only holds other accounts.
	UnknownAccounts []string
}

// Name spells a project's code or a user's name as Slurm stores it, which is with A to Z in lower case.
func Name(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r - 'A' + 'a'
		}
		return r
	}, name)
}

// Compare finds the differences. A user who has a place in an account for any one partition counts as its member.
func Compare(roster []Project, associations []Association) Difference {
	return Spelling(Name).Compare(roster, associations)
}

// Spelling gives a name as the cluster stores it.
type Spelling func(name string) string

// Compare is for names that are stored otherwise than Slurm's, such as those of Unix groups.
func (spell Spelling) Compare(roster []Project, associations []Association) Difference {
	wanted, present := spell.accountsOf(roster), spell.accountsIn(associations)
	var d Difference
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if wanted[name].former {
			continue
		}
		have, exists := present[name]
		if !exists {
			d.MissingAccounts = append(d.MissingAccounts, name)
		}
		d.MissingMembers = append(d.MissingMembers, wanted[name].without(name, have)...)
	}
	for _, name := range slices.Sorted(maps.Keys(present)) {
		have := present[name]
		want, known := wanted[name]
		switch {
		case known:
			d.ExtraMembers = append(d.ExtraMembers, have.without(name, want)...)
		case name != Root && (len(have.users) > 0 || !have.parent):
			d.UnknownAccounts = append(d.UnknownAccounts, name)
		}
	}
	return d
}

// account is one side's view of an account.
type account struct {
	// users leads from each Name to its spelling on that side.
	users          map[string]string
	former, parent bool
}

func (a account) with(spell Spelling, users ...string) account {
	if a.users == nil {
		a.users = map[string]string{}
	}
	for _, user := range users {
		a.users[spell(user)] = user
	}
	return a
}

// without lists the users whom the other side lacks.
func (a account) without(name string, other account) []Member {
	var only []Member
	for _, user := range slices.Sorted(maps.Keys(a.users)) {
		if _, both := other.users[user]; !both {
			only = append(only, Member{name, a.users[user]})
		}
	}
	return only
}

// accountsOf gives one account to projects whose codes differ only in case, and lets a present code win over a former one.
func (spell Spelling) accountsOf(roster []Project) map[string]account {
	accounts := map[string]account{}
	for _, p := range roster {
		accounts[spell(p.Code)] = accounts[spell(p.Code)].with(spell, p.Members...)
	}
	for _, p := range roster {
		for _, code := range p.FormerCodes {
			if _, taken := accounts[spell(code)]; !taken {
				accounts[spell(code)] = account{former: true}.with(spell, p.Members...)
			}
		}
	}
	return accounts
}

func (spell Spelling) accountsIn(associations []Association) map[string]account {
	accounts := map[string]account{}
	for _, a := range associations {
		one := accounts[spell(a.Account)]
		if a.User != "" {
			one = one.with(spell, a.User)
		}
		accounts[spell(a.Account)] = one
	}
	for _, a := range associations {
		if above, listed := accounts[spell(a.Parent)]; listed {
			above.parent = true
			accounts[spell(a.Parent)] = above
		}
	}
	return accounts
}
