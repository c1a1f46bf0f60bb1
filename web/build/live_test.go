package build_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
	"gpuportal/web/api"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
)

// running is a job of cat's in s1001 that began an hour ago, and may cost 18.93 SBU: one A100 for two hours.
func running(p *spendtest.Portal, id int, queue string) job.Live {
	one := job.Allotment{Nodes: 1, Resources: job.Resources{CPUs: 4, GPUs: 1}}
	return job.Live{
		ID: fmt.Sprint(id), State: job.Running, User: "cat", Group: "s1001", Queue: queue, Walltime: job.Some(2 * time.Hour),
		Submitted: p.Now().Add(-90 * time.Minute), Start: p.Now().Add(-time.Hour), Asked: one, Assigned: one, ExecVnode: "(cab01[0]:ncpus=4:ngpus=1)",
	}
}

// report has the collector list the jobs, and one A100 node with three GPUs free.
func report(t *testing.T, p *spendtest.Portal, jobs ...job.Live) {
	a100 := job.Node{Name: "cab01", Vnodes: make([]job.VnodeState, 4)}
	for i := range a100.Vnodes {
		a100.Vnodes[i].Has = job.Resources{CPUs: 16, GPUs: 1, Mem: 128 * job.GiB}
	}
	a100.Vnodes[0].Assigned = job.Resources{CPUs: 4, GPUs: 1}
	for _, snap := range []job.Snapshot{{Server: "pbspl4", Nodes: []job.Node{a100}, Jobs: jobs}, {Server: "pbs05a", Nodes: []job.Node{{Name: "cgh01"}}}} {
		snap.Taken, snap.Interval = p.Now(), time.Minute
		spendtest.Must(p.Cluster.Ingest(t.Context(), spendtest.Site, snap))
	}
}

func finish(t *testing.T, p *spendtest.Portal, l job.Live, after time.Duration) {
	spendtest.Must(p.Cluster.AddRuns(t.Context(), usage.Import{Site: spendtest.Site}, "pbspl4", []job.Run{l.RunFor("", after)}, ""))
}

func balancesReader(p *spendtest.Portal) func() api.ProjectBalances {
	client := p.As(nil)
	client.Header.Set("Authorization", "Bearer "+p.Token(nil, account.ReadBalances))
	return func() api.ProjectBalances {
		var answer api.Balances
		spendtest.Must(0, json.Unmarshal([]byte(client.Get("/api/v1/balances?project=s1001").Body), &answer))
		return answer.Projects[0]
	}
}

func TestEveryBalanceShowsWhatIsCommittedWhileThatIsKnown(t *testing.T) {
	p := spendtest.Start(t).Fill()
	member, admin, balances := p.Login("cat"), p.As(p.SiteAdmin("admin", spendtest.Site)), balancesReader(p)
	endless := running(p, 102, "gpu_normal")
	endless.Walltime.Set = false
	report(t, p, running(p, 101, "gpu_normal"), endless)

	// 613.06 is left, and the builder's job costs 9.465.
	const caveat = "leaves out 1 job with no price or no time limit"
	member.Get(cabeus).Want(http.StatusOK, "594.13 SBU available", "584.665 SBU would remain after this job and the 18.93 committed", caveat)
	member.Get(link.Project(p.Project.ID)).Want(http.StatusOK, "Committed18.93 SBU", "594.13 SBU", caveat)
	member.Get(link.Projects).Want(http.StatusOK, "18.93 is committed to running and waiting jobs, so 594.13 is available", caveat)
	admin.Get(link.AdminProjects).Want(http.StatusOK, "18.93not certain")
	if got := balances(); got.Balances[0].Committed.String() != "18.93" || got.Balances[0].Available.String() != "594.13" || got.Caveat == "" {
		t.Errorf("the API gives %+v", got)
	}

	p.Advance(4 * time.Minute)
	member.Get(cabeus).Want(http.StatusOK, "603.595 SBU would remain after this job, not counting any that are running")
	member.Get(link.Project(p.Project.ID)).Want(http.StatusOK, "Unknown", "Available, at most")
	admin.Get(link.AdminProjects).Want(http.StatusOK, "613.06unknown")
	if got := balances(); got.Balances[0].Committed != nil || got.Caveat != "" {
		t.Errorf("from a stale snapshot the API gives %+v", got)
	}
}

func TestAJobThatEndsWhileABalanceIsReadIsCountedOnce(t *testing.T) {
	p := spendtest.Start(t).Fill()
	balances := balancesReader(p)
	var jobs []job.Live
	for id := 100; id < 130; id++ {
		l := running(p, id, "gpu_normal")
		l.Walltime = job.Some(time.Hour)
		jobs = append(jobs, l)
	}
	report(t, p, jobs...)
	var collector sync.WaitGroup
	defer collector.Wait()
	collector.Go(func() {
		for _, l := range jobs {
			finish(t, p, l, time.Hour)
		}
	})
	// Each uses all its time, so 613.06 − 30 × 9.465 is available throughout.
	for committed := true; committed; {
		b := balances().Balances[0]
		if b.Available.String() != "329.11" {
			t.Fatalf("%s is spent and %s committed", b.Spent, b.Committed)
		}
		committed = !b.Committed.IsZero()
	}
}
