package review_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"gpuportal/internal/builder"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/builtin"
	"gpuportal/internal/site/sitefile"
	"gpuportal/internal/usage"
	"gpuportal/internal/usage/review"
)

var sites = sync.OnceValue(func() map[string]*site.Site {
	all := map[string]*site.Site{"slurm-lab": must(sitefile.Load("../../../examples/sites/slurm-lab.yaml"))}
	for _, id := range builtin.IDs() {
		all[id] = must(builtin.Load(id))
	}
	return all
})

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func estimated(siteID, args string) *estimate.Estimate {
	return &new(estimate.Source(sites()[siteID], job.Source{Args: strings.Fields(args)}, start)).Estimate
}

// ran is a completed run of two hours that was given what the engine says, and has no figures.
func ran(e *estimate.Estimate, args string) usage.Run {
	totals := e.Placement.Totals()
	f := job.Run{
		ID: "1", Server: e.Destination.Queue.Server, Queue: e.Destination.Queue.Name, QoS: e.Request.QoS,
		Start: start, End: start.Add(2 * time.Hour), EndState: job.Completed, Walltime: e.Walltime,
		Asked: job.Allotment{Nodes: totals.Nodes, Resources: totals.Asked}, Assigned: job.Allotment{Nodes: totals.Nodes, Resources: totals.Assigned},
	}
	for word := range strings.FieldsSeq(args) {
		switch key, value, _ := strings.Cut(word, "="); {
		case key == "select":
			f.Select = value
		case key == "place":
			f.Place = value
		case e.Site.Scheduler == site.Slurm && key != "--time" && key != "--partition" && key != "--qos":
			f.Options = job.Options{Text: strings.TrimSpace(f.Options.Text + " " + word), Whole: true}
		}
	}
	return usage.Run{Facts: f, Charge: usage.Charge{
		Model: strings.Join(e.Models(), "+"), HeldGPUs: job.Some(totals.Held.GPUs), Unit: e.Cost.Unit, Amount: e.Cost.For(2 * time.Hour),
	}}
}

// change is a step in making a run.
type change func(*usage.Run)

func (c change) of(run usage.Run) usage.Run {
	c(&run)
	run.GPUTime = run.Facts.GPUTime()
	return run
}

func all(changes ...change) change {
	return func(r *usage.Run) {
		for _, c := range changes {
			c(r)
		}
	}
}

func figures(use job.Use) change { return func(r *usage.Run) { r.Facts.Use = use.With(r.Facts.Use) } }

func cores(mean float64) change {
	return func(r *usage.Run) {
		figures(job.Use(fmt.Sprintf("total_cpu=%f", mean*r.Facts.Duration().Seconds())))(r)
	}
}

func memory(gb float64) change {
	return figures(job.Use(fmt.Sprintf("tot.mem=%.0f", gb*float64(job.GiB))))
}

// gpus takes the means on each node, where -1 is a GPU with none.
func gpus(seen int, nodes ...[]float64) change {
	var list []job.GPUUse
	for node, means := range nodes {
		for device, mean := range means {
			list = append(list, job.GPUUse{Node: fmt.Sprint("n", node), Device: device, Seen: seen, Mean: job.Optional[float64]{Value: mean, Set: mean >= 0}})
		}
	}
	return figures(job.GPUFigure(list))
}

func means(onOneNode ...float64) change { return gpus(100, onOneNode) }

func ended(state job.EndState, status int) change {
	return func(r *usage.Run) { r.Facts.EndState, r.Facts.ExitStatus = state, job.Some(status) }
}

func took(d time.Duration) change { return func(r *usage.Run) { r.Facts.End = r.Facts.Start.Add(d) } }

