package books_test

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/policy/reprice"
	"gpuportal/internal/usage"
	"gpuportal/web/spend/spendtest"
)

// hourly is the price of an hour on one A100 under revisions 1, 2 and 3.
var hourly = []job.Amount{must(job.ParseAmount("9.465")), job.Whole(10), must(job.ParseAmount("0.125"))}

// modelRun is a job, and what arithmetic says that the ledger holds of it.
type modelRun struct {
	spendtest.Run
	// imports are those that reported it and still stand.
	imports  []int
	revision int
	refund   job.Amount
	whole    bool
}

func (r *modelRun) price() job.Amount { return hourly[r.revision].Mul(job.Whole(int64(r.Hours))) }

func (r *modelRun) drawn() job.Amount {
	if len(r.imports) == 0 || r.whole {
		return job.Amount{}
	}
	return r.price().Sub(r.refund)
}

// model does things to a portal, and keeps its own account of what they should come to.
type model struct {
	portal
	random   *rand.Rand
	runs     []*modelRun
	imports  int
	standing []int
	projects []allocation.Project
	// owners has the place in projects of each code that one has or had.
	owners map[string]int
	names  int
}

var modelCodes = []string{"a", "b", "c", "d", "e", "f"}

func pick[T any](m *model, all []T) T { return all[m.random.IntN(len(all))] }

// anyDay is one from October 2025 to May 2026, which no later revision covers.
func (m *model) anyDay() usage.Day {
	return spendtest.Day("2025-10-01") + usage.Day(m.random.IntN(240))
}

// importSome always adds a new run, so no two files are the same.
func (m *model) importSome() bool {
	m.imports++
	m.standing = append(m.standing, m.imports)
	var file []spendtest.Run
	for i := range 2 + m.random.IntN(8) {
		run := &modelRun{Run: spendtest.Run{
			ID: len(m.runs) + 1, Hours: 1 + m.random.IntN(8), End: m.anyDay().String() + " 12:00",
			User: pick(m, []string{"user1", "user2"}), Group: pick(m, modelCodes),
		}}
		if i > 0 && m.random.IntN(3) == 0 {
			run = pick(m, m.runs)
		} else {
			m.runs = append(m.runs, run)
		}
		run.imports = append(run.imports, m.imports)
		file = append(file, run.Run)
	}
	m.add(file...)
	return true
}

func (m *model) void() bool {
	if len(m.standing) == 0 {
		return false
	}
	number := pick(m, m.standing)
	isVoided := func(n int) bool { return n == number }
	must(m.Ledger.Void(m.t.Context(), account.Operator(), spendtest.Site, number, "test"))
	m.standing = slices.DeleteFunc(m.standing, isVoided)
	for _, run := range m.runs {
		run.imports = slices.DeleteFunc(run.imports, isVoided)
		if len(run.imports) == 0 {
			*run = modelRun{Run: run.Run}
		}
	}
	return true
}

func (m *model) refund() bool {
	run := pick(m, m.runs)
	claim := usage.Claim{RunFilter: usage.RunFilter{Filter: usage.Filter{Site: spendtest.Site}}, Jobs: []string{fmt.Sprint(run.ID)}}
	if m.random.IntN(2) == 0 {
		claim.Amount = job.Some(job.Whole(5))
	}
	given := claim.Amount.Or(run.price())
	allowed := len(run.imports) > 0 && run.refund.IsZero() && given.Cmp(run.price()) <= 0
	_, err := m.Ledger.Refund(m.t.Context(), account.Operator(), claim, "", "test")
	same(m.t, allowed, err == nil)
	if allowed {
		run.refund, run.whole = given, given.Equal(run.price())
	}
	return allowed
}

func (m *model) reprice() bool {
	first := m.anyDay()
	selection := reprice.Selection{Site: spendtest.Site, Span: allocation.Span{First: first, Last: first + 90}, Revision: 1 + m.random.IntN(3)}
	preview := must(m.Repricings.Preview(m.t.Context(), account.Operator(), selection))
	if preview.Changed > 0 {
		must(0, m.Repricings.Post(m.t.Context(), account.Operator(), selection, preview.ETag, "test"))
	}
	for _, run := range m.runs {
		if len(run.imports) > 0 && selection.Contains(spendtest.Day(run.End[:10])) {
			run.revision = selection.Revision - 1
			run.refund = slices.MinFunc([]job.Amount{run.refund, run.price()}, job.Amount.Cmp)
		}
	}
	return preview.Changed > 0
}

// rename gives a code that no project has or had to a project, which may be a new one.
func (m *model) rename() bool {
	code := pick(m, modelCodes)
	if _, taken := m.owners[code]; taken {
		return false
	}
	at := m.random.IntN(min(len(m.projects)+1, 2))
	m.owners[code] = at
	if at == len(m.projects) {
		added := m.AddProject(spendtest.Site, code)
		m.AddPeriod(added, "2025-11-01", "2026-01-15")
		m.AddPeriod(added, "2026-01-16", "2026-04-30")
		m.projects = append(m.projects, added)
		return true
	}
	must(0, m.Projects.Rename(m.t.Context(), account.Operator(), m.projects[at], code, "Renamed to "+code, "test"))
	m.projects[at].Code = code
	return true
}

func (m *model) disown() bool {
	if len(m.projects) == 0 {
		return false
	}
	p := pick(m, m.projects)
	former := must(m.Projects.FormerCodes(m.t.Context(), access.Operator(), p))
	if len(former) == 0 {
		return false
	}
	code := pick(m, former)
	must(0, m.Projects.Disown(m.t.Context(), account.Operator(), p, code, "test"))
	delete(m.owners, code)
	return true
}

// renameUser gives someone the name of the runs or takes it away, which moves them between members and never between projects.
func (m *model) renameUser() bool {
	m.names++
	name := []string{"user1", "user3", "user2", "user4"}[m.names%4]
	must(0, m.Accounts.SetSchedulerUser(m.t.Context(), account.Operator(), m.Find("holder").ID, spendtest.Site, name, "test"))
	return true
}

// spent is what each project should have spent. Codes with no project count last.
func (m *model) spent() []job.Amount {
	spent := make([]job.Amount, len(m.projects)+1)
	for _, run := range m.runs {
		at, owned := m.owners[run.Group]
		if !owned {
			at = len(m.projects)
		}
		spent[at] = spent[at].Add(run.drawn())
	}
	return spent
}
