package config_test

import (
	"strings"
	"testing"
	"time"

	"mvdan.cc/sh/v3/shell"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/config"
	"gpuportal/internal/scheduler/pbs/qmgr"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
	"gpuportal/internal/site/builtin"
	"gpuportal/internal/site/revise"
	"gpuportal/internal/site/sitefile"
)

func lab() *site.Site { return must(sitefile.Load("../../../examples/sites/slurm-lab.yaml")) }

func revised(t *testing.T, old *site.Site, change func(*site.Site)) config.Application {
	t.Helper()
	next := must(sitefile.Copy(old))
	change(next)
	revise.ConfirmChanged(old, next)
	a, valid := config.Commands(old, next)
	if !valid {
		t.Fatal(site.Validate(next))
	}
	return a
}

func unmade(a config.Application) map[site.Path]string {
	why := map[site.Path]string{}
	for _, u := range a.Unmade {
		for _, c := range u.Changes {
			why[c.Path] = u.Why
		}
	}
	return why
}

func TestAPBSRevisionIsQmgrCommandsForEachServer(t *testing.T) {
	a := revised(t, must(builtin.Load("cabeus")), func(s *site.Site) {
		normal := s.Queue("gpu_normal", "pbspl4")
		normal.Limits, normal.Default = site.Limits{MaxWalltime: 16 * time.Hour, MaxGPUsPerUser: 64, MaxMemPerNode: job.GiB}, true
		s.Queue("gpu_devel", "pbspl4").Limits.MaxJobsPerUser = 0
		s.Queue("np_gpu_wide", "pbspl4").Windows = nil
		s.Queues[len(s.Queues)-1] = site.Queue{Name: "course", Server: "pbs05a", Priority: 5, Projects: []string{"s1", "s2"}, Groups: []string{"staff", "class"}}
		s.Rates[0].Terms[0].Price = job.Whole(40)
	})
	same(t, []setting.Step{{Action: setting.Run, Lines: []string{
		`qmgr -c 'set queue gpu_normal resources_max.walltime = 16:00:00' pbspl4`,
		`qmgr -c 'unset queue gpu_normal resources_max.nodect' pbspl4`,
		`qmgr -c 'set queue gpu_normal max_run_res.ngpus += "[u:PBS_GENERIC=64]"' pbspl4`,
		`qmgr -c 'set queue gpu_devel max_queued -= "[u:PBS_GENERIC]"' pbspl4`,
		`qmgr -c 'set server default_queue = gpu_normal' pbspl4`,
		`qmgr -c 'create queue course queue_type = Execution' pbs05a`,
		`qmgr -c 'set queue course Priority = 5' pbs05a`,
		`qmgr -c 'set queue course acl_groups = "staff,class"' pbs05a`,
		`qmgr -c 'set queue course acl_group_enable = True' pbs05a`,
		`qmgr -c 'set queue course started = True' pbs05a`,
		`qmgr -c 'set queue course enabled = True' pbs05a`,
		`qmgr -c 'set queue gpu_wide enabled = False' pbs05a`,
	}}}, a.Steps)
	same(t, map[site.Path]string{
		"queues.gpu_normal@pbspl4.limits.max_memory_per_node": "PBS needs a hook to enforce these.",
		"queues.course@pbs05a.projects":                       "PBS needs a hook to enforce this. Its acl_groups checks which groups a user is in, not the group_list that a job names.",
		"queues.np_gpu_wide@pbspl4.windows":                   "No setting holds a weekly window. Start and stop the queue from cron.",
		"rates.mil_a100.terms.#1.price":                       "Only the portal uses these, so the scheduler needs no change.",
	}, unmade(a))
}