func TestFittedRequests(t *testing.T) {
	const (
		// These limits of 3 h are just what a run of 2 h needs.
		pbs    = "-q gpu_normal -l walltime=3:00:00 -l select="
		four   = pbs + "1:ncpus=16:ngpus=4:mem=100gb:model=mil_a100"
		two    = pbs + "2:ncpus=16:ngpus=4:mem=100gb:model=mil_a100 -l place=scatter"
		long   = "-q gpu_normal -l walltime=24:00:00 -l select=1:ncpus=16:ngpus=4:mem=100gb:model=mil_a100"
		cirrus = "--time=3:00:00 --partition=gpu-cascade --qos=gpu --gres=gpu:4"
		h100   = "--time=3:00:00 --gpus=H100:4 "
		chunks = pbs + "4:ncpus=4:ngpus=1:mem=20gb:model=mil_a100"
		lab    = "--time=3:00:00 --partition=gpu --cpus-per-task=4 --mem=16G --gres=gpu:"
	)
	firstNode, firstOfTwo := gpus(100, []float64{9, 9, 9, 9}, []float64{0, 0, 0, 0}), gpus(100, []float64{90}, []float64{0})
	nearlyADay := took(job.Day - 5*time.Minute)
	oneOfFour, otherQueue := means(90, 0, 0, 0), change(func(r *usage.Run) { r.Facts.Queue = "gpu_devel" })
	for name, c := range map[string]struct {
		site, args string
		run, other change
		want       string
	}{
		// An A100 costs 9.465 an hour.
		"three idle GPUs of four": {"cabeus", four, oneOfFour, nil, "1 GPU instead of 4: 56.79"},
		"all at once": {
			"cabeus", long, all(oneOfFour, cores(1.5), memory(10)), nil,
			"1 GPU instead of 4, 3 cores instead of 16, 13 GB of memory instead of 100 GB and 3 h instead of 24 h: 56.79",
		},
		"a shorter limit saves nothing":          {"cabeus", long, all(), nil, "3 h instead of 24 h: 0"},
		"a small gain is not worth a change":     {"cabeus", four, all(cores(7), memory(70)), nil, ""},
		"a low mean is work":                     {"cabeus", four, means(90, 0.1, 0.1, 0.1), nil, ""},
		"a GPU with no mean may have worked":     {"cabeus", four, means(90, -1, 0), nil, "3 GPUs instead of 4: 18.93"},
		"so may one that was scarcely seen":      {"cabeus", four, gpus(50, []float64{90, 0, 0, 0}), nil, ""},
		"a peak of 0 shows nothing":              {"cabeus", four, figures("max.gres/gpuutil=0"), nil, ""},
		"nor does the memory of one task":        {"cabeus", four, figures("max.mem=1073741824"), nil, ""},
		"the site wants a GPU in each chunk":     {"cabeus", four, means(0, 0, 0, 0), nil, "1 GPU instead of 4: 56.79"},
		"each node keeps what the busiest needs": {"cabeus", two, gpus(100, []float64{9, 9, 0, 0}, []float64{9, 0, 0, 0}), nil, "4 GPUs instead of 8: 75.72"},
		"and memory for the whole job":           {"cabeus", two, memory(40), nil, "100 GB of memory instead of 200 GB: 0"},
		"or for the fullest node": {
			"cabeus", two, figures("js.mem=42949672960 js.node_mem=21474836480"), nil, "50 GB of memory instead of 200 GB: 0",
		},
		"a small chunk is left as it is": {
			"cabeus", pbs + "1:ncpus=2:ngpus=1:mem=8gb:model=mil_a100+1:ncpus=16:ngpus=2:mem=100gb:model=mil_a100", all(cores(2), memory(16)), nil,
			"6 cores instead of 18 and 28 GB of memory instead of 108 GB: 0",
		},
		"each GPU keeps a core":  {"cabeus", four, cores(0.2), nil, "4 cores instead of 16: 0"},
		"each rank keeps a core": {"cabeus", pbs + "1:ncpus=16:mpiprocs=8:ngpus=1:model=mil_a100", cores(1), nil, "8 cores instead of 16: 0"},
		"a whole node is shared to hold fewer": {
			"cabeus", four + " -l place=exclhost", oneOfFour, nil, "1 GPU instead of 4 and shared nodes instead of exclusive ones: 56.79",
		},

		// One chunk has 4 cores for the 2 × 2 needed, and 20 GB for the 1.25 × 16.
		"idle chunks go": {
			"cabeus", chunks, all(oneOfFour, cores(2), memory(16)), nil,
			"1 GPU instead of 4, 1 chunk instead of 4, 4 cores instead of 16 and 20 GB of memory instead of 80 GB: 56.79",
		},
		"or merge, if their cores and memory may be needed": {"cabeus", chunks, oneOfFour, nil, "1 GPU instead of 4 and 1 chunk instead of 4: 56.79"},
		"each GPU that worked keeps its chunk":              {"cabeus", chunks, oneOfFour, means(9, 0, 9, 0), "2 GPUs instead of 4 and 2 chunks instead of 4: 37.86"},
		"no chunk goes if another run has no figures":       {"cabeus", chunks, oneOfFour, all(), ""},
		"unless that was too brief to have any":             {"cabeus", chunks, oneOfFour, took(time.Minute), "1 GPU instead of 4 and 1 chunk instead of 4: 56.79"},
		"an idle node goes": {
			"cabeus", two, all(firstNode, cores(8), memory(80)), nil,
			"4 GPUs instead of 8, 1 chunk instead of 2, 16 cores instead of 32 and 100 GB of memory instead of 200 GB: 75.72",
		},
		"its memory stays if PBS may have missed some": {
			"cabeus", two, all(firstNode, figures("cput=24:00:00 mem=1048576kb")), nil, "4 GPUs instead of 8, 1 chunk instead of 2 and 24 cores instead of 32: 75.72",
		},
		"it stays if one node cannot hold the cores": {"cabeus", pbs + "2:ncpus=64:ngpus=4:model=mil_a100", firstNode, nil, ""},
		"an idle Slurm node goes": {
			"sciencecluster", "--time=3:00:00 --nodes=2 --gres=gpu:H100:1 --cpus-per-task=8 --mem=20G", all(firstOfTwo, cores(4), memory(16)), nil,
			"1 GPU instead of 2, 1 node instead of 2, 8 CPUs instead of 16 and 20 GB of memory instead of 40 GB: 16",
		},
		"with the cores and memory that came with it": {
			"cirrus", cirrus + " --nodes=2 --exclusive", all(firstNode, cores(20), memory(300)), nil,
			"4 GPUs instead of 8, 1 node instead of 2, 40 cores instead of 80 and about 376 GB of memory instead of about 752 GB: 8",
		},
		"a node with a busy GPU stays":                {"cabeus", two, gpus(100, []float64{9, 0, 0, 0}, []float64{9, 0, 0, 0}), nil, "2 GPUs instead of 8: 113.58"},
		"a job with no GPU is not left on a GPU node": {"slurm-lab", lab + "l4:1", means(0), nil, ""},
		"even where that would be free":               {"imperial", "-l walltime=3:00:00 -l select=1:ncpus=4:mem=24gb:ngpus=2:gpu_type=RTX6000", means(0, 0), nil, "1 GPU instead of 2: 2"},
		"it moves to CPU nodes, with all of its time": {"sciencecluster", h100 + "--cpus-per-task=4 --time=24:00:00", means(0, 0, 0, 0), nil, "0 GPUs instead of 4: 0"},
		"unless it has no time to spare": {
			"sciencecluster", h100 + "--cpus-per-task=4", means(0, 0, 0, 0), took(179 * time.Minute), "Time and cores are not cut, because job 1 came within 2% of its time limit.1 GPU instead of 4: 0",
		},

		"another run used more":              {"cabeus", four, oneOfFour, means(9, 9, 0, 0), "2 GPUs instead of 4: 37.86"},
		"a cancelled run can show that too":  {"cabeus", long, oneOfFour, all(means(9, 9, 9, 9), took(10*time.Hour), ended(job.Cancelled, 271)), "15 h instead of 24 h: 0"},
		"a failed run shows no need of less": {"cabeus", long, all(oneOfFour, ended(job.Failed, 1)), oneOfFour, ""},
		"nor does a brief one":               {"cabeus", long, all(oneOfFour, took(9*time.Minute)), oneOfFour, ""},
		"another timed out":                  {"cabeus", long, oneOfFour, ended(job.TimedOut, -29), "job 1 ran out of time."},
		"another failed at its limit":        {"cabeus", long, oneOfFour, all(nearlyADay, ended(job.Failed, 1)), "job 1 came within 2% of its time limit."},
		"or ended there in an unknown way":   {"cabeus", long, oneOfFour, all(took(job.Day), ended("", 0)), "job 1 reached its time limit."},
		"one that completed there keeps only time and cores": {
			"cabeus", long, all(oneOfFour, cores(1.5), memory(10)), nearlyADay,
			"Time and cores are not cut, because job 1 came within 2% of its time limit.1 GPU instead of 4 and 13 GB of memory instead of 100 GB: 56.79",
		},
		"another was killed":             {"cabeus", long, oneOfFour, ended(job.Failed, 137), "job 1 was killed, perhaps for using more than it asked for."},
		"it failed with its memory full": {"cabeus", long, all(oneOfFour, memory(100), ended(job.Failed, 1)), nil, "this job reached its memory limit."},
		"it completed with its memory nearly full": {
			"cabeus", four, all(oneOfFour, cores(1.5), memory(99)), nil,
			"Memory is not cut, because this job came within 2% of its memory limit.1 GPU instead of 4 and 3 cores instead of 16: 56.79",
		},
		"another request lacked memory": {
			"cabeus", four, all(oneOfFour, memory(10)), all(otherQueue, ended(job.OutOfMemory, -27)), "Memory is not cut, because job 1 ran out of memory.1 GPU instead of 4: 56.79",
		},

		// Each GPU costs 1 an hour, and brings 10 cores and 96,280 MB.
		"cores and memory that come with GPUs must be measured": {"cirrus", cirrus, oneOfFour, nil, ""},
		"and be enough": {
			"cirrus", cirrus, all(oneOfFour, cores(2), memory(100)), nil,
			"2 GPUs instead of 4, 20 cores instead of 40 and about 188 GB of memory instead of about 376 GB: 4",
		},
		// A CPU costs 1 an hour, and brings 1 GB unless the job says otherwise.
		"fewer cores keep the memory that came with them": {"sciencecluster", h100 + "--cpus-per-task=32", cores(2), nil, "4 CPUs instead of 32: 56"},
		"fewer GPUs keep their cores and memory":          {"sciencecluster", h100 + "--cpus-per-gpu=4 --mem-per-gpu=8G", oneOfFour, nil, "1 GPU instead of 4: 0"},
		"every task stays":                                {"sciencecluster", h100 + "--nodes=1 --ntasks=4 --cpus-per-task=8", cores(3), nil, "8 CPUs instead of 32: 48"},
		"whole nodes leave only the time to cut": {
			"aws-pcs", "--time=24:00:00 --exclusive --gres=gpu:4", all(oneOfFour, cores(1), memory(1)), nil, "3 h instead of 24 h: 0",
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := estimated(c.site, c.args)
			run := c.run.of(ran(e, c.args))
			var others []usage.Run
			if c.other != nil {
				others = append(others, c.other.of(ran(e, c.args)))
			}
			offer := review.FindOffer(e.Site, &run, start, others...)
			got := strings.TrimPrefix(offer.Withheld, "No smaller request is offered, because ")
			if f := offer.Fitted; f != nil {
				got += strings.TrimPrefix(f.Label(), "Ask for ") + ": " + f.Saves().String()
				after := builder.Build(e.Site, f.Form, start).Estimate
				if slices.Equal(after.Models(), e.Models()) == (review.LikelyCost(after, []usage.Run{run}) == "") {
					t.Errorf("%q must have a likely cost just if it keeps its hardware", f.Args)
				}
			}
			if got != c.want {
				t.Errorf("got  %q\nwant %q", got, c.want)
			}
		})
	}
}

