package cluster_test

import (
	"testing"
	"time"

	"gpuportal/internal/builder"
	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
)

// cpuNodes has two Slurm nodes without GPUs. One has a job on 8 CPUs for an hour more, and the other a job on all but 4
// for two hours. Both are kept for a waiting job from the third hour, and have four minutes of maintenance in it and in the fifth.
func cpuNodes(f *fixture, now time.Time) (feed cluster.Feed, cpus int) {
	s, _ := f.sites.Site("sciencecluster", now)
	snap := snapshotOf(s, "intel:. intel:.", now)
	cpus = snap.Nodes[0].Vnodes[0].Has.CPUs
	for i, taken := range []int{8, cpus - 4} {
		has := job.Allotment{Nodes: 1, Resources: job.Resources{CPUs: taken, Mem: job.GiB}}
		snap.Nodes[i].Vnodes[0].Assigned = has.Resources
		snap.Jobs = append(snap.Jobs, job.Live{
			ID: job.Number(i + 1), State: job.Running, Queue: "standard", Start: now, Walltime: job.Some(time.Duration(i+1) * time.Hour),
			NodeList: snap.Nodes[i].Name, Asked: has, Assigned: has,
		})
	}
	snap.Jobs = append(snap.Jobs, job.Live{
		ID: "3", State: job.Queued, Queue: "standard", Walltime: job.Some(time.Hour), EstimatedStart: now.Add(2 * time.Hour), PlannedNodes: "node[0-1]",
	})
	for _, start := range []time.Time{now.Add(173 * time.Minute), now.Add(243 * time.Minute)} {
		snap.Reservations = append(snap.Reservations, job.Reservation{Start: start, End: start.Add(4 * time.Minute), Maintenance: true, NodeList: "node[0-1]"})
	}
	return cluster.ViewOf(s, snap).Feed(""), cpus
}

func TestATimelineOfNodesWithoutGPUsCountsCPUs(t *testing.T) {
	f, now := open(t), captured.Truncate(time.Hour)
	s, _ := f.sites.Site("sciencecluster", now)
	feed, cpus := cpuNodes(f, now)
	timelines := feed.Timelines(s)
	same(t, 1, len(timelines))
	same(t, 2*cpus, timelines[0].Total)
	for step, want := range map[int]cluster.Split{
		0:  {Running: cpus + 4, Free: cpus - 4},
		5:  {Running: cpus + 4, Free: cpus - 4},
		6:  {Running: cpus - 4, Free: cpus + 4},
		12: {Planned: 2 * cpus},
		17: {Maintenance: 2 * cpus},
		18: {Free: 2 * cpus},
		24: {Maintenance: 2 * cpus},
		25: {Free: 2 * cpus},
	} {
		same(t, want, timelines[0].Steps[step])
	}
}

func TestEveryStepOfARealClustersTimelineAddsUpToItsGPUs(t *testing.T) {
	s, _ := open(t).sites.Site("cabeus", captured)
	feed := cluster.ViewOf(s, new(pbsCapture(captured))).Feed("")
	load, _ := feed.Load("", "mil_a100")
	timeline := feed.Timelines(s)[0]
	same(t, load.GPUs.Total(), timeline.Total)
	for _, at := range timeline.Steps {
		same(t, timeline.Total, at.Running+at.Planned+at.Reserved+at.Maintenance+at.Down+at.Free)
		same(t, true, min(at.Running, at.Planned, at.Reserved, at.Maintenance, at.Down, at.Free) >= 0)
	}
}

func TestAWindowOfNodesWithoutGPUsOpensAJobOnPartOfOne(t *testing.T) {
	f, now := open(t), captured.Truncate(time.Hour)
	s, _ := f.sites.Site("sciencecluster", now)
	feed, cpus := cpuNodes(f, now)
	q := s.Queue("standard", "")
	largest := feed.LargestIn(s, q, feed.Windows(s, q, now)[0], now)
	same(t, cpus-8, largest.CPUs)
	e := builder.Build(s, largest.Form, now).Estimate
	same(t, job.Some(110*time.Minute), e.Walltime)
	same(t, true, cluster.View{Feeds: []cluster.Feed{feed}}.StartsNow(cluster.Submission{Estimate: e}))
}
