package books

import (
	"cmp"
	"maps"
	"slices"

	"gpuportal/internal/allocation/statement"
	"gpuportal/internal/job"
)

// Line is what one project, or one member in it, was charged in one unit. A closed month's are stored as JSON, so the keys never change.
type Line struct {
	// Project has only a code, which may be empty, if no project has that code.
	Project statement.Heading `json:"project"`
	// Member is zero in an export by project, and on the line of a project's prepaid blocks.
	Member Member `json:"member,omitzero"`
	Unit   string `json:"unit"`
	// Statements are the numbers of the statements that hold it.
	Statements []int      `json:"statements"`
	Runs       int64      `json:"runs"`
	GPUSeconds job.Amount `json:"gpu_seconds"`
	// Late and Prepaid are the parts of Charged that belong to closed days, and that paid for blocks.
	Charged job.Amount `json:"charged"`
	Late    job.Amount `json:"late"`
	Prepaid job.Amount `json:"prepaid"`
	// Money is what Charged is worth. Currency is empty, and Money means nothing, unless all of it has a price in one currency.
	Money    job.Amount `json:"money"`
	Currency string     `json:"currency"`
}

// Member is whoever held a user name on the day of a run.
type Member struct {
	// Person and Name are zero for a user name that nobody held.
	Person int64    `json:"person"`
	Name   string   `json:"name"`
	Users  []string `json:"users"`
}

// lineKey tells lines apart: by project or else by code, and by person or else by user name.
type lineKey struct {
	project, person  int64
	code, user, unit string
}

func (l *Line) key() lineKey {
	key := lineKey{project: l.Project.ID, person: l.Member.Person, unit: l.Unit}
	if key.project == 0 {
		key.code = l.Project.Code
	}
	if key.person == 0 {
		key.user = l.firstUser()
	}
	return key
}

func (l *Line) firstUser() string { return cmp.Or(l.Member.Users...) }

// lineSum adds up lines. A line keeps the names of the part that was added last.
type lineSum map[lineKey]Line

func (sum lineSum) add(l Line) {
	key := l.key()
	earlier, found := sum[key]
	if found {
		l.Member.Users = slices.Compact(slices.Sorted(slices.Values(slices.Concat(earlier.Member.Users, l.Member.Users))))
		l.Statements = slices.Concat(earlier.Statements, l.Statements)
		l.Runs += earlier.Runs
		l.GPUSeconds = l.GPUSeconds.Add(earlier.GPUSeconds)
		l.Charged = l.Charged.Add(earlier.Charged)
		l.Late = l.Late.Add(earlier.Late)
		l.Prepaid = l.Prepaid.Add(earlier.Prepaid)
		l.Money = l.Money.Add(earlier.Money)
		if l.Currency != earlier.Currency {
			l.Currency = ""
		}
	}
	sum[key] = l
}

// lines are in order of code, unit and user name.
func (sum lineSum) lines() []Line {
	return slices.SortedFunc(maps.Values(sum), func(a, b Line) int {
		return cmp.Or(cmp.Compare(a.Project.Code, b.Project.Code), cmp.Compare(a.Project.ID, b.Project.ID), cmp.Compare(a.Unit, b.Unit),
			cmp.Compare(a.firstUser(), b.firstUser()), cmp.Compare(a.Member.Person, b.Member.Person))
	})
}

// totalsOf adds up some lines by unit.
func totalsOf(lines []Line) []statement.Total {
	sum := lineSum{}
	for _, l := range lines {
		l.Project, l.Member, l.Statements = statement.Heading{}, Member{}, nil
		sum.add(l)
	}
	return job.Each(sum.lines(), func(l Line) statement.Total {
		return statement.Total{Unit: l.Unit, Charged: l.Charged, Late: l.Late, Prepaid: l.Prepaid, Money: l.Money, Currency: l.Currency}
	})
}
