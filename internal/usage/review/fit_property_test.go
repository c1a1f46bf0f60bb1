package review_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/builder"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
	"gpuportal/internal/usage/review"
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func randomArgs(s *site.Site, random *rand.Rand) string {
	hardware, destination := pick(random, builder.Choices(s)...), pick(random, s.Destinations()...)
	limit, gpus := pick(random, "3:00:00", "12:00:00", "24:00:00"), pick(random, 1, 2, 4, 4)
	if s.Scheduler == site.PBS {
		chunk := func() string {
			labels := job.Each(hardware.Labels, func(l job.Label) string { return ":" + l.Name + "=" + l.Value })
			return fmt.Sprintf("%d:ngpus=%d%s%s%s", pick(random, 1, 1, 2, 4), pick(random, gpus, gpus, 1), strings.Join(labels, ""),
				pick(random, "", ":ncpus=16", ":ncpus=32:mpiprocs=4:ompthreads=8", ":ncpus=8:mpiprocs=8"), pick(random, "", ":mem=24gb", ":mem=150gb"))
		}
		return fmt.Sprintf("%s -l walltime=%s -l select=%s -l place=%s", pick(random, "", "-q "+destination.Queue.Name), limit,
			pick(random, chunk(), chunk(), chunk()+"+"+chunk()), pick(random, "free", "scatter", "scatter:excl", "scatter:exclhost"))
	}
	args := fmt.Sprintf("--time=%s --partition=%s --nodes=%d %s%d %s", limit, destination.Queue.Name, pick(random, 1, 1, 2, 3),
		strings.Replace(pick(random, "--gres=gpu:T:", "--gpus-per-node=T:", "--gpus=T:"), "T:", strings.TrimPrefix(hardware.GPUType+":", ":"), 1),
		gpus, pick(random, "", "", "--exclusive"))
	if destination.QoS != nil {
		args += " --qos=" + destination.QoS.Name
	}
	if s.Rules.Forbids("mem") {
		return args
	}
	return args + pick(random, "", " --cpus-per-task=16", " --cpus-per-gpu=4", " --ntasks-per-node=4 --cpus-per-task=3") +
		pick(random, "", " --mem=48G", " --mem-per-cpu=2G", " --mem-per-gpu=16G")
}

// truth is what a run really did, and what its record shows of that.
type truth struct {
	usage.Run
	cores, gb float64
	// maybeBusy counts the GPUs that are not known to have sat idle, and busyNodes the nodes that have one.
	maybeBusy, busyNodes                    int
	ranOut, sound, hasCPU, hasMem, hasMeans bool
	// nearTime and nearMemory are for a run that completed at a limit.
	nearTime, nearMemory bool
}

func randomRun(e *estimate.Estimate, args string, random *rand.Rand) truth {
	given := e.Placement.Totals()
	r := truth{
		cores: float64(given.Assigned.CPUs) * pick(random, 0.02, 0.1, 0.9), gb: float64(given.Memory()) / float64(job.GiB) * pick(random, 0.02, 0.2, 0.7),
		sound: true, hasCPU: random.IntN(4) > 0, hasMem: random.IntN(4) > 0, hasMeans: random.IntN(4) > 0,
	}
	changes := []change{took(time.Duration(20+random.IntN(150)) * time.Minute)}
	switch random.IntN(20) {
	case 0:
		r.ranOut = true
		changes = append(changes, pick(random, ended(job.TimedOut, 0), ended(job.OutOfMemory, 0), ended(job.Failed, 265), ended(job.Requeued, -27),
			all(took(e.Walltime.Value), ended(job.Failed, 1))))
	case 4:
		r.nearTime = true
		changes = append(changes, took(e.Walltime.Value))
	case 1:
		r.nearMemory, r.gb = true, float64(given.Memory())/float64(job.GiB)*pick(random, 1, 1.8)
		changes = append(changes, memory(r.gb))
	case 2, 3:
		r.sound = false
		changes = append(changes, pick(random, ended(job.Failed, 1), ended(job.Cancelled, 271), ended(job.NodeFailure, 0), took(3*time.Minute)))
	}
	if r.hasCPU {
		changes = append(changes, cores(r.cores))
	}
	if r.hasMem {
		changes = append(changes, memory(r.gb))
	} else {
		changes = append(changes, pick(random, all(), figures("max.mem=1048576"), figures("floor.mem=1048576")))
	}
	seen, nodes := pick(random, 100, 100, 100, 40), [][]float64(nil)
	onlyOnFirstNode := random.IntN(2) == 0
	for _, group := range e.Placement.Groups {
		for range group.Count {
			node := make([]float64, group.Node().Assigned.GPUs)
			for i := range node {
				if nodes == nil || !onlyOnFirstNode {
					node[i] = pick(random, 0, 0, 0, 0, 0, 0.1, 80, -1)
				}
				if node[i] != 0 || seen < 100 {
					r.maybeBusy++
				}
			}
			if slices.ContainsFunc(node, func(mean float64) bool { return mean != 0 || seen < 100 }) {
				r.busyNodes++
			}
			nodes = append(nodes, node)
		}
	}
	if r.hasMeans {
		changes = append(changes, gpus(seen, nodes...))
	} else {
		changes = append(changes, figures("max.gres/gpuutil=0"))
	}
	r.Run = all(changes...).of(ran(e, args))
	r.hasMeans = r.GPUTime.Measured > 0
	return r
}

