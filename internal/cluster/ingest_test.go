package cluster_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/cluster"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
)

func TestAPBSSnapshotPutsEachGPUUnderOneHead(t *testing.T) {
	f := open(t)
	f.fillCabeus()
	// cab04 is exclusive to a job with one GPU, a vnode of cab12 is offline, and cab07 to cab11 are idle.
	load, _ := f.View(f.cabeus).Feed("pbspl4").Load("", "")
	same(t, cluster.GPUUse{Free: 25, InUse: 19, HeldIdle: 3, Down: 1}, load.GPUs)
	// Of the waiting jobs, 17 asks for 40 GPUs and two subjobs for one each. The rest are held, deferred or cannot run.
	same(t, []int{12, 5, 8, 7, 42}, []int{load.Nodes, load.IdleNodes, load.Running, load.Waiting, load.WaitingGPUs})
	devel, _ := f.View(f.cabeus).Feed("pbspl4").Load("gpu_devel", "mil_a100")
	same(t, []int{12, 1, 0}, []int{devel.Nodes, devel.Running, devel.Waiting})
}

func TestASlurmSnapshotCountsEachArrayTask(t *testing.T) {
	f := open(t)
	f.ingest(f.lab, slurmCapture(f.now))
	load, _ := f.ViewFor(access.Operator(), f.lab).Feed("lab").Load("", "")
	same(t, []int{16, 36, 19, 8, 15}, []int{load.Nodes, load.GPUs.Total(), load.GPUs.InUse + load.GPUs.HeldIdle, load.Running, load.Waiting})
	// Job 7 asked for one of the four GPUs of its exclusive node.
	same(t, 3, load.GPUs.HeldIdle)
}

func TestLiveJobsArePricedByWhatTheyHold(t *testing.T) {
	f := open(t)
	f.fillCabeus()
	f.ingest(f.lab, slurmCapture(f.now))
	atMost, cannotRun := map[string]string{}, []string{}
	all := access.Operator()
	for _, j := range append(must(f.Jobs(t.Context(), all, f.cabeus, cluster.Filter{})).Jobs, must(f.Jobs(t.Context(), all, f.lab, cluster.Filter{})).Jobs...) {
		if atMost[j.ID+"@"+j.Server] = j.AtMost.Value.String(); j.CannotRun != nil {
			cannotRun = append(cannotRun, j.ID+"@"+j.Server)
		}
	}
	same(t, []string{"18@pbspl4", "21@lab"}, cannotRun)
	for id, want := range map[string]string{
		// A GPU costs 9.465 an hour.
		"10@pbspl4": "605.76", "13@pbspl4": "37.86", "16@pbspl4": "37.86", "17@pbspl4": "4543.2",
		// Slurm's own billing, times the hours.
		"4@lab": "17424", "5@lab": "68", "7@lab": "2868", "10@lab": "28", "22@lab": "48",
	} {
		if atMost[id] != want {
			t.Errorf("%s costs at most %s, want %s", id, atMost[id], want)
		}
	}
}

func TestAFailureKeepsTheLastWholeSnapshotUntilItIsStale(t *testing.T) {
	f := open(t)
	f.ingest(f.lab, slurmCapture(f.now))
	for minute, fresh := range []bool{true, true, true, false} {
		f.now = captured.Add(time.Duration(minute+1) * time.Minute)
		f.ingest(f.lab, job.Snapshot{Server: "lab", Taken: f.now, Interval: time.Minute, Failure: "squeue failed"})
		feed := f.ViewFor(access.Operator(), f.lab).Feed("lab")
		if feed.Failure != "squeue failed" || len(feed.Nodes) != 16 || !feed.Taken.Equal(captured) || feed.Fresh != fresh {
			t.Errorf("after %d min: failure %q, %d nodes of %s, fresh %t", minute+1, feed.Failure, len(feed.Nodes), feed.Taken, feed.Fresh)
		}
	}
	if len(must(f.Jobs(t.Context(), access.Viewer{}, f.lab, cluster.Filter{})).Jobs) == 0 {
		t.Error("the jobs are gone")
	}
	f.now = f.now.Add(time.Minute)
	f.ingest(f.lab, slurmCapture(f.now))
	same(t, "", f.ViewFor(access.Operator(), f.lab).Feed("lab").Failure)
}

