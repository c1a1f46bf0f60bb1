package cluster_test

import (
	"strings"
	"testing"
	"time"

	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
)

// A later start is the next multiple of five minutes after the room comes free.
type startCase struct {
	arrange               func(scene)
	options, want, reason string
}

func (c startCase) check(t *testing.T, sc scene) {
	c.arrange(sc)
	v, sub := sc.view(), sc.submission(c.options)
	st := v.Start(sub)
	same(t, c.want, answer(st))
	same(t, st.When == cluster.StartsNow, v.StartsNow(sub))
	if !strings.Contains(st.Reason, c.reason) || c.reason == "" && st.Reason != "" {
		t.Errorf("the reason is %q, want %q", st.Reason, c.reason)
	}
}

func TestWhenAJobWouldStartUnderSlurm(t *testing.T) {
	const one, four, eight = "-p gpu -t 4:00:00 --gres=gpu:a100:1", "-p gpu -t 4:00:00 --gres=gpu:a100:4", "-p gpu -t 4:00:00 -N 2 --gres=gpu:a100:4"
	full := func(sc scene) { sc.run(1, 4, 0); sc.run(3, 4, 1) }
	keptFromTwo := func(sc scene) { sc.run(2, 4, 0); sc.plan(2, "node[0-1]", "-N 2 --gres=gpu:a100:4") }
	mine := func(l *job.Live, qos string) *job.Live { l.User, l.QoS = "member", qos; return l }
	for name, c := range map[string]startCase{
		"any GPU is the lightest node's":       {func(scene) {}, "-p gpu -t 60 --gres=gpu:1", "now on node2", ""},
		"or a heavier one's once that is gone": {func(sc scene) { sc.run(1, 1, 2) }, "-p gpu -t 60 --gres=gpu:1", "now on node0", ""},
		"an array starts with its first task":  {func(scene) {}, one + " --array=1-50", "now on node0", "first task"},
		"a GPU beside other jobs":              {func(sc scene) { sc.run(1, 4, 0); sc.run(1, 3, 1) }, one, "now on node1", ""},
		"GPUs that are spread over nodes":      {func(sc scene) { sc.run(1, 2, 0, 1) }, "-p gpu -t 60 --gpus=a100:4", "now on node0,node1", ""},
		"light nodes with scraps are passed over, since each node needs a GPU": {
			func(sc scene) { sc.Nodes[2].Vnodes[0].Assigned.CPUs = sc.Nodes[2].Vnodes[0].Has.CPUs - 4 }, "-p gpu -t 60 --gpus=1 -n 6 -c 2", "now on node0", "",
		},
		"the first job to end makes room":     {full, four, "by 21:05", "Too little is free"},
		"a wide job waits for the last":       {full, eight, "by 23:05", "Too little is free"},
		"an exclusive job needs an idle node": {func(sc scene) { sc.run(2, 1, 0, 1) }, one + " --exclusive", "by 22:05", "Too little is free"},
		"a job of several nodes frees its part of each": {
			func(sc scene) { sc.run(1, 3, 0, 1); sc.run(9, 1, 0); sc.run(9, 1, 1) }, "-p gpu -t 60 --gres=gpu:a100:3", "by 21:05", "Too little is free",
		},
		"a job without a time limit never makes room": {
			func(sc scene) { sc.run(1, 4, 0, 1).Walltime = job.Optional[time.Duration]{} }, one, "unknown", "no end in sight",
		},
		"nor does a node that is down": {func(sc scene) { sc.Nodes[0].Vnodes[0].Down = true }, eight, "unknown", "down"},

		"an idle node is kept for a planned job": {keptFromTwo, one, "by 00:05", "planned start, on Mon 1 Mar 22:00 UTC"},
		"but a short job backfills":              {keptFromTwo, "-p gpu -t 110 --gres=gpu:a100:1", "now on node1", ""},
		"a higher tier is not bound by the plan": {
			func(sc scene) { keptFromTwo(sc); sc.Jobs[1].Queue = "smt"; sc.site.Queue("gpu", "").PriorityTier = 2 }, one, "now on node1", "",
		},
		"a plan without nodes may be for any": {
			func(sc scene) { keptFromTwo(sc); sc.Jobs[1].PlannedNodes = "" }, one, "unknown", "behind 1 waiting job",
		},
		"a job without a plan keeps no node": {func(sc scene) { sc.run(2, 4, 0); sc.wait("-N 2 --gres=gpu:a100:4") }, one, "now on node1", ""},
		"unless it is first in line, and so about to get one": {
			func(sc scene) { sc.run(2, 4, 0); sc.wait("-N 2 --gres=gpu:a100:4").Reason = "Resources" }, one, "unknown", "behind 1 waiting job",
		},
		"or backfill does not get to the end of the line": {
			func(sc scene) { sc.run(2, 4, 0); sc.wait("-N 2 --gres=gpu:a100:4"); sc.BackfillFull = true }, one, "unknown", "behind 1 waiting job",
		},
		"a job without a plan leaves a later start open": {func(sc scene) { full(sc); sc.wait("--gres=gpu:a100:4").Tasks = 53 }, one, "unknown", "behind 53 waiting jobs"},
		"unless it wants other nodes":                    {func(sc scene) { full(sc); sc.run(1, 1, 2); sc.wait("--gres=gpu:l4:1") }, one, "by 21:05", "Too little"},
		"or waits for something else":                    {func(sc scene) { full(sc); sc.wait("--gres=gpu:a100:4").Reason = "QOSMaxGRESPerUser" }, one, "by 21:05", "Too little"},
		"a job just submitted takes its room first": {
			func(sc scene) { sc.run(3, 4, 0); sc.wait("--gres=gpu:a100:4") }, one, "by 22:05", "Waiting jobs will take the room",
		},
		"without backfill nothing passes a waiting job": {
			func(sc scene) { keptFromTwo(sc); sc.NoBackfill = true }, "-p gpu -t 10 --gres=gpu:a100:1", "unknown", "strictly in turn",
		},

		"a job that would meet the maintenance waits it out": {func(sc scene) { sc.maintain(3, 5, "node[0-2]") }, one, "by 01:05", "until the maintenance"},
		"or goes to a node that is spared":                   {func(sc scene) { sc.maintain(3, 5, "node0") }, one, "now on node1", ""},
		"a gap too short for it is passed over":              {func(sc scene) { full(sc); sc.maintain(4, 6, "node[0-2]") }, one, "by 02:05", "Too little"},
		"reserved nodes come back at the end": {
			func(sc scene) { sc.maintain(-1, 2, "node[0-1]"); sc.Nodes[0].Vnodes[0].Exclusive = true }, eight, "by 22:05", "Too little",
		},
		"reservations that were not listed are owned up to": {func(sc scene) { sc.ListsReservations = false }, one, "now on node0", "not listed"},

		"the user's own limit holds it until a job of theirs ends": {
			func(sc scene) { mine(sc.run(0.5, 1, 0), "short"); mine(sc.run(0.25, 1, 0), "short") }, "-p gpu -t 30 -q short --gres=gpu:1", "by 20:20", "2 running jobs per user",
		},
		"their waiting job would come first": {
			func(sc scene) {
				mine(sc.run(0.5, 1, 0), "short")
				mine(sc.run(0.5, 1, 0), "short")
				mine(sc.wait("--gres=gpu:1"), "short").Reason = "QOSMaxJobsPerUserLimit"
			}, "-p gpu -t 30 -q short --gres=gpu:1", "unknown", "2 running jobs per user",
		},
		"a limit that only the scheduler knows of": {
			func(sc scene) { mine(sc.wait("--gres=gpu:1"), "normal").Reason = "AssocGrpGRES" }, one, "unknown", "a limit that the portal does not know",
		},
		"a second partition of the list has room": {
			func(sc scene) {
				sc.Nodes = snapshotOf(sc.site, "smt:c l4:.", monday).Nodes
				sc.site.Rules.LimitsShapeJobs = true
			}, "-p smt,gpu -t 60", "now on node1", "",
		},
	} {
		t.Run(name, func(t *testing.T) { c.check(t, slurmScene()) })
	}
}

