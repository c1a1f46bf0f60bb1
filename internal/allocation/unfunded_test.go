package allocation_test

import (
	"fmt"
	"testing"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
)

func TestRunsOutsideEveryPeriodAreListedByGap(t *testing.T) {
	f, ctx := open(t), t.Context()
	p := must(f.Create(ctx, admin, allocation.Project{Site: "cabeus", Code: "s1"}, "test"))
	must(f.Create(ctx, admin, allocation.Project{Site: "cabeus", Code: "s2"}, "test"))
	for _, days := range []allocation.Span{span("2026-06-01", "2026-06-30"), span("2026-03-01", "2026-03-31"), span("2026-04-01", "2026-04-30")} {
		must(f.AddPeriod(ctx, admin, p, days, "test"))
	}
	for _, ended := range []string{"02-28", "03-01", "03-31", "04-01", "04-30", "05-01", "05-31", "06-01", "06-30", "07-01"} {
		f.run("s1", "ann", "2026-"+ended+" 23:00:00")
	}
	f.run("s2", "ann", "2026-03-15 12:00:00")
	f.run("nobodys", "ann", "2026-05-15 12:00:00")
	listed := func(days allocation.Span) []string {
		return job.Each(must(f.UnfundedAt(ctx, access.Operator(), "cabeus", days)), func(u allocation.UnfundedRuns) string {
			return fmt.Sprint(u.Project.Code, " ", u.First, u.Last, u.Runs, u.Charged)
		})
	}
	same(t, []string{
		"s1 2026-02-28 2026-02-28 1 [{SBU 9.465}]", "s1 2026-05-01 2026-05-31 2 [{SBU 18.93}]", "s1 2026-07-01 2026-07-01 1 [{SBU 9.465}]",
		"s2 2026-03-15 2026-03-15 1 [{SBU 9.465}]",
	}, listed(allocation.Span{}))
	same(t, []string{"s1 2026-05-31 2026-05-31 1 [{SBU 9.465}]"}, listed(span("2026-05-02", "2026-06-30")))

	_, err := f.UnfundedAt(ctx, f.viewer(f.join(p, "pi", access.PI)), "cabeus", allocation.Span{})
	if err == nil {
		t.Error("a PI saw every project's runs")
	}
}
