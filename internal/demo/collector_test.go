package demo

import (
	"slices"
	"testing"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/alert"
	"gpuportal/internal/catalog"
	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/builtin"
	"gpuportal/internal/stores"
	"gpuportal/internal/usage"
)

func (p *portal) collector() Collector {
	clock := func() time.Time { return p.now }
	return Collector{stores.New(p.database, p.sites, clock, alert.Mail{})}
}

func TestEveryClusterIsBusyAndHasItsTroubles(t *testing.T) {
	t.Parallel()
	p := openDemo(t, founded)
	c := p.collector()
	p.ok(c.Collect(t.Context()))
	var all cluster.GPUUse
	for _, story := range stories {
		s, _ := p.sites.Site(story.site, p.now)
		for _, feed := range c.Cluster.View(s).Feeds {
			load, _ := feed.Load("", "")
			if !feed.Fresh || 2*load.GPUs.InUse < load.GPUs.Total() || load.GPUs.Down == 0 || load.Waiting == 0 {
				t.Errorf("%s at %s has %+v", feed.Server, s.ID, load)
			}
			all = all.Add(load.GPUs)
		}
	}
	if all.Free == 0 || all.Stranded == 0 || all.HeldIdle == 0 {
		t.Errorf("the GPUs are %+v", all)
	}
	for what, rows := range map[string]string{
		"an array at each site":               "(SELECT DISTINCT site_id FROM live_jobs WHERE sums_array OFFSET 4) fifth",
		"a held job at each site":             "(SELECT DISTINCT site_id FROM live_jobs WHERE stage = 4 OFFSET 4) fifth",
		"three that can never run":            "(SELECT FROM live_jobs WHERE cannot_run OFFSET 2) third",
		"the GPUs of a job that fits no node": "live_jobs WHERE cannot_run AND gpus = 4 AND user_name = '" + account.DemoUser + "'",
		"a start estimate":                    "live_jobs WHERE position('EstimatedStart' IN shown) > 0",
		"a job of the demo's user":            "live_jobs WHERE running > 0 AND user_name = '" + account.DemoUser + "'",
		"a job of another project":            "live_jobs WHERE project_code = 's2041'",
	} {
		if p.count(rows) == 0 {
			t.Errorf("the demo lacks %s", what)
		}
	}
	if n := p.count("live_jobs WHERE unit = '' AND NOT cannot_run"); n > 0 {
		t.Errorf("%d jobs that can run have no price", n)
	}
}

func TestARunningJobReachesTheLedgerAfterAStop(t *testing.T) {
	t.Parallel()
	p := openDemo(t, founded)
	p.ok(p.collector().Collect(t.Context()))
	must(p.database.Pool.Exec(t.Context(), "CREATE TABLE were_running AS SELECT * FROM live_jobs WHERE running > 0 AND NOT sums_array"))
	charged := "were_running w JOIN runs r USING (site_id, server, job_id, started_at, project_code, unit) WHERE r.amount <= w.at_most"
	if n := p.count(charged); n > 0 {
		t.Errorf("%d running jobs are already charged", n)
	}
	p.now = founded.Add(5 * job.Day)
	p.ok(p.collector().Collect(t.Context()))
	if got, want := p.count(charged), p.count("were_running"); got != want || p.count("were_running JOIN live_jobs USING (site_id, job_id)") > 0 {
		t.Errorf("%d of %d jobs were charged, or some are still listed", got, want)
	}
}

func TestAWeekOfLoadIsFilledInOnce(t *testing.T) {
	t.Parallel()
	p := openDemo(t, founded)
	c := p.collector()
	p.ok(c.FillLoad(t.Context()))
	p.now = founded.Add(3 * time.Hour)
	p.ok(c.FillLoad(t.Context()))
	for _, story := range stories {
		all := must(c.Cluster.History(t.Context(), story.site))
		varies := len(all) > 0 && slices.ContainsFunc(all[0].Hours, func(h cluster.Hour) bool { return h.BusyGPUs != all[0].Hours[0].BusyGPUs })
		if !varies || len(all[0].Hours) != 7*24 {
			t.Errorf("the load of %s is flat, or is not of a week", story.site)
		}
	}
	if n := p.count("hourly_loads WHERE snapshots > 1"); n > 0 {
		t.Errorf("%d hours were filled twice", n)
	}
}

func TestTheSamplesGoOnAtASiteThatWasEdited(t *testing.T) {
	t.Parallel()
	p := openDemo(t, founded)
	s := must(builtin.Load("cabeus"))
	s.Servers, s.Model("gh200").Nodes = append(s.Servers, site.Server{Name: "spare"}), 3
	must(p.sites.Publish(t.Context(), catalog.Publication{Site: s, By: "test", Reason: "test"}))
	p.ok(p.collector().Collect(t.Context()))
	if n := p.count("live_jobs WHERE server = 'pbs05a' AND running > 0 AND NOT sums_array"); n > 3 || p.count("snapshots WHERE site_id = 'cabeus'") != 2 {
		t.Errorf("%d jobs run on three nodes, or the two servers with nodes have no snapshots", n)
	}
}

func TestARealCollectorIsLeftItsServer(t *testing.T) {
	t.Parallel()
	p := openDemo(t, founded)
	c := p.collector()
	must(c.Cluster.AddRuns(t.Context(), usage.Import{Site: "cabeus"}, "pbspl4", nil, "20270301:0"))
	p.ok(c.Collect(t.Context()))
	if p.count("snapshots WHERE server = 'pbspl4'")+p.count("runs WHERE server = 'pbspl4'") > 0 || p.count("snapshots WHERE server = 'pbs05a'") != 1 {
		t.Error("the demo reported on the collector's server, or not on the other")
	}
}
