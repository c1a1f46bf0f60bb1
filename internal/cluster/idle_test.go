package cluster_test

import (
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/catalog"
	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// onGPUs is a job of Cirrus, which charges 1 an hour for each GPU. It started three hours ago, and its GPUs have been idle for so many minutes.
func (f *fixture) onGPUs(minutes ...int) job.Live {
	given := job.Allotment{Nodes: 1, Resources: job.Resources{CPUs: 40, GPUs: 4}}
	return job.Live{
		ID: "7", State: job.Running, User: "ann", Account: "tc1", Queue: "gpu-cascade", NodeList: "cascade01", Asked: given, Assigned: given,
		Start: f.now.Add(-3 * time.Hour), Walltime: job.Some(job.Day),
		GPUUse: job.Each(minutes, func(m int) job.LiveGPU { return job.LiveGPU{IdleFor: time.Duration(m) * time.Minute} }),
	}
}

func (f *fixture) ingestJobs(s *site.Site, jobs ...job.Live) {
	snap := slurmCapture(f.now)
	snap.Server, snap.Jobs = "", jobs
	f.ingest(s, snap)
}

func TestOnlyMeasuredGPUsThatARunningJobAskedForAreIdle(t *testing.T) {
	f := open(t)
	s, _ := f.sites.Site("cirrus", f.now)
	idle := func(gpus, minutes int) cluster.Idle {
		return cluster.Idle{GPUs: gpus, For: time.Duration(minutes) * time.Minute, PerHour: job.Whole(int64(gpus))}
	}
	asking := func(gpus int) func(*job.Live) { return func(l *job.Live) { l.Asked.GPUs = gpus } }
	for name, c := range map[string]struct {
		minutes []int
		change  func(*job.Live)
		want    cluster.Idle
	}{
		"none is measured":                       {nil, asking(4), cluster.Idle{}},
		"a pause is not idle":                    {[]int{9, 9, 0, 0}, asking(4), cluster.Idle{}},
		"two of four":                            {[]int{10, 90, 9, 0}, asking(4), idle(2, 10)},
		"only one is measured":                   {[]int{60}, asking(4), idle(1, 60)},
		"held but not asked for":                 {[]int{0, 60, 60, 60}, asking(1), cluster.Idle{}},
		"the one at work may be unmeasured":      {[]int{60, 60, 60}, asking(1), cluster.Idle{}},
		"the one that it asked for is idle too":  {[]int{60, 60, 60, 60}, asking(1), idle(1, 60)},
		"it asked for none":                      {[]int{60, 60, 60, 60}, asking(0), cluster.Idle{}},
		"figures for more than it holds":         {[]int{60, 60, 60, 60, 60}, asking(4), cluster.Idle{}},
		"time before a requeue is not its own":   {[]int{600}, asking(4), idle(1, 180)},
		"nor is time before Slurm resumed it":    {[]int{60}, func(l *job.Live) { l.Resumed = l.Start.Add(160 * time.Minute) }, idle(1, 20)},
		"nor the two hours for which PBS had it": {[]int{150}, func(l *job.Live) { l.Ran = job.Some(time.Hour) }, idle(1, 30)},
	} {
		f.now = f.now.Add(time.Second)
		l := f.onGPUs(c.minutes...)
		c.change(&l)
		f.ingestJobs(s, l)
		got := must(f.Jobs(t.Context(), access.Operator(), s, cluster.Filter{})).Jobs[0].Idle
		t.Run(name, func(t *testing.T) { same(t, c.want, got) })
	}
}

func TestIdleJobsAreListedWhereTheSiteAlertsAndOnlyToThoseWhoSeeIt(t *testing.T) {
	f := open(t)
	s, _ := f.sites.Site("cirrus", f.now)
	f.ingestJobs(s, f.onGPUs(120, 30))
	same(t, nil, f.ViewFor(access.Operator(), s).Feeds[0].IdleJobs)
	same(t, cluster.Idle{}, must(f.Jobs(t.Context(), access.Viewer{}, s, cluster.Filter{})).Jobs[0].Idle)

	alerting := *s
	alerting.IdleAlerts.After = time.Hour
	must(f.sites.Publish(t.Context(), catalog.Publication{Site: &alerting, By: "test", Reason: "test"}))
	f.now = time.Now().Add(job.Day)
	f.ingestJobs(s, f.onGPUs(120, 30))
	other := f.anotherServer()
	must(0, other.Refresh(t.Context()))
	listed := other.ViewFor(access.Operator(), s).Feeds[0].IdleJobs
	same(t, []cluster.Idle{{GPUs: 1, For: 2 * time.Hour, PerHour: job.Whole(1)}}, job.Each(listed, func(j cluster.IdleJob) cluster.Idle { return j.Idle }))
	same(t, nil, other.View(s).Feeds[0].IdleJobs)
}