func TestTheNewestSnapshotWinsInWhateverOrderTheyCome(t *testing.T) {
	f := open(t)
	var senders sync.WaitGroup
	for age := range 6 {
		snap := slurmCapture(f.now.Add(-time.Duration(age) * time.Second))
		snap.Jobs = snap.Jobs[:1+min(age, 4)]
		senders.Go(func() { must(f.Ingest(t.Context(), f.lab.ID, snap)) })
	}
	senders.Wait()
	same(t, false, must(f.Ingest(t.Context(), f.lab.ID, slurmCapture(f.now))))
	same(t, 1, f.rowsIn("live_jobs"))
	same(t, f.now, f.ViewFor(access.Operator(), f.lab).Feed("lab").Taken)
}

func TestOtherServersHearOfASnapshot(t *testing.T) {
	f := open(t)
	other := f.anotherServer()
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	var watching sync.WaitGroup
	watching.Go(func() { other.Watch(ctx, slog.New(slog.DiscardHandler)) })
	f.fillCabeus()
	for !other.View(f.cabeus).Fresh() && ctx.Err() == nil {
		time.Sleep(5 * time.Millisecond)
	}
	stop()
	watching.Wait()
	same(t, f.View(f.cabeus), other.View(f.cabeus))
}

func TestAFaultySnapshotIsRefusedWithItsCause(t *testing.T) {
	f := open(t)
	for want, spoil := range map[string]func(*job.Snapshot){
		"has no server":      func(s *job.Snapshot) { s.Server = "other" },
		"no nodes":           func(s *job.Snapshot) { s.Nodes = nil },
		"this one is both":   func(s *job.Snapshot) { s.Failure = "failed" },
		"clock is 1 h ahead": func(s *job.Snapshot) { s.Taken = s.Taken.Add(time.Hour) },
		"interval":           func(s *job.Snapshot) { s.Interval = 0 },
		"is not a state":     func(s *job.Snapshot) { s.Jobs[0].State = "asleep" },
		"are below zero":     func(s *job.Snapshot) { s.Nodes[0].Vnodes[0].Has.GPUs = -1 },
	} {
		snap := slurmCapture(f.now)
		spoil(&snap)
		_, err := f.Ingest(t.Context(), f.lab.ID, snap)
		if refusal, refused := errors.AsType[*errcode.Error](err); !refused || !strings.Contains(refusal.Error(), want) {
			t.Errorf("got %v, want a refusal with %q", err, want)
		}
	}
	same(t, false, f.View(f.lab).Collected())
}

func TestOneOddJobDoesNotKeepTheRestOut(t *testing.T) {
	f := open(t)
	const odd = "a\x00\xff'\"%"
	most := job.Allotment{Nodes: 1e8, Resources: job.Resources{CPUs: 1e8, GPUs: 1e8, Mem: 1000 * job.MaxSize}}
	for s, snap := range map[string]job.Snapshot{f.lab.ID: slurmCapture(f.now), f.cabeus.ID: pbsCapture(f.now)} {
		for _, state := range []job.State{job.Running, job.Queued} {
			huge := snap.Jobs[0]
			huge.ID, huge.State, huge.Tasks, huge.Asked, huge.Assigned, huge.Walltime = "99_[1-2]", state, 1e8, most, most, job.Some(job.MaxWalltime)
			snap.Jobs = append(snap.Jobs, huge, job.Live{ID: "98", State: state}, job.Live{
				ID: odd, Array: odd, State: state, Reason: odd, Name: strings.Repeat(odd, 1000), User: odd, Account: odd, Group: odd,
				Queue: odd, QoS: odd, Options: []string{odd}, Select: odd, Place: odd, ExecVnode: odd, NodeList: odd,
			})
		}
		snap.Nodes[0].Name, snap.Nodes[0].Queues = odd, []string{odd}
		if _, err := f.Ingest(t.Context(), s, snap); err != nil {
			t.Fatal(err)
		}
	}
	must(0, f.anotherServer().Refresh(t.Context()))
	must(f.Jobs(t.Context(), access.Viewer{}, f.cabeus, cluster.Filter{}))
	must(f.Committed(t.Context(), f.database.Pool, f.lab, "physics"))
}

func TestStorageStopsGrowingAfterAWeek(t *testing.T) {
	f := open(t)
	snap := slurmCapture(f.now)
	rowsAfter := func(days int) []int {
		for range days * 4 {
			f.now = f.now.Add(6 * time.Hour)
			for _, ago := range []time.Duration{time.Minute, 0} {
				snap.Taken = f.now.Add(-ago)
				f.ingest(f.lab, snap)
			}
		}
		return []int{f.rowsIn("snapshots"), f.rowsIn("live_jobs"), f.rowsIn("hourly_loads")}
	}
	// 16 entries and 2 arrays. Each of the week's 28 hours has the server, 4 models, 3 queues and 4 pairs of them.
	want := []int{1, 18, 28 * 12}
	same(t, want, rowsAfter(8))
	same(t, want, rowsAfter(2))
}
