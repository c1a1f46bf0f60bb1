package alerts_test

import (
	"net/http"
	"testing"
	"time"

	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
	"gpuportal/web/link"
	"gpuportal/web/webtest"
)

func TestAlertsAboutIdleGPUsLeadToTheirJobs(t *testing.T) {
	p := webtest.Start(t)
	inForce, _ := p.Catalog.Site("cirrus", p.Now())
	s := *inForce
	s.IdleAlerts = site.IdleAlerts{After: time.Hour, WeeklyGPUHours: 24}
	must(p.Catalog.Publish(t.Context(), catalog.Publication{Site: &s, By: "test", Reason: "test"}))
	p.Advance(job.Day)
	ann := p.As(p.Person("ann", s.ID))

	finished := func(id, name string, daysAgo int, mean float64) job.Run {
		end := p.Now().AddDate(0, 0, -daysAgo)
		return job.Run{
			ID: id, Name: name, User: "ann", Queue: "gpu-cascade", NodeList: "cascade01", EndState: job.Completed, Start: end.Add(-30 * time.Hour), End: end,
			Assigned: job.Allotment{Nodes: 1, Resources: job.Resources{CPUs: 10, GPUs: 1}},
			Use:      job.GPUFigure([]job.GPUUse{{Node: "cascade01", Mean: job.Some(mean), Seen: 100}}),
		}
	}
	runs := []job.Run{finished("1", "notebook", 4, 0), finished("2", "worker", 4, 80), finished("3", "older", 11, 0)}
	must(p.Ledger.ImportRuns(t.Context(), usage.Import{Site: s.ID}, runs, nil))
	p.ListIdleJob("7", "ann")
	raise(t, p)

	inbox := ann.Get(link.Alerts).Want(http.StatusOK, "left 30 GPU-hours idle in the week of 22 Feb 2027", "Your job 7 (“<b>train</b>”)", "every hour of this uses up 1 GPU-hour")
	links := inbox.Page.Find("main li a")
	week := ann.Get(links.First().AttrOr("href", "")).Want(http.StatusOK, "notebook")
	if rows := week.Page.Find("main tbody tr").Length(); rows != 1 {
		t.Errorf("the digest leads to %d jobs", rows)
	}
	toJob := links.Last().AttrOr("href", "")
	ann.Get(toJob).Want(http.StatusOK, "<b>train</b>")

	must(p.Ledger.ImportRuns(t.Context(), usage.Import{Site: s.ID}, []job.Run{finished("7", "since ended", 0, 0)}, nil))
	p.ListIdleJob("8", "ann")
	ann.Get(ann.Get(toJob).Page.Find("#none a").AttrOr("href", "")).Want(http.StatusOK, "since ended")
}
