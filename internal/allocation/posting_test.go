package allocation_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
)

func TestTheDatabaseItselfGuardsPeriodsAndEntries(t *testing.T) {
	f := open(t)
	f.funded("s1", "100")
	const entry = "INSERT INTO award_entries (kind, from_period, to_period, unit, amount, made_at, made_by, reason) VALUES "
	for statement, want := range map[string]string{
		"INSERT INTO award_periods (project_id, first_day, last_day) VALUES (1, '2027-09-30', '2028-01-01')": "exclusion constraint",
		"INSERT INTO award_periods (project_id, first_day, last_day) VALUES (1, '2029-01-02', '2029-01-01')": "check constraint",
		"UPDATE award_entries SET amount = 1":                       "append-only",
		"DELETE FROM award_entries":                                 "append-only",
		"TRUNCATE award_entries CASCADE":                            "append-only",
		"DELETE FROM award_periods":                                 "foreign key",
		entry + "('transfer', 1, NULL, 'SBU', 1, now(), 'a', 'b')":  "check constraint",
		entry + "('grant', NULL, 1, 'SBU', 1, now(), 'a', '')":      "check constraint",
		entry + "('grant', NULL, 1, 'SBU', 'NaN', now(), 'a', 'b')": "check constraint",
	} {
		if _, err := f.db.Pool.Exec(t.Context(), statement); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", statement, err, want)
		}
	}
}

func TestAPostingThatCannotBeRightSaysWhyAndLeavesNoTrace(t *testing.T) {
	f := open(t)
	p, period := f.funded("s1", "100")
	_, others := f.funded("s2", "1")
	must(f.Create(t.Context(), admin, allocation.Project{Site: "cabeus", Code: "bare"}, "test"))
	must(f.Create(t.Context(), admin, allocation.Project{Site: "cirrus", Code: "abroad"}, "test"))
	f.run("s1", "ann", "2027-02-01 12:00:00")
	pi := f.join(p, "pi", access.PI)
	before := must(f.Changes(t.Context(), access.Operator(), p, 0, 0))

	refused(t, f.post(p, period, allocation.Transfer, "90.536", "s2"), allocation.FieldAmount, "has 90.535 SBU left")
	refused(t, f.post(p, period, allocation.Transfer, "1", "s1"), allocation.FieldTo, "not the code of another project")
	refused(t, f.post(p, period, allocation.Transfer, "1", "abroad"), allocation.FieldTo, "not the code of another project")
	refused(t, f.post(p, period, allocation.Transfer, "1", "bare"), allocation.FieldTo, "no period that covers today")
	refused(t, f.post(p, period, allocation.Grant, "1", "s2"), allocation.FieldTo, "only a transfer")
	refused(t, f.post(p, period, allocation.CarryOver, "1", ""), allocation.FieldPeriod, "no period follows")
	refused(t, f.post(p, others, allocation.Grant, "1", ""), allocation.FieldPeriod, "periods of s1")
	refused(t, f.post(p, period, allocation.Grant, "-1", ""), allocation.FieldAmount, "make a correction")
	refused(t, f.post(p, period, allocation.Grant, "0.0000001", ""), allocation.FieldAmount, "6 decimal places")
	refused(t, f.post(p, period, allocation.Grant, "1000000000001", ""), allocation.FieldAmount, "limit")
	refused(t, f.post(p, period, "gift", "1", ""), allocation.FieldKind, "gift")
	grant := allocation.Posting{Kind: allocation.Grant, Period: period.ID, Unit: "SBU", Amount: amount("1")}
	refused(t, f.Post(t.Context(), admin, p, grant), allocation.FieldReason, "give a reason")
	refused(t, f.Post(t.Context(), pi, p, grant), "", "only an admin")
	grant.Unit = "USD"
	refused(t, f.Post(t.Context(), admin, p, grant), allocation.FieldUnit, "counts in SBU")
	refused(t, f.RemovePeriod(t.Context(), admin, p, period.ID, "test"), allocation.FieldPeriod, "has entries")
	_, err := f.AddPeriod(t.Context(), admin, p, span("2027-09-30", "2028-09-30"), "test")
	refused(t, err, allocation.FieldFirst, "overlap the period 1 Oct 2026 to 30 Sep 2027")

	same(t, amount("100"), f.balance(p, today).Awarded)
	same(t, before, must(f.Changes(t.Context(), access.Operator(), p, 0, 0)))
}

