package accuracy_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/accuracy"
	"gpuportal/internal/browsertest"
	"gpuportal/internal/policy"
	"gpuportal/internal/site"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

// importRuns adds so many one-GPU jobs of some hours, with ids from first on. Those with higher ids end later.
func importRuns(p *spendtest.Portal, first, count, hours int) {
	runs := make([]spendtest.Run, count)
	for i := range runs {
		end := time.Date(2027, time.February, 1, 0, first+i, 0, 0, time.UTC)
		runs[i] = spendtest.Run{ID: first + i, User: "ann", End: end.Format("2006-01-02 15:04"), Hours: hours}
	}
	p.Import(spendtest.Site, spendtest.Log(runs...))
}

func publishLimit(t *testing.T, p *spendtest.Portal, longest time.Duration) {
	draft := spendtest.Must(p.Policy.Edit(t.Context(), account.Operator(), spendtest.Site, func(s *site.Site) error {
		s.Queue("gpu_normal", "pbspl4").Limits.MaxWalltime = longest
		return nil
	}))
	p.Advance(time.Minute)
	spendtest.Must(p.Policy.Publish(t.Context(), account.Operator(), spendtest.Site, draft.ETag(), policy.Publication{Reason: "test"}))
}

func read(t *testing.T, p *spendtest.Portal) *accuracy.Reading {
	return spendtest.Must(p.Accuracy.Read(t.Context(), access.Operator(), spendtest.Site))
}

func TestAMissLeadsToItsJobsAndItsSettingInChromium(t *testing.T) {
	p, tab := spendtest.Start(t), browsertest.Open(t)
	p.GivePassword(p.SiteAdmin("admin", spendtest.Site))
	page := p.URL + link.Accuracy(spendtest.Site)
	tab.Go(page)
	tab.Type("#login", "admin")
	tab.Type("#password", webtest.Password)
	tab.Follow("main button")
	tab.Expect("#accuracy", "No jobs to check yet")

	importRuns(p, 1, 45, 2)
	importRuns(p, 100, 15, 10)
	publishLimit(t, p, 8*time.Hour)
	tab.Go(page)
	tab.Expect("#headline", "75% exact: 45 of the 60 runs")
	tab.Expect(".cause", "resources_max.walltime")
	tab.Inspect("accuracy")
	tab.Follow(".cause a.setting")
	tab.Expect("#limits-max_walltime[value='8 h']", "")

	tab.Go(page)
	tab.Follow(".cause tbody a")
	tab.Expect("h1", "Job 114")
	tab.Go(p.URL + link.Builder(spendtest.Site))
	tab.Expect("#accuracy", "exact for 75% of the 60 recent jobs")
	tab.Inspect("accuracy-builder")
}

func TestTheFigureFollowsTheLedgerAndTheRevisionAndAFallIsToldOnce(t *testing.T) {
	p := spendtest.Start(t)
	admin, outsider := p.SiteAdmin("admin", spendtest.Site), p.SiteAdmin("other", "cirrus")
	want := func(figure string, alerts int) {
		t.Helper()
		spendtest.Must(0, p.Alerts.Raise(t.Context()))
		if got := p.As(nil).Get(link.Builder(spendtest.Site)).Text("#accuracy"); !strings.Contains(got, figure) || figure == "" && got != "" {
			t.Errorf("the builder says %q, want %q", got, figure)
		}
		if got := spendtest.Must(p.Alerts.Unread(t.Context(), admin)); got != alerts {
			t.Errorf("the admin has %d alerts, want %d", got, alerts)
		}
	}
	importRuns(p, 1, accuracy.LeastJudged-1, 2)
	want("", 0)
	importRuns(p, 100, 51, 10)
	want("100% of the 100", 0)

	publishLimit(t, p, 8*time.Hour)
	want("49% of the 100", 1)
	importRuns(p, 200, 96, 10)
	want("25% of the 196", 1)
	inbox := p.As(admin).Get(link.Alerts).Want(http.StatusOK, "has fallen from 100% to 49%", "8 h at most")
	if inbox.Page.Find("main a[href='"+link.Accuracy(spendtest.Site)+"']").Length() != 1 || spendtest.Must(p.Alerts.Unread(t.Context(), outsider)) != 0 {
		t.Error("the alert does not lead to the page, or went to another site's admin")
	}

	publishLimit(t, p, 12*time.Hour)
	want("100% of the 196", 1)
	publishLimit(t, p, 4*time.Hour)
	want("25% of the 196", 2)
}

func TestOnlyTheLatestRunsAreJudgedAndOnlyAfterAChange(t *testing.T) {
	p := spendtest.Start(t)
	importRuns(p, 1, 10, 30)
	importRuns(p, 11, accuracy.LatestRuns, 2)
	first := read(t, p)
	if first.Runs != accuracy.LatestRuns || first.Exact != accuracy.LatestRuns {
		t.Errorf("got %+v", first.Counted)
	}
	importRuns(p, 1, 10, 30)
	if read(t, p) != first {
		t.Error("the runs were judged again after an import of duplicates")
	}
}