func TestTheEnginesAdviceToTrimYieldsToWhatRunsNeeded(t *testing.T) {
	// The memory reaches into a second vnode, whose GPU is then held too.
	const args = "-q gpu_normal -l walltime=3:00:00 -l select=1:ncpus=4:ngpus=1:mem=200gb:model=mil_a100 -l place=excl"
	e := estimated("cabeus", args)
	for name, c := range map[string]struct {
		run     change
		trimmed bool
	}{
		"with no figures":           {all(), true},
		"after it used that memory": {memory(150), false},
		"after it nearly filled it": {figures("max.mem=213674622976"), false},
		"after it ran out":          {ended(job.OutOfMemory, -27), false},
	} {
		cheaper := review.FindCheaper(e.Site, new(c.run.of(ran(e, args))), start)
		if trimmed := cheaper != nil && cheaper.Form.Rows[0].Mem != "200 GB"; trimmed != c.trimmed {
			t.Errorf("%s, the offer is %+v", name, cheaper)
		}
	}
}

func TestAPBSJobWithNoGPULosesItsGPUType(t *testing.T) {
	const args = "-l walltime=3:00:00 -l select=1:ncpus=4:mem=24gb:ngpus=1:gpu_type=RTX6000"
	s := must(builtin.Load("imperial"))
	s.Rules.RequiredResources = nil
	s.Models = slices.Insert(s.Models, 0, site.Model{Name: "plain", Nodes: 1, Cores: 32, Memory: 192 * job.GiB})
	f := review.FindOffer(s, new(means(0).of(ran(estimated("imperial", args), args))), start).Fitted
	if f == nil || strings.Contains(strings.Join(f.Args, " "), "gpu_type") || !strings.Contains(f.Changes[0].Evidence, "only if the job needs none. It then gets plain nodes") {
		t.Errorf("the offer is %+v", f)
	}
}

