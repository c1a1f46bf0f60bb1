package live_test

import (
	"fmt"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

const (
	overview = "/sites/cabeus/queues"
	nodeMap  = overview + "/nodes"
	jobList  = overview + "/jobs"
)

// secrets are in the jobs and notes of someone outside s1001.
var secrets = []string{"user09", "s2002", "secret"}

// portal stands at 04:00 PST on a Monday. An hour of one A100 costs 9.465 SBU.
type portal struct {
	*spendtest.Portal
	t testing.TB
}

// start has member and pi in s1001, and no snapshot.
func start(t testing.TB) portal {
	p := portal{spendtest.Start(t), t}
	p.Person("member", "cabeus")
	p.Person("pi", "cabeus")
	p.AddProject("cabeus", "s1001", allocation.Newcomer{User: "pi", Role: access.PI}, allocation.Newcomer{User: "member", Role: access.Member})
	return p
}

func ingest(t testing.TB, p *webtest.Portal, siteID string, snap job.Snapshot) {
	t.Helper()
	snap.Taken, snap.Interval = p.Now(), time.Minute
	if stored, err := p.Cluster.Ingest(t.Context(), siteID, snap); err != nil || !stored {
		t.Fatalf("stored %t: %v", stored, err)
	}
}

func (p portal) report(snap job.Snapshot) {
	p.t.Helper()
	ingest(p.t, p.Portal.Portal, "cabeus", snap)
}

// fill reports 29 GPUs: 4 in use, 3 held idle, 1 stranded, 17 free and 4 down. 4 jobs or tasks run, and 11 wait.
func (p portal) fill(more ...job.Live) portal {
	p.report(job.Snapshot{Server: "pbspl4", Nodes: sampleNodes(), Jobs: append(sampleJobs(p.Now()), more...)})
	p.report(job.Snapshot{Server: "pbs05a", Nodes: []job.Node{gh200("cgh001")}})
	return p
}

var oneGPU = job.Resources{CPUs: 16, GPUs: 1, Mem: 32 * job.GiB}

func a100(number int, assigned ...job.Resources) job.Node {
	n := job.Node{Name: fmt.Sprintf("cab%03d", number), Vnodes: make([]job.VnodeState, 4)}
	for i := range n.Vnodes {
		n.Vnodes[i] = job.VnodeState{Name: fmt.Sprintf("%s[%d]", n.Name, i), State: "free", Has: job.Resources{CPUs: 16, GPUs: 1, Mem: 128 * job.GiB}}
		if i < len(assigned) {
			n.Vnodes[i].State, n.Vnodes[i].Assigned = "job-busy", assigned[i]
		}
	}
	return n
}

func gh200(name string) job.Node {
	return job.Node{Name: name, Vnodes: []job.VnodeState{{Name: name, State: "free", Has: job.Resources{CPUs: 72, GPUs: 1, Mem: 480 * job.GiB}}}}
}

func sampleNodes() []job.Node {
	held, down := a100(2, oneGPU), a100(3)
	for i := range 4 {
		held.Vnodes[i].Exclusive = true
		down.Vnodes[i].Down, down.Vnodes[i].State, down.Vnodes[i].Note = true, "offline", "crashed by user09"
	}
	return []job.Node{a100(1, oneGPU, job.Resources{CPUs: 16}), held, down, a100(4), a100(5), a100(6), a100(7, oneGPU, oneGPU)}
}

// waiting is a job of one GPU that was submitted so long before now.
func waiting(now time.Time, id, user, name string, since, walltime time.Duration) job.Live {
	l := job.Live{
		ID: id, State: job.Queued, Name: name, User: user, Group: "s1001", Queue: "gpu_normal", Submitted: now.Add(-since), Walltime: job.Some(walltime),
		Select: "1:ncpus=16:ngpus=1:mem=32gb:model=mil_a100", Place: "free", Asked: job.Allotment{Nodes: 1, Resources: oneGPU},
	}
	if l.Options = []string{"-l", "select=" + l.Select, "-l", "place=free"}; user == "user09" {
		l.Group = "s2002"
	}
	return l
}

func running(l job.Live, start time.Time, vnode string) job.Live {
	l.State, l.Start, l.Assigned, l.ExecVnode = job.Running, start, l.Asked, "("+vnode+":ncpus=16:ngpus=1:mem=33554432kb)"
	return l
}

func sampleJobs(now time.Time) []job.Live {
	const hour = time.Hour
	train := running(waiting(now, "101", "member", "train <b>", 150*time.Minute, 8*hour), now.Add(-2*hour), "cab001[0]")
	exclusive := running(waiting(now, "102", "user09", "secret-run", 2*hour, 4*hour), now.Add(-hour), "cab002[0]")
	exclusive.Place = "free:exclhost"

	tooLong := waiting(now, "103", "member", "long-test", 45*time.Minute, 8*hour)
	tooLong.Queue = "gpu_devel"
	limited := waiting(now, "104", "user09", "secret-next", 40*time.Minute, 2*hour)
	limited.Reason, limited.EstimatedStart = "Not Running: would exceed user user09's limit on resource ngpus in queue gpu_normal", now.Add(3*hour)

	task := waiting(now, "105[]", "pi", "sweep", 20*time.Minute, hour)
	task.Array = "105"
	first, second := running(task, now.Add(-10*time.Minute), "cab007[0]"), running(task, now.Add(-10*time.Minute), "cab007[1]")
	first.ID, second.ID, task.Tasks, task.Reason = "105[1]", "105[2]", 8, "Not Running: Insufficient amount of resource: ngpus"

	unknown := waiting(now, "106", "user09", "secret-typo", 5*time.Minute, hour)
	unknown.Options[1] = "select=1:ncpus=16:ngpus=1:mem=32gb:model=secret"
	return []job.Live{train, exclusive, tooLong, limited, first, second, task, unknown}
}

// filler is that many jobs of someone else's, numbered from 1000.
func filler(now time.Time, count int) []job.Live {
	jobs := make([]job.Live, count)
	for i := range jobs {
		jobs[i] = waiting(now, fmt.Sprint(1000+i), "user09", "secret", time.Minute, time.Hour)
	}
	return jobs
}

// manyNodes has one node in ten idle, and one GPU stranded on the last.
func manyNodes(count int) []job.Node {
	nodes := make([]job.Node, count)
	for i := range nodes {
		if nodes[i] = a100(i+1, oneGPU, oneGPU, oneGPU, oneGPU); i%10 == 0 {
			nodes[i] = a100(i + 1)
		}
	}
	nodes[count-1] = a100(count, oneGPU, job.Resources{CPUs: 16})
	return nodes
}

func wantTexts(t *testing.T, reply *webtest.Reply, bySelector map[string]string) {
	t.Helper()
	for selector, want := range bySelector {
		if got := reply.Text(selector); got != want {
			t.Errorf("%s is\n%q, want\n%q", selector, got, want)
		}
	}
}