func TestWhenAJobWouldStartUnderPBS(t *testing.T) {
	asking := func(chunks string) string {
		return "-q gpu_normal@pbspl4 -l walltime=4:00:00 -l select=" + chunks + ":ncpus=2:mem=1gb:model=mil_a100"
	}
	const twoVnodes = "(node1[0]:ncpus=16:ngpus=1)+(node1[1]:ncpus=16:ngpus=1)"
	planned := func(sc scene) { sc.run(9, 4, 0); sc.plan(1, twoVnodes, "2:ngpus=1:model=mil_a100") }
	for name, c := range map[string]startCase{
		"the first host that fits":             {func(sc scene) { sc.run(1, 3, 0) }, asking("1:ngpus=2"), "now on node1", ""},
		"a plan keeps only its own vnodes":     {planned, asking("1:ngpus=2"), "now on node1", ""},
		"and a larger job waits until it ends": {planned, asking("1:ngpus=3"), "by 23:05", "planned start"},
		"an exclusive job's vnodes come back when it ends": {
			func(sc scene) { sc.run(9, 4, 0); sc.run(2, 1, 1); sc.Nodes[1].Vnodes[0].Exclusive = true }, asking("1:ngpus=4"), "by 22:05", "Too little",
		},
		"a hold that no job accounts for does not": {
			func(sc scene) { sc.Nodes[0].Vnodes[0].Exclusive = true }, asking("2:ngpus=4"), "unknown", "no end in sight",
		},
		"maintenance takes whole hosts": {
			func(sc scene) {
				sc.run(9, 4, 0)
				sc.Reservations = []job.Reservation{{Start: after(1), End: after(2), Maintenance: true, ExecVnode: twoVnodes}}
			}, asking("1:ngpus=1"), "by 22:05", "until the maintenance",
		},
	} {
		t.Run(name, func(t *testing.T) { c.check(t, pbsScene()) })
	}
}