func TestAShorterLimitIsWeighedAgainstEarlierRuns(t *testing.T) {
	const args = "-N train -q gpu_normal -l walltime=4:00:00 -l select=1:ncpus=4:ngpus=1:model=mil_a100"
	e := estimated("cabeus", args)
	earlier := []usage.Run{ran(e, args), took(3 * time.Hour).of(ran(e, args))}
	for hours, want := range map[int]string{
		1: "Your last 2 completed runs would not have finished in 1 h.", 2: "1 of your last 2 completed runs would not have finished in 2 h.", 3: "",
	} {
		if got := review.TooShort(e, earlier, time.Duration(hours)*time.Hour); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLikelyCost(t *testing.T) {
	const args = "-N train -q gpu_normal -l walltime=4:00:00 -l select=1:ncpus=4:ngpus=1:model=mil_a100"
	const caveat = " You pay for the time that it really runs."
	hours := func(n int) change { return took(time.Duration(n) * time.Hour) }
	for name, c := range map[string]struct {
		more    string
		earlier []change
		want    string
	}{
		"the middle run sets it": {"", []change{hours(3), hours(1), hours(2)}, "Your last 3 completed runs of “train” took 1 h to 3 h, so this would likely cost about 18.93 SBU." + caveat},
		"for each task":          {" -J 1-10", []change{hours(1)}, "Your last completed run of “train” took 1 h, so this would likely cost about 94.65 SBU." + caveat},
		"up to the limit": {
			"", []change{hours(9), ended(job.TimedOut, -29)},
			"Your last completed run of “train” took 9 h, so this would likely cost about 37.86 SBU. Its limit of 4 h may be too short. " +
				"1 other run ran out of time, so it may cost its full price." + caveat,
		},
		"idle GPUs set no pace": {
			"", []change{all(means(50, 0), func(r *usage.Run) { r.Facts.Assigned.GPUs = 2 })},
			"Your last completed run of “train” took 2 h, so this would likely cost about 18.93 SBU." + caveat,
		},
		"none completed": {"", []change{ended(job.TimedOut, -29)}, "Your last run of “train” ran out of time, so this may cost its full price."},
		"none is comparable": {"", []change{
			ended(job.Failed, 1), ended(job.Cancelled, 271),
			func(r *usage.Run) { r.Model = "gh200" }, func(r *usage.Run) { r.Facts.Assigned.GPUs = 4 },
		}, ""},
	} {
		earlier := job.Each(c.earlier, func(c change) usage.Run { return c.of(ran(estimated("cabeus", args), args)) })
		if got := review.LikelyCost(estimated("cabeus", args+c.more), earlier); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// BenchmarkFindOffer weighs a run with 50 others, and cuts all four things.
func BenchmarkFindOffer(b *testing.B) {
	for _, nodes := range []int{1, 32} {
		args := fmt.Sprintf("-q gpu_normal -l walltime=24:00:00 -l place=scatter -l select=%d:ncpus=16:ngpus=4:mem=100gb:model=mil_a100", nodes)
		e := estimated("cabeus", args)
		run := all(cores(2), memory(10), gpus(100, slices.Repeat([][]float64{{90, 0, 0, 0}}, nodes)...)).of(ran(e, args))
		others := slices.Repeat([]usage.Run{run}, 50)
		b.Run(fmt.Sprint(nodes), func(b *testing.B) {
			for b.Loop() {
				if changes := review.FindOffer(e.Site, &run, start, others...).Fitted.Changes; len(changes) != 4 {
					b.Fatal(changes)
				}
			}
		})
	}
}
