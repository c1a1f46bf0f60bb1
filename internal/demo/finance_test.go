package demo

import (
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/books"
	"gpuportal/internal/job"
)

func TestTheDemoHasReferencesAndOnePrice(t *testing.T) {
	p := openDemo(t, time.Date(2027, time.March, 1, 12, 0, 0, 0, time.UTC)).fill().fill()
	project := must(p.projects.ByCode(t.Context(), access.Operator(), "cabeus", "s1001"))
	if project.CostCentre == "" || project.GrantReference == "" {
		t.Errorf("s1001 lacks a reference: %+v", project)
	}
	history := p.sites.History(pricedSite)
	money, currency := history[len(history)-1].Site.InMoney(job.Whole(2), "GPU-hours", time.Now())
	if got := money.ExactIn(currency); got != "1.50 GBP" || len(history) != 2 {
		t.Errorf("2 GPU-hours are worth %s, after %d revisions", got, len(history))
	}
	december := must(books.ParseMonth("2026-12")).Span()
	totals := must(p.collector().Books.Export(t.Context(), access.Operator(), pricedSite, december, books.ByProject)).Totals()
	if len(totals) == 0 || totals[0].Currency != "GBP" {
		t.Errorf("a closed month has no money: %+v", totals)
	}
}
