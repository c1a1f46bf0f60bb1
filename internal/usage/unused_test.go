package usage_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// unmeasured stands among means for a GPU that has none.
const unmeasured = -1

func figuresOf(seen int, means ...float64) job.Use {
	gpus := make([]job.GPUUse, len(means))
	for i, mean := range means {
		gpus[i] = job.GPUUse{Node: "cab01", Device: i, Mean: job.Optional[float64]{Value: mean, Set: mean != unmeasured}, Seen: seen}
	}
	return job.GPUFigure(gpus)
}

// onCabeus is two hours on one node, where a GPU costs 9.465 an hour. An exclusive job holds all four.
func onCabeus(id, gpus int, place string, use job.Use) job.Run {
	asked := job.Allotment{Nodes: 1, Resources: job.Resources{CPUs: 4 * gpus, GPUs: gpus, Mem: job.GiB * job.Size(gpus)}}
	run := job.Run{
		Server: "pbspl4", ID: fmt.Sprint(id), User: "ann", Group: "s1001", Queue: "gpu_normal", Start: monday, End: monday.Add(2 * time.Hour),
		EndState: job.Completed, Asked: asked, Assigned: asked, Place: place, Use: use,
		Select: fmt.Sprintf("1:ncpus=%d:ngpus=%d:mem=%[2]dgb:model=mil_a100", 4*gpus, gpus),
	}
	for i := range gpus {
		run.ExecVnode += fmt.Sprintf("+cab01[%d]:ncpus=4:ngpus=1:mem=1gb", i)
	}
	run.ExecVnode = "(" + run.ExecVnode[1:] + ")"
	return run
}

func describeUse(c usage.Charge) string {
	return fmt.Sprintf("%s, unasked %s, unused %s, %v", c.Amount, c.Idle, c.Unused, c.GPUTime)
}

func TestIdleGPUsAreCountedOnceAndApartFromThoseNotAskedFor(t *testing.T) {
	s := siteFile("cabeus", nil)
	for name, c := range map[string]struct {
		gpus  int
		place string
		use   job.Use
		want  string
	}{
		"no figures":                {2, "free", "", "37.86, unasked 0, unused 0, {0 0 0}"},
		"one of two idle":           {2, "free", figuresOf(100, 50, 0), "37.86, unasked 0, unused 18.93, {14400 7200 3600}"},
		"one unmeasured":            {2, "free", figuresOf(100, unmeasured, 0), "37.86, unasked 0, unused 18.93, {7200 7200 0}"},
		"barely used":               {1, "free", figuresOf(100, 0.01), "18.93, unasked 0, unused 0, {7200 0 7}"},
		"seen for a quarter":        {1, "free", figuresOf(25, 0), "18.93, unasked 0, unused 4.7325, {1800 1800 0}"},
		"more GPUs than it held":    {1, "free", figuresOf(100, 0, 0), "18.93, unasked 0, unused 0, {0 0 0}"},
		"only the extra ones idle":  {1, "free:exclhost", figuresOf(100, 100, 0, 0, 0), "75.72, unasked 56.79, unused 0, {28800 21600 7200}"},
		"all idle":                  {1, "free:exclhost", figuresOf(100, 0, 0, 0, 0), "75.72, unasked 56.79, unused 18.93, {28800 28800 0}"},
		"only its own measured":     {1, "free:exclhost", figuresOf(100, 0), "75.72, unasked 56.79, unused 18.93, {7200 7200 0}"},
		"two extra ones put to use": {1, "free:exclhost", figuresOf(100, 50, 50, 50, 0), "75.72, unasked 18.93, unused 0, {28800 7200 10800}"},
	} {
		t.Run(name, func(t *testing.T) {
			charged, _ := usage.Price(s, new(onCabeus(1, c.gpus, c.place, c.use)))
			same(t, c.want, describeUse(charged))
		})
	}
}

func TestIdleGPUsCostWhatTheRateAsksForGPUs(t *testing.T) {
	gpu, core := site.Term{Resource: site.GPU, Price: amount("10")}, site.Term{Resource: site.CPU, Price: amount("3")}
	// The job has 8 cores and 2 GPUs for 2 hours, and one GPU is idle.
	for name, c := range map[string]struct {
		rate          site.Rate
		whole, unused string
		hourly        string
	}{
		"a sum":                {site.Rate{Terms: []site.Term{gpu, core}}, "88", "20", "10"},
		"the largest of terms": {site.Rate{Combine: site.Max, Terms: []site.Term{gpu, core}}, "48", "20", "10"},
		"cores only":           {site.Rate{Terms: []site.Term{core}}, "48", "0", "0"},
		"by the node":          {site.Rate{Terms: []site.Term{{Resource: site.Node, Price: amount("7")}}}, "14", "7", "3.5"},
	} {
		t.Run(name, func(t *testing.T) {
			s := siteFile("cabeus", func(s *site.Site) { s.Rates = []site.Rate{c.rate} })
			charged, working := usage.Price(s, new(onCabeus(1, 2, "free", figuresOf(100, 80, 0))))
			same(t, []string{c.whole, c.unused, c.hourly}, []string{charged.Amount.String(), charged.Unused.String(), working.UnusedPerHour(1, 2).String()})
		})
	}
}

func (f *fixture) importRuns(runs ...job.Run) usage.Report {
	return must(f.ImportRuns(f.t.Context(), usage.Import{Site: "cabeus"}, runs, nil))
}