func together(n int, do func(i int) error) []error {
	errs := make([]error, n)
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() { errs[i] = do(i) })
	}
	all.Wait()
	return errs
}

func TestPostingsAtTheSameMomentTakeTurns(t *testing.T) {
	f := open(t)
	p, period := f.funded("s1", "100")
	other, _ := f.funded("s2", "1")
	together(12, func(int) error { return f.post(p, period, allocation.Transfer, "30", "s2") })
	same(t, amount("10"), f.balance(p, today).Awarded)
	same(t, amount("91"), f.balance(other, today).Awarded)

	// One form is sent twelve times, and edited once on the way.
	f.ok(errors.Join(together(12, func(i int) error {
		return f.Post(t.Context(), admin, p, allocation.Posting{
			Kind: allocation.Grant, Period: period.ID, Unit: "SBU", Amount: job.Whole(int64(5 + i%2)), Reason: "test", Token: "one form",
		})
	})...))
	same(t, amount("21"), f.balance(p, today).Awarded)
}

// The model counts in whole millionths, and decides for itself which postings must be refused.
func TestBalancesAreTheSumOfTheirEntriesAndMovesConserveTheTotal(t *testing.T) {
	f := open(t)
	const projects = 3
	units := []string{"GPU-hours", "CPU core-hours"}
	var all [projects]allocation.Project
	var periods [projects][2]allocation.Period
	for i := range all {
		all[i] = must(f.Create(t.Context(), admin, allocation.Project{Site: "cirrus", Code: fmt.Sprint("p", i)}, "test"))
		for j, s := range []allocation.Span{thisYear, nextYear} {
			periods[i][j] = must(f.AddPeriod(t.Context(), admin, all[i], s, "test"))
		}
	}
	exact := func(millionths int64) job.Amount { return job.Whole(millionths).Div(job.Whole(1e6)) }
	kinds := []allocation.EntryKind{
		allocation.Grant, allocation.Opening, allocation.Refund, allocation.Correction, allocation.Prepaid,
		allocation.Transfer, allocation.Transfer, allocation.CarryOver, allocation.CarryOver,
	}
	var model [projects][2][2]int64
	var issued [2]int64
	random, moves := rand.New(rand.NewPCG(4, 2027)), 0
	for step := range 400 {
		i, j, u, to := random.IntN(projects), random.IntN(2), random.IntN(2), random.IntN(projects)
		kind, n := kinds[random.IntN(len(kinds))], random.Int64N(120e6)-20e6
		e := allocation.Posting{Kind: kind, Period: periods[i][j].ID, Unit: units[u], Amount: exact(n), Reason: "test"}
		allowed, here, far := n > 0, n, (*int64)(nil)
		switch kind {
		case allocation.Opening, allocation.Correction:
			allowed = true
		case allocation.Prepaid, allocation.Refund:
			allowed = false
		case allocation.Transfer:
			e.To, here, far, allowed = all[to].Code, -n, &model[to][0][u], n > 0 && n <= model[i][j][u] && to != i
		case allocation.CarryOver:
			here, far, allowed = -n, &model[i][1][u], n > 0 && n <= model[i][j][u] && j == 0
		default:
		}
		if err := f.Post(t.Context(), admin, all[i], e); (err == nil) != allowed {
			t.Fatalf("step %d: %+v gave %v", step, e, err)
		}
		if !allowed {
			continue
		}
		if model[i][j][u] += here; far != nil {
			*far += n
			moves++
		} else {
			issued[u] += here
		}
	}
	if moves < 30 {
		t.Fatalf("only %d moves were made", moves)
	}
	for u, unit := range units {
		var total job.Amount
		for i, p := range all {
			for j, period := range periods[i] {
				var entered job.Amount
				for _, e := range must(f.Entries(t.Context(), access.Operator(), p)) {
					if e.Period == period && e.Unit == unit {
						entered = entered.Add(e.Amount)
					}
				}
				awarded := must(f.Standing(t.Context(), access.Operator(), p, period.Last)).In(unit).Awarded
				same(t, exact(model[i][j][u]), awarded)
				same(t, entered, awarded)
				total = total.Add(awarded)
			}
		}
		same(t, exact(issued[u]), total)
	}
}