func TestAQueueWithAWindowStartsAJobWhenItOpens(t *testing.T) {
	sc := pbsScene()
	sc.Nodes = snapshotOf(sc.site, strings.Repeat("mil_a100:.... ", 24), monday).Nodes
	opening := sc.site.Openings(sc.site.Queue("np_gpu_wide", "pbspl4"), monday)[0]
	st := sc.view().Start(sc.submission("-q np_gpu_wide -l walltime=1:00:00 -l select=24:ngpus=1:model=mil_a100 -l place=scatter"))
	if st.When != cluster.StartsBy || !st.By.Equal(opening.Opens.Add(5*time.Minute)) || st.Landing == nil {
		t.Errorf("got %+v, want room, and a start just after %s", st, opening.Opens)
	}
}

func TestAStartIsUnknownWhereSomethingElseDecidesIt(t *testing.T) {
	sc := slurmScene()
	sub := sc.submission("-p gpu -t 60 --gres=gpu:1")
	held := sub
	held.Options = [][]string{{"--output=log"}, {"--dependency=afterok:7"}}
	same(t, "It depends on --dependency, which the portal does not follow.", sc.view().Start(held).Reason)

	for reason, change := range map[string]func(*cluster.Feed){
		"The view of the queues is out of date.": func(f *cluster.Feed) { f.Fresh = false },
		"The jobs were not listed.":              func(f *cluster.Feed) { f.NodesOnly = true },
	} {
		v := sc.view()
		change(&v.Feeds[0])
		st := v.Start(sub)
		same(t, []string{"unknown", reason}, []string{answer(st), st.Reason})
	}
}

func TestANodeWithSeveralTypesOfGPUGivesThoseThatAreFree(t *testing.T) {
	sc := slurmScene()
	sc.site.Model("a100").GPUs = []job.GPUCount{{Type: "a100", Count: 2}, {Type: "l4", Count: 2}}
	sc.Nodes = sc.Nodes[:1]
	sc.run(1, 2, 0)
	start := func(gres string) cluster.Start {
		return sc.view().Start(sc.submission("-p gpu -t 60 -c 2 --mem=4G -C nvlink --gres=" + gres))
	}
	// Where the listing does not say, either type may be the one that is taken.
	same(t, "by 21:05", answer(start("gpu:l4:1")))

	sc.Nodes[0].Vnodes[0].FreeGPUs = []job.GPUCount{{Type: "a100"}, {Type: "l4", Count: 2}}
	same(t, []string{"now on node0", "by 21:05"}, []string{answer(start("gpu:l4:2")), answer(start("gpu:a100:1"))})
	// 2 CPUs, 4 GB at 0.25 and an L4 at 10, where the empty cluster would give an A100 at 40.
	same(t, "13", start("gpu:1").Landing.Cost.Total.String())
}
