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
	wanted, present := accountsOf(roster), accountsIn(associations)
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

func (a account) with(users ...string) account {
	if a.users == nil {
		a.users = map[string]string{}
	}
	for _, user := range users {
		a.users[Name(user)] = user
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
func accountsOf(roster []Project) map[string]account {
	accounts := map[string]account{}
	for _, p := range roster {
		accounts[Name(p.Code)] = accounts[Name(p.Code)].with(p.Members...)
	}
	for _, p := range roster {
		for _, code := range p.FormerCodes {
			if _, taken := accounts[Name(code)]; !taken {
				accounts[Name(code)] = account{former: true}.with(p.Members...)
			}
		}
	}
	return accounts
}

func accountsIn(associations []Association) map[string]account {
	accounts := map[string]account{}
	for _, a := range associations {
		one := accounts[Name(a.Account)]
		if a.User != "" {
			one = one.with(a.User)
		}
		accounts[Name(a.Account)] = one
	}
	for _, a := range associations {
		if above, listed := accounts[Name(a.Parent)]; listed {
			above.parent = true
			accounts[Name(a.Parent)] = above
		}
	}
	return accounts
}
