package estimate_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
)

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func randomPBS(random *rand.Rand, label string, mostGPUs int) string {
	terms := make([]string, 1+random.IntN(3))
	for i := range terms {
		terms[i] = fmt.Sprintf("%d:ncpus=%d:ngpus=%d:mem=%dgb:%s",
			1+random.IntN(4), 1+random.IntN(40), 1+random.IntN(mostGPUs), 1+random.IntN(260), label)
	}
	return fmt.Sprintf("-l walltime=%d:%d:00 -l select=%s -l place=%s:%s", random.IntN(30), 1+random.IntN(59), strings.Join(terms, "+"),
		pick(random, "free", "free", "scatter", "pack", "vscatter"), pick(random, "shared", "excl", "exclhost"))
}

func randomSlurm(random *rand.Rand) string {
	return fmt.Sprintf("-t %d -N %d --gres=gpu:%d %s ", 1+random.IntN(3000), 1+random.IntN(3), 1+random.IntN(4), pick(random, "", "--exclusive"))
}

var randomJobs = map[string]func(*rand.Rand) string{
	"cabeus": func(r *rand.Rand) string {
		return randomPBS(r, "model=mil_a100", 4) + " -q " + pick(r, "gpu_normal", "gpu_devel", "np_gpu_wide")
	},
	"imperial": func(r *rand.Rand) string { return randomPBS(r, "gpu_type=RTX6000", 8) },
	"cirrus": func(r *rand.Rand) string {
		return randomSlurm(r) + "-A p1 -p gpu-cascade --qos=" + pick(r, "gpu", "long", "short")
	},
	"sciencecluster": func(r *rand.Rand) string {
		return randomSlurm(r) + fmt.Sprintf("-C multigpu -c %d --mem=%dG", 1+r.IntN(60), 1+r.IntN(900))
	},
}

// eachRandom checks seeded random jobs at each site, and fails if too few of them have a price to prove anything.
func eachRandom(t *testing.T, visit func(*testing.T, estimate.Check)) {
	const jobs = 300
	for name, next := range randomJobs {
		t.Run(name, func(t *testing.T) {
			s, random, priced := load(t, name), rand.New(rand.NewPCG(1, 2)), 0
			for range jobs {
				c := estimate.Source(s, source(next(random)), monday)
				if c.Cost != nil {
					priced++
				}
				if visit(t, c); t.Failed() {
					t.Fatalf("with %s", strings.Join(c.Source.Args, " "))
				}
			}
			if priced < jobs/3 {
				t.Errorf("only %d of %d jobs had a price", priced, jobs)
			}
		})
	}
}

func TestMoreExclusiveIsNeverCheaperOnTheSameVnodes(t *testing.T) {
	eachRandom(t, func(t *testing.T, c estimate.Check) {
		variants := c.Variants()
		for i, v := range variants[1:] {
			open := variants[i]
			if v.Cost == nil || open.Cost == nil || v.Placement.Totals().AssignedVnodes < open.Placement.Totals().AssignedVnodes {
				continue
			}
			if open.Cost.Total.Cmp(v.Cost.Total) > 0 {
				t.Errorf("%s costs %s and %s only %s", open.Sharing, open.Cost.Total, v.Sharing, v.Cost.Total)
			}
		}
	})
}

func TestEveryFixThatIsOfferedWorks(t *testing.T) {
	count := func(e estimate.Estimate, code job.Code) (n int) {
		for _, f := range e.Findings {
			if f.Code == code {
				n++
			}
		}
		return n
	}
	eachRandom(t, func(t *testing.T, c estimate.Check) {
		for _, f := range estimate.Request(c.Site, c.Request, monday).Findings {
			if f.Fix == nil {
				continue
			}
			// The fix is written out and read back, as it is when a user takes it.
			after := estimate.Source(c.Site, c.Rewritten(f.Fix.Request), monday)
			if count(after.Estimate, f.Code) >= count(c.Estimate, f.Code) {
				t.Errorf("%s leaves %s", f.Fix.Label, f.Code)
			}
		}
	})
}

func TestAdviceSavesWhatItSaysOnTheSameHardware(t *testing.T) {
	eachRandom(t, func(t *testing.T, c estimate.Check) {
		advice := c.Advise()
		if len(advice) > 3 {
			t.Errorf("%d suggestions", len(advice))
		}
		for _, s := range advice {
			after := estimate.Source(c.Site, c.Rewritten(*s.Request), monday)
			wantTotal(t, after.Estimate, c.Cost.Total.Sub(s.Saves).String())
			if !after.OK() || fmt.Sprint(after.Models()) != fmt.Sprint(c.Models()) {
				t.Errorf("%s moves the job from %v to %v:\n%s", s.Label, c.Models(), after.Models(), describe(after.Estimate))
			}
		}
	})
}
