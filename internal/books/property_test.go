package books_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/books"
	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/site/builtin"
	"gpuportal/internal/table"
	"gpuportal/web/spend/spendtest"
)

var mixes = flag.Int("mixes", 2, "how many seeded mixes of changes to try")

func TestTheMonthsAddUpToTheBalancesAndNoClosedOneChangesAfterAnyMixOfChanges(t *testing.T) {
	t.Parallel()
	done := map[string]int{}
	for seed := range *mixes {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { tryMix(t, uint64(seed), done) })
	}
	for _, action := range []string{"import", "void", "refund", "re-price", "rename", "disown", "rename a user", "close", "reopen"} {
		if done[action] < 2 {
			t.Errorf("the mixes did %q only %d times", action, done[action])
		}
	}
}

var firstMonth, lastMonth = month("2025-10"), month("2026-07")

func tryMix(t *testing.T, seed uint64, done map[string]int) {
	m := &model{portal: portal{spendtest.Start(t), t}, random: rand.New(rand.NewPCG(seed, 14)), owners: map[string]int{}}
	m.Person("holder", spendtest.Site)
	for _, price := range hourly[1:] {
		s := must(builtin.Load(spendtest.Site))
		s.Rates[0].Terms[0].Price = price.Mul(job.Whole(4))
		must(m.Catalog.Publish(t.Context(), catalog.Publication{Site: s, By: "test", Reason: "test"}))
	}
	// Its grant gives the first month something to close, whichever runs the mix has.
	idle := m.AddProject(spendtest.Site, "idle")
	m.Post(idle, m.AddPeriod(idle, "2025-10-01", "2025-10-31"), allocation.Grant, "1", "SBU")
	var frozen [][]string
	closeNext := func() bool {
		next := firstMonth + books.Month(len(frozen))
		if next == lastMonth {
			return false
		}
		m.close(next.String())
		frozen = append(frozen, m.documents(next))
		return true
	}
	reopen := func() bool {
		if len(frozen) == 0 {
			return false
		}
		frozen = frozen[:len(frozen)-1]
		must(0, m.reopen((firstMonth+books.Month(len(frozen))).String(), "test"))
		return true
	}
	type action struct {
		name string
		do   func() bool
	}
	actions := []action{
		{"import", m.importSome}, {"import", m.importSome}, {"void", m.void}, {"refund", m.refund}, {"refund", m.refund}, {"re-price", m.reprice},
		{"rename", m.rename}, {"rename", m.rename}, {"rename", m.rename}, {"disown", m.disown}, {"rename a user", m.renameUser},
		{"close", closeNext}, {"close", closeNext}, {"reopen", reopen},
	}
	m.importSome()
	for step := range 60 {
		a := pick(m, actions)
		if !a.do() {
			continue
		}
		done[a.name]++
		same(t, m.spent(), m.spentByMonths(books.ByProject))
		if step%4 == 3 {
			m.checkAll(frozen)
		}
		if t.Failed() {
			t.Fatalf("after step %d, which was to %s", step, a.name)
		}
	}
	m.checkAll(frozen)
}

func (m *model) checkAll(frozen [][]string) {
	same(m.t, m.spent(), m.spentByMonths(books.ByMember))
	for i, p := range m.projects {
		same(m.t, m.spent()[i], m.spentByBalances(p))
	}
	for i, documents := range frozen {
		same(m.t, documents, m.documents(firstMonth+books.Month(i)))
	}
	same(m.t, nil, must(m.Ledger.Verify(m.t.Context())).Wrong)
	m.verify()
}

func (m *model) spentByMonths(by books.Grouping) []job.Amount {
	spent := make([]job.Amount, len(m.projects)+1)
	for one := firstMonth; one <= lastMonth; one++ {
		for _, line := range must(m.Books.Export(m.t.Context(), access.Operator(), spendtest.Site, one.Span(), by)).Lines {
			at := slices.IndexFunc(m.projects, func(p allocation.Project) bool { return p.ID == line.Project.ID })
			if at < 0 {
				at = len(m.projects)
			}
			spent[at] = spent[at].Add(line.Charged)
		}
	}
	return spent
}

func (m *model) spentByBalances(p allocation.Project) job.Amount {
	ctx := m.t.Context()
	spent := must(m.Projects.Unfunded(ctx, access.Operator(), p)).In("SBU")
	for _, period := range must(m.Projects.Periods(ctx, access.Operator(), p)) {
		spent = spent.Add(must(m.Projects.Standing(ctx, access.Operator(), p, period.Last)).In("SBU").Spent)
	}
	return spent
}

// documents returns the bytes of a closed month's exports and statements.
func (m *model) documents(closed books.Month) (all []string) {
	ctx := m.t.Context()
	for _, by := range books.Groupings {
		export := must(m.Books.Export(ctx, access.Operator(), spendtest.Site, closed.Span(), by))
		all = append(all, string(must(export.File(table.CSV))), string(must(export.File(table.XLSX))))
	}
	for _, p := range m.projects {
		if st := must(m.Books.Statement(ctx, access.Operator(), p, closed.Span())); st.Closing != nil {
			all = append(all, file(st.Table(ctx), table.CSV))
		}
	}
	return all
}
