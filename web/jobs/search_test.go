package jobs_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/job"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
)

func TestAJobIsFoundByItsPrintedIDOrItsName(t *testing.T) {
	p := spendtest.Start(t).Fill()
	p.SiteAdmin("boss", spendtest.Site)
	log := spendtest.Log(
		spendtest.Run{ID: 601, Hours: 1, End: "2027-02-20 10:00", User: "cat", Name: "Sweep_100%"},
		spendtest.Run{ID: 602, Hours: 1, End: "2027-02-21 10:00", User: "cat", Name: "Sweep_100%"},
		spendtest.Run{ID: 600, Hours: 1, End: "2027-02-22 10:00", User: "ann", Name: "sweep-2049"},
		spendtest.Run{ID: 60, Hours: 1, End: "2027-02-23 10:00", User: "cat", Name: "other-server", GH200: true},
		spendtest.Run{ID: 700, Hours: 1, End: "2027-02-22 11:00", User: "dan", Name: "secret-sweep", Group: "s2002"},
	)
	p.Import(spendtest.Site, strings.NewReplacer(";601.", ";60[1].", ";602.", ";60[2].").Replace(log))
	project, all := link.ProjectJobs(p.Project.ID)+"?", link.ForSite(link.UsageJobs, spendtest.Site)+"&"
	for _, c := range []struct{ login, list, search, want string }{
		{"cat", link.MyJobs + "?", "60[].pbspl4", "60[2] 60[1]"},
		{"cat", project, " 60[1].pbspl4.example.org ", "60[1]"},
		{"ann", project, "60", "60 60[2] 60[1]"},
		{"ann", project, "60.pbs05a", "60"},
		{"ann", project, "60[].pb*", "60 60[2] 60[1]"},
		{"ann", project, "Submitted batch job 600", "600"},
		{"ann", project, "2049", "600"},
		{"ann", project, "%", "60[2] 60[1]"},
		{"ann", project, "\x00\xff", ""},
		{"cat", link.MyJobs + "?", "SWEEP", "60[2] 60[1]"},
		{"cat", project, "sweep", "60[2] 60[1]"},
		{"ann", project, "sweep", "600 60[2] 60[1]"},
		{"ann", project, "secret", ""},
		{"ann", project + "to=2027-02-21&", "sweep", "60[2] 60[1]"},
		{"boss", all, "sweep", "700 600 60[2] 60[1]"},
	} {
		if got := listed(p.Login(c.login).Get(c.list + "job=" + url.QueryEscape(c.search))); got != c.want {
			t.Errorf("%s finds %q by %q at %s, want %q", c.login, got, c.search, c.list, c.want)
		}
	}
}

func TestASearchLeadsOnToAJobThatHasNotEnded(t *testing.T) {
	p := spendtest.Start(t).Fill()
	p.SiteAdmin("boss", spendtest.Site)
	waiting := job.Live{ID: "7842508", Name: "not-yet", User: "cat", Queue: "gpu_normal", State: job.Queued}
	snapshot := job.Snapshot{Server: "pbspl4", Taken: p.Now(), Interval: time.Minute, Nodes: []job.Node{{Name: "cab01"}}, Jobs: []job.Live{waiting}}
	if _, err := p.Cluster.Ingest(t.Context(), spendtest.Site, snapshot); err != nil {
		t.Fatal(err)
	}
	for list, login := range map[string]string{
		link.MyJobs + "?": "cat", link.ProjectJobs(p.Project.ID) + "?": "cat", link.ForSite(link.UsageJobs, spendtest.Site) + "&": "boss",
	} {
		client := p.Login(login)
		page := client.Get(list+"job=7842508.pbspl4").Want(http.StatusOK, "No job matches", "only jobs that have ended")
		client.Get(page.Page.Find("#live-search a").AttrOr("href", "")).Want(http.StatusOK, "not-yet")
	}
}