func ranks(r job.Request) int {
	return r.Slurm.MinNodes*max(1, r.Slurm.TasksPerNode) + job.Sum(r.PBS.Chunks, func(c job.Chunk) int { return c.Count * c.MPIProcs.Or(1) })
}

func parts(r job.Request) int {
	return r.Slurm.MinNodes + job.Sum(r.PBS.Chunks, func(c job.Chunk) int { return c.Count })
}

// broken names the rules that a fitted request breaks. The first of the runs is the one that it was offered for.
func broken(before, after *estimate.Estimate, changes []review.Change, runs []truth) (rules []string) {
	never := func(rule string, happens bool) {
		if happens {
			rules = append(rules, rule)
		}
	}
	had, has := before.Placement.Totals(), after.Placement.Totals()
	fewerGPUs, fewerCores, lessMemory := has.Asked.GPUs < had.Asked.GPUs, has.Assigned.CPUs < had.Assigned.CPUs, has.Memory() < had.Memory()
	never("refused or uncertain", !after.OK() || after.Has(job.CodeUncertain))
	never("dearer", after.Cost.Max.Cmp(before.Cost.Max) > 0 || after.Cost.PerHour().Cmp(before.Cost.PerHour()) > 0)
	never("in another queue", after.Destination != before.Destination)
	never("on other hardware", !slices.Equal(after.Models(), before.Models()) && (has.Assigned.GPUs > 0 || after.Walltime != before.Walltime))
	never("on a GPU node with no GPU", has.Assigned.GPUs == 0 && after.Site.Model(after.Models()[0]).Node().GPUs > 0)
	never("larger", !has.Assigned.Within(had.Assigned) || after.Walltime.Value > before.Walltime.Value)
	fewerParts := parts(after.Request) < parts(before.Request)
	saysRanksGo := slices.ContainsFunc(changes, func(c review.Change) bool { return strings.Contains(c.Evidence, "ranks go with") })
	never("other ranks than it says", saysRanksGo != (ranks(after.Request) < ranks(before.Request)) || ranks(after.Request) > ranks(before.Request))
	never("fewer nodes and no fewer GPUs", (fewerParts || saysRanksGo) && !fewerGPUs)
	never("on no evidence", !runs[0].sound || fewerGPUs && !runs[0].hasMeans || fewerCores && !runs[0].hasCPU || lessMemory && !runs[0].hasMem)
	for _, r := range runs {
		never("after a run ran out", r.ranOut)
		never("slower, with no time to spare", r.nearTime && (fewerCores || after.Walltime != before.Walltime || !slices.Equal(after.Models(), before.Models())))
		never("with no memory to spare", r.nearMemory && lessMemory)
		never("too short", after.Walltime != before.Walltime && after.Walltime.Value < r.Facts.Duration()*3/2)
		never("too few GPUs", fewerGPUs && r.hasMeans && has.Assigned.GPUs < r.maybeBusy)
		never("without a node that worked", fewerParts && r.hasMeans && parts(after.Request) < r.busyNodes)
		never("without an unmeasured node", fewerParts && !r.hasMeans && r.Facts.Duration() >= 10*time.Minute)
		never("too few cores", fewerCores && r.hasCPU && float64(has.Assigned.CPUs) < 2*r.cores-0.001)
		never("too little memory", lessMemory && r.hasMem && float64(has.Memory())/float64(job.GiB) < 1.25*r.gb-0.001)
	}
	return rules
}

func TestAFittedRequestNeverTakesWhatRunsMayNeed(t *testing.T) {
	for id, s := range sites() {
		t.Run(id, func(t *testing.T) {
			random, cuts := rand.New(rand.NewPCG(17, 1)), map[review.ChangeKind]int{}
			for range 800 {
				args := randomArgs(s, random)
				e := estimated(id, args)
				if !e.OK() || e.Cost == nil {
					continue
				}
				runs := []truth{randomRun(e, args, random), randomRun(e, args, random), randomRun(e, args, random)}[:1+random.IntN(3)]
				fitted := review.FindOffer(s, &runs[0].Run, start, job.Each(runs[1:], func(r truth) usage.Run { return r.Run })...).Fitted
				if fitted == nil {
					continue
				}
				again, _ := review.Again(s, &runs[0].Run, start)
				before, after := builder.Build(s, again, start).Estimate, builder.Build(s, fitted.Form, start).Estimate
				if rules := broken(before, after, fitted.Changes, runs); rules != nil || len(fitted.Changes) == 0 {
					t.Fatalf("%s\nbecomes %q, which is %q, after %+v", args, fitted.Args, rules, runs)
				}
				byArgs := estimate.Source(s, job.Source{Args: fitted.Args}, start)
				if !byArgs.OK() || !byArgs.CostFor(runs[0].Facts.Duration()).Equal(fitted.Amount) {
					t.Fatalf("%q does not cost %s: %v", fitted.Args, fitted.Amount, byArgs.Findings)
				}
				for _, c := range fitted.Changes {
					cuts[c.Kind]++
				}
			}
			t.Log(cuts)
			if cuts[review.Time] < 20 || cuts[review.Nodes] < cuts[review.GPUs]/10 || !s.Rules.RequireExclusive && min(cuts[review.GPUs], cuts[review.Cores], cuts[review.Memory]) < 5 {
				t.Errorf("too little was cut to test the rules: %v", cuts)
			}
		})
	}
}