func TestLateFiguresCompleteARunAndLeaveItsCharge(t *testing.T) {
	f := open(t)
	f.importRuns(onCabeus(1, 2, "free", ""))
	before := f.all("cabeus")[0]
	// The ledger's amount stands even where pricing the run again would give another.
	must(f.database.Pool.Exec(t.Context(), "UPDATE runs SET amount = 30; UPDATE daily_totals SET amount = 30"))
	f.publish(siteFile("cabeus", func(s *site.Site) {
		s.Rates = []site.Rate{{Terms: []site.Term{{Resource: site.GPU, Price: amount("1000")}}}}
	}))

	for _, step := range []struct {
		use  job.Use
		want string
	}{
		{figuresOf(50, 10, 0), "30, unasked 0, unused 9.465, {7200 3600 360}"},
		{figuresOf(100, 10, 0), "30, unasked 0, unused 18.93, {14400 7200 720}"},
		{figuresOf(50, 0, 0), "30, unasked 0, unused 18.93, {14400 7200 720}"},
		{"", "30, unasked 0, unused 18.93, {14400 7200 720}"},
	} {
		f.importRuns(onCabeus(1, 2, "free", step.use))
		after := f.all("cabeus")[0]
		same(t, step.want, describeUse(after.Charge))
		same(t, []int64{before.ID, int64(before.Revision)}, []int64{after.ID, int64(after.Revision)})
		f.verify()
	}
}

func TestAVoidLeavesTheFiguresThatTheOtherImportsGave(t *testing.T) {
	figures := map[rune]job.Use{'-': "", 'i': figuresOf(100, 0, 50), 'b': figuresOf(100, 10, 50), 'h': figuresOf(50, 0, 0)}
	imported := func(f *fixture, id int, records string) (numbers []int) {
		for i, record := range records {
			f.importRuns(onCabeus(id, 2, "free", figures[record]))
			numbers = append(numbers, 4*id+i+1)
		}
		return numbers
	}
	voided, never, random := open(t), open(t), rand.New(rand.NewPCG(3, 0))
	for id := range 40 {
		records := make([]rune, 4)
		for i := range records {
			records[i] = []rune("-iibh")[random.IntN(5)]
		}
		numbers := imported(voided, id, string(records))
		story := string(records)
		for range 2 {
			at := random.IntN(len(records))
			voided.void("cabeus", numbers[at])
			story += fmt.Sprintf(", less import %d", numbers[at]-4*id)
			records, numbers = slices.Delete(records, at, at+1), slices.Delete(numbers, at, at+1)
		}
		imported(never, id, string(records))
		same(t, story+": "+describeUse(never.all("cabeus")[id].Charge), story+": "+describeUse(voided.all("cabeus")[id].Charge))
	}
}

func TestFiguresThatDisagreeOnIdleGPUsAreReported(t *testing.T) {
	f := open(t)
	in := usage.Import{Site: "cabeus", Diagnostic: func(p usage.Diagnostic) { f.problems = append(f.problems, p) }}
	for _, use := range []job.Use{figuresOf(100, 0, 50), figuresOf(100, 0, 52), figuresOf(40, 0, 0), figuresOf(100, 10, 50)} {
		must(f.ImportRuns(t.Context(), in, []job.Run{onCabeus(1, 2, "free", use)}, nil))
	}
	same(t, []string{"job “1” is left as it was: its number of idle GPUs is 0 here and 1 in the ledger"},
		job.Each(f.problems, func(p usage.Diagnostic) string { return p.Message }))
}

func TestAvoidableSpendNeverExceedsWhatWasDrawn(t *testing.T) {
	f, random := open(t), rand.New(rand.NewPCG(17, 0))
	var bare, measured []job.Run
	for id := range 300 {
		means := make([]float64, 1+random.IntN(4))
		for i := range means {
			means[i] = [...]float64{0, 0, unmeasured, 63.5}[random.IntN(4)]
		}
		run := onCabeus(id, 1+random.IntN(4), [...]string{"free", "free:exclhost"}[random.IntN(2)], "")
		run.EndState = [...]job.EndState{job.Completed, job.Completed, job.Cancelled, job.Failed, job.TimedOut}[random.IntN(5)]
		bare = append(bare, run)
		run.Use = figuresOf(1+random.IntN(100), means...)
		measured = append(measured, run)
	}
	f.importRuns(bare...)
	drawn := f.drawn("cabeus")
	f.importRuns(measured...)
	same(t, drawn, f.drawn("cabeus"))
	f.verify()

	withUnused := 0
	for _, run := range f.all("cabeus") {
		sums := run.Sums()
		if sums.Avoidable().Cmp(sums.Amount) > 0 || job.Whole(sums.GPUTime.Measured).Cmp(sums.GPUSeconds) > 0 ||
			sums.GPUTime.Idle+sums.GPUTime.Busy > sums.GPUTime.Measured {
			t.Errorf("job %s adds up to more than it had: %+v", run.Facts.ID, sums)
		}
		withUnused += sums.UnusedGPUs.Sign()
	}
	listed := must(f.Runs(t.Context(), access.Operator(), usage.RunFilter{Filter: usage.Filter{Site: "cabeus"}, Avoidable: usage.UnusedGPUs}, "", 1000))
	if withUnused < 30 || len(listed.Runs) != withUnused {
		t.Errorf("%d runs have unused GPUs, and %d are listed", withUnused, len(listed.Runs))
	}
}
