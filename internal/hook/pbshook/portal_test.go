package pbshook_test

import (
	"bytes"
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/catalog"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/sitefile"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
)

// In these tests s1001 has 613.06 SBU left, s2002 has no award, and an hour of one A100 costs 9.465.
const (
	qsub   = "qsub -q gpu_normal -W group_list=s1001 "
	anHour = "-l select=1:model=mil_a100 -l walltime=1:00:00"
)

func refusing(t *testing.T, exempt ...string) (*spendtest.Portal, *pbsServer) {
	p := spendtest.Start(t).Fill()
	p.SetAwards(spendtest.Site, site.Awards{Refuse: site.RefuseUncovered, ExemptQueues: exempt})
	return p, install(t, p.URL, spendtest.Site, p.HookToken(spendtest.Site))
}

func TestQsubIsPricedOrRefusedWithTheReasonAndALink(t *testing.T) {
	t.Parallel()
	p, pbs := refusing(t)
	pbs.run(qsub+"-l select=2:ngpus=4:model=mil_a100 -l walltime=10:00:00", request{}).
		expectRefusal(t, "613.06 SBU available", "757.2", p.URL+"/sites/cabeus/build?")
	pbs.run(qsub+anHour+" -J 1-65", request{}).expectRefusal(t, "615.225")
	pbs.run("qsub -q gpu_normal -W group_list=s2002 "+anHour, request{User: "cat"}).expectRefusal(t, "not one of your projects", p.URL+link.Projects)
	pbs.run(qsub+anHour, request{User: "bob"}).expectRefusal(t, "not one of your projects")

	pbs.run(qsub+anHour, request{}).expect(t, "9.465 SBU in gpu_normal")
	pbs.run(qsub+anHour+" -J 1-10:2%3", request{}).expect(t, "47.325 SBU in gpu_normal")
	pbs.run(qsub+anHour+" -l min_walltime=60", request{}).expectUnchecked(t, "cannot vouch")
}

func TestABurstStopsWhereTheBalanceEnds(t *testing.T) {
	t.Parallel()
	_, pbs := refusing(t)
	const tenHours = qsub + "-l select=1:model=mil_a100 -l walltime=10:00:00"
	for range 6 {
		pbs.run(tenHours, request{}).expect(t, "94.65 SBU in gpu_normal")
	}
	pbs.run(tenHours, request{}).expectRefusal(t, "45.16 SBU available")
}

func TestQalterAndQmoveAreJudgedAsQsubIs(t *testing.T) {
	t.Parallel()
	_, pbs := refusing(t, "gpu_devel")
	const sixteenGPUs = "qalter -l select=4:ngpus=4:model=mil_a100"
	pbs.run(sixteenGPUs+",walltime=8:00:00", request{Job: held}).expectRefusal(t, "may add 1,192.59")
	pbs.run(sixteenGPUs, request{Job: held}).expect(t, "302.88 SBU in gpu_normal")
	pbs.run("qalter -W group_list=s2002", request{Job: held}).expectRefusal(t, "not one of your projects")

	exempt := strings.NewReplacer("queue=gpu_normal", "queue=gpu_devel", "ann@", "dan@", "s1001", "s2002").Replace(held)
	pbs.run("qalter -l walltime=1:00:00", request{Job: exempt, User: "dan"}).expect(t, "9.465 SBU in gpu_devel")
	pbs.run("qmove gpu_normal", request{Job: exempt, User: "dan"}).expectRefusal(t, "s2002")
}

func TestAJobIsPricedOnTheServerThatItReached(t *testing.T) {
	t.Parallel()
	_, pbs := refusing(t)
	for server, want := range map[string]string{"pbspl4": "9.465", "pbs05a": "18.34", "pbs05a.example.org": "18.34"} {
		pbs.run(qsub+"-l select=1:ngpus=1 -l walltime=1:00:00", request{Server: server}).expect(t, want+" SBU in gpu_normal")
	}
}

func TestAChangeCountsAgainstFundsWhateverRoutingAndOtherHooksGaveTheJob(t *testing.T) {
	t.Parallel()
	p := spendtest.Start(t)
	s := spendtest.Must(sitefile.Load("../../../examples/sites/gadi.yaml"))
	s.Awards, s.Rules.RequiredOptions = site.Awards{Refuse: site.RefuseUncovered}, []string{"name"}
	spendtest.Must(p.Catalog.Publish(t.Context(), catalog.Publication{Site: s, By: "test", Reason: "test"}))
	project := p.AddProject(s.ID, "a1", allocation.Newcomer{User: "ann", Role: access.PI})
	p.Post(project, p.AddPeriod(project, "2027-01-01", "2027-03-31"), allocation.Grant, "100", s.Unit)
	pbs := install(t, p.URL, s.ID, p.HookToken(s.ID))

	// No user there may write a select statement, and the site knows no such resource. A core costs 2 SU an hour.
	const rewritten = `id=7.gadi Job_Owner=ann@gadi project=a1 queue=normal job_state=H schedselect=1:ncpus=4:mem=4gb
		l.select=1:ncpus=4:mem=4gb l.ncpus=4 l.mem=4gb l.nodect=1 l.place=free l.walltime=01:00:00 l.set_by_a_hook=1`
	pbs.run("qalter -l walltime=11:00:00", request{Job: rewritten}).expect(t, "88 SU in normal")
	pbs.run("qsub -P a1 -q normal -l ncpus=4,mem=4gb,walltime=3:00:00", request{}).expectRefusal(t, "20 SU available")
}

func TestTheRecordedPriceIsTheEstimateOfEveryJobThatOpenPBSRan(t *testing.T) {
	t.Parallel()
	p := spendtest.Start(t)
	amountAndUnit := regexp.MustCompile(`^\S+ \S+`)
	servers, compared := map[string]*pbsServer{}, 0
	for line := range bytes.Lines(spendtest.Must(os.ReadFile("../../scheduler/pbs/testdata/placement.jsonl"))) {
		var c struct {
			ID, Site  string
			Args      []string
			Scheduler struct{ Outcome string }
		}
		spendtest.Must(0, json.Unmarshal(line, &c))
		s, _ := p.Catalog.Site(c.Site, p.Now())
		e := estimate.Source(s, job.Source{Args: c.Args}, p.Now())
		if c.Scheduler.Outcome != "runs" || e.Cost == nil {
			continue
		}
		if servers[c.Site] == nil {
			servers[c.Site] = install(t, p.URL, c.Site, p.HookToken(c.Site))
		}
		o := servers[c.Site].run("", request{Command: slices.Concat([]string{"qsub"}, c.Args)})
		want := e.Cost.Max.String() + " " + e.Cost.Unit
		if e.Has(job.CodeUncertain) {
			want = ""
		}
		if got := amountAndUnit.FindString(o.Price); got != want {
			t.Errorf("%s: got %+v, want the price %q", c.ID, o, want)
		}
		compared++
	}
	if compared < 250 {
		t.Errorf("only %d jobs were compared", compared)
	}
}
