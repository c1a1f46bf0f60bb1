package demo

import (
	"slices"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

func TestTheLedgerHasEachMishapOnceWhateverTheDate(t *testing.T) {
	for _, date := range []string{"2027-01-01T00:05:00Z", "2028-02-29T12:00:00Z"} {
		t.Run(date, func(t *testing.T) {
			t.Parallel()
			p, ctx, operator := openDemo(t, must(time.Parse(time.RFC3339, date))).fill(), t.Context(), access.Operator()
			s, _ := p.sites.Site("cabeus", p.now)
			p.ok(p.collector().mishaps(ctx, workloadOf(s, cabeus, p.now)))

			totals := must(p.ledger.TotalsOf(ctx, operator, s.ID, must(p.ledger.Corrections(ctx, operator, s.ID))...))
			kinds := job.Each(totals, func(c usage.CorrectionTotal) usage.CorrectionKind { return c.Kind })
			// An hour of one A100 costs 9.465.
			if !slices.Equal(kinds, []usage.CorrectionKind{usage.Refund, usage.Void}) || totals[0].Runs < 2 || totals[1].Change.Exact() != "-28.395 SBU" {
				t.Errorf("the corrections are %+v", totals)
			}
			held := must(p.ledger.Held(ctx, operator, s.ID))
			if len(held) != 1 || held[0].Runs != 3 || len(held[0].Imports) != 1 {
				t.Errorf("held back: %+v", held)
			}
			former := must(p.projects.FormerCodes(ctx, operator, must(p.projects.ByCode(ctx, operator, s.ID, "s1003"))))
			carried := 0
			for run, err := range p.ledger.Walk(ctx, operator, usage.Filter{Site: s.ID, Project: job.Some("s1003")}) {
				p.ok(err)
				if run.Facts.Group == "s0903" {
					carried++
				}
			}
			if !slices.Equal(former, []string{"s0903"}) || carried == 0 {
				t.Errorf("the former codes are %v, with %d runs", former, carried)
			}
		})
	}
}
