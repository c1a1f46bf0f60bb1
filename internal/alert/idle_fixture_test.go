package alert

import (
	"slices"
	"testing"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/mail"
	"gpuportal/internal/site"
	"gpuportal/internal/site/sitefile"
	"gpuportal/internal/usage"
)

// idleCentre adds a site like Cirrus, which charges 2 credits an hour for a GPU. It alerts after an hour, and sends digests
// above 24 GPU-hours. Its clock starts at noon on Monday 1 March.
type idleCentre struct {
	*centre
	site *site.Site
	ann  *account.Person
}

func startIdle(t testing.TB, sender *mail.Sender, changes ...func(*site.Site)) *idleCentre {
	t.Helper()
	c := &idleCentre{centre: start(t, sender)}
	like, _ := c.sites.Site(siteID, c.clock)
	s := must(sitefile.Copy(like))
	s.ID, s.Name, s.Unit, s.Awards = "nimbus", "Nimbus", "credits", site.Awards{}
	s.Rates[0].Terms[0].Price = job.Whole(2)
	s.IdleAlerts = site.IdleAlerts{After: time.Hour, WeeklyGPUHours: 24}
	for _, change := range changes {
		change(s)
	}
	// A site's first revision covers all time, whatever the database's clock says.
	c.site = must(c.sites.Publish(t.Context(), catalog.Publication{Site: s, By: "test", Reason: "test"})).Site
	c.ann = c.person("ann")
	c.name(c.ann, "ann")
	return c
}

func (c *idleCentre) name(who *account.Person, user string) {
	c.ok(c.people.SetSchedulerUser(c.t.Context(), operator, who.ID, c.site.ID, user, ""))
}

func allotment(gpus int) job.Allotment {
	return job.Allotment{Nodes: 1, Resources: job.Resources{CPUs: 10 * gpus, GPUs: gpus}}
}

// running is a job of ann's that started three hours ago. It has a GPU for each figure, which has been idle for so many minutes.
func (c *idleCentre) running(id string, minutes ...int) job.Live {
	start := c.clock.Add(-3 * time.Hour)
	return job.Live{
		ID: id, Name: "train", State: job.Running, User: "ann", Account: "tc1", Queue: "gpu-cascade", NodeList: "cascade01",
		Asked: allotment(len(minutes)), Assigned: allotment(len(minutes)), Submitted: start, Start: start, Walltime: job.Some(90 * job.Day),
		GPUUse: job.Each(minutes, func(m int) job.LiveGPU { return job.LiveGPU{IdleFor: time.Duration(m) * time.Minute} }),
	}
}

// list takes in a snapshot a minute later.
func (c *idleCentre) list(jobs ...job.Live) {
	c.clock = c.clock.Add(time.Minute)
	node := job.Node{Name: "cascade01", Vnodes: []job.VnodeState{{Name: "cascade01", Has: allotment(4).Resources}}}
	must(c.cluster.Ingest(c.t.Context(), c.site.ID, job.Snapshot{Taken: c.clock, Interval: time.Minute, Nodes: []job.Node{node}, Jobs: jobs}))
}

// expect has several new servers look at once, and checks what is new to ann.
func (c *idleCentre) expect(subjects ...string) []Alert {
	c.t.Helper()
	c.centre.expect()
	return c.expectOf(c.ann, subjects...)
}

// finished is a run of ann's that ended at noon on a day, with a GPU for each mean. One below zero was not measured.
func finished(id, ended string, hours int, means ...float64) job.Run {
	var gpus []job.GPUUse
	for device, mean := range means {
		if mean >= 0 {
			gpus = append(gpus, job.GPUUse{Node: "cascade01", Device: device, Mean: job.Some(mean), Seen: 100})
		}
	}
	end := day(ended).Time().Add(12 * time.Hour)
	return job.Run{
		ID: id, User: "ann", Account: "tc1", Queue: "gpu-cascade", NodeList: "cascade01", EndState: job.Completed,
		Start: end.Add(-time.Duration(hours) * time.Hour), End: end,
		Asked: allotment(len(means)), Assigned: allotment(len(means)), Use: job.GPUFigure(gpus),
	}
}

func (c *idleCentre) record(runs ...job.Run) {
	must(c.ledger.ImportRuns(c.t.Context(), usage.Import{Site: c.site.ID}, slices.Clone(runs), nil))
}

// queries counts the times that some work goes to the database.
func (c *idleCentre) queries(work func() error) int64 {
	before := c.database.Pool.Stat().AcquireCount()
	c.ok(work())
	return c.database.Pool.Stat().AcquireCount() - before
}
