package cluster_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
)

// busyCabeus has nodes of four GPUs, with a running job on three. Its other jobs wait, with one distinct request in 50.
func busyCabeus(nodes, jobs int, now time.Time) job.Snapshot {
	snap := job.Snapshot{Server: "pbspl4", Interval: time.Minute}
	has, taken := job.Resources{CPUs: 16, GPUs: 1, Mem: 128 * job.GiB}, job.Resources{CPUs: 4, GPUs: 1, Mem: 24 * job.GiB}
	live := func(selected string) job.Live {
		i := len(snap.Jobs)
		return job.Live{
			ID: strconv.Itoa(100_000 + i), State: job.Queued, Name: "train", User: fmt.Sprintf("user%03d", i%500), Group: fmt.Sprintf("s%d", 1000+i%100),
			Queue: "gpu_normal", Submitted: now.Add(-time.Duration(i%9973) * time.Minute), Walltime: job.Some(8 * time.Hour),
			Select: selected, Place: "free", Options: []string{"-l", "select=" + selected, "-l", "place=free"},
		}
	}
	for n := range nodes {
		node := job.Node{Name: fmt.Sprintf("cab%04d", n)}
		for v := range 4 {
			vnode := job.VnodeState{Name: fmt.Sprintf("%s[%d]", node.Name, v), State: "free", Has: has}
			if v < 3 {
				l := live("1:ncpus=4:ngpus=1:mem=24gb:model=mil_a100")
				l.State, l.Start, l.ExecVnode = job.Running, now.Add(-time.Hour), "("+vnode.Name+":ncpus=4:ngpus=1:mem=24gb)"
				vnode.Assigned, l.Assigned = taken, job.Allotment{Nodes: 1, Resources: taken}
				snap.Jobs = append(snap.Jobs, l)
			}
			node.Vnodes = append(node.Vnodes, vnode)
		}
		snap.Nodes = append(snap.Nodes, node)
	}
	for i := len(snap.Jobs); i < jobs; i++ {
		snap.Jobs = append(snap.Jobs, live(fmt.Sprintf("%d:ncpus=8:ngpus=1:mem=%dmb:model=mil_a100", 1+i/50%4, 4000+i/50)))
	}
	return snap
}

// sized is a portal of its own that holds a cluster of one size.
type sized struct {
	*fixture
	snap job.Snapshot
}

func (s *sized) next() {
	s.now = s.now.Add(time.Minute)
	s.snap.Taken = s.now
	s.ingest(s.cabeus, s.snap)
}

// compareSizes times a task on 50,000 jobs and 5,000 nodes and on a tenth of that, by turns, and reports the medians.
func compareSizes(b *testing.B, task func(*sized)) {
	tenth, whole := &sized{open(b), busyCabeus(500, 5000, captured)}, &sized{open(b), busyCabeus(5000, 50_000, captured)}
	// The second snapshot has the first to replace, as all later ones have.
	for _, s := range []*sized{tenth, whole, tenth, whole} {
		s.next()
	}
	times := map[*sized][]time.Duration{}
	for b.Loop() {
		for _, s := range []*sized{tenth, whole} {
			began := time.Now()
			task(s)
			times[s] = append(times[s], time.Since(began))
		}
	}
	median := func(s *sized) float64 {
		return slices.Sorted(slices.Values(times[s]))[len(times[s])/2].Seconds() * 1000
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(tenth), "tenth-ms")
	b.ReportMetric(median(whole), "whole-ms")
	b.ReportMetric(median(whole)/median(tenth), "ratio")
}

// The goal is a ratio of at most 12.
func BenchmarkIngest(b *testing.B) { compareSizes(b, (*sized).next) }

// The goal is a ratio of at most 2.
func BenchmarkFirstPage(b *testing.B) {
	compareSizes(b, func(s *sized) {
		if page := must(s.Jobs(b.Context(), access.Viewer{}, s.cabeus, cluster.Filter{})); len(page.Jobs) != 50 || !page.Jobs[0].AtMost.Set {
			b.Fatalf("the page is %+v", page)
		}
	})
}