func TestASlurmRevisionIsOnlyTheKeysThatChange(t *testing.T) {
	a := revised(t, lab(), func(s *site.Site) {
		s.Queue("smt", "").Limits.MaxWalltime = 0
		gpu := s.Queue("gpu", "")
		gpu.Limits.MaxWalltime, gpu.Limits.MaxGPUs, gpu.Defaults.MemPerCPU = 36*time.Hour, 8, 0
		s.Rate("prorata", "").Terms[0] = site.Term{Resource: site.GPU, Price: job.Whole(10), Per: 4}
		s.Rate("smt", "").RoundUpShares = true
		s.QoSNamed("short").Limits = site.Limits{MaxWalltime: 30 * time.Minute, MaxNodes: 1, MaxGPUs: 2}
		s.Model("l4").Weight, s.Model("a100").Nodes, s.Rules.RequireExclusive = 30, 5, true
	})
	same(t, []setting.Step{
		{Action: setting.Run, Lines: []string{"sacctmgr -i add qos part_gpu"}},
		{Action: setting.SetKeys, Lines: []string{
			"NodeName=l4-[1-4] Weight=30",
			"PartitionName=smt MaxTime=UNLIMITED",
			"PartitionName=gpu Nodes=<a100>,l4-[1-4] MaxTime=1-12:00:00 QOS=part_gpu",
			`PartitionName=prorata TRESBillingWeights="GRES/gpu=2.5"`,
		}},
		{Action: setting.RemoveKeys, Lines: []string{"PartitionName=gpu DefMemPerCPU"}},
		{Action: setting.Run, Lines: []string{
			"scontrol reconfigure",
			"sacctmgr -i modify qos short set MaxWall=00:30:00 MaxTRESPerJob=node=1,gres/gpu=2 MaxJobsPerUser=-1",
			"sacctmgr -i modify qos part_gpu set MaxTRESPerJob=gres/gpu=8",
		}},
	}, a.Steps)
	same(t, map[site.Path]string{
		"models.a100.nodes":       "Add or remove the nodes on their NodeName lines.",
		"rules.require_exclusive": "Slurm needs a job_submit plugin to enforce these.",
	}, unmade(a))
	mentions(t, a.Remarks, "No TRESBillingWeights can follow the rates of smt", "in place of its name")
}

func TestAnUnchangedSiteNeedsNothingAndAnInvalidOneGetsNothing(t *testing.T) {
	for _, id := range []string{"cabeus", "imperial", "cirrus", "sciencecluster", "aws-pcs"} {
		a := revised(t, must(builtin.Load(id)), func(*site.Site) {})
		same(t, 0, len(a.Steps)+len(a.Remarks)+len(a.Unmade))
	}
	s := must(builtin.Load("imperial"))
	s.Queues[0].Name = "a; delete queue b"
	a, valid := config.Commands(nil, s)
	same(t, false, valid || len(a.Steps) > 0)
}

func TestAWholeSlurmConfReadsBackAsItsSite(t *testing.T) {
	want := lab()
	a, _ := config.Commands(nil, want)
	same(t, setting.AddLines, a.Steps[1].Action)
	got := made(t, file{"slurm.conf", strings.Join(a.Steps[1].Lines, "\n")}).Site
	same(t, want.Models, got.Models)
	same(t, want.Queues, got.Queues)
	same(t, want.Rates, got.Rates)
	same(t, false, got.Charging.GPUsNotRecorded)
}

func TestWholeQmgrCommandsReadBackAsTheirQueues(t *testing.T) {
	s := must(builtin.Load("cabeus"))
	a, _ := config.Commands(nil, s)
	directives := map[string]string{}
	for _, line := range a.Steps[0].Lines {
		words := must(shell.Fields(line, nil))
		directives[words[3]] += words[2] + "\n"
	}
	for _, q := range s.Queues {
		var got site.Queue
		for _, e := range must(qmgr.Limits(directives[q.Server])).Queues {
			if e.Name == q.Name {
				got = e.Queue()
			}
		}
		// The site limits hosts, for which PBS has only a limit on chunks.
		l := q.Limits
		l.MinChunks, l.MaxChunks, l.MinNodes, l.MaxNodes = l.MinNodes, l.MaxNodes, 0, 0
		same(t, site.Queue{Name: q.Name, Priority: q.Priority, Limits: l}, got)
	}
	mentions(t, []string{directives["pbs05a"]}, "create resource ngpus type=long,flag=nh", "set server default_chunk.mem = 32gb")
}

func TestARenamedModelIsNotDefinedAgain(t *testing.T) {
	next := lab()
	revise.KeepStatuses(next, func() {
		revise.Follow(next.Mentions(site.ToModel), next.Models[0].Name, "renamed")
		next.Models[0].Name = "renamed"
	})
	a, valid := config.Commands(lab(), next)
	if !valid || len(a.Steps)+len(a.Unmade) > 0 {
		t.Errorf("the scheduler is told %+v", a)
	}
}
